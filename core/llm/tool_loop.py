"""The one loop in which a model calls tools until it has something to say.

The loop keeps nothing of its own. It adds to the caller's transcript as it goes, so whatever was said
and done is there when it returns, and also when it raises.
"""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.llm import gateway
from core.llm.targets import Target
from core.llm.transcript import (
    Message,
    Tool,
    ToolCall,
    ToolResult,
    Transcript,
    add_results,
    make_ids_unique,
    unanswered_calls,
    user_message,
)
from core.llm.truncation import estimate_tokens, fit_transcript, tool_tokens
from core.runs.context import Context
from core.runs.streams import Stream

SHRINKINGS = 2  # how often the share is halved for a provider that still finds the prompt too long
SMALLEST_ROOM = 400  # tokens that the transcript gets, however long the instructions are


class Ending(enum.StrEnum):
    TEXT = "text"
    STOPPED = "stopped"
    OUT_OF_STEPS = "out_of_steps"


@dataclass(frozen=True)
class Stop:
    """Ends the loop after these results. The calls that have none stay unanswered."""

    results: Sequence[ToolResult] = ()


@dataclass(frozen=True)
class LoopResult:
    ending: Ending
    steps: int  # replies that the model gave
    reply: gateway.Reply | None = None  # the last of them
    unanswered: list[ToolCall] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The model's answer. What it wrote beside its calls is no answer, as it had not seen their results."""
        return self.reply.text if self.reply and self.ending == Ending.TEXT else ""


@dataclass(frozen=True)
class Prompt:
    """What surrounds the transcript in a request. It is not stored."""

    instructions: str  # comes first, and providers cache it for as long as it stays the same
    tokens: int  # the share of the context for the whole request: instructions, tools and transcript
    briefing: str = ""  # what changes from turn to turn; it comes just before the newest user message


Responder = Callable[[list[ToolCall]], Sequence[ToolResult] | Stop]


def run_tool_loop(
    context: Context | None,
    key: str,
    target: Target,
    transcript: Transcript,
    prompt: Prompt,
    tools: Sequence[Tool],
    respond: Responder,
    *,
    max_steps: int = 12,
    stream: Stream | None = None,
    **options: Any,
) -> LoopResult:
    """Let the model go on from the transcript, for at most `max_steps` replies.

    `respond` gets the valid calls of one reply, or those that the transcript ends with, and returns a
    result for each, or `Stop`. Text that comes with calls is taken back from `stream`. `options` are
    those of `gateway.complete`, which needs `purpose`. Raises what that and `respond` raise.

    Journal keys are made of `key` and the transcript's length, so `key` may stay the same for as long as
    the transcript only grows.
    """
    reader = _reader(tools)
    start = len(stream.text) if stream else 0
    reply = None
    steps = 0
    while True:
        if not _answer_calls(transcript, tools, reader, respond):
            return LoopResult(Ending.STOPPED, steps, reply, unanswered_calls(transcript, tools))
        if steps >= max_steps:
            return LoopResult(Ending.OUT_OF_STEPS, steps, reply)
        step_key = f"{key}/{len(transcript)}"
        reply = _ask(context, step_key, target, transcript, prompt, tools, reader, stream=stream, **options)
        steps += 1
        _add_reply(transcript, reply.message, step_key)
        if not reply.calls:
            return LoopResult(Ending.TEXT, steps, reply)
        if stream:
            stream.rewind(start)


def ask_without_tools(
    context: Context | None, key: str, target: Target, transcript: Transcript, prompt: Prompt, **options: Any
) -> gateway.Reply:
    """Have the model answer from what the transcript holds, as when its steps have run out. Adds the reply."""
    reply = _ask(context, f"{key}/{len(transcript)}", target, transcript, prompt, [], None, **options)
    transcript.append(reply.message)
    return reply


def _reader(tools: Sequence[Tool]) -> Tool:
    """The loop's own tool, for results that were shortened."""
    name = "read_result"
    while any(tool.name == name for tool in tools):
        name += "_"
    properties = {
        "id": {"type": "string", "description": "The id of the earlier call."},
        "start": {"type": "integer", "minimum": 0, "description": "Characters to skip; 0 for all of it."},
    }
    parameters = {"type": "object", "properties": properties, "required": ["id"]}
    return Tool(name, "Read an earlier tool result that was shortened or left out.", parameters)


def _ask(
    context: Context | None,
    key: str,
    target: Target,
    transcript: Transcript,
    prompt: Prompt,
    tools: Sequence[Tool],
    reader: Tool | None,
    **options: Any,
) -> gateway.Reply:
    readers = [reader] if reader else []
    fixed = estimate_tokens(prompt.instructions + prompt.briefing) + tool_tokens([*tools, *readers]) + 8
    shrinking = 0
    while True:
        room = max((prompt.tokens - fixed) // 2**shrinking, SMALLEST_ROOM)
        fitted = fit_transcript(transcript, room, reader.name if reader else None)
        offered = [*tools, *readers] if fitted.hides_results else tools
        messages = _surrounded(fitted.messages, prompt)
        try:
            return gateway.complete(context, f"{key}.{shrinking}", target, messages, tools=offered, **options)
        except gateway.ModelError as error:
            if not error.too_long or shrinking == SHRINKINGS:
                raise
        shrinking += 1


def _surrounded(messages: Transcript, prompt: Prompt) -> Transcript:
    users = [position for position, message in enumerate(messages) if message["role"] == "user"]
    if prompt.briefing:
        messages.insert(users[-1] if users else 0, user_message(prompt.briefing))
    if not messages or messages[0]["role"] == "assistant":  # many providers want the user to speak first
        messages.insert(0, user_message("[The conversation begins.]"))
    if messages[-1]["role"] == "assistant":  # and last, or they refuse, or add to that message
        messages.append(user_message("[Go on.]"))
    if prompt.instructions:
        messages.insert(0, {"role": "system", "content": prompt.instructions})
    return messages


def _add_reply(transcript: Transcript, message: Message, key: str) -> None:
    calls = message.get("calls", [])
    make_ids_unique(calls, taken=(call["id"] for each in transcript for call in each.get("calls", [])))
    for position, call in enumerate(calls):
        call["key"] = f"{key}/call/{position}"
    transcript.append(message)


def _answer_calls(transcript: Transcript, tools: Sequence[Tool], reader: Tool, respond: Responder) -> bool:
    """Answer the calls that the transcript ends with. Returns whether the loop goes on."""
    valid = []
    # The reader is taken even if it was not offered, so that a replay does not depend on the share.
    for call in unanswered_calls(transcript, [*tools, reader]):
        if call.problem:
            add_results(transcript, [ToolResult(call, error=call.problem)])
        elif call.name == reader.name:
            transcript.append(_repeated_result(transcript, call))
        else:
            valid.append(call)
    if not valid:
        return True
    answer = respond(valid)
    if isinstance(answer, Stop):
        add_results(transcript, answer.results)
        return False
    add_results(transcript, answer)
    if forgotten := unanswered_calls(transcript, tools):
        raise ValueError(f"The call to {forgotten[0].name} got no result, and the loop was not stopped.")
    return True


def _repeated_result(transcript: Transcript, call: ToolCall) -> Message:
    wanted = call.arguments["id"]
    start = int(call.arguments.get("start", 0))
    for message in transcript:
        if message.get("call_id") == wanted and "repeats" not in message:
            if start >= len(message["content"]):
                return ToolResult(call, error=f"It has only {len(message['content'])} characters.").message()
            return {
                "role": "tool",
                "call_id": call.id,
                "content": "",
                "repeats": {"call_id": wanted, "start": start},
            }
    return ToolResult(call, error="No earlier call has that id.").message()
