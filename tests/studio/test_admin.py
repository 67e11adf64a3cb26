import html
import re

import pytest

from journeys import models, publishing
from tests.studio.conftest import JOURNEY

MARKUP = "<img src=x onerror=alert(1)>"
MODELS = [
    "agent",
    "journey",
    "guideline",
    "term",
    "capability",
    "variable",
    "state",
    "field",
    "transition",
    "version",
]
AGENT = {"name": "Desk", "language": "en", "replies": "fluid"}


def saved(response):
    assert response.status_code == 302, re.findall(r"errorlist.*?</ul>", response.text, re.S)


def refused(response, reason):
    assert response.status_code == 200
    assert reason in html.unescape(response.text)


@pytest.fixture
def everything(site):
    states = {MARKUP: {"say": MARKUP, "next": [{"to": "end", "when": MARKUP}]}}
    journey = {
        "slug": "j",
        "title": MARKUP,
        "when": MARKUP,
        "fields": {"f": {"description": MARKUP}},
        "states": states,
    }
    knowledge = {
        "guidelines": [{"condition": MARKUP, "action": MARKUP}],
        "glossary": [{"name": MARKUP}],
        "capabilities": [{"title": MARKUP}],
        "variables": [{"name": "v", "description": MARKUP}],
    }
    site.load({"agents": [{"slug": "a", "name": MARKUP, "journeys": [journey], **knowledge}]})


def pages_of(name):
    pk = getattr(models, name.title()).objects.get().pk
    return [f"{name}/", f"{name}/?q=onerror", f"{name}/{pk}/change/", f"{name}/{pk}/change/?form"]


def test_every_list_search_and_form_shows_markup_as_text(admin, everything):
    for name in MODELS:
        for path in pages_of(name):
            response = admin.get(path)
            assert response.status_code == 200, path
            assert MARKUP not in response.text, path
            assert "&lt;img" in response.text, path


def test_a_reader_sees_everything_and_can_add_nothing(site, everything):
    client = site.visitor("Viewers")
    for name in MODELS:
        assert client.get(f"/admin/journeys/{pages_of(name)[-1]}").status_code == 200, name
        assert client.post(f"/admin/journeys/{name}/add/").status_code == 403


def test_an_agent_is_written_in_plain_inputs(admin, site):
    form = {
        "name": "Front desk",
        "greeting": "[en] Hello\r\n[zh] 你好",
        "tokens": "500",
        "instructions": "Be brief.\r\nBe kind.",
        "tools": ["sample_shop_track", "get_weather"],
        "max_steps": "4",
        "consent": "understood",
        "region": "GB",
        "context_tokens": "900",
    }
    saved(admin.post("agent/add/", data=AGENT | form))
    agent = site.get("agents/front-desk")
    assert agent["greeting"] == {"en": "Hello", "zh": "你好"}
    assert agent["budget"] == {"tokens": 500}
    assert (agent["instructions"], agent["tools"]) == ("Be brief.\nBe kind.", form["tools"])
    keys = ("max_steps", "consent", "read_back", "region", "context_tokens")
    assert [agent[key] for key in keys] == [4, "understood", False, "GB", 900]
    assert (
        publishing.load_release(publishing.release_of(models.Agent.objects.get())).agent.name == "Front desk"
    )


def test_what_would_break_an_agent_is_refused_with_the_reason(admin, journey):
    mine = {"agent": journey.agent_id}
    for model, form, reason in [
        ("agent", AGENT | {"name": " "}, "This field is required"),
        ("journey", mine | {"priority": 0}, "This field is required"),
        ("agent", AGENT | {"phrases": "dnoe: Bye"}, "did you mean 'done'"),
        ("agent", AGENT | {"language": "e"}, "at least 2"),
        ("agent", AGENT | {"tools": "get_wether"}, "did you mean 'get_weather'"),
        ("agent", AGENT | {"max_steps": "0"}, "greater than or equal to 1"),
        ("guideline", mine | {"condition": "they are cross"}, "needs an 'action'"),
        ("guideline", mine | {"action": "x", "tools": "nothing"}, "there is no tool 'nothing'"),
        ("guideline", mine | {"action": "x", "journey": "returns", "states": "ofer"}, "did you mean 'offer'"),
        ("guideline", mine | {"action": "x", "outranks": "ghost"}, "there is no guideline 'ghost'"),
        (
            "variable",
            mine | {"name": "v", "scope": "session", "args": 'a: "{{ b }}"'},
            "there is no field 'b'",
        ),
        ("journey", mine | {"slug": "returns", "priority": 0}, "already exists"),
        ("journey", mine | {"title": "Big", "priority": 10**7}, "less than or equal"),
        ("field", {"journey": journey.pk, "name": "a\tb", "type": "string"}, "on one line"),
    ]:
        refused(admin.post(f"{model}/add/", data=form), reason)


def test_a_form_opened_before_someone_elses_change_does_not_overwrite_it(admin, journey):
    term = journey.agent.glossary.create(name="RMA")
    path = f"term/{term.pk}/change/"
    seen = re.search(r'name="seen" value="(\w+)"', admin.get(path).text)[1]
    saved(admin.post(path, data={"name": "First", "seen": seen}))
    refused(admin.post(path, data={"name": "Second", "seen": seen}), "Someone else changed this")
    assert journey.agent.glossary.get().name == "First"


def test_a_form_changes_the_draft_and_not_what_customers_get(admin, journey):
    form = {
        "journey": journey.pk,
        "name": "size",
        "type": "string",
        "choices": "large = big, XL\nsmall",
        "max": "9",
    }
    saved(admin.post("field/add/", data=form))
    after, field = models.Journey.objects.get(), journey.fields.get(name="size")
    assert (field.choices, field.max) == ({"large": ["big", "XL"], "small": []}, 9)
    assert after.revision > journey.revision
    assert "size" not in after.published.content["fields"]
    assert "Unpublished changes" in admin.get("journey/").text


def test_publishing_from_the_list_shows_the_warnings(admin, site, journey):
    site.load({"tools": [{"name": "ping", "http": {"method": "POST", "url": "https://shop.example"}}]})
    journey.states.filter(name="refund").update(tool="ping")
    journey.states.filter(name="start").update(ask="")
    form = {"action": "publish", "_selected_action": journey.pk}
    page = html.unescape(admin.post("journey/", data=form, follow_redirects=True).text)
    assert "no state asks for it" in page and "sends a body, but has no parameters" in page


def test_what_others_name_cannot_be_deleted(admin, journey):
    calm = journey.agent.guidelines.create(slug="calm", action="Be calm", journey="returns")
    journey.agent.guidelines.create(slug="brief", action="Be brief", outranks=["calm"])
    refused(admin.post(f"guideline/{calm.pk}/delete/", data={"post": "yes"}), "guideline: brief")
    refused(admin.post(f"journey/{journey.pk}/delete/", data={"post": "yes"}), "guideline: calm")
    saved(admin.post(f"agent/{journey.agent_id}/delete/", data={"post": "yes"}))


def test_saving_a_form_keeps_the_values_that_were_left_alone(admin, journey):
    choices = {"a": ["one, two"], "b = c": []}
    journey.fields.update(choices=choices)
    form = {"name": "item", "type": "string", "choices": "a = one, two\r\nb = c", "suggestions": "desk"}
    saved(admin.post(f"field/{journey.fields.get().pk}/change/", data=form))
    assert journey.fields.values_list("choices", "suggestions").get() == (choices, ["desk"])


def test_a_state_and_its_transitions_are_written_in_one_form(admin, site, journey):
    inline = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-to": "nowhere", "0-position": 0, "0-examples": "a\nb"}
    form = {"journey": journey.pk, "name": "bye", "reply": "Bye", "wait": "on"}
    saved(
        admin.post("state/add/", data=form | {f"transitions-{key}": value for key, value in inline.items()})
    )
    state = site.get(f"{JOURNEY}/draft")["document"]["states"]["bye"]
    assert state == {"reply": "Bye", "next": [{"to": "nowhere", "examples": ["a", "b"]}]}
    assert "there is no state 'nowhere'" in html.unescape(admin.get("state/").text)


def test_a_form_opened_from_an_agents_page_returns_there(admin, everything):
    agent = models.Agent.objects.get()
    home = f"/admin/journeys/agent/{agent.pk}/change/"

    def follow(page, path):
        address = re.search(rf'href="/admin/journeys/(variable/{path}[^"]*)"', page.text)[1]
        return html.unescape(address)

    def lands(address, **form):
        return admin.post(address, data=form, follow_redirects=True)

    row = {"agent": agent.pk, "scope": "session"}
    adding = follow(admin.get(f"agent/{agent.pk}/change/"), "add/")
    assert lands(adding, name="tier", **row).url.path == home
    still_open = lands(adding, name="plan", _continue="", **row)
    referer = {"Referer": str(still_open.url)}
    asking = admin.get(follow(still_open, r"\d+/delete/"), headers=referer, follow_redirects=True)
    assert lands(asking.url, post="yes").url.path == home
    assert {each.name for each in agent.variables.all()} == {"v", "tier"}

    elsewhere = admin.post("variable/add/?_back=//other.example/", data=row | {"name": "other"})
    assert elsewhere.headers["Location"] == "/admin/journeys/variable/"
