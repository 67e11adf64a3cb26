"""Conversations with the rest of the platform: other kinds, MCP, replay and forks."""

import threading

import pytest

from core.llm.models import Model
from core.runs.models import Call
from journeys.models import Customer
from tests.platform.test_composition import chain, statuses
from tests.platform.test_inspector import approve, offset_of, replayed
from tests.platform.test_mcp_server import offered, use
from tests.platform.test_openai_front import Chat, bookings  # noqa: F401
from tests.support.scripted import Answer
from tests.support.waiting import eventually

REFUND = ("I want a refund", "A0901", "damaged", "Yes")


def talk(site, agent, *texts, **options):
    session = site.post("sessions", agent=agent, **options)["id"]
    return session, [site.post(f"sessions/{session}/messages", text=text)["message"] for text in texts]


def agent_calling(tool, **args):
    states = {
        "start": {"tool": tool, "args": args, "next": [{"to": "sorry", "if": "error"}, {"to": "tell"}]},
        "tell": {"reply": "{{ result.left }} left."},
        "sorry": {"reply": "Sorry: {{ error }}"},
    }
    return {"slug": "clerk", "journeys": [{"slug": "stock", "examples": ["Is there tea?"], "states": states}]}


def test_the_support_example_refunds_with_no_model(site):
    site.examples()
    session, replies = talk(site, "support", *REFUND)
    assert replies[-1].startswith("I have refunded $47.00. Your reference is R-")
    assert statuses(site.get(f"runs/{session}/tree"))[1:] == [("workflow", "succeeded")]
    assert "can't find" in talk(site, "support", "I want a refund", "A7777")[1][-1]


def test_with_a_model_a_team_drafts_the_letter_and_all_of_it_replays(site, provider):
    site.examples()
    site.use_model(provider)
    provider.script = lambda request: {} if request.schema else "Dear customer, it is done."
    session, replies = talk(site, "support", *REFUND)
    assert replies[-1].endswith("\n\nDear customer, it is done.") and "$47.00" in provider.requests[-1].prompt
    assert statuses(site.get(f"runs/{session}/tree"))[1:] == [
        ("workflow", "succeeded"),
        ("team", "succeeded"),
    ]
    site.post(f"runs/{session}/cancel")
    asked = len(provider.requests)
    assert len(replayed(site, session)["children"]) == 2
    Model.objects.all().delete()
    replayed(site, session)
    assert len(provider.requests) == asked


def test_a_session_replays_as_it_was_whatever_models_came_or_went(site, provider, monkeypatch):
    site.examples()
    site.use_model(provider, "vectors", default_for="embedding")
    session, _ = talk(site, "weather", "I want to check the weather", "Paris", "Shanghai", "Tell me a joke")
    assert Call.objects.filter(purpose="embedding").exists()
    site.use_model(provider)
    monkeypatch.setattr("core.matching.embedders._recent", lambda *_: [])
    replayed(site, session)
    assert not provider.requests


def test_an_imported_tool_serves_a_journey_and_a_plan_until_its_server_dies(site, shop):
    site.post("imports/mcp", url=shop.url)
    workflow = {"slug": "count", "steps": [{"id": "tea", "tool": "stock", "args": {"item": "green tea"}}]}
    site.load({"agents": [agent_calling("stock", item="tea")], "workflows": [workflow]})

    def plan():
        return site.wait(site.post("tasks", workflow="count", inputs={})["id"])

    assert talk(site, "clerk", "Is there tea?")[1] == ["3 left."]
    assert plan()["result"]["steps"]["tea"]["left"] == 9
    shop.kill()
    cause = f"The MCP server {shop.url} cannot be used. Cannot connect"
    assert cause in talk(site, "clerk", "Is there tea?")[1][0]
    assert (failed := plan())["status"] == "failed" and cause in failed["error"]
    assert ": Connection refused" in failed["error"] and "Errno" not in failed["error"]


def test_cancelling_a_session_cancels_the_workflows_below_it(site, service):
    service.on("/pay", {})
    site.load(
        chain(service.on("/slow", Answer({}, hold=threading.Event()))) | {"agents": [agent_calling("inner")]}
    )
    session = site.post("sessions", agent="clerk")["id"]
    site.post(f"sessions/{session}/messages?wait=0", text="Is there tea?")
    eventually(lambda: service.calls("/slow"))
    site.post(f"runs/{session}/cancel")
    eventually(
        lambda: (
            statuses(site.get(f"runs/{session}/tree"))
            == [("session", "cancelled"), ("workflow", "cancelled")]
        )
    )


@pytest.mark.usefixtures("bookings")
def test_an_agent_is_an_mcp_tool_that_keeps_its_session(site):
    assert offered(site)["agent_host"].input_schema["required"] == ["message"]
    first = use(site, "agent_host", {"message": "Book a table"}).structured_content
    second = use(site, "agent_host", {"message": "4", "session": first["session"]}).structured_content
    assert (first["message"], second["message"]) == ("How many?", "Which day?")
    assert use(site, "get_run", {"run": first["session"]}).structured_content == second
    key = site.post("keys", name="other", scopes=["chat", "read"])["key"]
    assert use(site, "agent_host", {"message": "Friday", "session": first["session"]}, key=key).is_error


@pytest.mark.usefixtures("bookings")
def test_a_forked_session_is_a_trial_under_the_edited_journey_and_asks_first(site, service):
    session, _ = talk(site, "host", "Book a table", "4", "Friday", "Yes", customer="ada")
    Customer.objects.update_or_create(name="ada", defaults={"variables": {"tier": "gold"}})
    hook = site.post("webhooks", url=service.on("/hook", {}))
    edited = site.get(f"runs/{session}/definition")["yaml"].replace("Booked as", "Reserved as")
    fork = site.post(
        f"runs/{session}/fork", offset=offset_of(site, session, "message", text="Yes"), definition=edited
    )["id"]
    assert approve(site, fork) == 'Allow book(guests=4, day="Friday")?'
    eventually(lambda: site.events(fork, "message")[-1]["data"]["text"] == "Reserved as number 2.")
    shown = site.get(f"sessions/{fork}")
    assert shown["trial"] and shown["variables"] == {"tier": "gold"}
    assert site.get(f"webhooks/{hook['id']}/deliveries")["count"] == 0
    assert site.post(f"runs/{fork}/replay")["same"]
    broken = site.api.post(
        f"runs/{session}/fork", json={"offset": 0, "definition": edited.replace("to: done", "to: dune")}
    )
    assert broken.status_code == 400 and "dune" in broken.text


def test_a_handoff_shows_on_the_dashboard_and_is_announced(site, service):
    site.post("webhooks", url=service.on("/hook", {}))
    journey = {
        "slug": "help",
        "examples": ["Get me a person"],
        "states": {"start": {"handoff": "They asked."}},
    }
    site.load({"agents": [{"slug": "desk", "journeys": [journey]}]})
    session, _ = talk(site, "desk", "Get me a person")
    assert [(each["id"], each["need"]) for each in site.get("dashboard")["waiting"]["runs"]] == [
        (session, "They asked.")
    ]
    (notice,) = eventually(lambda: service.requests)
    assert notice.body["type"] == "run.waiting" and notice.body["data"]["question"]["data"] == {
        "handoff": True
    }
    site.post(f"runs/{session}/answer", question=site.question(session)["id"], text="Here I am.")
    eventually(lambda: site.get(f"sessions/{session}")["mode"] == "agent")
    replayed(site, session)


@pytest.mark.live
@pytest.mark.timeout(400)
@pytest.mark.usefixtures("live_model")
def test_a_real_model_drafts_the_letter_for_an_openai_client(site):
    site.examples()
    letter = Chat(site, model="support", stream=True).say(*REFUND)
    print(letter)
    assert "I have refunded $47.00" in letter and "Dear" in letter
