"""A window of recent lines, and a summary of the rest that costs no model call and does not grow."""

from typing import Any

from core.jsonutil import shorten
from journeys.rules import cues
from journeys.rules.conversation import Conversation, Line

WINDOW = 6
LINE_CHARACTERS = 400
NOTE_CHARACTERS = 160
MAX_NOTES = 60
RECALLED = 3


def remember(talk: Conversation, role: str, text: str) -> None:
    if not text:
        return
    kept = (
        text
        if len(text) <= LINE_CHARACTERS
        else f"{text[: LINE_CHARACTERS // 3]} … {text[-LINE_CHARACTERS * 2 // 3 :]}"
    )
    talk.history.append(Line(role="customer" if role == "customer" else "agent", text=kept))
    while len(talk.history) > WINDOW:
        line = talk.history.pop(0)
        if line.role == "customer" and len(cues.sense(line.text).rest) > 1:
            note(talk, f'They said: "{shorten(line.text, NOTE_CHARACTERS)}"')


def note(talk: Conversation, text: str) -> None:
    """When the notes are full, the first few stay: people say who they are at the start."""
    talk.notes = [*(each for each in talk.notes if each != text), text]
    del talk.notes[5 : max(5, len(talk.notes) - MAX_NOTES + 5)]


def note_finished(talk: Conversation, title: str, fields: dict[str, Any]) -> None:
    details = ", ".join(f"{name} {value}" for name, value in fields.items())
    note(talk, shorten(f"Finished: {title}" + (f" ({details})." if details else "."), NOTE_CHARACTERS))


def summary(talk: Conversation, message: str) -> list[str]:
    """The notes that have most to do with this message, the newest on a tie, in their own order."""
    wanted = cues.sense(message).rest
    ranked = sorted(range(len(talk.notes)), key=lambda n: (len(wanted & cues.sense(talk.notes[n]).rest), n))
    return [talk.notes[n] for n in sorted(ranked[-RECALLED:])]
