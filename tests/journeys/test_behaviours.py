"""The behaviours that rules and local matching carry, with no model."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.chats import Chat
from tests.support.scripted import Answer
from tests.support.waiting import eventually

ASKS = ["ask_guests", "ask_area", "ask_day", "ask_name"]


def test_one_message_answers_several_questions(bistro):
    chat = bistro().say("I'd like to reserve a table for four on the terrace, 6 May 2031")

    assert (chat.path, chat.message) == (["start", *ASKS], "What name?")
    assert chat.fields == {"guests": 4, "area": "terrace", "day": "2031-05-06"}


def test_a_later_question_can_be_answered_early(bistro):
    chat = bistro().say("book a table", "３ people, indoors please")

    assert (chat.message, chat.fields) == ("Which day?", {"guests": 3, "area": "inside"})


def test_a_value_out_of_range_is_refused_with_its_limit(bistro):
    chat = bistro().say("book a table", "forty")

    assert (chat.message, chat.fields) == ("Sorry, I can't use that. It can be at most 12. How many?", {})


def test_an_ambiguous_date_gets_a_question(bistro):
    chat = bistro().say("book a table for 2 inside", "3/4/2031")

    assert chat.labels == ["2031-03-04", "2031-04-03"]
    assert chat.press("2031-04-03").fields["day"] == "2031-04-03"
    assert bistro().say("book a table for 2 inside on 3/4/2031").labels == ["2031-03-04", "2031-04-03"]


def test_two_values_for_a_tool_that_changes_things_get_a_question(bistro):
    assert bistro().say("book a table", "2 or 3").message == "Which do you mean: 2 or 3?"


def test_a_number_inside_a_free_answer_is_not_a_correction(bistro):
    chat = bistro().say("book a table for 2 inside tomorrow", "Studio 7 Terrace Club")

    assert (chat.fields["name"], chat.fields["guests"], chat.fields["area"]) == (
        "Studio 7 Terrace Club",
        2,
        "inside",
    )


@pytest.mark.parametrize(
    "text", ["make that four", "actually 4 people", "yes, but for 4", "no, four", "not 2, 4"]
)
def test_a_correction_goes_back_and_asks_for_confirmation_again(at_confirm, service, text):
    chat = at_confirm().say(text)

    assert chat.path == ["start", *ASKS, "confirm", *ASKS, "confirm"]
    assert chat.message == "4 terrace on 2031-05-06 for Ada. Shall I book it?"
    assert service.requests == []
    assert chat.say("yes").calls() == [{"guests": 4, "day": "2031-05-06", "name": "Ada"}]


def test_a_correction_in_the_middle_keeps_the_open_question(bistro):
    chat = bistro().say("book a table for 2 inside tomorrow", "sorry, make it 5")

    assert (chat.message, chat.fields["guests"], "name" in chat.fields) == ("What name?", 5, False)


def test_a_correction_after_booking_needs_a_new_confirmation(at_confirm, service):
    chat = at_confirm().say("yes", "actually make that 3")
    assert (chat.path[-1], len(service.requests)) == ("confirm", 1)

    chat.say("yes")

    assert [request.body["guests"] for request in service.requests] == [2, 3]


def test_a_correction_that_leaves_the_arguments_alone_does_not_call_again(at_confirm, service):
    chat = at_confirm().say("yes", "actually inside", "yes")

    assert (chat.message, len(service.requests)) == ("Booked: B7. Anything else?", 1)


def test_only_an_unmistakable_yes_leads_to_a_tool_that_changes_things(at_confirm, service):
    chat = at_confirm()
    doubts = [
        "yes, but is it quiet",
        "maybe",
        "yes?",
        "I think so",
        "yes if it's free",
        "not sure",
        "ok wait",
        "yes cancel",
    ]
    for text in [*doubts, "yes, for my grandmother's sake make the table round", "confirm later"]:
        assert chat.say(text).path[-1] == "confirm", text
        if chat.statuses == {"book": "cancelled"}:
            chat = at_confirm()
    for text in ["no", "don't book it", "I do not confirm", "不要"]:
        assert at_confirm().say(text).path[-1] in ("confirm", "dropped"), text
    assert service.requests == []
    for text in ["Yes!", "yes please, book it", "OK, go ahead, thanks", "好的", "that's correct"]:
        assert at_confirm().say(text).path[-1] == "booked", text


def test_a_boolean_confirmation_is_guarded_and_asked_again_after_a_correction(agent, service):
    states = {
        "start": {"ask": "amount", "next": "sure"},
        "sure": {
            "ask": "agreed",
            "reply": "Send {{ amount }}?",
            "next": [{"to": "send", "if": "agreed"}, {"to": "end"}],
        },
        "send": {"tool": "send", "args": {"amount": "{{ amount }}"}},
    }
    tool = {"name": "send", "http": {"method": "POST", "url": service.on("/send", {})}}
    chat = agent(states, {"amount": {"type": "number"}, "agreed": {"type": "boolean"}}, [tool])

    assert chat.say("start the demo", "1 200,50", "yes, but make it 1,300").message == "Send 1300?"
    assert chat.say("yes to the idea in general").path[-1] == "sure"
    assert chat.press("Yes").calls() == [{"amount": 1300}]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is there any parking?", "Parking is free."),
        ("what is a bottle fee?", "corkage: Ten euros for a bottle that you bring."),
        ("do you have vegan food?", "We have six vegan dishes."),
        ("Who owns the place?", "Sorry, I can't answer that."),
    ],
)
def test_a_side_question_is_answered_and_the_open_one_repeated_once(bistro, question, answer):
    chat = bistro().say("book a table for 2 inside tomorrow", question)

    assert (chat.message, "name" in chat.fields) == (f"{answer} What name?", False)


def test_a_second_journey_suspends_the_first_which_then_resumes(bistro):
    chat = bistro().say("book a table for 2", "wait, where is my order?")
    assert (chat.statuses, chat.message) == ({"book": "suspended", "track": "active"}, "Which order?")

    chat.say("it's a123")

    assert chat.statuses == {"track": "completed", "book": "active"}
    assert chat.message == "It is on its way. Back to: Book a table. Inside or terrace?"
    assert chat.press("terrace").fields == {"guests": 2, "area": "terrace"}


def test_a_journey_can_be_cancelled_and_started_afresh(bistro):
    chat = bistro().say("book a table for 2", "never mind")
    assert chat.statuses == {"book": "cancelled"}

    assert (chat.say("book a table").path, chat.fields) == (["start", "ask_guests"], {})


@pytest.mark.parametrize("text", ["let's start over", "Can we start again?", "重新开始"])
def test_starting_over_forgets_the_answers_and_asks_the_first_question(bistro, text):
    chat = bistro().say("book a table for 2", text)

    assert (chat.path, chat.fields, chat.statuses) == (["start", "ask_guests"], {}, {"book": "active"})


@pytest.mark.parametrize("priority", [0, 1])
def test_two_likely_journeys_get_a_question_unless_a_priority_settles_it(agent, priority):
    twin = {
        "slug": "twin",
        "title": "Twin",
        "examples": ["start the demo"],
        "priority": priority,
        "states": {"start": {"reply": "Twin."}},
    }
    chat = agent({"start": {"reply": "Demo."}}, others=[twin]).say("please start the demo now")

    if not priority:
        assert (chat.statuses, chat.labels) == ({}, ["demo", "Twin"])
        chat.say("the second one")
    assert chat.message == "Twin."


def test_after_three_tries_a_person_is_offered(bistro):
    chat = bistro().say("book a table", "blah", "blah blah")
    assert chat.labels == []

    assert chat.say("bleh").labels == ["Talk to a person", "Cancel"]


def test_messages_sent_at_once_are_all_answered_in_order(site, agent):
    chat = agent(
        {
            "start": {"ask": "word", "forget": "word", "next": "echo"},
            "echo": {"reply": "<{{ word }}>", "wait": False, "next": "start"},
        },
        {"word": {}},
    )
    chat.say("start the demo")

    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(lambda n: site.post(f"sessions/{chat.id}/messages", text=f"w{n}"), range(16)))

    assert [turn["message"].split()[0] for turn in turns] == [f"<w{n}>" for n in range(16)]
    texts = [event["data"]["text"].split()[0] for event in site.events(chat.id, "message")[2:]]
    assert [f"<{text}>" for text in texts[::2]] == texts[1::2]


def test_an_operator_takes_over_writes_and_hands_back(site, bistro):
    chat = bistro().say("book a table", "can I talk to a human please")
    assert site.get(f"sessions/{chat.id}")["mode"] == "waiting"

    site.post(f"sessions/{chat.id}/replies", text="Hello, how can I help?")
    assert (chat.say("4 people").message, chat.fields) == ("", {})
    site.post(f"sessions/{chat.id}/handback")

    assert chat.say("4").message == "Inside or terrace?"
    said = [(event["source"], event["data"]["text"]) for event in site.events(chat.id, "message")]
    assert said[4:7] == [
        ("operator", "Hello, how can I help?"),
        ("customer", "4 people"),
        ("agent", "How many?"),
    ]
    assert site.run(chat.id)["waiting_for"] == []


def test_a_handoff_state_goes_on_when_its_question_is_answered(site, agent):
    chat = agent(
        {"start": {"handoff": "Check their papers", "next": "after"}, "after": {"reply": "Welcome back."}}
    )
    question = site.question(chat.say("start the demo").id)
    assert question["prompt"] == "Check their papers"

    site.post(f"runs/{chat.id}/answer", question=question["id"], text="All in order.")

    eventually(lambda: site.events(chat.id, "journey_end"))
    assert [event["data"]["text"] for event in site.events(chat.id, "message")][-2:] == [
        "All in order.",
        "Welcome back.",
    ]


def test_a_session_keeps_the_version_that_it_began_with(agent):
    def version(words):
        return agent({"start": {"reply": "Ready?", "next": "last"}, "last": {"reply": words}}).say(
            "start the demo"
        )

    old, new = version("Old."), version("New.")

    assert (old.say("ok").message, new.say("ok").message) == ("Old.", "New.")


def test_a_sub_journey_returns_its_fields(agent):
    address = {
        "slug": "address",
        "fields": {"city": {}},
        "states": {"start": {"ask": "city", "reply": "City?"}},
    }
    states = {
        "start": {"journey": "address", "next": "done"},
        "done": {"reply": "To {{ city }}, {{ results.start.city }}."},
    }
    chat = agent(states, {"city": {}}, others=[address]).say("start the demo")
    assert chat.statuses == {"demo": "active", "address": "active"}

    assert chat.say("Oslo").message == "To Oslo, Oslo."
    assert chat.statuses == {"demo": "completed", "address": "completed"}


def test_a_journey_that_calls_itself_is_cut_off(agent):
    assert "10 deep" in agent({"start": {"journey": "demo"}}).say("start the demo").errors()[0]


def test_a_loop_that_never_waits_is_cut_off_and_reported(agent):
    chat = agent({"start": {"reply": "Again.", "wait": False, "next": "back"}, "back": {"next": "start"}})

    assert chat.say("start the demo").message.count("Again.") == 1
    assert "never waits" in chat.errors()[0]
    assert "Talk to a person" in chat.labels


def test_a_failed_tool_is_not_announced_as_success_nor_called_again(site, bistro, service):
    service.on("/orders/", Answer({"error": "down"}, 503))
    chat = bistro().say("track my delivery A123")

    assert (chat.path, chat.labels[0]) == (["start", "find"], "Talk to a person")
    assert "503" in site.get(f"sessions/{chat.id}")["attention"]
    chat.say("hello?", "anyone there")
    assert len(service.requests) == 1
    assert chat.say("book a table").message == "How many?"


def test_an_unknown_outcome_waits_for_an_operator_and_the_journey_goes_on(site, at_confirm, service):
    service.on("/book", Answer({}, 500))
    chat = at_confirm().say("yes")
    assert "colleague" in chat.message
    assert "colleague" in chat.say("yes!").message

    site.post(
        f"runs/{chat.id}/answer",
        question=site.question(chat.id)["id"],
        decision="succeeded",
        result={"code": "Z9"},
    )

    eventually(lambda: "Booked: Z9" in site.events(chat.id, "message")[-1]["data"]["text"])
    assert (chat.say("no thanks").statuses, len(service.requests)) == ({"book": "completed"}, 1)


def test_a_tool_without_args_asks_for_what_it_lacks(site, bistro, agent):
    states = {
        "start": {"tool": "find_order", "next": "show"},
        "show": {
            "reply": "{{ result.state }}. Another?",
            "next": [{"to": "start", "when": "they want another"}],
        },
    }
    chat = agent(states).say("start the demo")
    assert chat.message == "Please tell me: the order number"

    chat.say("X-1", "yes", "X-2")

    assert chat.calls() == [{"number": "X-1"}, {"number": "X-2"}]


def test_a_question_is_asked_again_when_its_known_answer_led_nowhere(bistro, agent, service):
    service.on("/orders/", lambda request: {"found": request.path.endswith("B")})
    states = {
        "start": {"ask": "number", "next": "find"},
        "find": {"tool": "find_order", "next": [{"to": "end", "if": "result.found"}, {"to": "retry"}]},
        "retry": {"ask": "number", "reply": "Try again?", "next": "find"},
    }
    chat = agent(states, {"number": {}}).say("start the demo", "Aa")

    assert (chat.message, len(service.requests)) == ("Try again?", 1)
    assert chat.say("B").statuses == {"demo": "completed"}


def test_with_no_model_and_no_reply_the_fallback_line_and_choices_are_used(agent):
    ways = [{"to": "end", "when": "they want a refund"}, {"to": "end", "when": "they want a replacement"}]
    chat = agent({"start": {"say": "Ask what they want", "next": ways}}, fallback="Pick one.").say(
        "start the demo"
    )

    assert (chat.message, chat.labels) == ("Pick one.", ["Want a refund", "Want a replacement"])
    assert chat.say("a refund please").statuses == {"demo": "completed"}


def test_a_choice_that_is_not_on_offer_is_refused(site, bistro):
    response = site.api.post(f"sessions/{bistro().id}/messages", json={"choice": "nope"})

    assert (response.status_code, "not on offer" in response.text) == (400, True)


def test_the_shop_example_takes_an_order_and_tracks_it(site):
    site.examples()
    chat = Chat(site, "shop").say("I'd like two large hoodies", "ada@example.com", "make that three")
    assert chat.message.startswith("That's 3 × large hoodie for $126")

    assert chat.press("Yes").message == "Done. Your order number is A2001."
    assert (
        chat.say("where is my order a2001?").message
        == "Order A2001 is being packed and arrives in four days."
    )
