import json
import re

import pytest

from core.llm import dialects
from core.llm.received import Received
from core.llm.targets import choose
from core.llm.tool_loop import Ending, Prompt, ask_without_tools, run_tool_loop
from core.llm.transcript import Tool, ToolResult, add_results, user_message
from tests.core.loop_caller import BY_ID, TOOLS, Watched, piece, refusal
from tests.support.scripted import Answer, Raw, Use, calling

SIGNATURE = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}


def as_json(*calls, reply=""):
    return {
        "tool_calls": [{"name": name, "arguments": arguments} for name, arguments in calls],
        "reply": reply,
    }


@pytest.mark.parametrize(("streamed", "indexed"), [(False, True), (True, True), (True, False)])
def test_parallel_calls_are_answered_together_and_what_came_with_them_goes_back(
    shop, provider, streamed, indexed
):
    uses = [Use("get_order", {"id": "A7"}, extra=SIGNATURE), Use("get_order", {"id": "B2"})]
    stream = Watched("Both ") if streamed else None
    provider.reply(
        Answer("Let me see.", calls=uses, indexed=indexed, extra={"reasoning_content": "Two of them."}),
        Answer("Both have shipped.", hold=stream and stream.has_shown),
    )

    result = shop.run(stream=stream)

    assert (result.ending, result.text, result.steps) == (Ending.TEXT, "Both have shipped.", 2)
    assert shop.batches == [[("get_order", {"id": "A7"}), ("get_order", {"id": "B2"})]]
    said, first, second = provider.requests[1].body["messages"][2:]
    assert said["reasoning_content"] == "Two of them."
    assert said["tool_calls"][0]["extra_content"] == SIGNATURE["extra_content"]
    assert [call["id"] for call in said["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert provider.requests[1].results == ['{"order":"A7"}', '{"order":"B2"}']
    if streamed:
        assert stream.text == "Both have shipped." and "Both " in stream.seen


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("a", '{"n":1}', id="x"), piece("b", '{"n":2}', id="y")],
        [piece("a", '{"n":1}', id=""), piece("b", '{"n":2}', id="")],
        [piece("a", '{"n":1}', index=0), piece("b", '{"n":2}', index=0)],
        [piece("a", '{"n":1}', index=0, id="x"), piece("b", '{"n"', index=0, id="y"), piece(None, ":2}", index=0)],
        [piece("a", '{"n"', index=0), piece("b", '{"n"', index=1),
         piece("", ":1}", index=0), piece("", ":2}", index=1)],
        [piece("a", '{"n"', id="x"), piece("b", '{"n":2}', id="y"), piece(None, ":1}", id="x")],
        [piece("a", '{"n"', id="x", index=1), piece("a", ":1}", id="x", index=1), piece("b", {"n": 2}, index=2)],
    ],
)  # fmt: skip
def test_streamed_calls_are_put_together_however_they_are_numbered(pieces):
    received = Received()
    for each in pieces:
        received.add({"choices": [{"delta": {"tool_calls": [each]}}]}, "delta")

    assert [(call["name"], call["arguments"]) for call in received.calls] == [
        ("a", '{"n":1}'),
        ("b", '{"n":2}'),
    ]


def test_streamed_reasoning_goes_back_whole(shop, provider):
    def detail(**fields):
        return {"reasoning_details": [{"type": "reasoning.text", "index": 0, **fields}]}

    sealed = {"type": "reasoning.encrypted", "data": "abc", "index": 1}
    deltas = [
        {"reasoning": "Look ", **detail(text="Look ")},
        {"reasoning": "it up.", **detail(text="it up.")},
        detail(signature="sig"),
        {"reasoning": None, "reasoning_details": [sealed], "tool_calls": [piece("get_order", '{"id":"A7"}')]},
    ]
    chunks = [{"choices": [{"delta": delta, "finish_reason": "stop"}]} for delta in deltas]
    provider.reply(Raw(chunks), "Shipped.")

    shop.run(stream=Watched())

    said = provider.requests[1].body["messages"][2]
    assert said["reasoning"] == "Look it up."
    assert said["reasoning_details"] == [
        *detail(text="Look it up.", signature="sig")["reasoning_details"],
        sealed,
    ]


def test_attached_fields_go_to_no_other_model_and_are_dropped_if_refused(site, shop, provider):
    provider.reply(Answer(calls=[Use("get_order", {"id": "A7"})], extra={"channel": "final"}))
    provider.reply(refusal("messages.2: property 'channel' is unsupported"), Answer("Done.", extra=SIGNATURE))
    shop.run()
    assert "channel" not in provider.requests[2].body["messages"][2] and provider.requests[2].tools

    site.use_model(provider, "other")
    shop.transcript.append(user_message("Thanks"))
    provider.reply("Welcome.")
    shop.run()
    assert b"thought_signature" not in provider.requests[3].raw


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (calling("get_ordr", id="A7"), "did you mean 'get_order'"),
        (Answer(calls=[Use("get_order", '{"id": "A7"')]), "not a JSON object"),
        (Answer(calls=[Use("get_order", '{"id": "A7", "id": "B2"}')]), "given twice"),
        (Answer(calls=[Use("get_order", '["A7"]')]), "not a JSON object"),
        (calling("get_order"), "'id' is a required property"),
        (calling("get_order", id=["A7"]), "not of type 'string'"),
        (Answer(calls=[Use("get_order", {"id": "A7"})], finish="length"), "cut off"),
    ],
)
def test_a_bad_call_goes_back_to_the_model_and_never_to_the_caller(shop, provider, answer, complaint):
    provider.reply(answer, "Sorry.")

    assert shop.run().text == "Sorry."
    assert shop.batches == []
    assert complaint in provider.requests[1].results[0]
    json.loads(provider.requests[1].body["messages"][2]["tool_calls"][0]["function"]["arguments"])


def test_a_hidden_parameter_is_not_shown_and_is_dropped(shop, provider):
    parameters = BY_ID | {"properties": {"id": {}, "user": {}}, "required": ["id", "user"]}
    provider.reply(calling("get_order", id="A7", user="someone else"), "Done.")

    shop.run(tools=[Tool("get_order", "", parameters, hidden=("user",))])

    assert "user" not in json.dumps(provider.requests[0].tools)
    assert shop.batches == [[("get_order", {"id": "A7"})]]


def test_names_that_providers_refuse_still_work(shop, provider):
    names = ["查订单", "查物流", "7up", "x" * 99 + "a", "x" * 99 + "b"]
    provider.reply(lambda request: Answer(calls=[Use(name, {"id": "A7"}) for name in request.tools]), "Done.")

    shop.run(tools=[Tool(name, "Does it.", BY_ID) for name in names])

    assert [name for name, _ in shop.batches[0]] == names
    again = [call["function"]["name"] for call in provider.requests[1].body["messages"][2]["tool_calls"]]
    assert again == list(provider.requests[0].tools)
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII) for name in again)


def test_missing_and_repeated_ids_are_replaced(shop, provider):
    uses = [Use("get_order", {"id": order}, id=call_id) for order, call_id in ("A0", "B0", ("C", ""))]
    provider.reply(Answer(calls=uses), Answer(calls=uses), "Done.")

    shop.run()

    assert (
        len({message.get("tool_call_id") for message in provider.requests[2].body["messages"]} - {None}) == 6
    )
    assert [json.loads(result)["order"] for result in provider.requests[2].results] == list("ABCABC")


def test_a_stopped_loop_resumes_with_its_unanswered_calls(shop, provider):
    provider.reply(Answer("Cancelled!", calls=[Use("cancel", {"id": "A7"}), Use("get_order", {"id": "B2"})]))
    stream = Watched()
    stopped = shop.run(stream=stream)
    assert (stopped.ending, stopped.text, stream.text) == (Ending.STOPPED, "", "")

    resumed = []
    shop.respond = lambda calls: resumed.extend(calls) or [ToolResult(calls[0], "cancelled")]
    provider.reply("Now it is.")

    assert shop.run().text == "Now it is."
    assert resumed == stopped.unanswered and resumed[0].key
    assert provider.requests[1].results == ["cancelled", '{"order":"B2"}']


@pytest.mark.parametrize("answered", [True, False])
def test_the_caller_may_answer_later_or_never(shop, provider, answered):
    provider.reply(calling("cancel", id="A7"), "I will leave it.")
    [call] = shop.run().unanswered
    shop.transcript.append(user_message("No, don't."))
    if answered:
        add_results(shop.transcript, [ToolResult(call, error="The customer said no.")])

    shop.run(briefing="Today is Monday.")

    messages = provider.requests[1].body["messages"]
    assert [message["role"] for message in messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
        "user",
    ]
    assert ("said no" if answered else "not made") in messages[3]["content"]
    assert messages[4]["content"] == "Today is Monday." and len(shop.batches) == 1


def test_a_loop_that_never_ends_is_stopped_and_can_be_made_to_answer(shop, provider):
    provider.script = lambda request: calling("get_order", id="A7") if request.tools else "It has shipped."

    result = shop.run(max_steps=3)
    assert (result.ending, result.steps, len(shop.batches)) == (Ending.OUT_OF_STEPS, 3, 3)

    reply = ask_without_tools(None, "", choose(), shop.transcript, Prompt("", 4000), purpose="test")
    assert reply.text == "It has shipped."
    assert '{"order":"A7"}' in provider.requests[3].prompt and not provider.requests[3].results


@pytest.mark.parametrize(
    "refused",
    [
        refusal("registry.example/library/tiny does not support tools"),
        refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        refusal("No endpoints found that support tool use.", 404),
        refusal("tools param requires --jinja flag", 500),
    ],
)
def test_a_model_that_refuses_tools_calls_them_through_json(shop, provider, refused):
    stream = Watched("It has ")
    last = Answer(as_json(reply="It has shipped."), hold=stream.has_shown, hold_after="has ")
    provider.reply(refused, as_json(("get_order", {"id": "A7"}), ("nope", {})), last)

    assert shop.run(stream=stream).text == stream.text == "It has shipped."
    assert shop.batches == [[("get_order", {"id": "A7"})]]
    assert "It has " in stream.seen and not any("{" in text for text in stream.seen)
    last = provider.requests[2]
    assert [message["role"] for message in last.body["messages"]] == ["system", "user", "assistant", "user"]
    assert all(
        text in last.prompt for text in ("Look an order up.", '{"order":"A7"}', "no tool named 'nope'")
    )

    provider.reply("Plain words will do.")
    assert shop.run(tools=TOOLS[:1]).text == "Plain words will do."
    assert not provider.requests[3].tools


@pytest.mark.parametrize(
    "trouble",
    [
        refusal("Invalid schema for function 'cancel': 'uniqueItems' is not supported"),
        "I will look. <tool_call>\n<function=get_order>A7</function>\n</tool_call>",
        '{"name": "get_order", "parameters": {"id": "A7"}} is what I would send.',
    ],
)
def test_trouble_with_one_request_does_not_take_tools_from_others(shop, provider, trouble):
    provider.reply(trouble, as_json(reply="Hello."), "Hello again.")

    assert shop.run().text == "Hello."
    shop.run(tools=TOOLS[:1])
    assert [bool(request.tools) for request in provider.requests] == [True, False, True]


@pytest.mark.parametrize(
    "text",
    [
        'I will look. <tool_call>\n{"name": "get_order", "arguments": {"id": "A7"}}\n</tool_call>',
        '{"name": "get_order", "arguments": {"id": "A7"}}',
        '```json\n[{"name": "get_order", "parameters": {"id": "A7"}}]\n```',
    ],
)
def test_a_call_that_the_server_passes_on_as_text_is_made_and_never_shown(shop, provider, text):
    provider.reply(text, "[1] says that it has shipped.")
    stream = Watched()

    assert shop.run(stream=stream).text == stream.text == "[1] says that it has shipped."
    assert shop.batches == [[("get_order", {"id": "A7"})]]
    assert not any("get_order" in seen for seen in stream.seen)


@pytest.mark.parametrize("native", [True, False])
def test_redone_steps_replays_and_forks_make_no_new_call(site, start, shop, provider, native):
    def step(step):
        def respond(calls):
            return [ToolResult(call, step.ask(call.key, "approval", "May I?")["decision"]) for call in calls]

        if "transcript" in step.state:
            step.emit("message", {"text": "The fork starts here."})
            return step.succeed(step.state["transcript"][-1]["content"])
        transcript = [user_message("Cancel A7")]
        run_tool_loop(step, "loop", choose(), transcript, Prompt("", 4000), TOOLS, respond, purpose="test")
        step.state["transcript"] = transcript
        step.emit("message", {"text": json.dumps(transcript)})
        step.wake_in(0)

    if native:
        provider.reply(calling("cancel", id="A7"), "Cancelled.")
    else:
        provider.reply(
            refusal("no support for tools"), as_json(("cancel", {"id": "A7"})), as_json(reply="Cancelled.")
        )
    asked = len(provider.queue)
    run = start(step)
    question = site.question(run)
    dialects.learnt.clear()  # as on another worker
    site.post(f"runs/{run}/answer", question=question["id"], decision="approve")
    assert site.wait(run, "succeeded")["result"] == "Cancelled."

    assert site.post(f"runs/{run}/replay")["differences"] == []
    fork = site.post(f"runs/{run}/fork", offset=site.events(run, "message")[1]["offset"])
    assert site.wait(fork["id"], "succeeded")["result"] == "Cancelled."
    assert len(provider.requests) == asked
