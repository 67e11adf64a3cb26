import threading

import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from core.runs.models import Run
from tests.platform.test_openai_front import Chat, bookings  # noqa: F401
from tests.support.scripted import Answer
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("bookings")


@pytest.fixture
def api(site):
    return Chat(site).client.responses


def say(api, *texts, after=None, stream=False, **options):
    for text in texts:
        asked = {"model": "host", "input": text, "previous_response_id": after and after.id, **options}
        if stream:
            with api.stream(**asked) as events:
                after = events.get_final_response()
        else:
            after = api.create(**asked)
    return after


@pytest.mark.parametrize("stream", [False, True])
def test_the_openai_client_holds_a_whole_journey_by_ids(api, service, stream):
    asking = say(api, "Book a table", "4", "Friday", stream=stream)
    assert asking.output_text == "4 on Friday?"
    assert [choice["label"] for choice in asking.repertory["choices"]] == ["Yes", "No"]
    done, again = (say(api, "Yes", after=asking, stream=stream) for _ in range(2))
    assert (done.output_text, done.previous_response_id) == ("Booked as number 1.", asking.id)
    assert again.id == done.id and len(service.requests) == Run.objects.count() == 1
    assert Response.model_validate(api.retrieve(done.id).to_dict()).output_text == done.output_text


def test_each_streamed_event_has_the_clients_own_form_and_words_come_as_they_are_written(site, api, provider):
    asking = say(api, "Book a table", "4", "Friday")
    site.use_model(provider, default_for="writing")
    provider.script = Answer("All set.", hold=(released := threading.Event()), usage=(30, 5), delay=1.1)
    events = []
    for event in api.create(model="host", input="Yes", previous_response_id=asking.id, stream=True):
        events.append(TypeAdapter(ResponseStreamEvent).validate_python(event.to_dict()))
        if event.type == "response.output_text.delta":
            released.set()
    deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
    assert deltas[0] == "All" and "".join(deltas) == events[-1].response.output_text == "All set."
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert events[-1].response.usage.total_tokens == 35


@pytest.mark.parametrize("user", [None, "ada"])
def test_the_same_words_begin_a_conversation_each_and_an_operator_reaches_the_right_one(site, api, user):
    first, second = (say(api, "I lost my card", user=user) for _ in range(2))
    site.post(f"sessions/{first.repertory['session']}/replies", text="Your PIN is 4417")
    assert [say(api, "Hello?", after=each).output_text for each in (second, first)] == [
        "",
        "Your PIN is 4417",
    ]


def test_going_on_from_an_earlier_response_leaves_the_later_ones_as_they_were(api):
    asking = say(api, "Book a table")
    four, six = (say(api, guests, after=asking) for guests in ("4", "6"))
    assert [say(api, "Friday", after=each).output_text for each in (four, six)] == [
        "4 on Friday?",
        "6 on Friday?",
    ]


@pytest.mark.parametrize(
    "keep",
    [
        lambda response: response.output,
        lambda response: [{"type": "item_reference", "id": response.output[0].id}],
        lambda response: [{"role": "assistant", "content": response.output_text}],
    ],
    ids=["items", "references", "text"],
)
def test_a_client_may_keep_the_history_itself(api, keep):
    items = [{"role": "developer", "content": "Be kind."}]
    for text in ("Book a table", "4", "Friday"):
        items.append({"role": "user", "content": [{"type": "input_text", "text": text}]})
        response = api.create(model="host", input=items, store=False)
        items += keep(response)
    assert response.output_text == "4 on Friday?" and Run.objects.count() == 1


def test_a_response_is_its_own_callers_and_goes_with_its_session(site, api):
    response = say(api, "Book a table", user="ada")
    other = Chat(site, site.post("keys", name="other", scopes=["chat", "read"])["key"]).client.responses
    for attempt in (
        lambda: say(other, "4", after=response),
        lambda: other.retrieve(response.id),
        lambda: say(api, "4", after=response, user="bo"),
        lambda: api.create(model="host", input="4", previous_response_id="resp_1"),
        lambda: site.api.delete("customers/ada") and say(api, "4", after=response),
    ):
        with pytest.raises(openai.NotFoundError, match="There is no response"):
            attempt()


def test_mistakes_raise_the_clients_own_errors(site, api, service):
    picture = [{"role": "user", "content": [{"type": "input_image", "image_url": "data:,"}]}]
    for options, cause in [
        ({"input": picture}, "text only"),
        ({"input": []}, "last message"),
        ({"input": "Hello", "conversation": "conv_1"}, "previous_response_id"),
        ({"input": "Hello", "background": True}, "stream"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            api.create(model="host", **options)
    assert not Run.objects.exists()

    service.on("/book", Answer({}, hold=threading.Event()))
    events = api.create(model="host", input="Hold the terrace", stream=True)
    eventually(lambda: service.requests)
    site.post(f"sessions/{Run.objects.get().id}/erase")
    with pytest.raises(openai.APIError, match="deleted"):
        list(events)
