import pytest

from core.matching.models import Vector
from tests.support.chats import Chat

FOUND = ["lookup", "show", "ask_continue"]
SCENARIOS = [
    (["What's the weather in Beijing?"], ["start", *FOUND], 2, 600),
    (["I want to check the weather", "Shanghai"], ["start", "ask_city", *FOUND], 3, 1000),
    (["What's the weather in Paris?"], ["start", "lookup", "unsupported"], 2, 650),
    (["What's the weather in Beijing?", "And Shanghai?"], ["start", *FOUND, *FOUND], 3, 1200),
]


@pytest.fixture(params=["lexical", "embeddings"])
def chat(site, request):
    if request.param == "embeddings":
        request.getfixturevalue("embeddings")
    site.examples()
    return lambda: Chat(site, "weather")


@pytest.mark.quick
def test_the_scenarios_take_their_paths_in_english_with_no_model(chat):
    for texts, path, *_ in [*SCENARIOS[:2], SCENARIOS[3]]:
        assert chat().say(*texts).path == path
    assert (
        chat().say("weather in BEIJING please").message == "Beijing: 15°C, sunny, humidity 45%. Another city?"
    )
    paris = chat().say("What's the weather in Paris?")
    assert paris.message == "Which city?"
    assert paris.say("Paris").path == ["start", "ask_city", "lookup", "unsupported"]
    assert paris.say("never mind").statuses == {"check-weather": "completed"}


def test_the_scenarios_take_their_paths_in_chinese_with_no_model(chat):
    assert chat().say("北京天气怎么样？").message == "北京：15°C，晴，湿度 45%。还要查其他城市吗？"
    assert chat().say("我想查天气", "上海").path == ["start", "ask_city", *FOUND]
    assert chat().say("巴黎的天气如何？", "巴黎").path == ["start", "ask_city", "lookup", "unsupported"]
    again = chat().say("今天北京天气怎么样", "那上海呢？")
    assert again.path == ["start", *FOUND, *FOUND]
    assert again.say("不用了，谢谢").statuses == {"check-weather": "completed"}


def test_an_irrelevant_message_activates_nothing(chat):
    for text in [
        "What is the capital of France?",
        "Tell me a joke",
        "给我讲个笑话",
        "🙂",
        "I don't want the weather",
    ]:
        said = chat().say(text)
        assert (said.statuses, said.labels) == ({}, ["Check the weather"]), text
    assert "A friendly weather assistant" in chat().say("Who won the match?").message


def test_two_cities_get_a_call_each(chat):
    said = chat().say("What's the weather in Beijing and Shanghai?")

    assert said.calls() == [{"location": "Beijing"}, {"location": "Shanghai"}]
    assert said.message.index("15°C") < said.message.index("20°C")
    assert (said.path, said.message.count("Another city?")) == (["start", *FOUND], 1)


def test_a_turn_has_the_documented_shape(site):
    site.examples()
    said = Chat(site, "weather").say("What's the weather in Beijing?")

    events = site.events(said.id)
    assert said.turn["journey_updates"] == [
        {"journey": "check-weather", "status": "active", "path": ["start", *FOUND], "fields": {}}
    ]
    assert {event["correlation_id"] for event in events} == {events[0]["id"]}
    assert {event["kind"] for event in events} == {
        "message",
        "status",
        "journey_start",
        "tool_call",
        "context_update",
    }
    assert said.turn["events"] == events[:-1]
    assert said.press("Yes").say("tokyo").press("No").statuses == {"check-weather": "completed"}


@pytest.mark.live
@pytest.mark.parametrize(("texts", "path", "calls", "tokens"), SCENARIOS)
def test_the_scenarios_on_a_real_model_stay_under_their_ceilings(
    site, embeddings, live_model, texts, path, calls, tokens
):
    site.examples()
    said = Chat(site, "weather").say(*texts)

    assert (said.path, said.errors()) == (path, [])
    assert said.spent("llm_calls") <= calls
    assert 0 < said.spent("total_tokens") <= tokens


@pytest.mark.parametrize(
    ("text", "is_embedded"),
    [
        ("Will it rain?", False),
        ("Hi, what is the weather like in Chengdu today?", False),
        ("Who controls the weather?", True),
        ("I don't want the weather", True),
        ("Do I need an umbrella in Chengdu?", True),
    ],
)
def test_a_message_is_embedded_unless_its_words_settle_the_journey(site, provider, text, is_embedded):
    site.examples()
    site.use_model(provider, "vectors", default_for="embedding")
    chat = Chat(site, "weather").say(text)

    assert Vector.objects.exists() == is_embedded
    assert is_embedded or chat.path[0] == "start"
    assert site.post(f"runs/{chat.id}/replay")["same"]
