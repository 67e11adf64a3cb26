"""The value of a number as it is written, in figures or in words."""

import functools
import itertools
import re
from collections.abc import Sequence
from fractions import Fraction

from journeys.rules.fields.message import Message
from journeys.rules.language.files import LANGUAGES, Language

POINT = "٫"  # a decimal point that cannot be taken for a thousands separator
ORDINAL = "^"
LONGEST_NUMBER = 30  # words, or digits
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'])\d{3}(\1\d{3})*|[1-9]\d?(,\d\d)+,\d{3}")


def figures(text: str) -> list[Fraction]:
    """What "1,200.50" can mean. "1.200" has two meanings, the whole number first."""
    digits = re.sub(r"\D", "", text)
    if not 0 < len(digits) <= LONGEST_NUMBER:
        return []
    values = []
    if text.isdecimal() or GROUPED.fullmatch(text):
        values.append(Fraction(int(digits)))
    if decimal := re.fullmatch(rf"(.*)([.,{POINT}])(\d+)", text):
        head, mark, tail = decimal.groups()
        if not head or head.isdecimal() or (GROUPED.fullmatch(head) and mark not in head):
            values.append(Fraction(int(digits), 10 ** len(tail)))
    return values


def local_figures(text: str, message: Message, is_money: bool) -> list[Fraction]:
    """As `figures`, with the one meaning on which the region and the languages agree, if they do."""
    values = figures(text)
    if len(values) < 2:
        return values
    mark = text[-4]
    if message.locale.region:
        points = {point for code in message.spoken for point in _decimal_points(code, message.locale.region)}
        if len(points) == 1:
            return values[1:] if mark in points else values[:1]
    groups = all(code in LANGUAGES and LANGUAGES[code].thousands == mark for code in message.spoken)
    if groups and (mark == "," or is_money or text.endswith("000")):
        return values[:1]
    return values


@functools.lru_cache(maxsize=64)
def _decimal_points(language: str, region: str) -> set[str]:
    from babel import localedata, numbers

    names = [f"{language}_{region.upper()}"]
    if not localedata.exists(names[0]):
        names = [language, main_locale(region)]
    points = set()
    for name in names:
        if localedata.exists(name):
            points.add(numbers.get_decimal_symbol(name))
        else:
            points.add("")  # an unknown locale agrees with no other
    return points


def main_locale(region: str) -> str:
    """The name of the locale that most people in a region use, or ""."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(f"und_{region}")
    except (ValueError, UnknownLocaleError):
        return ""
    return str(locale) if locale.territory == region.upper() else ""


@functools.lru_cache(maxsize=4096)
def _spelled(phrase: str, language: Language) -> str:
    """Number words as figures, with ORDINAL after an ordinal, or ""."""
    if phrase in language.numbers["words"]:
        return str(language.numbers["words"][phrase])
    if not language.numbers.get("text2num") or re.search(r"[^\w ]|\d", phrase):
        return ""
    from text_to_num import alpha2digit

    for plain, proper in language.numbers.get("respell", {}).items():
        phrase = phrase.replace(plain, proper)
    match = re.fullmatch(r"(\d+)([^\d\s]*)", alpha2digit(phrase, language.code, 0))
    if not match:
        return ""
    number, ordinal_ending = match.groups()
    if ordinal_ending:
        return f"{number} {ORDINAL}"
    return number


def _value(words: Sequence[str], language: Language, fractions: bool) -> Fraction:
    """The number that these words make. Raises ValueError if they make none."""
    numbers = language.numbers
    scales = [numbers["scales"].get(word, 0) for word in words]
    scale, at = max(zip(scales, itertools.count()), default=(0, 0))
    point = next((index for index, word in enumerate(words) if word in numbers["point"]), None)
    if fractions and point is not None and scales[-1] < 100:  # "2 point 5 million" is scaled first
        units = _value(words[:point], language, False) if point else 0
        return units + _decimals(words[point + 1 :], language)
    if scale and len(words) > 1:
        return _scaled(words[:at], scale, words[at + 1 :], language, fractions)
    if fractions and " ".join(words) in numbers["half"]:
        return Fraction(1, 2)
    for cut in range(1, len(words)):
        if fractions and " ".join(words[cut:]) in numbers["and_a_half"]:
            return _value(words[:cut], language, False) + Fraction(1, 2)
    if len(words) == 1 and len(values := figures(words[0])) == 1:
        return values[0]
    digits = [_spelled(word, language) or "?" for word in words]
    if numbers.get("digit_by_digit") and (len(digits) > 2 or digits[:1] == ["0"]):  # but 两三 is two or three
        return Fraction("".join(digits))
    if scale and words[0] not in numbers["words"]:  # "millions" is no number
        raise ValueError(words)
    return Fraction(_spelled(" ".join(words), language))


def _decimals(words: Sequence[str], language: Language) -> Fraction:
    digits = [word if word.isdecimal() else _spelled(word, language) or "?" for word in words]
    if any(len(each) > 1 for each in digits):  # "point twenty five"
        zeros = next(index for index, each in enumerate(digits) if each != "0")
        digits = [*digits[:zeros], str(_value(words[zeros:], language, False))]
    return Fraction("." + "".join(digits))


def _scaled(
    before: Sequence[str], scale: int, after: Sequence[str], language: Language, fractions: bool
) -> Fraction:
    numbers = language.numbers
    count = Fraction(1)
    if before and " ".join(before) not in numbers["one"]:
        count = _value(before, language, fractions)
    if not after:
        return count * scale
    if fractions and " ".join(after) in numbers["and_a_half"]:
        return (count + Fraction(1, 2)) * scale
    remainder = after
    if after[0] in numbers["inner"]:  # the "and" of "two hundred and five"
        remainder = after[1:]
    rest = _value(remainder, language, fractions)
    if numbers.get("digit_by_digit") and len(after) == 1 and rest < 10:
        rest *= Fraction(scale, 10)  # 三百五 is 350
    if rest >= scale or count.denominator > 1:
        raise ValueError(after)
    return count * scale + rest


@functools.cache
def _other_words(language: Language) -> frozenset[str]:
    """The words that can stand in a number without being one."""
    lists = (language.numbers[name] for name in ("scales", "point", "half", "and_a_half", "one", "inner"))
    return frozenset(word for phrases in lists for phrase in phrases for word in phrase.split())


@functools.lru_cache(maxsize=8192)
def is_number_word(word: str, language: Language) -> bool:
    """Whether a word can be part of a number."""
    return bool(word[-1].isdecimal() or word in _other_words(language) or _spelled(word, language))


def numeral_at(words: Sequence[str], start: int, language: Language, fractions: bool) -> tuple[str, int]:
    """The longest number that begins at a word, in figures, and where it stops. Else that word itself."""
    if words[start] in language.numbers["inner"]:
        return words[start], start + 1
    end = start
    for word in words[start : start + LONGEST_NUMBER]:
        if not is_number_word(word, language):
            break
        end += 1
    for stop in range(end, start, -1):
        if stop == start + 1 and words[start][-1].isdecimal():
            break
        if (spelled := _spelled(" ".join(words[start:stop]), language)).endswith(ORDINAL):
            return spelled, stop
        try:
            value = _value(words[start:stop], language, fractions)
        except ValueError:
            continue
        units, rest = divmod(round(value * 10**12), 10**12)
        if rest:
            return f"{units}{POINT}{rest:012}", stop
        return str(units), stop
    return words[start], start + 1
