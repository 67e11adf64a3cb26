"""Corrections that name a field instead of holding a value that code could spot."""

import re
from collections.abc import Mapping
from typing import Any

from journeys.rules import cues, values
from journeys.rules.definition.schema import Field
from journeys.rules.spotting import Reading, is_open_text
from journeys.rules.values import Message

NEW_VALUE = re.compile(r"\b(?:the|my|our|change) (\w+) (?:is|to|should be) (?!wrong|not|incorrect)(?=\S)")
MEANT = re.compile(r"\bi meant (?=\S)")
WRONG = re.compile(
    r"\b(?:wrong|change(?: the| my)?|different) (\w+)|\b(\w+) is (?:wrong|incorrect|not right)"
)


def amend(message: Message, reading: Reading, fields: Mapping[str, Field], known: Mapping[str, Any]) -> None:
    """Read "change the address to 5 Elm Road", "I meant Dave" and "wrong size" into `reading`."""
    given = [name for name in fields if known.get(name) is not None]
    texts = [name for name in given if is_open_text(fields[name]) and name not in reading.names]

    def named(word: str, among: list[str]) -> list[str]:
        return [name for name in among if cues.vocabulary(word) & cues.vocabulary(name)]

    found = NEW_VALUE.search(message.folded)
    meant = None if found or reading.names else MEANT.search(message.folded)
    owners, match = (named(found[1], texts), found) if found else (texts, meant)
    if match and len(owners) == 1:
        value = re.sub(r"(,? (please|instead|thanks))*[.!?]*$", "", message.text[match.end() :])
        if value and not values.complaint(fields[owners[0]], value, message.today):
            for name in reading.names:  # whatever was spotted there is part of this value
                reading.drop(name)
            reading.values[owners[0]], reading.rest = value, ""
    elif not reading.names and (wrong := WRONG.search(message.folded)):
        reading.reopened |= set(named(wrong[1] or wrong[2], given)[:1])
