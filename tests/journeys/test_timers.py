"""Transitions that silence takes, and sessions in which the agent speaks first."""

import random

import pytest

from core.errors import Invalid
from core.schema import parse
from journeys.rules.definition import schema, validation
from journeys.rules.definition.graph import ToolFacts
from tests.journeys.test_consent import YES_OR_NO, acts, table
from tests.journeys.test_random_walks import TEXTS, random_table
from tests.support.sites import ok
from tests.support.waiting import eventually

AMOUNT = {"amount": {"type": "number"}}


def after(to, duration="10m", **more):
    return {"to": to, "after": duration, **more}


def confirming(*timers, **states):
    confirm = {"reply": "Pay {{ amount }}?", "next": [*timers, *YES_OR_NO]}
    return table({"start": {"ask": "amount", "next": "confirm"}, "confirm": confirm, **states}, AMOUNT)


def said(site, session):
    return [each["data"]["text"] for each in site.events(session, "message") if each["source"] == "agent"]


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("10m", 600), ("1.5h", 5400), (" 2 Days", 172800), ("1h 30m", 5400), ("45 secs", 45)],
)
def test_a_length_of_time_is_read_as_people_write_it(written, seconds):
    assert parse(schema.Transition, after("end", written)).seconds == seconds


@pytest.mark.parametrize("written", [10, "10", "0s", "-5m", "10ms", "1 month", "1,5h", "400d", True, ["1m"]])
def test_any_other_is_refused(written):
    with pytest.raises(Invalid, match="length of time"):
        parse(schema.Transition, after("end", written))


@pytest.mark.parametrize(
    ("state", "message", "is_error"),
    [
        ({"tool": "act", "next": after("end")}, "needs a state that waits", True),
        ({"reply": "Hi", "wait": False, "next": after("end")}, "needs a state that waits", True),
        ({"next": [after("end"), "end"]}, "needs a state that waits", True),
        ({"reply": "Hi", "next": after("end", label="Go")}, "both 'after' and 'label'", True),
        ({"reply": "Hi", "next": [after("end", "1h"), after("end", "1m")]}, "never fires", False),
        ({"reply": "Pay?", "next": [after("act"), *YES_OR_NO]}, "silence is not a yes", False),
    ],
)
def test_an_author_is_told_of_a_timer_that_cannot_work(state, message, is_error):
    journey = parse(schema.Journey, {"slug": "demo", "states": {"start": state, "act": {"tool": "act"}}})
    found = validation.check_journey(journey, {"act": ToolFacts()}, [], 100)
    assert [(each.path, each.error) for each in found if message in each.message] == [
        (("states", "start", "next", 0, "after"), is_error)
    ]


def test_no_answer_takes_a_timer_and_a_reminder_leads_back_to_the_question():
    states = {
        "start": {"ask": "amount", "reply": "How much?", "next": [after("nudge"), "act"]},
        "nudge": {"reply": "Still there?", "wait": False, "next": "start"},
    }
    chat = table(states, AMOUNT)
    assert chat.keep_silent().said == chat.keep_silent().said == "Still there? How much?"
    assert acts(chat.say("5")) == [{"amount": 5}]


def test_a_loop_of_reminders_ends():
    chat = table({"start": {"reply": "Well?", "next": [after("start"), "end"]}}, {})
    assert sum(bool(chat.keep_silent().said) for _ in range(120)) == 100
    assert len(chat.alerts) == 1


@pytest.mark.parametrize(
    "states",
    [
        {"on": {"next": "act"}},
        {"on": {"reply": "Last chance.", "next": after("act")}},
        {"on": {"set": {"amount": 5}, "next": "act"}},
    ],
)
def test_silence_is_never_a_yes(states):
    chat = confirming(after("on"), **states).say("5").keep_silent().keep_silent()
    assert (chat.labels, acts(chat)) == (["Yes", "No"], [])
    assert acts(chat.say("yes")) == [{"amount": 5}]


def test_nor_at_a_yes_or_no_field_or_a_question_with_no_way_to_decline_or_after_a_no():
    asking = {"ask": "agreed", "next": [after("act"), {"to": "act", "if": "agreed"}, "end"]}
    assert acts(table({"start": asking}, {"agreed": {"type": "boolean"}}).keep_silent()) == []
    assert acts(table({"start": {"reply": "Shall I pay?", "next": after("act")}}, {}).keep_silent()) == []
    declining = {"reply": "Pay?", "next": [YES_OR_NO[0], {"to": "idle", "when": "they decline"}]}
    chat = table({"start": declining, "idle": {"reply": "As you wish.", "next": after("act")}}, {})
    assert acts(chat.say("no").keep_silent()) == []


def test_nor_in_a_sub_journey():
    ways = [{"to": "end", "when": "they confirm"}, {"to": "start", "when": "they decline"}, after("end")]
    inner = {"slug": "sure", "states": {"start": {"reply": "Sure?", "next": ways}}}
    states = {"start": {"journey": "sure", "next": "act"}}
    assert acts(table(states, {}, others=[inner]).keep_silent()) == []
    assert acts(table(states, {}, others=[inner]).say("yes")) == [{}]


def test_in_random_graphs_every_silence_ends_and_no_message_takes_a_timer():
    fired = 0
    for seed in range(60):
        rng = random.Random(seed)
        chat = random_table(rng)
        for graph in chat.release.graphs.values():
            for name, state in graph.states.items():
                if state.kind == "chat" and state.wait:
                    timer = schema.Transition(to=rng.choice([*graph.states, "end"]), after="1m")
                    edges = list(state.next)
                    edges.insert(rng.randint(0, len(edges)), timer)
                    graph.states[name] = state.model_copy(update={"next": edges})
        for text in ["alpha", *rng.choices([*TEXTS, *[""] * 8], k=14)]:
            turn = (chat.say(text) if text else chat.keep_silent()).turn
            chat.conversation.handoff = ""
            taken = [
                chat.release.graphs[update.journey].states[step["from"]].next[step["transition"]]
                for update in turn.updates.values()
                for step in update.steps
                if step["transition"] is not None
            ]
            assert sum(bool(edge.after) for edge in taken) == (bool(taken) and not text), seed
            assert not chat.frame or chat.frame.phase in ("wait", "stuck"), seed
            fired += bool(taken and not text)
    assert fired > 20


def test_a_timer_may_call_a_tool_that_nobody_was_asked_about_or_that_had_its_yes():
    chat = confirming(after("release"), release={"tool": "act", "args": {"hold": False}}).say("5")
    assert acts(chat.keep_silent()) == [{"hold": False}]
    assert chat.said == ""
    later = {"reply": "Pay?", "next": [{"to": "pause", "when": "they confirm"}, YES_OR_NO[1]]}
    chat = table({"start": later, "pause": {"next": after("act")}}, {}).say("yes")
    assert (acts(chat), acts(chat.keep_silent())) == ([], [{}])


def test_a_correction_asks_again_what_a_timer_had_passed_over():
    states = {
        "start": {"ask": "amount", "next": "terms"},
        "terms": {"reply": "Read the terms.", "set": {"read": True}, "next": [after("late"), "act"]},
        "late": {"reply": "Anything to change?", "next": {"to": "end", "when": "they are done"}},
    }
    chat = table(states, AMOUNT).say("5").keep_silent().say("actually make it 7")
    assert (chat.said, acts(chat), chat.conversation.variables) == ("Read the terms.", [], {})


def test_a_state_that_only_waits_for_time_asks_nothing_and_outlasts_other_talk():
    other = {"slug": "hours", "examples": ["opening hours"], "states": {"start": {"reply": "Nine to five."}}}
    states = {"start": {"reply": "On its way.", "next": after("ask")}, "ask": {"reply": "How was it?"}}
    chat = table(states, {}, others=[other])
    assert chat.say("thanks").said == "You're welcome!"
    assert chat.say("opening hours").said == "Nine to five."
    assert chat.keep_silent().said == "How was it?"


def test_timers_fire_by_the_clock_in_order_and_are_replayed_and_forked(site, agent):
    states = {
        "start": {
            "reply": "Hello.",
            "next": [after("end", "0.1s", **{"if": "false"}), after("more", "0.2s")],
        },
        "more": {"reply": "Still there?", "next": [after("end", "1d"), "end"]},
    }
    chat = agent(states).say("start the demo")
    eventually(lambda: said(site, chat.id) == ["Hello.", "Still there?"])
    site.wait(chat.id, "waiting")
    assert site.post(f"runs/{chat.id}/replay")["same"]
    fired = [each for each in site.events(chat.id, "status") if each["data"]["status"] == "silence"]
    assert [each["data"]["after"] for each in fired] == ["0.2s"]
    fork = site.post(f"runs/{chat.id}/fork", offset=fired[0]["offset"])["id"]
    eventually(lambda: said(site, fork) == ["Hello.", "Still there?"])
    assert chat.say("yes").statuses == {"demo": "completed"}
    exported = ok(site.api.get("agents/demo"))["journeys"][0]["states"]
    assert exported["more"]["next"][0] == after("end", "1d")


def test_a_timer_fires_once_across_a_restart(embedded, service):
    tool = {"name": "release", "http": {"method": "POST", "url": service.on("/release", {})}}
    states = {
        "start": {"reply": "It is held for you.", "next": after("release", "2s")},
        "release": {"tool": "release", "reply": "It is no longer held."},
    }
    embedded.load(
        {"tools": [tool], "agents": [{"slug": "a", "journeys": [{"slug": "hold", "states": states}]}]}
    )
    session = embedded.post("sessions", agent="a", journey="hold")["id"]
    embedded.kill()
    embedded.start()
    eventually(lambda: len(said(embedded, session)) == 2)
    assert embedded.post(f"sessions/{session}/messages", text="hello")["message"]
    assert said(embedded, session).count("It is no longer held.") == len(service.calls("/release")) == 1


def test_the_agent_speaks_first_with_the_fields_that_it_was_given(site, bistro, service):
    fields = {"guests": "2", "area": "terrace", "day": "2031-05-06", "name": "Ada"}
    opened = site.post("sessions", agent="bistro", journey="book", fields=fields)
    assert opened["turn"]["message"] == "2 terrace on 2031-05-06 for Ada. Shall I book it?"
    assert not service.calls("/book")
    assert site.post(f"sessions/{opened['id']}/messages", text="yes")["message"].startswith("Booked")
    assert site.post(f"runs/{opened['id']}/replay")["same"]

    for body, problem in [
        ({"journey": "bok"}, "did you mean 'book'"),
        ({"journey": "book", "fields": {"guest": 2}}, "did you mean 'guests'"),
        ({"journey": "book", "fields": {"guests": 40}}, "too high: 12"),
        ({"journey": "book", "fields": {"name": {"first": "Ada"}}}, "not a value of the type string"),
        ({"fields": fields}, "needs a 'journey'"),
    ]:
        refused = site.api.post("sessions", json={"agent": "bistro", **body})
        assert refused.status_code == 400 and problem in refused.text
    assert site.get("sessions")["count"] == 1


def test_whoever_opens_a_session_cannot_confirm_for_the_customer(site, agent):
    states = {
        "start": {"ask": "agreed", "next": [{"to": "act", "if": "agreed"}, "end"]},
        "act": {"tool": "act"},
    }
    tool = {"name": "act", "http": {"method": "POST", "url": "http://127.0.0.1:9/"}}
    agent(states, {"agreed": {"type": "boolean"}}, [tool])
    refused = site.api.post("sessions", json={"agent": "demo", "journey": "demo", "fields": {"agreed": True}})
    assert refused.status_code == 400 and "only the customer" in refused.text
