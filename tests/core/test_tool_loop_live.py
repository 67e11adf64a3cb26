"""The tool loop on a real model, with its own tool calling and through JSON."""

import json
from dataclasses import replace

import pytest

from core.llm import dialects
from core.llm.targets import choose
from core.llm.tool_loop import Ending, Prompt, run_tool_loop
from core.llm.transcript import Tool, ToolResult, user_message
from core.runs.streams import Stream

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

INSTRUCTIONS = "You work for a shop. Look things up with the tools, and never guess. Reply briefly."
RECORDS = {  # nothing here could be guessed
    "A7": {"status": "held at customs", "parcel": "ZX81"},
    "B2": {"status": "refunded"},
    "ZX81": {"city": "Leeds"},
    "lamp": {"left": 37},
}


def taking(name):
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}


TOOLS = [
    Tool("get_order", "An order's status and its parcel's code.", taking("order")),
    Tool("track", "The city that a parcel is in.", taking("code")),
    Tool("查库存", "How many of a product are in stock.", taking("product")),
]
EARLIER = [
    user_message("Show me order C9."),
    {
        "role": "assistant",
        "content": "",
        "calls": [{"id": "c1", "name": "get_order", "arguments": '{"order":"C9"}'}],
    },
    {"role": "tool", "call_id": "c1", "content": json.dumps({"log": ["scanned"] * 75, "gift_code": "PLUM"})},
    {"role": "assistant", "content": "It has been scanned."},
    user_message("Here is my review. " + "It is a fine shop. " * 70),
    {"role": "assistant", "content": "Thank you."},
]


def respond(calls):
    return [
        ToolResult(call, RECORDS.get(next(iter(call.arguments.values())), "Not found.")) for call in calls
    ]


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize(
    ("earlier", "question", "words"),
    [
        ([], "What is the status of order A7?", ["customs"]),
        ([], "What is the status of orders A7 and B2?", ["customs", "refunded"]),
        ([], "Which city is the parcel of order A7 in?", ["leeds"]),
        ([], "How many of the product 'lamp' are in stock?", ["37"]),
        ([], "Where is the parcel ZX81 now?", ["leeds"]),
        ([], "Did I get my money back for order B2?", ["refunded"]),
        ([], "Tell me the parcel code of order A7, and how many of 'lamp' you have.", ["zx81", "37"]),
        ([], "Say hello.", ["hello"]),
        (EARLIER, "What was the gift code in order C9's earlier result?", ["plum"]),
    ],
)
def test_a_real_model_answers_from_its_tools(live_model, native, earlier, question, words):
    target = choose()
    dialects.remember(target, replace(dialects.dialect_of(target), native_tools=native))
    transcript = [*earlier, user_message(question)]
    stream = Stream("trial", "reply", {})

    prompt = Prompt(INSTRUCTIONS, 950)
    result = run_tool_loop(
        None, "", target, transcript, prompt, TOOLS, respond, max_steps=5, stream=stream, purpose="test",
        max_tokens=200,
    )  # fmt: skip

    print(*transcript[len(earlier) :], sep="\n")
    assert result.ending == Ending.TEXT and stream.text.strip() == result.text
    assert all(word in result.text.lower() for word in words)
