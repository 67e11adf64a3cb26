"""Names and free text. Anything could be such a value, so what counts is that it does not look like talk."""

import itertools
from collections.abc import Iterator

from pydantic import JsonValue

from journeys.rules.fields.choices import listed_spans
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.message import POLITE, Message, parse
from journeys.rules.fields.records import FreeText, Locale, Slot, Span
from journeys.rules.fields.replies import asks, read_request, read_yes_no

LONGEST_VALUE = 40  # tokens, in a field that does not ask for prose
LONGEST_NAME = 8


def _bare(slot: Slot, message: Message) -> range:
    """A reply without "well, it's" or "my address is" before its value, and without thanks after it."""
    cues = cues_of(slot, message.locale)
    start = 0
    while start < len(message):
        after = message.phrases[start].stop
        verb = message.skip(start, {"article"})
        while cues.has(message.word(verb)) or message.has(verb, f"{slot.field.type}_noun"):
            verb += 1
        if verb > start and (message.has(verb, "is") or message.word(verb) == ":"):
            start = message.phrases[verb].stop
        elif message.has(start, "yes", "no", "correcting", *POLITE) and message.has(after, "pause"):
            start = after + 1
        elif message.has(start, "lead_in", "meant", "name_intro", "self_intro"):
            start = after
        else:
            break
    stop = len(message)
    while stop > start and _is_parting(message, stop - 1):
        stop -= 1
    return range(start, stop)


def _is_parting(message: Message, index: int) -> bool:
    """Whether a token only ends a reply, unlike the last of "Main St." or "Love Actually"."""
    if message.has(index, "pause"):
        return not (message.word(index) == "." and message.has(index - 1, "abbreviation"))
    first = message.phrases[index].start
    is_in_a_name = message.is_capitalised(first) and not message.has(first - 1, "pause")
    return message.has(index, "sign_off") and not is_in_a_name


def _is_talk(message: Message, index: int) -> bool:
    if message.is_unspaced(index) and len(message.phrases[index]) == 1:  # most characters are in names too
        return message.has(index, "talk", "function", "negation", "asking")
    return message.has(index, "talk") or (message.is_listed(index) and not message.has(index, "small"))


def _is_free_of_talk(message: Message, part: range) -> bool:
    said = [index for index in part if message.words[index][0].isalnum()]
    if not said or len(part) > LONGEST_VALUE or message.is_cut:
        return False
    if all(message.has(index, "small") or _is_talk(message, index) for index in said):
        return message.has(part.start - 1, "name_intro") and message.is_capitalised(part.start)
    for index in said:
        # A capital shows that "Long" is part of "12 Long Lane". The first word of a sentence has one anyway.
        is_inside = index > said[0] or message.has(index - 1, "name_intro")
        is_in_a_name = is_inside and message.is_capitalised(index) and not message.text.isupper()
        if _is_talk(message, index) and not (is_in_a_name or message.is_joined_to_figures(index)):
            return False
    ends = [index for index in (said[0], said[-1]) if not message.is_joined_to_figures(index)]
    return all(message.is_capitalised(index) or not message.has(index, "small") for index in ends)


def _is_plainly_a_value(slot: Slot, message: Message, part: range) -> bool:
    """No list holds all talk. So a name, a place or whatever follows "it's" must also have capitals or figures."""
    if not _is_free_of_talk(message, part):
        return False
    said = [index for index in part if message.words[index][0].isalnum()]
    title = cues_of(slot, message.locale).title
    is_proper = slot.field.type == "name" or title.mentions("proper") or title.mentions("address")
    if any(message.words[index][0].isdecimal() for index in said) or not (is_proper or part.start):
        return True
    if message.is_unspaced(said[0]):
        return bool(message.find("place")) or (len(said) <= 4 and not title.mentions("address"))
    heads = [index for index in said if message.text[: message.tokens[index].start][-1:] != "-"]
    has_capitals = all(message.is_capitalised(index) or message.has(index, "small") for index in heads)
    return has_capitals and (len(said) > 1 or not title.mentions("address"))


def as_listed(slot: Slot, message: Message, part: range) -> JsonValue:
    """Some tokens as they are written, or as the field's suggestion spells them."""
    listed = [span for span in listed_spans(slot, message, []) if span.tokens == part and span.values]
    if listed:
        return listed[0].values[0]
    return message.written(part)


def read_free_text(slot: Slot, text: str, locale: Locale) -> FreeText | None:
    """The reply to a question that asks for free text, or None if it is no answer."""
    message = parse(text, locale)
    request = read_request(text, locale)
    answer = read_yes_no(text, locale)
    is_bare_answer = bool(answer and answer.whole)
    is_empty = message.skip(0, POLITE | {"non_answer", "hedge", "contrast", "correcting"}) == len(message)
    if is_empty or not any(map(str.isalnum, text)) or (request and request.whole):
        return None
    if answer and answer.whole and answer.answer:
        return None
    if cues_of(slot, locale).title.mentions("prose") or message.is_cut:
        stalls = all(message.kinds) and message.find("non_answer", "hedge")  # "not sure what to say"
        sure = not (is_bare_answer or stalls) and cues_of(slot, locale).title.mentions("prose")
        if slot.field.many:
            return FreeText([text.strip()], sure)
        return FreeText(text.strip(), sure)
    part = _bare(slot, message)
    is_suggested = any(span.tokens == part for span in listed_spans(slot, message, []))
    sure = is_suggested or _is_plainly_a_value(slot, message, part)
    is_talk = asks(message) or message.find("non_answer") or (request and request.kind != "thanks")
    if not part or "?" in message.words or (is_talk and not sure):
        return None
    if any(message.has(index, "no", "changing", "meant") for index in range(part.start)):
        sure = False  # it may correct another field
    if not slot.field.many:
        return FreeText(as_listed(slot, message, part), sure)
    runs = itertools.groupby(part, lambda index: message.has(index, "pause", "and"))
    items = [list(run) for is_divider, run in runs if not is_divider]
    return FreeText([as_listed(slot, message, range(item[0], item[-1] + 1)) for item in items], sure)


def name_spans(slot: Slot, message: Message, is_asked: bool) -> Iterator[Span]:
    """A name after words such as "my name is", or at the head of the reply to a question that asks for one."""
    starts = {message.phrases[index].stop for index in message.find("name_intro")}
    if is_asked and not starts:
        starts = {_bare(slot, message).start}
    for start in starts:
        stop = start
        while _continues_a_name(message, stop):
            stop += 1
        part = range(start, max(start, message.skip(stop - 1, {"pause"}, -1) + 1))
        sure = _is_plainly_a_value(slot, message, part) and len(message.written(part)) > 1
        if message.is_unspaced(start) and not message.has(start - 1, "name_intro"):
            sure = sure and message.has(start, "surname")
        if len(part) == 1 and message.has(start - 1, "noun_intro"):
            sure = False
        ends_clause = stop == len(message) or message.has(stop, "and", "sign_off", *POLITE)
        is_phrase = not part or (len(message.phrases[start]) >= len(part) and _is_talk(message, start))
        if len(part) <= LONGEST_NAME and (sure or (ends_clause and not is_phrase)):
            yield Span(part, (message.written(part),), sure)


def _continues_a_name(message: Message, index: int) -> bool:
    word = message.word(index)
    if word == ".":  # J. Smith, Dr. Smith
        return len(message.word(index - 1)) == 1 or message.has(index - 1, "abbreviation")
    if not (word[:1].isalpha() or word == "·") or message.has(index, "and", "sign_off"):
        return False
    if message.has(index, "small"):
        return message.is_capitalised(index) or message.has(index, "particle")
    return message.is_capitalised(index) or not _is_talk(message, index)


def amended_spans(slot: Slot, message: Message, is_only_text: bool) -> Iterator[Span]:
    """The new value in "change the address to 5 Oak Road" or, if no other text is set, in "I meant Dave"."""
    lead_ins = ["is", "meant", "name_intro"]
    if message.find("changing"):
        lead_ins.append("to")
    for index in message.find(*lead_ins):
        phrase = message.phrases[index]
        leading = map(message.word, range(phrase.start - 1, phrase.stop))
        is_named = any(map(cues_of(slot, message.locale).describes, leading))
        is_meant = message.has(index, "meant") and is_only_text and slot.value is not None
        if not (is_named or is_meant):
            continue
        part = range(phrase.stop, _bare(slot, message).stop)
        if _is_free_of_talk(message, part):
            yield Span(part, (as_listed(slot, message, part),), sure=False)
