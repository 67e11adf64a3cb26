"""Providers as they really behave."""

import email.utils
import json
import threading
import time
from dataclasses import replace

import pytest

from core.llm import faults, gateway
from core.llm.gateway import ModelError, complete
from core.llm.probe import list_models
from core.llm.replies import visible
from core.llm.schemas import closed_object, inline_references
from core.llm.strict_schemas import is_strict
from core.llm.targets import choose
from core.runs.models import Call
from tests.core.loop_caller import Watched, refusal
from tests.support.programs import free_port
from tests.support.scripted import Answer, Raw

TEXT = {"type": "string"}
AMOUNT = closed_object(amount={"type": "integer"})


@pytest.fixture
def connect(site, provider, monkeypatch):
    monkeypatch.setattr(gateway, "BACKOFF_SECONDS", 0.001)

    def connect(preset="other", model="scripted", url=provider.url, key="sk-scripted-key", **fields):
        site.post("providers", name="p", preset=preset, base_url=url, api_key=key)
        return site.post("models", name="m", model=model, provider="p", default_for="chat", **fields)

    return connect


def ask(**options):
    return complete(None, "", choose(), "How much?", purpose="test", **options)


def completion(content, finish="stop", streamed=False, usage=None, **choice):
    body = {
        "choices": [
            {"delta" if streamed else "message": {"content": content}, "finish_reason": finish, **choice}
        ]
    }
    return Raw([body | {"usage": usage}] if streamed else body | {"usage": usage})


@pytest.mark.parametrize(
    ("status", "headers"),
    [(503, {"Retry-After": "6"}), (429, {"retry-after-ms": "6000", "Retry-After": "9"})],
)
def test_a_request_to_wait_is_honoured(connect, provider, start, site, monkeypatch, status, headers):
    connect()
    waits = []
    monkeypatch.setattr("core.runs.context.Context.sleep", lambda context, seconds: waits.append(seconds))
    provider.reply(Answer("", status, headers), "Twelve")

    run = start(lambda step: step.succeed(complete(step, "k", choose(), "How much?", purpose="test").text))

    assert (site.wait(run)["result"], waits) == ("Twelve", [6])


def test_a_wait_may_be_a_date_and_nonsense_is_no_wait():
    def wait(value):
        return faults.refusal(503, "", {"retry-after": value}).retry_after

    assert 500 < wait(email.utils.formatdate(time.time() + 600, usegmt=True)) <= 600
    assert [wait(value) for value in ("soon", "-1", "nan", "inf", "Mon, 01 Jan 2001 00:00:00 GMT")] == [0] * 5


def test_thinking_that_shows_only_in_the_total_is_priced_as_output(connect, provider):
    connect(input_price=1, output_price=10)
    provider.reply(
        completion("Hi", usage={"prompt_tokens": 200, "completion_tokens": 30, "total_tokens": 1430})
    )
    ask()

    assert (Call.objects.get().tokens, Call.objects.get().cost) == (1430, pytest.approx(0.0125))


@pytest.mark.parametrize(
    "too_small",
    [
        refusal("Could not finish the message because max_tokens or model output limit was reached."),
        refusal("max_completion_tokens was reached. Please try again with higher max_completion_tokens."),
        Answer("", usage=(10, 24)),
        Answer("", usage=(10, 0)),
        Answer("", finish="length"),
    ],
)
def test_the_connection_test_passes_on_a_model_that_reasons(site, connect, provider, too_small):
    provider.script = lambda request: "Hello" if request.body["max_tokens"] > 2000 else too_small

    assert site.post(f"models/{connect()['id']}/test")["ok"] is True


@pytest.mark.parametrize(
    "complaint",
    [
        "Invalid schema for response_format 'answer': In context=('properties', 'tags'), 'uniqueItems' is not permitted.",  # noqa: E501
        "response_format: uniqueItems is not supported",
        "Request contains an invalid argument.",
    ],
)
def test_a_refused_schema_is_remembered_for_that_schema_alone(connect, provider, complaint):
    connect()
    provider.script = lambda request: (
        refusal(complaint) if "uniqueItems" in str(request.schema) else {"amount": 1}
    )
    picky = closed_object(amount={"type": "integer", "uniqueItems": True})

    for schema in (picky, AMOUNT, picky):
        ask(schema=schema)

    modes = [request.body["response_format"]["type"] for request in provider.requests]
    assert modes == ["json_schema", "json_object", "json_schema", "json_object"]


def test_a_model_without_schemas_is_not_offered_another(connect, provider):
    connect()
    provider.reply(refusal("'response_format' of type 'json_schema' is not supported with this model."))
    provider.script = {"amount": 1}

    ask(schema=AMOUNT)
    ask(schema={"type": "object"})

    assert provider.requests[2].body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize("way", ["body", "event", "body for a stream"])
def test_an_error_inside_a_200_is_reported(connect, provider, way):
    connect()
    body = {"error": {"code": 502, "message": "The upstream is down"}}
    provider.script = Raw([body] if way == "event" else body)

    with pytest.raises(ModelError, match="502: The upstream is down"):
        ask(stream=None if way == "body" else Watched(), retries=1)
    assert len(provider.requests) == 2


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("more", [{"error": {"code": 502, "message": "Lost"}}, {}])
def test_a_reply_that_ends_in_an_error_is_retried(connect, provider, streamed, more):
    connect()
    provider.reply(completion("Half of", "error", streamed, **more), "All of it")
    stream = Watched() if streamed else None

    assert ask(stream=stream).text == "All of it"
    assert not streamed or stream.text == "All of it"


@pytest.mark.parametrize(
    "body",
    [
        {"object": "error", "message": "Out of memory"},
        {"errors": [{"message": "Out of memory"}]},
        {"detail": "Out of memory"},
    ],
)
def test_an_error_in_a_servers_own_form_is_reported(connect, provider, body):
    connect()
    provider.script = Raw(body)

    with pytest.raises(ModelError, match="Out of memory"):
        ask(retries=0)


@pytest.mark.parametrize("text", ["[THINK]Hmm[/THINK]12", "<thought>Hmm</thought>12", "Hmm\n</thinking>\n12"])
def test_thinking_is_removed_under_other_models_tags(connect, provider, text):
    connect()
    provider.script = text

    assert ask().text == "12"


@pytest.mark.parametrize(
    ("text", "finish"), [("Part of a", "content_filter"), ("", "content_filter"), ("Part", "RECITATION")]
)
def test_a_filtered_reply_is_an_error_that_names_the_filter(connect, provider, text, finish):
    connect()
    provider.script = Answer(text, finish=finish)
    stream = Watched()

    with pytest.raises(ModelError, match="content filter"):
        ask(stream=stream)
    assert (stream.text, len(provider.requests)) == ("", 1)


@pytest.mark.parametrize("streamed", [False, True])
def test_content_may_be_a_list_of_parts(connect, provider, streamed):
    connect()
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]},
        {"type": "text", "text": "Twelve"},
    ]
    provider.reply(completion(parts, streamed=streamed))

    assert ask(stream=Watched() if streamed else None).text == "Twelve"


def test_thinking_without_an_opening_tag_is_removed_and_then_never_streamed(connect, provider):
    connect()
    provider.script = "They want a sum.\n</think>\n\nIt is twelve."
    first, second = Watched(), Watched()

    assert ask(stream=first).text == first.text == "It is twelve."
    assert ask(stream=second).text == second.text == "It is twelve."
    assert not any("sum" in text for text in second.seen)


@pytest.mark.parametrize(
    "text",
    [
        "End it with `</think>` there.",
        '{"tag": "a </think> b"}',
        "Use <think> and </think>.",
        "```\n</think>\n```",
    ],
)
def test_a_reply_may_speak_of_the_closing_tag(text):
    assert visible(text) == text


def test_anthropics_models_are_listed_with_its_own_headers(connect, service):
    def models(request):
        allowed = request.headers["x-api-key"] == "sk-scripted-key" and request.headers["anthropic-version"]
        return {"data": [{"id": "claude"}]} if allowed else Answer({}, 401)

    service.on("/v1/models", models)
    connect("anthropic", url=f"{service.url}/v1")

    assert list_models(choose()) == ["claude"]


def test_gemini_is_given_room_to_think_and_told_to_be_quick_with_small_answers(connect, provider):
    connect("gemini", "gemini-3.8-flash")
    provider.reply("Yes", "An essay", refusal("Thinking level is not supported for this model."), "Yes")

    ask(max_tokens=20)
    ask(max_tokens=8000)
    ask(max_tokens=20)

    assert [request.body.get("reasoning_effort") for request in provider.requests] == [
        "low",
        None,
        "low",
        None,
    ]
    assert provider.requests[0].body["max_tokens"] > 1024 + 20


def test_an_azure_deployment_takes_its_version_from_the_address(site, connect, service):
    def chat(request):
        if request.query != {"api-version": "2024-10-21"} or request.headers["api-key"] != "sk-scripted-key":
            return Answer({"error": {"code": "404", "message": "Resource not found"}}, 404)
        return completion("Hello").body

    url = service.on("/openai/deployments/mine/chat/completions", chat)
    model = connect("azure", url=f"{url}?api-version=2024-10-21")
    assert ask().text == "Hello"

    site.api.patch(f"providers/{site.get('providers')['results'][0]['id']}", json={"base_url": url})
    assert "needs ?api-version=" in site.post(f"models/{model['id']}/test")["message"]


def test_llama_cpp_is_told_that_no_type_means_any(connect, provider):
    connect("llamacpp_python")
    provider.reply({"text": "words", "more": ["a"]})

    ask(schema=closed_object(text={"description": "Anything"}, more={"type": "array", "items": {}}))

    sent = provider.requests[0].body["response_format"]["schema"]["properties"]
    assert TEXT in sent["text"]["anyOf"] and TEXT in sent["more"]["items"]["anyOf"]


def test_openai_gets_a_strict_schema_and_the_caller_gets_its_own_shape(connect, provider):
    connect("openai")
    step = {"properties": {"tool": {"const": "sum"}, "text": {}, "after": TEXT}, "required": ["tool", "text"]}
    step["properties"]["tool"] |= TEXT
    properties = {
        "steps": {"type": "array", "items": {"anyOf": [TEXT, step]}, "uniqueItems": True},
        "note": TEXT,
        "owner": {"type": ["string", "null"]},
        "counts": {"type": "object"},
    }
    provider.reply(
        {
            "steps": [{"tool": "sum", "text": {"as_json": "[1, 2]"}, "after": None}, "rest"],
            "note": None,
            "owner": None,
            "counts": {"as_json": '{"a": null}'},
        }
    )

    reply = ask(schema={"type": "object", "properties": properties, "required": ["steps"]})

    assert provider.requests[0].body["response_format"]["json_schema"]["strict"] is True
    assert is_strict(provider.requests[0].schema) and b"uniqueItems" not in provider.requests[0].raw
    wanted = {"steps": [{"tool": "sum", "text": [1, 2]}, "rest"], "owner": None, "counts": {"a": None}}
    assert reply.data == json.loads(reply.text) == wanted


def test_a_property_may_be_named_like_a_keyword():
    schema = {"properties": {"definitions": {"$ref": "#/$defs/t", "description": "d"}}, "$defs": {"t": TEXT}}

    assert inline_references(schema) == {"properties": {"definitions": TEXT | {"description": "d"}}}


def test_a_hosted_model_has_its_listed_size_and_prices_unless_the_author_gives_others(connect, provider):
    connect("deepseek", "deepseek-v4-pro")
    usage = {"prompt_tokens": 9000, "completion_tokens": 10}
    cached = usage | {"prompt_tokens_details": {"cached_tokens": 8000}}
    provider.reply(completion("Hi", usage=usage), completion("Hi", usage=cached))
    ask()
    ask()

    full, cheaper = Call.objects.order_by("id").values_list("cost", flat=True)
    assert choose().context_tokens >= 1_000_000 and 0 < cheaper < full < 0.1
    assert replace(choose(), input_price=2).cost(1_000_000, 5) == 2
    assert replace(choose(), preset="ollama").cost(1000, 5) is None


@pytest.mark.parametrize(
    ("given", "answer", "sentence"),
    [
        ({}, refusal("Incorrect key", 401), "refused the API key"),
        ({}, Answer([{"error": {"message": "Please pass a valid API key"}}], 400), "refused the API key"),
        ({"key": ""}, refusal("Who are you?", 401), "wants an API key"),
        ({"key": "sk-…wxyz"}, "Hello", "copy it again"),
        ({"model": "scriptd"}, refusal("It does not exist", 404), "did you mean 'scripted'"),
        ({"model": "x"}, refusal("x is not a valid model ID"), "no model named 'x'"),
        ({}, refusal("insufficient_quota", 429), "no credit"),
        ({"url": "http://127.0.0.1:PORT/v1"}, "", "start the model's server"),
        ({"url": "http://127.0.0.1:port/v1"}, "", "Cannot reach"),
        ({"url": "SERVICE"}, "", "use SERVICE/v1"),
        ({"url": "SERVICE/page"}, "", "no model API at"),
    ],
)
def test_a_failed_connection_gets_one_sentence(site, connect, provider, service, given, answer, sentence):
    service.on("/v1/models", {"data": [{"id": "scripted"}]})
    service.on("/page", Answer("<html>Our models</html>", headers={"Content-Type": "text/html"}))
    provider.script = answer
    if "url" in given:
        given = {"url": given["url"].replace("PORT", str(free_port())).replace("SERVICE", service.url)}

    verdict = site.post(f"models/{connect(**given)['id']}/test")

    assert verdict["ok"] is False and verdict["detail"]
    assert sentence.replace("SERVICE", service.url) in verdict["message"]
    assert ". " not in verdict["message"] and "{" not in verdict["message"]


@pytest.mark.parametrize("name", ["deepseek-chat", "deepseek-v4-pro", "deepseek-next"])
def test_deepseek_has_a_million_tokens_of_context(connect, name):
    connect("deepseek", name)

    assert choose().context_tokens == 1_000_000


def test_a_stream_that_falls_silent_names_the_setting(connect, provider, settings):
    settings.REPERTORY_SILENCE_SECONDS = 0.2
    connect()
    provider.script = Answer("Never ends", hold=threading.Event())

    with pytest.raises(ModelError, match=r"nothing for 0\.2 s \(REPERTORY_SILENCE_SECONDS"):
        ask(stream=Watched(), retries=0)
