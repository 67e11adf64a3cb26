"""Checking a model's values against what was said. The model points at words; code reads them."""

import re
from collections.abc import Mapping
from typing import Any

from journeys.rules import cues, values
from journeys.rules.definition.schema import Field
from journeys.rules.spotting import REJECTED, Reading, is_open_text, spot
from journeys.rules.values import Message

NOTHING = {"", "null", "none", "n a", "unknown", "not given", "not specified"}
PRONOUNS = {
    "it",
    "there",
    "me",
    "them",
    "that",
    "this",
    "one",
    "someone",
    "somebody",
    "something",
    "somewhere",
    "anything",
}


def _quoted(claim: str, message: Message) -> tuple[int, int] | None:
    wanted = values.fold(Message(claim, message.today).text).strip(" .,!?\"'")
    found = re.search(values.bounded(wanted), message.folded) if wanted else None
    return found.span() if found and not REJECTED.search(message.folded[: found.start()]) else None


def _is_value(name: str, field: Field, text: str) -> bool:
    """A weak model answers "the restaurant" for a restaurant's name, or "yes" for anything."""
    heard = cues.sense(text)
    only_small_words = not heard.rest and not (text[:1].isupper() and not heard.yes and not heard.no)
    names_the_field = heard.rest and heard.rest <= cues.vocabulary(name, field.description) and text.islower()
    return not (only_small_words or names_the_field or cues.flat(text) in PRONOUNS)


def ground(name: str, field: Field, claim: Any, message: Message, asked: bool) -> Reading:
    """What a claimed value comes to, if `message` bears it out."""
    if isinstance(claim, list):
        found = [
            each for item in claim[:10] for each in ground(name, field, item, message, asked).values.values()
        ]
        return (
            Reading(several={name: found})
            if len(found) > 1
            else Reading(values=dict(zip([name], found, strict=False)))
        )
    text = str(claim).strip()
    if claim is None or isinstance(claim, dict) or cues.flat(text) in NOTHING:
        return Reading()
    if field.type == "boolean":
        mentioned = cues.vocabulary(name) & cues.vocabulary(message.text)
        answer = values.typed(field, text)
        return Reading(values={name: answer} if answer is not None and (asked or mentioned) else {})
    span = _quoted(text, message)
    quote = Message(message.text[slice(*span)] if span else text, message.today, message.language)
    read = spot(quote, {name: field}, {}, name)
    if (
        span
        and is_open_text(field)
        and (not read.names or (not field.pattern and cues.sense(read.rest).rest))
    ):
        if not _is_value(name, field, quote.text):
            return Reading()
        problem = values.complaint(field, quote.text, message.today)
        return (
            Reading(invalid={name: problem} if asked else {})
            if problem
            else Reading(values={name: quote.text})
        )
    if span:
        return read
    # Not the customer's words: it may still be their meaning, as 2 is of "two".
    said = spot(message, {name: field}, {}, name)
    if name in read.values and (
        read.values[name] in [said.values.get(name), *said.several.get(name, [])] or (asked and field.choices)
    ):
        return read
    return Reading()


def _is_fuller(value: Any, own: Any) -> bool:
    """Whether a listed value is only part of the name: "New London" is no London, but "in London" is."""
    both_texts = isinstance(own, str) and isinstance(value, str)
    return both_texts and own.lower() in value.lower() != own.lower() and value.istitle()


def merge(local: Reading, claimed: Mapping[str, Reading], asked: str) -> Reading:
    """Add the model's grounded values to those that code found. No words give two fields their value."""
    for name, found in sorted(claimed.items(), key=lambda pair: pair[0] != asked):
        value, own = found.values.get(name), local.values.get(name)
        if name in local.several and value in local.several[name]:
            continue
        fuller = _is_fuller(value, own)
        others = [
            str(each).lower()
            for other, each in local.values.items()
            if other != name and not isinstance(each, bool)
        ]
        taken = value is not None and not isinstance(value, bool) and str(value).lower() in others
        if not found.names or taken or (name in local.names and not fuller):
            continue
        local.drop(name)
        for kind in ("values", "several", "unclear", "invalid"):
            getattr(local, kind).update(getattr(found, kind))
    return local
