"""Turns in which a scripted model understands and writes, well or badly."""

import threading

import pytest

from core.llm import gateway
from tests.support.chats import Chat, understands
from tests.support.crowds import crowd
from tests.support.scripted import Answer


@pytest.fixture(autouse=True)
def model(site, provider, monkeypatch):
    monkeypatch.setattr(gateway, "BACKOFF_SECONDS", 0.001)
    site.use_model(provider)
    provider.script = lambda request: "question" if understands(request) else "Written."


@pytest.fixture
def weather(site):
    site.examples()
    return Chat(site, "weather")


def test_a_message_that_matching_settles_costs_one_call_and_authored_words_stay_in_place(weather, provider):
    weather.say("What's the weather in Beijing?")

    assert (weather.message, weather.spent("llm_calls")) == ("Written. Another city?", 1)
    assert '"temperature":15' in provider.requests[0].prompt
    assert weather.spent("total_tokens") == weather.site.run(weather.id)["usage"]["total_tokens"] > 0


def test_the_model_finds_a_value_that_no_list_has(weather, provider):
    provider.reply("set location = paris")

    assert weather.say("What's the weather in Paris?").path == ["start", "lookup", "unsupported"]
    assert (weather.calls(), weather.spent("llm_calls")) == ([{"location": "Paris"}], 1)


@pytest.mark.parametrize("invented", ["London", "Oslo", "the city", "null", '{"name": "x"}', 7])
def test_a_value_that_the_customer_did_not_say_is_refused(weather, provider, invented):
    provider.reply(f"start check-weather\nset location = {invented}")

    assert weather.say("I wonder what the weather is like near my cottage").path == ["start", "ask_city"]


def test_a_value_from_an_offer_that_was_accepted_is_grounded(agent, provider):
    states = {
        "start": {"ask": "time", "reply": "We have 7 pm free. When?", "next": "done"},
        "done": {"reply": "{{ time }}!"},
    }
    provider.reply("set time = 7 pm")

    assert agent(states, {"time": {}}).say("start the demo", "ok, that slot suits us").message == "7 pm!"


def test_a_move_outside_the_offer_is_refused(bistro, provider, service):
    chat = bistro().say("book a table")
    provider.reply("take place\nyes\nstart book")

    assert (chat.say("whatever you think best").path, service.requests) == (["start", "ask_guests"], [])


def test_a_model_cannot_confirm_for_a_customer_who_hesitates(bistro, provider, service):
    provider.script = lambda request: "yes" if "- yes:" in request.prompt else "set name = Ada"
    chat = bistro().say("Book a table for two outside on 2031-05-06", "Ada")

    for text in ["hmm let me ask my wife", "yes, but I am not sure", "my wife would love that"]:
        assert chat.say(text).path[-1] == "confirm"
        assert (chat.message, chat.labels) == ("Just to be sure: is that a yes?", ["Yes", "No"])
    assert service.requests == []
    assert chat.press("Yes").path[-1] == "booked"


def test_a_side_question_is_answered_from_what_is_relevant_and_the_question_repeated(bistro, provider):
    chat = bistro().say("book a table", "How much is the bottle fee?")

    assert chat.message == "Written. How many?"
    assert "Ten euros" in provider.requests[-1].prompt
    assert "vegan" not in provider.requests[-1].prompt


def test_forks_ahead_are_settled_in_the_same_call(agent, provider):
    ways = [{"to": "angry", "when": "they are angry"}, {"to": "calm"}]
    chat = agent({"start": {"next": ways}, "angry": {"reply": "Sorry!"}, "calm": {"reply": "Hello."}})
    provider.reply("start demo\ntake angry")
    assert (chat.say("start the demo, you fools").message, chat.spent("llm_calls")) == ("Sorry!", 1)
    provider.reply({"holds": "none"})
    assert (chat.say("start the demo").message, chat.spent("llm_calls")) == ("Hello.", 2)


def test_a_when_on_a_result_takes_one_more_call(bistro, agent, provider):
    ways = [{"to": "late", "when": "the order is late"}, {"to": "fine", "when": "it is on time"}]
    states = {
        "start": {"tool": "find_order", "args": {"number": "1"}, "next": ways},
        "late": {"reply": "Late."},
        "fine": {"reply": "Fine."},
    }
    provider.reply({"holds": "fine"})

    assert agent(states).say("start the demo").message == "Fine."
    assert ["on its way" in request.prompt for request in provider.requests] == [True]


def test_the_model_supplies_the_arguments_of_a_tool_without_args(bistro, agent, provider):
    chat = agent({"start": {"tool": "find_order", "next": "end"}})
    provider.reply("start demo\nset number = ZX-81")

    assert chat.say("start the demo for ZX-81").calls() == [{"number": "ZX-81"}]


THREE_PARTS = {
    "start": {"say": "Greet them", "reply": "Hi.", "wait": False, "next": "legal"},
    "legal": {"reply": "Calls are recorded.", "wait": False, "next": "last"},
    "last": {"say": "Say goodbye", "reply": "Bye."},
}


def test_one_call_writes_around_an_authored_reply(agent, provider):
    provider.reply("Good day!\n---\nFarewell!")

    assert agent(THREE_PARTS).say("start the demo").message == "Good day! Calls are recorded. Farewell!"
    assert len(provider.requests) == 1


def test_strict_replies_never_use_the_model_s_words(agent, provider):
    assert (
        agent(THREE_PARTS, replies="strict").say("start the demo").message == "Hi. Calls are recorded. Bye."
    )
    assert provider.requests == []


FAULTS = {
    "401": Answer({"error": {"message": "bad key"}}, 401),
    "429": Answer({"error": {"message": "slow down"}}, 429),
    "500": Answer({"error": {"message": "oops"}}, 500),
    "timed out": Answer("never", hold=threading.Event()),
    "cut off|ended before|Cannot reach": Answer("Half a rep", finish=None),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failing_provider_leaves_a_sensible_reply_the_cause_and_a_usable_session(
    weather, provider, settings, cause
):
    settings.REPERTORY_TURN_CALL_SECONDS = 0.3 if cause == "timed out" else 30
    provider.script = FAULTS[cause]

    assert weather.say("What's the weather in Beijing?").message.startswith("Beijing: 15°C")
    assert weather.say("yes", "Atlantis").path[-1] == "unsupported"
    assert any(each in weather.errors()[0] for each in cause.split("|"))
    settings.REPERTORY_TURN_CALL_SECONDS, provider.script = 30, "Back."
    assert weather.say("Tokyo").message == "Back. Another city?"


def test_an_answer_with_no_command_falls_back_to_matching(weather, provider):
    provider.reply('{"location": "Par')

    assert weather.say("What's the weather in Paris?").message == "Which city?"
    assert "not usable" in weather.errors()[0]


def test_a_session_goes_on_without_the_model_once_its_budget_is_spent(site, weather, provider):
    chat = Chat(site, "weather", budget={"tokens": 50}).say("What's the weather in Beijing?", "Tokyo")

    assert chat.message.startswith("Tokyo: 17°C")
    assert (chat.turn["metadata"]["model"], len(provider.requests)) == ("budget", 1)


def test_a_decision_is_reused_but_values_stay_with_their_customer(site, weather, provider):
    provider.script = "set location = Paris"

    calls = [
        Chat(site, "weather", customer=name).say("What's the weather in Paris?").spent("llm_calls")
        for name in "aab"
    ]

    assert calls == [1, 0, 1]


def test_old_history_is_summarised_and_the_prompt_stops_growing(site, weather, provider):
    site.api.patch("agents/weather", json={"context_tokens": 200}).raise_for_status()
    weather = Chat(site, "weather")
    weather.say("My sister Wilhelmina keeps bees", *(f"Remark number {n} about trains" for n in range(25)))
    weather.say("What does my sister keep?")

    sizes = [len(request.prompt) for request in provider.requests if not understands(request)]
    assert "Wilhelmina" in provider.requests[-1].prompt
    assert max(sizes) < sizes[-8] * 1.2


def test_the_prompt_does_not_grow_with_the_agent(site, weather, provider):
    site.load({"agents": [crowd(site.get("agents/weather"))]})

    for text in ["What's the weather in Beijing?", "I am upset, something about my invoice went wrong"]:
        chat = Chat(site, "crowd").say(text)
        assert chat.spent("llm_calls") <= 2
        assert chat.spent("total_tokens") <= 1500


def test_a_language_that_the_embeddings_do_not_cover_is_left_to_the_model(
    site, embeddings, weather, provider
):
    provider.reply("start check-weather\nset location = Tokyo")

    assert weather.say("Какая погода в Tokyo?").path[-1] == "ask_continue"
    assert weather.turn["metadata"]["rung"] == "model"


def test_changing_the_embedding_model_re_indexes(site, weather, provider):
    from core.matching.models import Vector

    counts = []
    for name in ("first", "second"):
        site.use_model(provider, name, default_for="embedding")
        weather.say("Tell me a joke")
        counts.append(Vector.objects.count())

    assert counts[1] == counts[0] * 2 > 0


@pytest.mark.parametrize(("text", "calls"), [("maybe for Ada Byron", 0), ("Ada Byron", 1)])
def test_a_value_that_the_model_found_in_a_doubting_message_is_not_acted_on(
    bistro, agent, provider, text, calls
):
    states = {
        "start": {"ask": "name", "next": "act"},
        "act": {"tool": "book", "args": {"name": "{{ name }}"}},
    }
    chat = agent(states, {"name": {}}).say("start the demo")
    provider.reply(f"set name = {text.rpartition('for ')[2]}")

    assert len(chat.say(text).calls()) == calls


def test_the_label_of_the_history_is_not_shown_to_the_customer(site, provider):
    site.examples()
    provider.script = "You: It is mild."

    assert Chat(site, "weather").say("What's the weather in Beijing?").message == "It is mild. Another city?"
