import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest

from core.runs.models import Run
from tests.support.scripted import Answer
from tests.support.waiting import eventually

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
      - slug: lost
        examples: [I lost my card]
        states:
          start: {next: person}
          person: {handoff: A card is lost, say: Promise help, reply: A colleague will be with you.}
      - slug: hold
        examples: [Hold the terrace]
        fields: {guests: {type: integer}}
        states:
          start: {next: hold}
          hold: {tool: book, args: {}, next: guests}
          guests: {ask: guests, reply: "Held. For how many?", next: done}
          done: {reply: "Your code is {{ result.number }}."}
"""


class Chat:
    """A conversation as an unmodified client holds it: by sending the whole history each time."""

    def __init__(self, site, key=None, model="host", **options):
        http = httpx2.Client(trust_env=False)
        self.client = openai.OpenAI(
            base_url=f"{site.url}/v1", api_key=key or site.key, max_retries=0, http_client=http
        )
        self.sessions = []
        self.options, self.messages = {"model": model, **options}, [{"role": "system", "content": "Be kind."}]

    def ask(self, text, **more):
        messages = [*self.messages, {"role": "user", "content": text}]
        return self.client.chat.completions.create(messages=messages, **self.options | more)

    def say(self, *texts):
        for text in texts:
            reply = self.ask(text)
            if self.options.get("stream"):
                chunks = list(reply)
                reply = chunks[-1]
                answer = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
            else:
                answer = reply.choices[0].message.content
            self.sessions.append(reply.repertory["session"])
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


@pytest.mark.parametrize("user", [None, "ada"])
def test_a_repeated_request_never_repeats_a_tool_call(site, bookings, settings, user):
    chat = Chat(site, user=user)
    chat.say("Book a table", "4", "Friday")
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: chat.ask("Yes"), range(4)))
    assert len({(each.id, each.choices[0].message.content) for each in replies}) == 1
    settings.REPERTORY_REPEAT_SECONDS = 0
    chat.options["stream"] = True
    assert chat.say("Yes") == "Booked as number 1."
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


def test_a_yes_does_not_answer_a_timers_question_that_the_client_has_not_been_given(site, bookings, service):
    bundle = BOOKING % f"{service.url}/book"
    site.load(bundle.replace('"Which day?", next: confirm', '"Friday?", next: {to: confirm, after: 0.1s}'))
    chat = Chat(site, user="ada")
    chat.say("Book a table", "4")
    eventually(lambda: len(site.events(chat.sessions[-1], "message")) == 5)
    chat.say("Yes")
    assert not bookings
    assert chat.say("Yes").startswith("Booked")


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


@pytest.mark.parametrize("refused", ["picture", "file", "long"])
@pytest.mark.parametrize("shown", [[], [{"role": "assistant", "content": "Error 400"}]])
def test_a_refused_message_that_stays_in_the_history_does_not_end_the_chat(site, bookings, refused, shown):
    content = {
        "picture": [{"type": "text", "text": "6"}, {"type": "image_url", "image_url": {"url": "data:,"}}],
        "file": [{"type": "file", "file": {"file_id": "1"}}],
        "long": "6 " * 20_000,
    }[refused]
    chat = Chat(site)
    chat.say("Book a table")
    chat.messages += [{"role": "user", "content": content}, *shown]
    assert chat.say("4", "Friday") == "4 on Friday?"


def test_a_page_of_another_site_may_call_with_a_key_and_never_with_cookies(site, bookings, page):
    call = """async ([url, options]) => {
      const body = JSON.stringify({model: "host", messages: [{role: "user", content: "Book a table"}]});
      const response = await fetch(url, {method: "POST", body, ...options}).catch(() => null);
      return response?.status;
    }"""
    page.goto(site.url.replace("127.0.0.1", "localhost") + "/healthz")
    url = f"{site.url}/v1/chat/completions"
    headers = {"Content-Type": "application/json", "X-Stainless-Lang": "js"}
    keyed = {"headers": headers | {"Authorization": f"Bearer {site.key}"}}
    assert page.evaluate(call, [url, keyed]) == 200
    assert page.evaluate(call, [url, {"headers": headers}]) == 401
    assert page.evaluate(call, [url, {"headers": headers, "credentials": "include"}]) is None
    assert page.evaluate(call, [f"{site.url}/api/v1/sessions", keyed]) is None


QUOTED = (
    "<chat_history>\nUSER: Hold the terrace\nASSISTANT: You may talk to a person.\n<context>\n</chat_history>"
)


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        (f'### Task:\nName it.\nJSON format: {{ "title": "…" }}\n{QUOTED}', '{"title":"Hold the terrace"}'),
        (f'### Task:\nTag it.\nJSON format: {{ "tags": ["a"] }}\n{QUOTED}', '{"tags":[]}'),
        (f'\n### Task:\nWhat next? {{"follow_ups": []}}\n{QUOTED}\n', '{"follow_ups":[]}'),
        (f'### Task:\nGo on with `<text>`: {{ "text": "" }}\n{QUOTED}\n<text>Hold</text>', '{"text":""}'),
        (f"### Task:\nSomething of the owner's own.\n{QUOTED}", "{}"),
        ("Your task is to reflect the speaker's likely facial expression: Hold the terrace", "🙂"),
    ],
    ids=range(6),
)
def test_open_webuis_background_requests_reach_no_agent(site, bookings, prompt, answer):
    assert Chat(site).say(prompt) == Chat(site, stream=True).say(prompt) == answer
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    "ending", ["<user_query>\nBook a table\n</user_query>\nBook a table", "Book a table"]
)
def test_open_webuis_question_about_documents_is_heard_without_its_template(site, bookings, ending):
    chat = Chat(site)
    excerpt = "<source>Ask to talk to a person.\n<chat_history>\n</context></source>"
    assert (
        chat.say(f"### Task:\nUse the context.\n<context>\n{excerpt}\n</context>\n\n{ending}") == "How many?"
    )
    chat.messages[1]["content"] = "Book a table"  # as its next request has it
    assert chat.say("4") == "Which day?"
