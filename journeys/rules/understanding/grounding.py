"""From the words that the model points at to a value. The model finds the words; code reads them."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from core.jsonutil import dumps
from core.matching.lexical import content_words
from journeys.rules import fields
from journeys.rules.commands import Command, Refusal, SetField, Source, UnclearValue, describe_setting
from journeys.rules.context import Context
from journeys.rules.fields import Slot, fold


def _as_written(words: str, text: str) -> str:
    """The words as the text spells them, if it has them."""
    text = unicodedata.normalize("NFKC", text)
    wanted = fold(unicodedata.normalize("NFKC", words)).strip()
    if not wanted:
        return ""
    found = re.search(rf"(?<![a-z\d]){re.escape(wanted)}(?![a-z\d])", fold(text))
    return text[found.start() : found.end()] if found else ""


def _is_known(context: Context, words: str) -> bool:
    """Whether anybody has said them, or a tool or a variable holds them."""
    conversation = context.conversation
    texts = [context.turn.text, dumps(context.variables), *conversation.notes]
    texts += [line.text for line in conversation.history]
    return any(_as_written(words, text) for text in texts)


def is_made_up(
    context: Context, slot: Slot, command: SetField, claim: str, quote: str, earlier: list[SetField]
) -> bool:
    """Whether the model has no words for a value that nobody asked for. A small one fills in every field it sees.

    `earlier` are the values that the same answer has already given.
    """
    if slot.options is not None or fields.is_free_text(slot) or command.value == slot.value:
        return False
    if _is_known(context, quote) or (command.journey and _is_known(context, claim)):
        return False
    latest = [context.turn.text, *(line.text for line in context.conversation.history[-1:])]
    if slot.field.type == "boolean":
        return not set(content_words(slot.name)) & set(content_words(" ".join(latest)))
    if any(_as_written(claim, text) for text in latest):
        # One "savings" does not name both ends of a transfer.
        uses = sum(each.value == command.value and each.name != slot.name for each in earlier)
        return uses >= max(1, *(fold(text).count(fold(claim)) for text in latest))
    readings = (fields.read_message(text, [slot], context.locale, slot.name) for text in latest)
    return not any(command.value in found.values for reading in readings for found in reading.found)


def _read(context: Context, slot: Slot, words: str) -> tuple[Any, ...]:
    if slot.field.type == "boolean":
        value = fields.coerce(slot.field.single, words)
        if value is not None:
            return (value,)
        answer = fields.read_yes_no(words, context.locale)
        return (answer.answer,) if answer and answer.whole else ()
    return fields.read_value(slot, words, context.locale)


def ground(context: Context, slot: Slot, claim: str, quote: str, journey: str) -> Command | Refusal:
    """`claim` is the value as the model wrote it, and `quote` the customer's words, if it gave them apart."""
    line = describe_setting(slot.name, claim, journey)
    said = _as_written(claim, context.turn.text)
    quoted = _as_written(quote, context.turn.text)
    if fields.is_free_text(slot):
        # A text is kept as the customer wrote it, so a number has its unit and a time its own wording.
        said = fields.words_for(claim, context.turn.text, context.locale) or said
        if not (said or _is_known(context, claim) or _is_known(context, quote)):
            return Refusal(line, "these words are not in the conversation")
        if fields.read_free_text(slot, said or claim, context.locale) is None:
            return Refusal(line, "a question or a non-answer is not a value")
    values = _read(context, slot, said or claim)
    plain = fields.coerce(slot.field, claim) if slot.options is None else None
    if plain is not None and not said and len(values) != 1:  # the model's own 1.200 is a plain number
        values = (plain,)
    ours: tuple[Any, ...] = ()
    if quoted and not fields.is_free_text(slot):
        ours = _read(context, slot, quoted)
    if ours and not set(map(dumps, values)) <= set(map(dumps, ours)):
        values = (*ours, *values)  # the two read the same words differently, so the customer is offered both
    values = values or ours
    if not values and plain is not None:
        values = (plain,)
    if not values:
        is_a_try = bool(said or quoted) and context.frame is not None and not journey
        phrase = "invalid" if is_a_try else ""
        return Refusal(line, f"it is not a value of the type {slot.field.type}", phrase)
    fitting = [value for value in values if not fields.problem_with(slot, value, context.today)]
    fitting = fitting or [values[0]]  # it is refused later, with the reason
    if len(fitting) > 1:
        return UnclearValue(Source.MODEL, slot.name, tuple(fitting), journey)
    return SetField(Source.MODEL, slot.name, fitting[0], journey)


def corroborate(commands: list[Command], verified: list[Command]) -> list[Command]:
    """The model's values are verified if code reads the very same ones from the whole message."""
    theirs = [replace(each, source=Source.READER) for each in commands if isinstance(each, SetField)]
    if sorted(map(str, theirs)) != sorted(map(str, verified)) or not all(
        each.source.verified for each in verified
    ):
        return commands
    checked: list[Command] = []
    for command in commands:
        if isinstance(command, SetField):
            command = replace(command, source=Source.READER)
        checked.append(command)
    return checked
