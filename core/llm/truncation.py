"""Fitting a prompt to a model's context: the longest inputs and tool results are shortened, then the oldest go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from typing_extensions import TypedDict

from core.jsonutil import dumps, shorten
from core.llm.transcript import (
    Message,
    StoredCall,
    Tool,
    Transcript,
    exchanges,
    parse_arguments,
    user_message,
)
from core.templating import TemplateError

T = TypeVar("T")
M = TypeVar("M", bound=Mapping[str, Any])

SHORTEST = 64  # tokens: less of an input says nothing
OLD_RESULT = 120  # tokens that an old result is shortened to
MESSAGE_OVERHEAD = 4


class Omission(TypedDict):
    input: str  # its label
    characters: int


LeftOut = list[Omission]


def estimate_tokens(text: str) -> int:
    """About 3.5 Latin letters a token, and one for each character of other scripts."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return int((len(text) - wide) / 3.5) + wide + 1


def message_tokens(message: Message) -> int:
    attached = message.get("attached", {})
    texts = [message["content"], str(attached.get("reasoning_content") or attached.get("reasoning") or "")]
    tokens = estimate_tokens("".join(texts)) + MESSAGE_OVERHEAD
    for call in message.get("calls", []):
        tokens += estimate_tokens(call["id"] + call["name"] + call["arguments"]) + 2 * MESSAGE_OVERHEAD
    return tokens


def tool_tokens(tools: Sequence[Tool]) -> int:
    texts = (tool.name + tool.description + dumps(tool.shown) for tool in tools)
    return sum(estimate_tokens(text) + 4 * MESSAGE_OVERHEAD for text in texts)


def fit(text: str, tokens: int) -> tuple[str, int]:
    """Text cut in the middle to about so many tokens, and how many characters were left out."""
    size = estimate_tokens(text)
    if size <= tokens:
        return text, 0
    keep = max(0, int(len(text) * tokens / size) - 40)
    dropped = len(text) - keep
    head = text[: keep * 2 // 3]
    tail = text[len(text) - keep // 3 :]
    return f"{head}\n[… {dropped:,} characters left out …]\n{tail}", dropped


@dataclass
class Cut:
    """Limits on a prompt's inputs. Each input passes through it, and it notes what it takes away."""

    tokens: int | None = None
    messages: int | None = None
    notes: dict[str, tuple[str, int]] = field(default_factory=dict)  # by a text that shows the input was used

    def __call__(self, label: str, text: str) -> str:
        if not self.tokens:
            return text
        kept, dropped = fit(text, self.tokens)
        if dropped:
            self.notes.setdefault(kept.strip(), (label, dropped))
        return kept

    def newest(self, news: list[M]) -> list[M]:
        """The messages that stay. Each has a `text`."""
        if not self.messages:
            return news
        older = news[: -self.messages]
        if older:
            label = f"the {len(older):,} oldest messages"
            self.notes[news[-1]["text"][:20]] = label, sum(len(message["text"]) for message in older)
        return news[len(older) :]

    def left_out(self, prompt: str) -> LeftOut:
        return [
            Omission(input=label, characters=count)
            for text, (label, count) in self.notes.items()
            if text in prompt
        ]


def fitted(write: Callable[[Cut], str], room: int) -> tuple[str, LeftOut]:
    """What `write` gives under the lightest cut with which it fits so many tokens, and what was left out."""

    def attempt(cut: Cut) -> tuple[str, LeftOut] | None:
        try:
            prompt = write(cut)
        except TemplateError:  # too long to render; any other fault shows again at the end
            return None
        if estimate_tokens(prompt) > room:
            return None
        return prompt, cut.left_out(prompt)

    found = (
        attempt(Cut())
        or _largest(lambda tokens: attempt(Cut(tokens)), SHORTEST, room)
        or _largest(lambda messages: attempt(Cut(SHORTEST, messages)), 1, room)
    )
    if found:
        return found
    cut = Cut(SHORTEST, 1)
    prompt, dropped = fit(write(cut), room)  # the author's own words are too long
    return prompt, [*cut.left_out(prompt), {"input": "prompt", "characters": dropped}]


def _largest(attempt: Callable[[int], T | None], low: int, high: int) -> T | None:
    """The outcome for about the largest number at which an attempt has one."""
    best = attempt(low)
    while best and high - low > max(1, low // 50):
        middle = (low + high) // 2
        if found := attempt(middle):
            best = found
            low = middle
        else:
            high = middle
    return best


@dataclass
class FittedTranscript:
    messages: Transcript
    hides_results: bool  # some result is shortened or left out, so the model needs the tool that reads one


def fit_transcript(transcript: Transcript, room: int, reader: str | None) -> FittedTranscript:
    """A copy of a transcript in about so many tokens. `reader` is the tool that gives a result in full.

    Old results are shortened from the oldest on, so that the start of the prompt changes as little as
    it can. Only then are the oldest exchanges left out.
    """
    groups = exchanges(transcript)
    results = [result for group in groups for result in group[1:]]
    whole = [result["content"] for result in results]
    newest = groups[-1][1:] if groups else []
    old = results[: len(results) - len(newest)]

    could_save = sum(max(0, estimate_tokens(result["content"]) - OLD_RESULT) for result in old)
    if _size(groups) - could_save > room:
        limit = _even_share([estimate_tokens(result["content"]) for result in newest], room // 2)
        for result in newest:
            _shorten_result(result, limit, reader)

    excess = _size(groups) - room
    for result in old:
        if excess <= 0:
            break
        excess -= _shorten_result(result, OLD_RESULT, reader)

    lost: list[StoredCall] = []
    if excess > 0:
        groups, lost = _without_oldest(groups, room, reader)
    if _size(groups) > room:
        _cut_texts(groups, room)
    is_shortened = whole != [result["content"] for result in results]
    return FittedTranscript([message for group in groups for message in group], is_shortened or bool(lost))


def _size(groups: list[Transcript]) -> int:
    return sum(message_tokens(message) for group in groups for message in group)


def _even_share(sizes: list[int], room: int) -> int:
    """The limit on each that makes them fit together. The small ones leave more to the large."""
    for position, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - position)
        if size > share:
            return max(share, SHORTEST)
        room -= size
    return max(sizes, default=0)


def _shorten_result(result: Message, tokens: int, reader: str | None) -> int:
    """Keep the start of a result, and say how to read on. Returns the tokens saved."""
    text = result["content"]
    size = estimate_tokens(text)
    if size <= tokens:
        return 0
    allowed = max(tokens - 45, 10)  # the rest is for the note
    keep = int(allowed * 3.5)
    while (kept := estimate_tokens(text[:keep])) > allowed + 1:
        keep = keep * allowed // kept
    note = f"{len(text) - keep:,} more characters are left out."
    if reader:
        source = result.get("repeats") or {"call_id": result["call_id"], "start": 0}
        arguments = {"id": source["call_id"], "start": source["start"] + keep}
        note += f" To read on, call {reader} with {dumps(arguments)}."
    result["content"] = f"{text[:keep]}\n[… {note}]"
    return size - estimate_tokens(result["content"])


def _without_oldest(
    groups: list[Transcript], room: int, reader: str | None
) -> tuple[list[Transcript], list[StoredCall]]:
    """The exchanges that stay, with a note in place of the others, and the calls among those."""
    users = [position for position, group in enumerate(groups) if group[0]["role"] == "user"]
    needed = {*users[-1:], len(groups) - 1}
    note_tokens = max(room // 10, 30)
    excess = _size(groups) + note_tokens - room
    gone = []
    for position, group in enumerate(groups):
        if excess > 0 and position not in needed and not group[0].get("pinned"):
            gone.append(position)
            excess -= _size([group])
    if not gone:
        return groups, []
    calls = [call for position in gone for call in groups[position][0].get("calls", [])]
    note = _left_out_note(calls, note_tokens - MESSAGE_OVERHEAD, reader)
    left_out = set(gone)
    kept = [group for position, group in enumerate(groups) if position not in left_out]
    kept.insert(gone[0], [user_message(note)])
    return kept, calls


def _left_out_note(calls: list[StoredCall], tokens: int, reader: str | None) -> str:
    note = "[Earlier messages are left out here.]"
    if not reader:
        return note
    listed = f"{note} {reader} gives the results of their calls, by id:"
    for call in reversed(calls):
        if call["name"] == reader:
            continue
        listed += f"\n{call['id']}: {call['name']} {shorten(call['arguments'], 80)}"
        if estimate_tokens(listed) > tokens:
            break
        note = listed
    return note


def _cut_texts(groups: list[Transcript], room: int) -> None:
    """The last resort, when what must stay is too long by itself: cut the longest texts and arguments."""
    messages = [group[0] for group in groups]
    calls = [call for message in messages for call in message.get("calls", [])]
    texts = [*(message["content"] for message in messages), *(call["arguments"] for call in calls)]
    sizes = [estimate_tokens(text) for text in texts]
    limit = _even_share(sizes, room - _size(groups) + sum(sizes) - MESSAGE_OVERHEAD * len(sizes))
    for message in messages:
        message["content"] = fit(message["content"], limit)[0]
        if "calls" in message:
            message["calls"] = [_with_shorter_arguments(call, limit) for call in message["calls"]]


def _with_shorter_arguments(call: StoredCall, tokens: int) -> StoredCall:
    if estimate_tokens(call["arguments"]) <= tokens:
        return call
    try:
        arguments = parse_arguments(call["arguments"])
    except ValueError:
        arguments = {}
    limit = _even_share([estimate_tokens(dumps(value)) for value in arguments.values()], tokens * 3 // 4)
    for name, value in arguments.items():
        text, dropped = fit(value if isinstance(value, str) else dumps(value), limit)
        if dropped:
            arguments[name] = text
    return {**call, "arguments": dumps(arguments)}
