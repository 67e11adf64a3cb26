import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from journeys.studio.differences import between
from tests.studio.conftest import JOURNEY, RETURNS


def edit(site, change):
    draft = site.get(f"{JOURNEY}/draft")
    change(draft["document"]["states"])
    response = site.api.put(f"{JOURNEY}/draft", json={key: draft[key] for key in ("document", "revision")})
    assert response.status_code == 200, response.text
    return response.json()


def reword(site, text):
    return edit(site, lambda states: states["refund"].update(reply=text))


def at_the_offer(site):
    session = site.post("sessions", agent="help")["id"]
    site.post(f"sessions/{session}/messages", text="I want to return something")
    site.post(f"sessions/{session}/messages", text="lamp")
    return lambda: site.post(f"sessions/{session}/messages", text="Refund")["message"]


def test_customers_get_a_change_once_it_is_published_and_running_sessions_never(site, journey):
    assert reword(site, "Paid back.")["changed"]
    earlier = at_the_offer(site)
    published = site.post(f"{JOURNEY}/publish")
    assert (published["version"], published["changed"]) == (2, False)
    assert (earlier(), at_the_offer(site)()) == ("Refunded.", "Paid back.")


def test_of_several_saves_from_one_revision_exactly_one_is_kept(site, journey):
    def save(title):
        body = {"document": RETURNS | {"title": title}, "revision": journey.revision}
        return site.api.put(f"{JOURNEY}/draft", json=body).status_code

    with ThreadPoolExecutor(4) as pool:
        statuses = dict(zip("abcd", pool.map(save, "abcd"), strict=True))
    assert sorted(statuses.values()) == [200, 409, 409, 409]
    assert statuses[site.get(f"{JOURNEY}/draft")["document"]["title"]] == 200
    assert site.api.post(f"{JOURNEY}/publish", json={"revision": journey.revision}).status_code == 409


@pytest.mark.parametrize(
    ("state", "message", "blocks"),
    [
        ({"reply": "x", "next": "nowhere"}, "there is no state 'nowhere'", True),
        ({"tool": "nothing"}, "there is no tool 'nothing'", True),
        ({"reply": "{{ itme }}"}, "did you mean 'item'", True),
        ({"reply": "{{ item"}, "", True),
        ({"next": [{"to": "end", "if": "item >"}]}, "", True),
        ({"next": "refund"}, "never waits", False),
        ({"next": ["end", "swap"]}, "never taken", False),
    ],
)
def test_a_mistake_is_saved_and_found_on_its_state(site, journey, state, message, blocks):
    (finding,) = edit(site, lambda states: states.update(refund=state))["findings"]
    assert (finding["state"], finding["error"]) == ("refund", blocks)
    assert message in finding["message"]
    assert site.api.post(f"{JOURNEY}/publish").status_code == (400 if blocks else 200)


def test_rolling_back_adds_a_version_and_spares_unpublished_work(site, journey):
    reword(site, "Second.")
    site.post(f"{JOURNEY}/publish")
    revision = reword(site, "Unpublished.")["revision"]
    assert site.api.post(f"{JOURNEY}/rollback", json={"version": 1}).status_code == 409
    assert site.post(f"{JOURNEY}/rollback", version=1, revision=revision)["version"] == 3
    versions = site.get(f"{JOURNEY}/versions")["results"]
    assert [(each["number"], each["current"]) for each in versions] == [(3, True), (2, False), (1, False)]
    assert site.get(f"{JOURNEY}/diff", **{"from": 1, "to": 3})["changes"] == []
    assert site.get(f"{JOURNEY}/versions/2")["document"]["states"]["refund"] == {"reply": "Second."}
    assert at_the_offer(site)() == "Refunded."


def test_a_diff_names_each_thing_that_changed_and_nothing_else():
    new = copy.deepcopy(RETURNS) | {"title": "Returns", "fields": {}}
    new["states"]["offer"]["next"].insert(0, {"to": "end", "when": "they keep it"})
    new["states"]["refund"]["reply"] = "Paid."
    del new["states"]["swap"]
    changes = list(between(RETURNS, new))
    assert [(each.part, each.name, each.change) for each in changes] == [
        ("journey", "", "changed"),
        ("field", "item", "removed"),
        ("transition", "offer", "added"),
        ("state", "refund", "changed"),
        ("state", "swap", "removed"),
    ]
    assert (changes[3].before, changes[3].after) == ({"reply": "Refunded."}, {"reply": "Paid."})


def test_a_journey_that_another_runs_cannot_be_withdrawn(site, journey):
    site.post("agents/help/journeys", slug="menu", states={"start": {"journey": "returns"}})
    site.post("agents/help/journeys/menu/publish")
    assert "menu" in site.api.post(f"{JOURNEY}/withdraw").json()["error"]["message"]
    site.post("agents/help/journeys/menu/withdraw")
    site.post(f"{JOURNEY}/withdraw")
    assert [each["version"] for each in site.get("agents/help/journeys")["results"]] == [None, None]


def test_bad_requests_are_refused(site, journey, settings):
    settings.REPERTORY_MAX_JOURNEY_STATES = 3
    save = {"revision": journey.revision}
    for status, method, path, body in [
        (400, "PUT", f"{JOURNEY}/draft", {"document": {"slug": "returns"}}),
        (400, "PUT", f"{JOURNEY}/draft", save | {"document": {"slug": "other"}}),
        (
            400,
            "PUT",
            f"{JOURNEY}/draft",
            save | {"document": {"slug": "returns", "states": {"a": {"sya": 1}}}},
        ),
        (400, "PUT", f"{JOURNEY}/draft", save | {"document": RETURNS}),
        (400, "POST", f"{JOURNEY}/check", [1]),
        (400, "GET", f"{JOURNEY}/diff?from=x", None),
        (404, "POST", f"{JOURNEY}/rollback", {"version": 10**30}),
        (404, "GET", "agents/help/journeys/nothing/draft", None),
        (404, "GET", "agents/nobody/journeys", None),
        (409, "POST", "agents/help/journeys", {"slug": "returns"}),
        (409, "POST", f"{JOURNEY}/describe", {"text": "With no model"}),
    ]:
        assert site.api.request(method, path, json=body).status_code == status, (path, body)
    reader = site.scoped("read", "chat")
    assert reader.get(f"{JOURNEY}/draft").status_code == 200
    for action in ("publish", "withdraw", "rollback", "trials", "describe"):
        assert reader.post(f"{JOURNEY}/{action}").status_code == 403
