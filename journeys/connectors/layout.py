"""Fitting a message to a service that carries text: choices as a list, and long text in parts."""

import bisect
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import regex

from journeys.connectors.messages import Choice, Message

Style = Literal["buttons", "numbers", "letters", "bullets"]
LETTERS = [first + second for first in ["", *string.ascii_uppercase] for second in string.ascii_uppercase]
BREAKS = (r"\n\n", r"\n", r"[.!?]\s|[。！？]", r"\s")  # where to end a part, the best first
STARTS_WITH_A_NUMBER = re.compile(r"\W*\d")
LONE_NUMBER = re.compile(r"(?<![\w.,:/-])\d{1,3}(?![\w:/-]|[.,]\d)")
SEPARATORS = re.compile(r"(?:[\s,;&+、]|\bAND\b)+")
AROUND_A_MARKER = "#()[].。!\ufe0f\u20e3"  # the last two make a digit an emoji


@dataclass(frozen=True)
class Wording:
    """What goes around a message's own text. It is settled when the message is queued."""

    style: Style = "buttons"
    hint: str = ""  # how to answer a list
    done_label: str = ""
    sources_label: str = ""
    greeting: str = ""  # the text itself, if the message is the greeting


def markers(style: Style, count: int) -> list[str]:
    if style == "numbers":
        return [str(number) for number in range(1, count + 1)]
    return LETTERS[:count] if style == "letters" else []


def list_style(choices: Sequence[Choice], takes_a_number: bool) -> Style:
    """Numbers, unless a "2" could also be a value or a label. Then letters, unless a "B" could be a label."""
    labels = [choice.label.strip() for choice in choices]
    are_positions = labels == markers("numbers", len(labels))
    if are_positions:
        return "bullets"
    numbers = {int(number) for label in labels for number in LONE_NUMBER.findall(label)}
    in_labels = any(map(STARTS_WITH_A_NUMBER.match, labels)) or any(1 <= n <= len(labels) for n in numbers)
    if not (takes_a_number or in_labels):
        return "numbers"
    if {label.upper() for label in labels} & set(markers("letters", len(labels))):
        return "bullets"
    return "letters"


def picked(text: str, choices: Sequence[Choice], style: Style) -> list[Choice]:
    """The choices that a reply names by their markers, if it holds nothing else."""
    by_marker = dict(zip(markers(style, len(choices)), choices, strict=False))
    words = SEPARATORS.split(unicodedata.normalize("NFKC", text).upper())
    named = list(dict.fromkeys(word.strip(AROUND_A_MARKER) for word in words if word))
    if not all(marker in by_marker for marker in named):
        return []
    found = [by_marker[marker] for marker in named]
    if len(found) > 1 and not all(choice.many for choice in found):
        return []
    return found


def as_text(message: Message, wording: Wording) -> Message:
    """The message with its sources in its text, and its choices too unless they are to be buttons."""
    blocks = [message.text]
    if cited := list(dict.fromkeys(f"{each.title} {each.url}".strip() for each in message.sources)):
        blocks.append("\n".join([wording.sources_label, *cited]))
    if wording.style == "buttons":
        return replace(message, text="\n\n".join(blocks), sources=[])
    count = len(message.choices)
    marks = [f"{marker}." for marker in markers(wording.style, count)] or ["-"] * count
    lines = [f"{mark} {one_line(each.label)}" for mark, each in zip(marks, message.choices, strict=True)]
    blocks.append("\n".join([*lines, wording.hint]).strip())
    return replace(message, text="\n\n".join(blocks), sources=[], choices=[])


def one_line(label: str) -> str:
    """A line break in a label could pass for another choice."""
    return " ".join(label.split())


def utf16_length(text: str) -> int:
    """How services count: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


def in_parts(message: Message, limit: int, length: Callable[[str], int]) -> list[Message]:
    """The buttons go under the last part."""
    *texts, last = split(message.text, limit, length)
    buttons = [replace(each, id=button_prefix(message.session) + each.id) for each in message.choices]
    parts = [replace(message, text=text, choices=[]) for text in texts]
    parts.append(replace(message, text=last, choices=buttons))
    return [replace(part, id=f"{message.id}-{number}") for number, part in enumerate(parts, 1)]


def button_prefix(session: str) -> str:
    """A choice can have the same id in two sessions, and an old or another's "Yes" must not answer this one."""
    return f"{session[:8]}:"


def split(text: str, limit: int, length: Callable[[str], int] = utf16_length) -> list[str]:
    """Parts of at most `limit`, as `length` measures them. Only the white space between parts is lost."""
    parts = []
    rest = text.strip()
    while length(rest[: limit + 1]) > limit:
        end = _end_of_part(rest, limit, length)
        parts.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*parts, rest]


def _end_of_part(text: str, limit: int, length: Callable[[str], int]) -> int:
    most = bisect.bisect_right(range(1, limit + 1), limit, key=lambda size: length(text[:size]))
    for pattern in BREAKS:
        ends = [match.end() for match in re.finditer(pattern, text[:most])]
        if ends and ends[-1] > most // 2:
            return ends[-1]
    # A flag, a family or an accented letter may be several characters.
    return max(match.start() for match in regex.finditer(r"\X", text[: most + 1])) or most
