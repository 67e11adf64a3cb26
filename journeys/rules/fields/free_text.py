"""Names and free text. Anything could be such a value, so what counts is that it does not look like talk."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from journeys.rules.fields.choices import listed_spans
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.message import CARRYING, DOUBTING, POLITE, Message, parse
from journeys.rules.fields.records import FreeText, Locale, Slot, Span
from journeys.rules.fields.replies import REQUESTS, asks, read_request, read_yes_no

LONGEST_VALUE = 14  # words, in a field that does not ask for prose
LONGEST_NAME = 6
TALK = (CARRYING | DOUBTING | {*REQUESTS, "function", "talk", "question", "asking", "yes", "no", "closing"}) | {
    "or", "changing", "all", "both", "name_intro", "self_intro", "is", "person_alone", "repeat_alone"
}  # fmt: skip


def _is_talk(message: Message, index: int) -> bool:
    return message.has(index, *TALK) and not message.has(index, "small", "pause", "quote")


def _bare(slot: Slot, message: Message) -> tuple[int, int]:
    """Where a reply's value starts and stops, without "well, it's" or "my address is" before it and thanks after."""
    cues = cues_of(slot, message.locale)
    start = 0
    while start < len(message):
        after = message.phrases[start].stop
        verb = after if message.has(start, "article") else start
        while cues.has(message.word(verb)) or message.has(verb, f"{slot.field.type}_noun"):
            verb += 1
        if verb > after - 1 and (message.has(verb, "is") or message.word(verb) == ":") and verb > start:
            start = message.phrases[verb].stop
        elif message.has(after, "pause") and message.has(start, "yes", "no", "correcting", *POLITE):
            start = after + 1
        elif message.has(start, "lead_in", "meant", "name_intro", "self_intro"):
            start = after
        else:
            break
    stop = len(message)
    while stop > start and (
        message.word(stop - 1) in (".", ",", "!", "。") or message.has(stop - 1, "sign_off")
    ):
        stop -= 1
    return start, stop


def looks_like_a_value(message: Message, start: int, stop: int) -> bool:
    """A word of everyday talk spoils it, unless it has a capital inside a name, as in "12 Long Lane"."""
    said = [index for index in range(start, stop) if message.words[index][0].isalnum()]
    spaced = [index for index in said if not message.is_unspaced(index)]
    if not said or len(spaced) > LONGEST_VALUE or len(said) > 3 * LONGEST_VALUE or message.is_cut:
        return False
    if (
        message.has(said[0], "small")
        and not message.is_capitalised(said[0] + 1)
        and not message.word(start + 1).isdigit()
    ):
        return False
    if message.has(said[0], "small") and message.written(start, start + 1).islower():
        return False
    for index in range(start, stop):
        written = message.written(index, index + 1)
        is_in_name = index > start and written[0].isupper() and not message.text.isupper()
        is_suffix = (
            len(written) == 1 and message.word(index - 1).isdecimal() and not message.is_unspaced(index)
        )
        if (_is_talk(message, index) and not (is_in_name or is_suffix)) or message.has(index, "negation"):
            return False
    return not message.has(said[-1], "small") or (said[-1] > start and len(message.words[said[-1]]) == 1)


def as_listed(slot: Slot, message: Message, start: int, stop: int) -> JsonValue:
    """Some tokens as they are written, or as the field's suggestion spells them."""
    exact = [span for span in listed_spans(slot, message, []) if (span.start, span.stop) == (start, stop)]
    return exact[0].values[0] if exact and exact[0].values else message.written(start, stop)


def read_free_text(slot: Slot, text: str, locale: Locale) -> FreeText | None:
    """The reply to a question that asks for free text, or None if it is no answer."""
    message = parse(text, locale)
    request = read_request(text, locale)
    answer = read_yes_no(text, locale)
    is_prose = "prose" in cues_of(slot, locale).topics and cues_of(slot, locale).title.mentions("prose")
    padding = POLITE | {"non_answer", "hedge", "contrast", "correcting"}
    if not any(word[0].isalnum() for word in message.words) or message.skip(0, padding) == len(message):
        return None
    if (request and request.whole) or (answer and answer.whole and answer.answer):
        return None
    if is_prose:
        value = text.strip()
        return FreeText([value] if slot.field.many else value, sure=not (answer and answer.whole))
    start, stop = _bare(slot, message)
    sure = looks_like_a_value(message, start, stop)
    if "?" in message.words or start == stop:
        return None
    if not sure and (asks(message) or message.find("non_answer") or (request and request.kind != "thanks")):
        return None
    corrects = any(message.has(index, "no", "changing", "meant") for index in range(start))
    if not slot.field.many:
        value = text.strip() if message.is_cut else as_listed(slot, message, start, stop)
        return FreeText(value, sure and not corrects)
    cuts = [start - 1, *(at for at in range(start, stop) if message.has(at, "pause", "and")), stop]
    items = [
        as_listed(slot, message, cut + 1, end)
        for cut, end in zip(cuts, cuts[1:], strict=False)
        if end > cut + 1
    ]
    # "Salt and pepper" may be one thing.
    return FreeText(items, sure and not corrects)


def name_spans(slot: Slot, message: Message, is_asked: bool) -> Iterator[Span]:
    """A name after words such as "my name is", or at the head of the reply to a question that asks for one."""
    intros = ["name_intro", "self_intro"] if is_asked else ["name_intro"]
    starts = {message.phrases[index].stop for index in message.find(*intros)}
    for start in starts or ([_bare(slot, message)[0]] if is_asked else []):
        stop = start
        while _continues_name(message, start, stop):
            stop += 1
        while (
            stop > start and message.has(stop - 1, "small", "pause") and not message.is_capitalised(stop - 1)
        ):
            stop -= 1
        ends_clause = stop == len(message) or message.has(stop, "and", "sign_off", *POLITE)
        if stop == start or not (ends_clause or message.is_capitalised(start)):
            continue
        written = message.written(start, stop)
        talk = [index for index in range(start, stop) if _is_talk(message, index)]
        if message.is_unspaced(start):
            sure = 2 <= stop - start <= 4 and (
                message.has(start, "surname") or message.has(start - 1, "name_intro")
            )
        elif message.is_capitalised(start) and message.is_capitalised(stop - 1) and not written.isupper():
            sure = not talk or message.has(start - 1, "name_intro") or (talk[0] > start and stop - start == 2)
        else:  # "I'm tired" is no name, and "Still thinking" is a sentence
            has_small = any(message.has(index, "small") for index in range(start, stop))
            is_uniform = written.islower() or written.isupper()
            sure = is_uniform and not (talk or has_small or message.has(start - 1, "self_intro"))
        is_phrase = len(talk) == stop - start and (len(talk) == 1 or len(message.phrases[start]) > 1)
        if len(written.split()) <= LONGEST_NAME and (sure or not is_phrase):
            yield Span(start, stop, (written,), sure=sure and len(written) > 1)


def _continues_name(message: Message, start: int, index: int) -> bool:
    word = message.word(index)
    if word == ".":  # after an initial or a title
        return index > start and (len(message.word(index - 1)) == 1 or message.has(index - 1, "title"))
    if not re.match(r"[^\W\d]|·", word) or message.has(index, "and", "sign_off"):
        return False
    is_joined = index > start and message.written(index - 1, index + 1).count(" ") == 0
    if message.is_capitalised(index) or (is_joined and not message.is_unspaced(index)):
        return True
    return not _is_talk(message, index) and not (index == start and message.has(index, "small"))


def amended_spans(slot: Slot, message: Message, is_only_text: bool) -> Iterator[Span]:
    """The new value in "change the address to 5 Oak Road" or, if no other text is set, "I meant Dave"."""
    cues = cues_of(slot, message.locale)
    stop = _bare(slot, message)[1]
    for index in message.find("is", "to", "meant"):
        start = message.phrases[index].stop
        is_named = message.word(message.phrases[index].start - 1) in cues.described
        if message.has(index, "meant"):
            is_named = is_only_text and slot.value is not None
        elif not message.has(index, "is"):
            is_named = is_named and bool(message.find("changing"))
        if is_named and looks_like_a_value(message, start, stop):
            yield Span(start, stop, (as_listed(slot, message, start, stop),), sure=False)
