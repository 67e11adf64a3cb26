"""Rehearsals of tick lists, of tools with rules, and of a model that leads."""

import pytest
from playwright.sync_api import expect

from journeys.rehearsals.models import Rehearsal
from journeys.rules.rehearsal import RehearsalSetup, Stub
from tests.journeys.store import AGENT, cancelled, open_store
from tests.support.chats import Chat
from tests.support.scripted import Answer, Use, calling

STATES = {
    "start": {"ask": "orders", "reply": "Which?", "next": "cancel"},
    "cancel": {
        "tool": "cancel_order",
        "for_each": "orders",
        "args": {"order_id": "{{ item }}"},
        "next": [{"to": "refused", "if": "error"}, {"to": "end"}],
    },
    "refused": {"reply": "{{ error }}"},
}
JOURNEY = {
    "slug": "drop",
    "examples": ["Drop some orders"],
    "fields": {"orders": {"choices": ["A1", "A2", "B1"], "many": True}},
    "states": STATES,
}


@pytest.fixture
def orders(site, service):
    orders = open_store(site, service)

    def cancel(request):
        orders[request.body["order_id"]]["status"] = "cancelled"
        return {"cancelled": True}

    service.on("/cancel", cancel)
    return orders


def problems(site):
    return site.post("agents/store/rehearse")["results"][0]["problems"]


def tick(chat, *labels):
    return chat.send(choice=[each["id"] for each in chat.turn["choices"] if each["label"] in labels])


@pytest.fixture
def recorded(site, orders):
    site.load({"agents": [AGENT | {"tools": [], "journeys": [JOURNEY]}]})
    chat = Chat(site, "store", variables={"user_id": "ada"}).say("Drop some orders")
    tick(chat, "A1", "A2", "B1").press("Yes").say("Drop some orders")
    assert tick(chat, "A1").message == "Only a pending order can be cancelled."
    return site.post(f"sessions/{chat.id}/rehearsal")


def test_a_tick_list_and_its_rules_are_rehearsed_as_the_world_was_and_nothing_is_called(
    site, service, recorded
):
    assert [turn.get("press") for turn in recorded["turns"]] == [
        None,
        ["A1", "A2", "B1"],
        "Yes",
        None,
        ["A1"],
    ]
    service.requests.clear()
    summary = site.post("agents/store/rehearse")
    assert (summary["results"][0]["problems"], service.requests) == ([], [])
    assert summary["tools"] == [{"tool": "cancel_order", "called": True, "refused": True}]

    site.api.patch("tools/cancel_order", json={"requires": []})
    assert "cancel_order" in problems(site)[0]


def test_a_rehearsal_is_edited_in_rows_and_loses_nothing(page, site, recorded):
    page.goto(f"/admin/rehearsals/rehearsal/{Rehearsal.objects.get().pk}/change/")
    turns = page.get_by_role("group", name="Turns")
    last = turns.locator('.rows-row.boxed[data-key="4"]').first
    last.get_by_label("The customer presses or ticks").fill("A1\nA2")
    last.get_by_label("Expect", exact=True).select_option(label="At least these sources")
    page.get_by_role("button", name="Add a turn").click()
    page.locator("[name=_save]").click()
    expect(turns.locator('[data-key="5"] .rows-problem')).to_contain_text("a turn has one of")
    turns.get_by_label("The customer says").last.fill("Thanks")
    with page.expect_navigation():
        page.locator("[name=_save]").click()
    *same, changed = recorded["turns"]
    assert Rehearsal.objects.get().turns == [
        *same,
        changed | {"press": ["A1", "A2"], "sources": []},
        {"say": "Thanks"},
    ]


def test_a_models_conversation_passes_however_it_looks_things_up_but_not_with_another_change(
    site, service, provider, orders
):
    site.use_model(provider)
    site.load({"agents": [AGENT]})
    sign_in, look = calling("find_customer", email="ada@x"), calling("get_order", order_id="A1")
    provider.reply(sign_in, look, calling("cancel_order", order_id="A1"), look, "It is cancelled.")
    chat = Chat(site, "store").say("I'm ada@x. Drop A1").press("Yes")
    first, second = site.post(f"sessions/{chat.id}/rehearsal")["turns"]
    assert (first["changes"], first["contains"], "tools" in first) == (
        [],
        ["Cancel A1 and refund $30?"],
        False,
    )
    assert [call["name"] for call in second["changes"]] == ["cancel_order"] and "contains" not in second

    service.requests.clear()
    provider.reply(sign_in, calling("cancel_order", order_id="A1"), look, look, "Gone.")
    assert (problems(site), service.requests) == ([], [])
    assert "cancelled" in provider.requests[-1].results[-1]

    both = Answer(calls=[Use("cancel_order", {"order_id": "A1"}), Use("note", {"text": "x"})])
    provider.reply(sign_in, both, "Gone.")
    assert "note was not called" in problems(site)[0]
    provider.reply(sign_in, "I won't.")
    assert "expected the reply to contain" in problems(site)[0]


def test_a_simulated_customer_of_an_open_agent_is_not_stuck_while_calls_are_new(
    site, service, provider, orders
):
    site.use_model(provider)
    site.load(
        {
            "agents": [
                AGENT | {"greeting": "Your orders are A1 to A3.", "tools": ["get_order", "cancel_order"]}
            ]
        }
    )
    looks = [calling("get_order", order_id=order) for order in ("A1", "A2", "A3")]
    steps = ["Which?", *(step for look in looks for step in (look, "Found it."))]
    steps += [calling("cancel_order", order_id="A1"), "It is cancelled."]

    def script(request):
        if not request.schema:
            return steps.pop(0)
        said = "Yes" if "Its buttons: Yes | No" in request.prompt else "Look at my next order"
        answers = {
            "goal": "I want to cancel A1",
            "message": said,
            "reached": "It is cancelled." in request.prompt,
        }
        return {key: answers[key] for key in request.schema["properties"]}

    provider.script = script
    plan = {"invent": 1, "variables": {"user_id": "ada"}, "stubs": {"cancel_order": {}}}
    (ending,) = site.wait(site.post("agents/store/simulations", **plan)["id"])["result"]["conversations"]
    assert (ending["outcome"], ending["turns"], cancelled(service)) == ("reached", 6, [])
    assert "cancel order" in provider.requests[0].prompt and "A1 to A3" in provider.requests[1].prompt


def test_a_look_up_is_answered_as_of_its_turn():
    setup = RehearsalSetup(
        lookups=[Stub(name="t", result=result, turn=turn) for turn, result in [(1, "a"), (3, "b"), (3, "c")]]
    )
    assert [setup.answer("t", {}, turn, True).result for turn in (0, 1, 2, 3, 3, 3, 4)] == list("aaabccc")
    assert setup.answer("other", {}, 1, False) is None


def test_the_scope_author_alone_reads_nothing_that_was_recorded_from_a_customer(site, recorded):
    site.api.patch("tools/cancel_order", json={"confirm": "Sure?"})
    written = {"slug": "written", "agent": "store", "turns": [{"say": "Hello", "contains": "absent"}]}
    site.post("rehearsals", **written)
    author = site.scoped("author")
    results = author.post("agents/store/rehearse", json={})
    assert [each["passed"] for each in results.json()["results"]] == [False, False]
    assert "absent" in results.text
    preview = author.post(
        "bundles/preview", json={"format": 1, "rehearsals": [written | {"slug": recorded["slug"]}]}
    )
    assert preview.status_code == 200
    assert "drop some" not in (results.text + preview.text).lower() and "drop-some" not in results.text
    assert author.patch(f"rehearsals/{recorded['slug']}", json={}).status_code == 403
    assert author.post(f"rehearsals/{recorded['slug']}/accept").status_code == 403
    assert author.post("rehearsals/written/accept").status_code == 200
    assert "Drop some" in site.scoped("author", "read").post("agents/store/rehearse", json={}).text
