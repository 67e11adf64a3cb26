import re
import threading

import pytest
from playwright.sync_api import expect

from journeys.models import State
from tests.inbox.support import MARKUP, talk
from tests.support.chats import understands
from tests.support.scripted import Answer
from tests.support.waiting import eventually

LINES = {
    "to pay": ["pay my bill", "40", "yes"],
    "to haggle": ["pay my bill", "blorp", "blorp blorp", MARKUP],
    "to complain": ["I want to talk to a person"],
}


def customers(request):
    """A model that plays the customers in LINES, and understands nothing when the agent asks it."""
    wanted = (request.schema or {}).get("properties", {})
    if "goal" in wanted:
        return {"goal": "to pay"}
    if "reached" in wanted:
        return {"reached": "receipt" in request.prompt}
    if "What you want" in request.prompt:
        return {
            "message": LINES[re.search("What you want: (.*)", request.prompt)[1]][
                request.prompt.count("\nYou: ")
            ]
        }
    return "chat" if understands(request) else "Sorry?"


@pytest.fixture
def played(site, bank, provider):
    site.use_model(provider)
    provider.script = customers


def simulate(site, *goals, **plan):
    return site.post("agents/bank/simulations", personas=[{"goal": goal} for goal in goals], **plan)["id"]


def test_the_report_shows_who_got_through_the_draft_and_where_others_got_stuck(site, played, service):
    State.objects.filter(name="paid").update(reply="Draft receipt {{ result.receipt }}")
    run = site.wait(simulate(site, *LINES, stubs={"pay": {"receipt": "S1"}}), "succeeded")
    report = run["result"]
    assert [each["outcome"] for each in report["conversations"]] == ["reached", "stuck", "handoff"]
    assert {"journey": "payment", "state": "ask", "personas": [1], "messages": [MARKUP]} in report["stuck"]
    assert "Draft receipt S1" in [event["data"]["reply"] for event in site.events(run["id"], "turn")]
    assert not service.calls("/pay") and site.get("inbox", view="all")["count"] == 0


def test_a_tool_that_changes_things_answers_as_in_a_rehearsal_or_is_held_back(site, played, service):
    [ending] = site.wait(simulate(site, "to pay"), "succeeded")["result"]["conversations"]
    assert (ending["outcome"], ending["state"]) == ("error", "pay") and "no stub" in ending["detail"]
    site.post(f"sessions/{talk(site, *LINES['to pay'])}/rehearsal")
    assert site.wait(simulate(site, invent=2), "succeeded")["result"]["reached"] == 2
    assert len(service.calls("/pay")) == 1


def test_a_simulation_pauses_at_its_budget_and_goes_on_without_saying_anything_twice(site, played):
    run = simulate(site, "to pay", budget={"tokens": 200}, stubs={"pay": {"receipt": "S1"}})
    site.wait(run, "paused")
    site.post(f"runs/{run}/resume", budget={"tokens": 100_000})
    [ending] = site.wait(run, "succeeded")["result"]["conversations"]
    said = [event["data"]["text"] for event in site.events(ending["session"], "message")]
    assert said[::2] == LINES["to pay"]


def test_a_conversation_goes_on_when_the_agents_own_model_call_fails(site, played, provider):
    provider.script = lambda request: (
        customers(request) if "to haggle" in request.prompt else Answer(status=400)
    )
    [ending] = site.wait(simulate(site, "to haggle"), "succeeded")["result"]["conversations"]
    assert (ending["outcome"], ending["turns"]) == ("stuck", 4) and "Refused" in ending["detail"]


def test_cancelling_a_simulation_cancels_its_sessions(site, played, provider):
    provider.reply({"message": "pay my bill"}, Answer(hold=threading.Event()))
    run = simulate(site, "to pay")
    eventually(lambda: len(provider.requests) == 2)
    site.post(f"runs/{run}/cancel")
    site.wait(site.get("inbox", view="trials")["results"][0]["id"], "cancelled")


def test_it_says_so_when_there_is_no_model_or_the_model_fails(site, bank, provider):
    assert site.api.post("agents/bank/simulations", json={}).json()["error"]["code"] == "no_model"
    site.use_model(provider)
    assert "script has run out" in site.wait(simulate(site, "to pay"), "failed")["error"]
    assert site.api.post("agents/bank/simulations", json={"invent": 0}).status_code == 400


def test_an_author_watches_a_customer_get_stuck_saves_it_and_rehearses_it(site, played, page):
    page.goto("/simulations/")
    page.get_by_role("button", name="Describe a customer").click()
    page.get_by_label("What they want").fill("to haggle")
    page.get_by_label("How they behave").fill(MARKUP)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#report")).to_contain_text("payment › ask")
    expect(page.locator("#report")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Save as a rehearsal").click()
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as the rehearsal")).to_be_visible()

    State.objects.filter(name="ask").update(reply="How much?")
    page.goto("/rehearsals/")
    expect(page.locator(".rehearsal strong")).to_have_text(MARKUP)
    page.get_by_label("What to test").select_option("drafts")
    page.get_by_role("button", name="Run all").click()
    expect(page.locator(".rehearsal .r-notice").first).to_contain_text('but it was "How much?"')
    page.get_by_role("button", name="Accept what happened").click()
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(page.get_by_text("1 passed · 0 failed")).to_be_visible()
    expect(page.locator("#coverage")).to_contain_text("2 / 6")

    page.get_by_role("link", name="Edit").click()
    page.get_by_role("button", name="Edit as text").first.click()
    page.locator("#id_turns").fill("- say: hi\n  contans: x")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("Turn 1: unknown key 'contans'; did you mean 'contains'?")).to_be_visible()
    page.get_by_role("button", name="Edit as text").first.click()
    page.locator("#id_turns").fill("- say: hi")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("1 not run")).to_be_visible()


@pytest.mark.live
@pytest.mark.timeout(900)
def test_a_real_model_plays_a_customer_to_their_goal(site, live_model):
    site.examples()
    plan = {"personas": [{"goal": "I want to know where my order A1001 is"}], "invent": 1, "turns": 6}
    run = site.wait(site.post("agents/shop/simulations", **plan)["id"], "succeeded", seconds=850)
    print(*(event["data"] for event in site.events(run["id"]) if event["kind"] != "status"), sep="\n")
    assert run["result"]["conversations"][0]["outcome"] == "reached"
