"""People who share a key, and type the same words, are kept apart."""

import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from core import waits
from core.runs.models import Run
from journeys.openai_api import holders
from journeys.openai_api.models import History
from tests.platform.test_openai_front import Chat, bookings  # noqa: F401
from tests.support.scripted import Answer
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("bookings")
LOST, ANYONE, PIN = "I lost my card", "Is anyone there?", "Your PIN is 4417"
TABLE = ("Book a table", "4", "Friday")


def tell(site, chat):
    site.post(f"sessions/{chat.sessions[-1]}/replies", text=PIN)
    eventually(lambda: PIN in str(site.events(chat.sessions[-1])))


def heard(site, chat):
    """All that the chat was told, and all that is in its sessions."""
    return str([chat.messages, *map(site.events, chat.sessions)])


@pytest.mark.parametrize(
    "story",
    [
        "a b tell b? a?",
        "b a tell b? a?",
        "a tell b b? a?",
        "a tell a? b b? b?",
        "a a? b b? tell b? a?",
        "b erase a tell b?",
        "b b? erase a tell b?",
    ],
)
def test_what_an_operator_writes_to_one_never_reaches_another(site, story):
    chats = {"a": Chat(site), "b": Chat(site, stream=True)}
    for act in story.split():
        if act == "tell":
            tell(site, chats["a"])
        elif act == "erase":
            site.post(f"sessions/{chats['b'].sessions.pop()}/erase")
            chats["b"].sessions.clear()
        else:
            chats[act[0]].say(ANYONE if "?" in act else LOST)
    assert PIN not in heard(site, chats["b"])
    assert not set(chats["a"].sessions) & set(chats["b"].sessions)


@pytest.mark.parametrize(
    "naming",
    [
        lambda name: {"user": name},
        lambda name: {"safety_identifier": name},
        lambda name: {"extra_headers": {"X-OpenWebUI-User-Id": name}},
    ],
    ids=["user", "safety_identifier", "header"],
)
def test_named_people_have_a_session_each_and_get_their_own_messages(site, naming):
    ada, bo = Chat(site, **naming("ada")), Chat(site, **naming("bo"))
    ada.say(LOST)
    bo.say(LOST)
    tell(site, ada)
    assert (bo.say(ANYONE), ada.say(ANYONE)) == ("", PIN)
    assert [site.get(f"sessions/{chat.sessions[1]}")["customer"] for chat in (ada, bo)] == ["ada", "bo"]
    assert Run.objects.count() == 2


def test_a_nameless_caller_gets_an_operators_message_once_their_words_are_theirs_alone(site):
    first, second = Chat(site), Chat(site)
    first.say(LOST)
    second.say(LOST)
    first.say("It is the one that ends in 12")
    assert site.question(first.sessions[1])["data"] == {"handoff": True}
    assert "may reach nobody" in site.get(f"inbox/{first.sessions[0]}")["attention"]
    tell(site, first)
    assert (second.say(ANYONE), first.say(ANYONE)) == ("", PIN)


def test_a_history_with_another_reply_is_not_taken_for_ones_own(site):
    first, second = Chat(site), Chat(site)
    first.say(LOST)
    tell(site, first)
    second.messages += [{"role": "user", "content": LOST}, {"role": "assistant", "content": "Oh dear."}]
    second.say(ANYONE)
    assert PIN not in heard(site, second)


def test_one_who_left_in_mid_stream_holds_the_history_too(site, provider):
    site.use_model(provider, default_for="writing")
    first, second = Chat(site), Chat(site)
    provider.script = "Coming"
    assert first.say(LOST) == "Coming"
    tell(site, first)
    provider.script = Answer("Coming", hold=threading.Event())
    with second.ask(LOST, stream=True) as chunks:
        assert next(text for chunk in chunks if (text := chunk.choices[0].delta.content)) == "Coming"
    eventually(lambda: History.objects.get().holders == 2)
    second.messages = list(first.messages)
    assert PIN not in second.say(ANYONE)


def test_one_who_catches_up_while_anothers_request_is_read_is_not_joined(site, monkeypatch):
    first, second = Chat(site), Chat(site)
    first.say(TABLE[0])
    count = holders.first_held_by_one

    def count_and_be_caught_up_with(points):
        monkeypatch.setattr(holders, "first_held_by_one", count)
        found = count(points)
        with waits.waiting():
            second.say(TABLE[0])
        return found

    monkeypatch.setattr(holders, "first_held_by_one", count_and_be_caught_up_with)
    first.say(TABLE[1])
    assert second.sessions and not set(first.sessions) & set(second.sessions)


def test_each_who_types_the_same_gets_a_booking_and_a_repeat_gets_no_third(site, service):
    first, second = Chat(site), Chat(site)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda chat: chat.say(*TABLE), [first, second]))
        replies = set(threads.map(lambda chat: chat.ask("Yes").repertory["session"], [first, second]))
    with pytest.raises(openai.ConflictError, match="Idempotency-Key"):
        second.ask("Yes")
    assert len(replies) == len(service.requests) == 2
    assert not set(first.sessions) & set(second.sessions)


def test_what_a_tool_made_for_one_is_not_inherited_by_another(site):
    first, second = Chat(site), Chat(site)
    assert first.say("Hold the terrace") == second.say("Hold the terrace")
    assert "code" not in first.say("4") + second.say("4")


def test_a_first_message_is_a_repeat_only_if_its_sender_shows_that_it_is(site, service):
    def hold(**headers):
        return Chat(site).ask("Hold the terrace", extra_headers=headers).id

    assert hold(**{"Idempotency-Key": "1"}) == hold(**{"Idempotency-Key": "1"})
    with pytest.raises(openai.ConflictError, match="sent before"):
        hold(**{"x-stainless-retry-count": "1"})
    assert len(service.requests) == 1
    assert hold() != hold()


@pytest.mark.parametrize("erased", [0, 1])
def test_erasing_one_persons_sessions_spares_the_others(site, erased):
    chats = [Chat(site), Chat(site)]
    for chat in chats:
        chat.say("Book a table")
    chats[0].say("4")
    chats[1].say("6")
    for session in chats.pop(erased).sessions:
        site.post(f"sessions/{session}/erase")
    assert all(site.api.get(f"sessions/{session}").is_success for session in chats[0].sessions)
    assert chats[0].say("Friday") == f"{4 if erased else 6} on Friday?"


def test_ones_own_edited_copy_is_erased_with_its_source(site):
    chat = Chat(site, user="ada")
    chat.say(*TABLE)
    del chat.messages[-2:]
    chat.say("Monday")
    assert Run.objects.count() == 2
    site.post(f"sessions/{chat.sessions[0]}/erase")
    assert not Run.objects.exists()
