import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest

from core.runs.models import Run
from tests.support.scripted import Answer

BOOKING = """
format: 1
tools:
  - {name: book, http: {method: POST, url: "%s"}}
agents:
  - slug: host
    journeys:
      - slug: table
        examples: [Book a table]
        fields: {guests: {type: integer}, day: {choices: [Monday, Friday]}}
        states:
          start: {next: guests}
          guests: {ask: guests, reply: "How many?", next: day}
          day: {ask: day, reply: "Which day?", next: confirm}
          confirm:
            reply: "{{ guests }} on {{ day }}?"
            next: [{to: book, when: they agree, label: "Yes"}, {to: end, when: they decline, label: "No"}]
          book: {tool: book, args: {guests: "{{ guests }}", day: "{{ day }}"}, next: done}
          done: {say: Confirm the booking, reply: "Booked as number {{ result.number }}."}
"""


class Chat:
    """A conversation as an unmodified client holds it: by sending the whole history each time."""

    def __init__(self, site, key=None, model="host", **options):
        http = httpx2.Client(trust_env=False)
        self.client = openai.OpenAI(
            base_url=f"{site.url}/v1", api_key=key or site.key, max_retries=0, http_client=http
        )
        self.options, self.messages = {"model": model, **options}, [{"role": "system", "content": "Be kind."}]

    def ask(self, text, **more):
        messages = [*self.messages, {"role": "user", "content": text}]
        return self.client.chat.completions.create(messages=messages, **self.options | more)

    def say(self, *texts):
        for text in texts:
            reply = self.ask(text)
            streamed = self.options.get("stream")
            answer = (
                "".join(c.choices[0].delta.content or "" for c in reply)
                if streamed
                else reply.choices[0].message.content
            )
            self.messages += [{"role": "user", "content": text}, {"role": "assistant", "content": answer}]
        return answer


@pytest.fixture
def bookings(site, service):
    site.load(BOOKING % service.on("/book", lambda request: {"number": len(service.requests)}))
    return service.requests


@pytest.mark.parametrize("stream", [False, True])
def test_the_openai_client_holds_a_whole_journey(site, bookings, stream):
    chat = Chat(site, stream=stream)
    assert (
        [model.id for model in chat.client.models.list()]
        == [chat.client.models.retrieve("host").id]
        == ["host"]
    )
    replies = [chat.say(text) for text in ("Book a table", "4", "Friday", "Yes")]
    assert replies == ["How many?", "Which day?", "4 on Friday?", "Booked as number 1."]
    assert [each.body for each in bookings] == [{"guests": 4, "day": "Friday"}] and Run.objects.count() == 1


def test_a_repeated_request_never_repeats_a_tool_call(site, bookings, settings):
    chat = Chat(site)
    chat.say("Book a table", "4", "Friday")
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: chat.ask("Yes"), range(4)))
    assert len({(each.id, each.choices[0].message.content) for each in replies}) == 1
    settings.REPERTORY_REPEAT_SECONDS = 0
    assert Chat(site, stream=True).say("Book a table", "4", "Friday", "Yes") == "Booked as number 1."
    assert len(bookings) == 1


def test_conversations_that_begin_alike_do_not_mix(site, bookings):
    first, second = Chat(site), Chat(site)
    for chat in (first, second):
        chat.say("Book a table", "4")
    assert (first.say("Friday"), second.say("Monday")) == ("4 on Friday?", "4 on Monday?")
    assert (second.say("Yes"), first.say("Yes")) == ("Booked as number 1.", "Booked as number 2.")
    assert [each.body["day"] for each in bookings] == ["Monday", "Friday"]


def test_editing_a_message_after_a_tool_call_does_not_call_it_again(site, bookings):
    chat = Chat(site)
    chat.say("Book a table", "4", "Friday", "Yes")
    sessions = [chat.ask(text).repertory["session"] for text in ("Thanks", "Book a table")]
    assert sessions[0] != sessions[1] and len(bookings) == 1
    assert chat.say("Book a table", "2") == "Which day?"
    assert site.post(f"runs/{sessions[1]}/replay")["same"]


def test_another_key_or_user_has_a_session_of_its_own(site, bookings):
    key = site.post("keys", name="other", scopes=["chat"])["key"]
    for chat in (Chat(site), Chat(site, key), Chat(site, user="ada")):
        chat.say("Book a table", "4", "Friday", "Yes")
    assert len(bookings) == 3


def test_an_unknown_history_is_not_acted_on_but_a_named_users_is_found(site, bookings):
    chat, named = Chat(site), Chat(site, user="ada")
    for each in (chat, named):
        each.say("Book a table", "4", "Friday")
        del each.messages[:3]
    assert "Booked" not in chat.say("Yes") and not bookings
    assert named.say("Yes") == "Booked as number 1."


def test_a_models_words_are_streamed_as_they_come_with_their_usage(site, bookings, provider):
    chat = Chat(site)
    chat.say("Book a table", "4", "Friday")
    site.use_model(provider, default_for="writing")
    provider.script = Answer(
        "All set for Friday.", hold=(released := threading.Event()), usage=(30, 5), delay=1.1
    )
    chunks = chat.ask("Yes", stream=True, stream_options={"include_usage": True})
    assert next(text for chunk in chunks if (text := chunk.choices[0].delta.content)) == "All"
    released.set()
    *rest, last = chunks
    assert "".join(chunk.choices[0].delta.content or "" for chunk in rest) == " set for Friday."
    assert rest[-1].choices[0].finish_reason == "stop" and last.usage.total_tokens == 35


def test_what_comes_after_a_reply_is_told_with_the_next(site, bookings):
    site.api.patch("tools/book", json={"approval": True})
    chat = Chat(site)
    assert "Booked" not in chat.say("Book a table", "4", "Friday", "Yes")
    session = Run.objects.get().id
    site.post(f"runs/{session}/answer", question=site.question(session)["id"], decision="approve")
    assert chat.say("Book a table") == "Booked as number 1.\n\nHow many?"
    assert site.post(f"runs/{session}/replay")["same"]


def test_mistakes_raise_the_clients_own_errors(site, bookings):
    picture = [{"type": "image_url", "image_url": {"url": "https://pictures.example/1.png"}}]
    for chat, text, error, cause in [
        (Chat(site, model="hots"), "Hello", openai.NotFoundError, "did you mean 'host'"),
        (Chat(site, key="rep_wrong"), "Hello", openai.AuthenticationError, "not known"),
        (Chat(site, n=2), "Hello", openai.BadRequestError, "n: "),
        (Chat(site), " ", openai.BadRequestError, "last message"),
        (Chat(site), picture, openai.BadRequestError, "text only"),
        (Chat(site, stream=True), "a" * 32_001, openai.BadRequestError, "32,000"),
    ]:
        with pytest.raises(error, match=cause):
            chat.ask(text)
    assert not Run.objects.exists()
    assert (
        Chat(site).ask([{"type": "text", "text": "Book a table"}]).choices[0].message.content == "How many?"
    )
