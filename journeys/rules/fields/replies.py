"""Replies that hold no value: yes and no, questions, and requests such as "cancel"."""

import functools
from datetime import date

from journeys.rules.fields.choices import position_spans
from journeys.rules.fields.message import CARRYING, POLITE, Message, parse
from journeys.rules.fields.records import Locale, Request, YesNo
from journeys.rules.language import detect
from journeys.rules.language.files import LANGUAGES
from journeys.rules.language.text import words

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
    has_talk = bool(message.find("function", "talk", "question", "carrier"))
    return "?" in message.words and (has_talk or sum(map(str.isalpha, message.words)) > 3)


def is_question(text: str, locale: Locale) -> bool:
    """Whether a message asks something. A lone value with a question mark, as in "And Oslo?", does not."""
    return asks(parse(text, locale))


def question_words(text: str, locale: Locale) -> str:
    """The words that only make a message a question, such as "when"."""
    message = parse(text, locale)
    return message.written_apart(message.find("question"))


def is_polite_request(text: str, locale: Locale) -> bool:
    message = parse(text, locale)
    return message.has(message.skip(0, OPENING), "polite_request")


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


def _may_be_a_question(message: Message) -> bool:
    return "?" in message.words or "¿" in message.words or asks(message)


def never_a_yes(text: str, locale: Locale) -> bool:
    message = parse(text, locale)
    return _may_be_a_question(message) or _refuses_politely(message)


def read_yes_no(text: str, locale: Locale, familiar: frozenset[str] = frozenset()) -> YesNo | None:
    message = parse(text, locale)
    if answer := _yes_or_no(message, familiar):
        return answer
    for code, language in LANGUAGES.items():  # "oui" is a yes in any conversation, but "Dale" is a name
        plainest = words(language.lines["yes"]) + words(language.lines["no"])
        if language not in message.languages and message.word(0) in plainest:
            answer = _yes_or_no(parse(text, locale._replace(languages=(code,))), familiar)
            return answer if answer and answer.whole else None
    return None


def _yes_or_no(message: Message, familiar: frozenset[str]) -> YesNo | None:
    if _may_be_a_question(message) or message.find("hedge", "contrast", "non_answer"):
        return None
    yeses = [index for index in message.find("yes") if not message.is_denied(index)]
    if message.find("no"):  # the "ok" of "ok, no" and the "fine" of "no, that's fine" agree to nothing
        is_mixed = any(not message.has(index, "closing", "courtesy", "refusal") for index in yeses)
        if is_mixed:
            return None
        return _no(message)
    if _refuses_politely(message):
        is_mixed = any(not message.has(index, "refusal") for index in yeses)
        if is_mixed:
            return None
        return YesNo(False, whole=False)
    if yeses:
        return _yes(message, yeses, familiar)
    return _no(message)


def _yes(message: Message, yeses: list[int], familiar: frozenset[str]) -> YesNo | None:
    if message.find("negation", "wrong", "changing", "rejecting"):
        return None
    last = message.skip(len(message) - 1, {"pause", "quote"}, -1)
    trails_off = message.has(last, "courtesy") and not message.has(last, "yes", "sign_off")  # "ok, so"
    if _only(message, POLITE | {"yes", "closing", "carrier", "and"}, familiar):
        return YesNo(True, whole=not trails_off)
    stands_apart = any(index == 0 or message.has(index - 1, *POLITE) for index in yeses)
    return YesNo(True, whole=False) if stands_apart else None


def _no(message: Message) -> YesNo | None:
    first = message.skip(0, POLITE)
    if message.find("no") and _only(message, POLITE | {"no", "closing", "refusal", "correcting"}):
        return YesNo(False, whole=True)
    if any(map(message.is_denied, message.find("cancel", "wrong", "no"))):  # "don't cancel"
        return None
    if message.find("no") or message.has(first, "negation", "closing", "wrong"):
        return YesNo(False, whole=False)
    return None


def read_request(text: str, locale: Locale, familiar: frozenset[str] = frozenset()) -> Request | None:
    message = parse(text, locale)
    for kind in REQUESTS:
        if kind not in message.all_kinds and f"{kind}_alone" not in message.all_kinds:
            continue
        padding = CARRYING | {kind, f"{kind}_alone", "yes"}
        if kind != "thanks":
            padding |= {"no", "cancel"}
        if message.find(f"{kind}_alone") and _only(message, padding):
            return Request(kind, whole=True)
        if not all(map(message.is_denied, message.find(kind))):
            return Request(kind, _only(message, padding | {"small", "and", "closing", "subject"}, familiar))
    return None


def read_ordinal(text: str, locale: Locale) -> int | None:
    message = parse(text, locale)
    for span in position_spans(message):
        rest = [*range(span.tokens.start), *range(span.tokens.stop, len(message))]
        if all(message.has(index, "yes", *CARRYING) for index in rest):
            return int(str(span.values[0]))
    return None


@functools.lru_cache(maxsize=4096)  # these are an author's words, and every turn at their state asks
def leaning(when: str, *sayings: str) -> bool | None:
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
    if condition.mentions("agreeing"):
        return True
    return None
