"""The lines that a prompt may show, and notes on older ones that cost no model call and do not grow."""

from typing import Any

from core.jsonutil import shorten
from core.llm.truncation import estimate_tokens, fit
from core.matching.lexical import content_words
from journeys.rules.state import Conversation, Line

NOTE_CHARACTERS = 160
MAX_NOTES = 60
FIRST_NOTES = 5  # these stay when the notes are full: people say who they are at the start
RECALLED = 3
LINE_OVERHEAD = 4  # tokens


def remember(conversation: Conversation, line: Line, tokens: int) -> None:
    """Add a line, and let the oldest go until all fit so many tokens."""
    if not line.text:
        return
    history = conversation.history
    history.append(Line(role=line.role, text=fit(line.text, tokens * 2 // 3)[0]))
    size = sum(map(_size, history))
    while size > tokens and len(history) > 1:
        oldest = history.pop(0)
        size -= _size(oldest)
        if oldest.role == "customer" and len(content_words(oldest.text)) > 1:
            _note(conversation, f'They said: "{shorten(oldest.text, NOTE_CHARACTERS)}"')


def _size(line: Line) -> int:
    return estimate_tokens(line.text) + LINE_OVERHEAD


def _note(conversation: Conversation, text: str) -> None:
    notes = [each for each in conversation.notes if each != text] + [text]
    if len(notes) > MAX_NOTES:
        del notes[FIRST_NOTES]
    conversation.notes = notes


def note_finished(conversation: Conversation, title: str, fields: dict[str, Any]) -> None:
    details = ", ".join(f"{name} {value}" for name, value in fields.items())
    text = f"Finished: {title} ({details})." if details else f"Finished: {title}."
    _note(conversation, shorten(text, NOTE_CHARACTERS))


def recall(conversation: Conversation, message: str) -> list[str]:
    """The notes that have most to do with this message, the newest on a tie, in their own order."""
    wanted = set(content_words(message))
    notes = conversation.notes
    ranked = sorted(range(len(notes)), key=lambda n: (len(wanted & set(content_words(notes[n]))), n))
    return [notes[n] for n in sorted(ranked[-RECALLED:])]
