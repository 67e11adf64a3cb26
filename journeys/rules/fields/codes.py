"""Email addresses, phone numbers, and texts that match a field's pattern."""

import contextlib
from collections.abc import Iterator

import regex

from core.matching.lexical import UNSPACED
from journeys.rules.fields.checks import PATTERN_SECONDS, fits_pattern, is_email
from journeys.rules.fields.message import Message
from journeys.rules.fields.records import Slot, Span

# A comma or colon in the middle stays in, so that the slip in "ana,ruiz@example.com" spoils the whole address.
EMAIL = regex.compile(rf"(?=\w)[^\s@<(\"{UNSPACED}]+@(?:(?![{UNSPACED}])[\w.-])+(?<=\w)")
PHONE = regex.compile(r"\(?\+?\(?\d[\d ()./-]{4,24}\d")


def email_spans(message: Message) -> Iterator[Span]:
    if "@" not in message.words:
        return
    for match in EMAIL.finditer(message.text):
        if part := message.tokens_at(*match.span()):
            is_ordinary = bool(regex.fullmatch(r"[\w.+'-]+@.+\.\p{L}{2,}", match[0]))
            values = (match[0],) if is_email(match[0]) else ()
            yield Span(part, values, sure=is_ordinary)


def phone_spans(message: Message) -> Iterator[Span]:
    for match in PHONE.finditer(message.text):
        import phonenumbers

        part = message.tokens_at(*match.span())
        with contextlib.suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(match[0], message.locale.region.upper() or None)
            length = phonenumbers.is_possible_number_with_reason(number)
            if part and length == phonenumbers.ValidationResult.IS_POSSIBLE:  # "555-0143" has no area code
                value = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
                yield Span(part, (value,), sure=phonenumbers.is_valid_number(number))


def pattern_spans(slot: Slot, message: Message) -> Iterator[Span]:
    inner = regex.sub(r"^(\(\?[a-z]+\))?\^|(?<!\\)\$$", r"\1", slot.field.pattern)  # without ^ and $
    pattern = rf"(?<![A-Za-z0-9])(?:{inner})(?![A-Za-z0-9])"
    with contextlib.suppress(TimeoutError, regex.error):
        for match in list(regex.finditer(pattern, message.text, regex.I, timeout=PATTERN_SECONDS)):
            text = match[0].strip()
            forms = [form for form in (text, text.upper(), text.lower()) if fits_pattern(slot.field, form)]
            part = message.tokens_at(*match.span())
            if not (forms and part):
                continue
            listed = [index for index in part if message.kinds[index] - {"pause"}]
            if regex.search(r"\d", text):
                is_talk = " " in text and any(not message.is_capitalised(at) for at in listed)
                yield Span(part, (forms[0],), sure=not is_talk)
            elif len(listed) < len(part):  # letters alone match too many ordinary words
                yield Span(part, (forms[0],), sure=forms[0] == text and not listed, weak=True)
