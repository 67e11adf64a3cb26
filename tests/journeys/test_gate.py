"""One gate for journeys, workflows, teams and the runs that a conversation starts."""

import pytest

from core.errors import Invalid
from core.tools import tool
from tests.journeys.store import cancelled, open_store
from tests.support.chats import Chat
from tests.support.scripted import Answer, calling
from tests.support.waiting import eventually

A1 = {"order_id": "A1", "user_id": "ada"}
ADA = {"variables": {"user_id": "ada"}}
YES_OR_NO = [{"to": "cancel", "when": "they confirm"}, {"to": "end", "when": "they decline"}]


@pytest.fixture
def orders(site, service):
    return open_store(site, service)


def cancelling(question=None):
    states = {
        "start": {"ask": "order_id", "next": "confirm" if question else "cancel"},
        "cancel": {"tool": "cancel_order"},
    }
    return states | ({"confirm": {"reply": question, "next": YES_OR_NO}} if question else {})


@pytest.mark.parametrize(("question", "yeses"), [(None, 1), ("Drop {{ order_id }}?", 1), ("Drop it?", 2)])
def test_a_journey_s_confirmation_satisfies_confirm_only_if_it_showed_the_arguments(
    orders, agent, service, question, yeses
):
    chat = agent(cancelling(question), session=ADA).say("start the demo", "A1", *["yes"] * (yeses - 1))
    assert cancelled(service) == []
    assert (chat.say("yes").statuses, cancelled(service)) == ({"demo": "completed"}, [A1])


def test_a_refusal_is_the_tool_s_error_and_an_event(site, orders, agent, service):
    chat = agent(cancelling(), session=ADA).say("start the demo", "A2")
    (event,) = site.events(chat.id, "tool_call")
    assert (event["data"]["error"], event["data"]["refused"]) == (
        "Only a pending order can be cancelled.",
        True,
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda orders, service: orders["A1"].pop("status"), "status"),
        (lambda orders, service: service.on("/track", Answer({}, 404)), "404"),
        (lambda orders, service: service.on("/track", {}), "left"),
    ],
)
def test_what_cannot_be_worked_out_stops_the_call(orders, agent, service, change, cause):
    change(orders, service)
    assert cause in agent(cancelling(), session=ADA).say("start the demo", "A1").errors()[0]
    assert cancelled(service) == []


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"requires": [{"if": "args.amont > 1"}]}, "did you mean 'amount'"),
        ({"confirm": "{{ args.x }}?"}, "'args.x' is not among"),
        ({"approval": "amount > 5"}, "nothing named 'amount'"),
        ({"bind": {"user": "{{ customer }}"}}, "no parameter 'user'"),
        ({"lookups": {"a": {"tool": "nothing"}}}, "no tool 'nothing'"),
        ({"lookups": {"a": {"tool": "note"}}}, "must be idempotent"),
        ({"lookups": {"a": {"tool": "pay"}}}, "cycle: pay → pay"),
    ],
)
def test_loading_refuses_rules_that_cannot_work(site, orders, rules, message):
    pay = {
        "name": "pay",
        "parameters": {"properties": {"amount": {}}},
        "http": {"url": "https://x.example"},
        **rules,
    }
    response = site.api.post("bundles", json={"format": 1, "tools": [pay]})
    assert (response.status_code, message in response.text) == (400, True), response.text


def test_rules_survive_an_export_and_the_decorator_takes_the_same_keys(site, orders):
    assert site.load(site.get("bundles")).get("updated", []) == []
    assert site.get("tools/cancel_order")["approval"] == "order.total > 200"
    with pytest.raises(Invalid, match=r"args\.y"):

        @tool(requires=[{"if": "args.y"}])
        def never_registered(x: int): ...


STEPS = [
    {"id": "who", "tool": "find_customer", "args": {"email": "ada@x.example"}},
    {"id": "drop", "tool": "cancel_order", "args": {"order_id": "A1", "user_id": "bob"}, "after": ["who"]},
]


def test_in_a_workflow_sets_feeds_bind_and_confirm_becomes_an_approval(site, orders, service):
    site.load({"workflows": [{"slug": "drop", "steps": STEPS}]})
    run = site.post("tasks", workflow="drop")["id"]
    question = site.question(run)
    assert ("refund $30?" in question["prompt"], question["data"]["arguments"]) == (True, A1)
    site.post(f"runs/{run}/answer", question=question["id"], decision="approve")
    assert (site.wait(run)["status"], cancelled(service)) == ("succeeded", [A1])


def test_a_role_cannot_get_past_a_rule(site, orders, service):
    role = {"slug": "clerk", "watch": ["UserRequirement"]}
    role["actions"] = [{"name": "Drop", "tool": "cancel_order", "args": {"order_id": "A1", "user_id": "ada"}}]
    site.load({"roles": [role], "teams": [{"slug": "office", "roles": ["clerk"]}]})
    run = site.wait(site.post("teams/office/runs", idea="Drop it")["id"])
    assert (
        "user_id" in str(site.events(run["id"], "tool_call")[0]["data"]["error"]),
        cancelled(service),
    ) == (True, [])


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_child_run_inherits_the_variables_and_its_question_is_put_to_the_customer(
    site, orders, agent, service, answer
):
    site.load({"workflows": [{"slug": "drop", "steps": [STEPS[1] | {"after": []}]}]})
    states = {
        "start": {"set": {"user_id": "ada"}, "next": "child"},
        "child": {"tool": "drop", "args": {}, "next": [{"to": "kept", "if": "error"}, {"to": "done"}]},
        "kept": {"reply": "Kept."},
        "done": {"reply": "Dropped."},
    }
    chat = agent(states, tools=[{"name": "drop", "workflow": "drop"}]).say("start the demo")
    assert (chat.message, chat.labels) == ("Cancel A1 and refund $30?", ["Yes", "No"])
    assert chat.say("what a day").message == "Cancel A1 and refund $30?"
    assert (chat.say(answer).message, cancelled(service)) == (
        ("Dropped.", [A1]) if answer == "yes" else ("Kept.", [])
    )


def test_a_write_that_a_child_s_model_chooses_is_confirmed_with_the_customer(
    site, orders, agent, service, provider
):
    site.use_model(provider)
    role = {"slug": "clerk", "watch": ["UserRequirement"], "actions": [{"name": "Help", "tools": ["note"]}]}
    site.load({"roles": [role], "teams": [{"slug": "office", "roles": ["clerk"]}]})
    provider.reply(calling("note", text="hello"), "Noted.")
    states = {"start": {"tool": "office", "args": {"idea": "Leave a note"}}}
    chat = agent(states, tools=[{"name": "office", "team": "office"}]).say("start the demo")
    assert (chat.message, service.calls("/note")) == ("Shall I go ahead with this: note (text hello)?", [])
    assert (chat.press("Yes").statuses, len(service.calls("/note"))) == ({"demo": "completed"}, 1)


def test_a_kill_between_the_question_and_the_call_leaves_one_call_with_what_was_shown(embedded, service):
    """The worker is killed in the look-up that follows the yes, and again while the call is in flight."""
    orders = open_store(embedded, service)
    journey = {"slug": "demo", "examples": ["begin"], "states": cancelling()}
    embedded.load({"agents": [{"slug": "demo", "journeys": [journey]}]})
    chat = Chat(embedded, "demo", **ADA).say("begin", "A1")
    service.on("/orders/", Answer(orders["A1"], delay=30))
    service.on("/cancel", Answer({}, delay=30))
    looked = len(service.calls("/orders/"))
    embedded.post(f"sessions/{chat.id}/messages?wait=0", text="yes")
    eventually(lambda: len(service.calls("/orders/")) > looked)
    embedded.kill()
    service.on("/orders/", orders["A1"])
    embedded.start()
    eventually(lambda: cancelled(service))
    embedded.kill()
    question = embedded.start().question(chat.id)
    assert (question["kind"], question["data"]["arguments"], cancelled(service)) == (
        "unknown_outcome",
        A1,
        [A1],
    )
