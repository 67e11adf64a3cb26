"""Replies that hold no value: yes and no, questions, and requests such as "cancel"."""

from datetime import date

from journeys.rules.fields.choices import position_spans
from journeys.rules.fields.message import CARRYING, DOUBTING, POLITE, Message, parse
from journeys.rules.fields.records import Locale, Request, YesNo
from journeys.rules.language import detect
from journeys.rules.language.files import LANGUAGES

REQUESTS = ("undo", "restart", "person", "cancel", "repeat", "thanks")
OPENING = POLITE | {"contrast", "and", "hedge", "yes", "no"}  # what may stand before a question


def _only(message: Message, kinds: frozenset[str], familiar: frozenset[str] = frozenset()) -> bool:
    """Whether every token is of one of these kinds, or familiar."""
    fitting = (message.has(at, *kinds) or message.is_familiar(at, familiar) for at in range(len(message)))
    return not message.is_cut and all(fitting)


def asks(message: Message) -> bool:
    openings = {message.skip(0, POLITE), message.skip(0, OPENING), *(at + 1 for at in message.find("pause"))}
    if message.find("asking") or any(message.has(index, "question", "polite_request") for index in openings):
        return True
    is_sentence = (
        message.find("function", "talk", "question", "carrier") or sum(map(str.isalpha, message.words)) > 3
    )
    return "?" in message.words and bool(is_sentence)


def is_question(text: str, locale: Locale) -> bool:
    """Whether a message asks something. A lone value with a question mark, as in "And Oslo?", does not."""
    return asks(parse(text, locale))


def is_polite_request(text: str, locale: Locale) -> bool:
    message = parse(text, locale)
    return any(
        message.has(index, "polite_request") for index in (message.skip(0, POLITE), message.skip(0, OPENING))
    )


def asks_for_meaning(text: str, locale: Locale) -> bool:
    return parse(text, locale).mentions("meaning")


def negates(text: str, locale: Locale) -> bool:
    message = parse(text, locale)
    return bool(message.find("negation", "no", "cancel", "undo", "refusal")) or message.mentions("unwanted")


def _refuses_politely(message: Message) -> bool:
    """ "That's fine" agrees, and "that's fine, thanks" does not."""
    refusals = message.find("refusal")
    if any(index not in refusals for index in message.find("yes")):
        return any(not message.has(index, "closing") for index in refusals)
    return any(not message.has(index, "yes") or message.find("thanks") for index in refusals)


def never_a_yes(text: str, locale: Locale) -> bool:
    message = parse(text, locale)
    wonders = "?" in message.words or "¿" in message.words or asks(message)
    return wonders or _refuses_politely(message)


def read_yes_no(text: str, locale: Locale, familiar: frozenset[str] = frozenset()) -> YesNo | None:
    answer = _yes_no(parse(text, locale), familiar)
    if answer is None and not all(parse(text, locale).kinds):
        others = (_yes_no(Message(text, Locale((code,), "", locale.today)), familiar) for code in LANGUAGES)
        return next((other for other in others if other and other.whole), None)
    return answer


def _yes_no(message: Message, familiar: frozenset[str]) -> YesNo | None:
    if "?" in message.words or "¿" in message.words or asks(message):
        return None
    if message.find("hedge", "contrast", "non_answer"):
        return None
    yeses = [index for index in message.find("yes") if not message.is_denied(index)]
    noes = message.find("no")
    if _refuses_politely(message) and not noes:
        return None if any(not message.has(at, "refusal") for at in yeses) else YesNo(False, whole=False)
    yeses = [index for index in yeses if not (noes and message.has(index, "closing", "courtesy"))]
    first = message.skip(0, POLITE - {"courtesy"} if message.has(0, "yes") else POLITE)
    if yeses:
        if noes or message.find("negation", "wrong", "changing", "rejecting"):
            return None
        last = message.skip(len(message) - 1, {"pause", "quote"}, -1)
        trails_off = message.has(last, "courtesy") and not message.has(last, "yes", "sign_off")  # "ok, so"
        whole = _only(message, POLITE | {"yes", "closing", "carrier", "and"}, familiar) and not trails_off
        stands_apart = any(at == first or message.has(at - 1, "pause") for at in yeses)
        return YesNo(True, whole) if whole or stands_apart else None
    if any(message.is_denied(index) for index in message.find("cancel", "wrong", "no")):
        return (
            YesNo(False, whole=False)
            if message.has(first, "no") and message.has(first + 1, "pause")
            else None
        )
    whole = bool(noes) and _only(message, POLITE | {"no", "closing", "refusal", "correcting"})
    if noes or message.has(first, "negation", "closing", "wrong"):
        return YesNo(False, whole)
    return None


def read_request(text: str, locale: Locale, familiar: frozenset[str] = frozenset()) -> Request | None:
    message = parse(text, locale)
    for kind in REQUESTS:
        places = [index for index in message.find(kind, f"{kind}_alone") if not message.is_denied(index)]
        padding = CARRYING | {kind, f"{kind}_alone", "small", "and", "yes", "closing"}
        if kind != "thanks":
            padding |= {"no", "cancel", "changing", "hedge"} - ({"hedge"} if kind != "undo" else set())
        whole = _only(message, padding, familiar)
        if places and (whole or any(message.has(index, kind) for index in places)):
            return Request(kind, whole)
    return None


def read_ordinal(text: str, locale: Locale) -> int | None:
    message = parse(text, locale)
    for span in position_spans(message):
        rest = [*range(span.tokens.start), *range(span.tokens.stop, len(message))]
        if all(message.has(index, "yes", *CARRYING) for index in rest):
            return int(str(span.values[0]))
    return None


def leaning(when: str, sayings: list[str]) -> bool | None:
    """Whether a transition is the yes or the no of its question, judged by its button, examples and condition."""
    for position, saying in enumerate(sayings):
        locale = Locale((detect(saying),), "", date.min)
        message = parse(saying, locale)
        answer = read_yes_no(saying, locale)
        is_labelled = position == 0 and message.has(0, "yes", "no")
        if answer and (answer.whole or is_labelled or _only(message, POLITE | {"closing", "refusal"})):
            return answer.answer
    condition = parse(when, Locale((detect(when),), "", date.min))
    if condition.mentions("declining") or condition.find("no", "negation", "wrong"):
        return False
    return True if condition.mentions("agreeing") else None
