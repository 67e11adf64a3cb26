"""Messages in the form that the GenAI conventions give them. They are exported only if asked for."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.jsonutil import dumps
from core.runs.models import Call, Event, Run
from core.traces.exporting import Attributes

Part = dict[str, Any]


def _text(content: Any) -> list[Part]:
    return [{"type": "text", "content": content}] if content else []


def _tool_call(id: str | None, call: Mapping[str, Any]) -> Part:
    return {"type": "tool_call", "id": id, "name": call.get("name"), "arguments": call.get("arguments")}


def _sent(message: Mapping[str, Any]) -> dict[str, Any]:
    """A message of a chat completion request, converted."""
    if message["role"] == "tool":
        result = {
            "type": "tool_call_response",
            "id": message.get("tool_call_id"),
            "response": message["content"],
        }
        return {"role": "tool", "parts": [result]}
    calls = [_tool_call(each.get("id"), each["function"]) for each in message.get("tool_calls", [])]
    return {"role": message["role"], "parts": _text(message.get("content")) + calls}


def _answer(parts: list[Part], finish: str | None = "stop") -> dict[str, Any]:
    return {"role": "assistant", "parts": parts, "finish_reason": finish or "error"}


def of_call(call: Call) -> Attributes:
    if call.kind == "model":
        return _of_model_call(call)
    return _of_tool_call(call)


def _of_model_call(call: Call) -> Attributes:
    if "messages" not in (call.request or {}):
        return {}
    response = call.response or {}
    calls = [_tool_call(each.get("id"), each) for each in response.get("calls", [])]
    return {
        "gen_ai.input.messages": dumps([_sent(message) for message in call.request["messages"]]),
        "gen_ai.output.messages": dumps(
            [_answer(_text(response.get("text")) + calls, response.get("finish"))]
        ),
    }


def _of_tool_call(call: Call) -> Attributes:
    return {
        "gen_ai.tool.call.arguments": dumps(call.request),
        "gen_ai.tool.call.result": dumps((call.response or {}).get("result")),
    }


def of_turn(events: Iterable[Event]) -> Attributes:
    heard = []
    said = []
    for event in events:
        if event.kind == "message" and event.source == "customer":
            heard.append({"role": "user", "parts": _text(event.data.get("text"))})
        elif event.kind == "message":
            said.append(_answer(_text(event.data.get("text"))))
    return {"gen_ai.input.messages": dumps(heard), "gen_ai.output.messages": dumps(said)}


def of_run(run: Run) -> Attributes:
    if run.result is None:
        return {}
    result = run.result if isinstance(run.result, str) else dumps(run.result)
    return {"gen_ai.output.messages": dumps([_answer(_text(result))])}
