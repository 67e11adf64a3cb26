"""Finding numbers in a message, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
SMALL += "sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(SMALL.split())} | {
    word: n * 10 for n, word in enumerate(TENS.split(), 2)
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1000,
    "grand": 1000,
    "million": 10**6,
    "k": 1000,
    "千": 1000,
    "万": 10**4,
}
HAN_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "俩": 2, "〇": 0}
HAN_SCALES = {"十": 10, "百": 100, "千": 1000}

_word, _scale = "|".join(WORDS), "dozen|hundred|thousand|million"
SPELT = re.compile(
    rf"\b(?:(?:half )?a(?= (?:{_scale})\b)|a couple|{_word})\b"
    rf"(?:,? (?:{_scale})\b(?:,?(?: and)? (?:{_word})\b)?|(?<=ty)[ -](?:{'|'.join(SMALL.split()[1:10])})\b)*"
)
DIGITS = re.compile(
    r"(?<![a-z\d_])(?<!\d[.,])((?<![^\s(])[-−])?"
    r"(\d{1,3}(?:[ ,.']\d{3}(?!\d))+(?:[.,]\d+)?|\d{1,15}(?:[.,]\d{1,15})?|(?<!\S)\.\d+)"
    r"(?!\d|e\d|st\b|nd\b|rd\b|th\b)(?: ?((?:k|grand|dozen|hundred|thousand|million)\b|千|万))?"
)
HAN = re.compile("[零〇一二两俩三四五六七八九十][零〇一二两三四五六七八九十百千万]*")
MEASURES = re.compile("个人|[位人件份张块元间名天晚瓶杯本台岁]")
# Numbers that are part of something else: a street address, a fraction of a sum, a time of day.
ELSEWHERE = re.compile(
    r"\b\d+\w? (?:\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|square)\b|\b\w+ cents?\b|"
    r"\b(?:half|quarter|third|percent) of \S+"
)
TIMES = re.compile(
    r"\b\d{1,2}(?::\d\d)? ?[ap]\.?m\b\.?|\d{1,2}:\d\d|\b\w+ o'?clock\b|[\d一二两三四五六七八九十]+点半?"
)


@dataclass(frozen=True)
class Span:
    """Part of a message, and each value that it could mean."""

    start: int
    end: int
    options: tuple[Any, ...]
    weak: bool = False  # it is often no value at all, like the "one" of "the red one"


def _tidy(value: float) -> int | float:
    return int(value) if value == int(value) else value


def _digits(text: str, comma_decimals: bool) -> list[float]:
    marks = re.findall(r"\D", text)
    whole = float(re.sub(r"\D", "", text))
    if not marks or marks[-1] in " '" or (len(marks) > 1 and len(set(marks)) == 1):
        return [whole]
    head, _, tail = text.rpartition(marks[-1])
    decimal = float(f"{re.sub('[^0-9]', '', _ascii(head))}.{tail}")
    if len(marks) > 1 or len(tail) != 3 or not 0 < len(head) <= 3 or int(head) == 0:
        return [decimal]
    return [whole] if marks == [","] and not comma_decimals else [whole, decimal]


def _ascii(digits: str) -> str:
    return "".join(str(int(each)) if each.isdecimal() else each for each in digits)


def _spelt(text: str) -> float:
    total = part = 0.0
    for word in re.findall("[a-z]+", text):
        if word in SCALES:
            part = (part or 1) * SCALES[word]
            total, part = (total + part, 0) if SCALES[word] >= 1000 else (total, part)
        else:
            part += WORDS.get(word, {"couple": 2, "half": 0.5}.get(word, 0))
    return total + part


def han_number(text: str) -> int:
    total = section = digit = 0
    scale = 1
    for sign in text:
        if sign in HAN_DIGITS:
            digit = digit * 10 + HAN_DIGITS[sign]
            scale = 1 if not HAN_DIGITS[sign] else scale
        elif sign == "万":
            total, section, digit, scale = (total + section + digit) * 10**4, 0, 0, 10**4
        else:
            section, digit, scale = section + (digit or 1) * HAN_SCALES[sign], 0, HAN_SCALES[sign]
    return total + section + digit * max(1, scale // 10)  # 三百五 is 350


def find_numbers(text: str, comma_decimals: bool = False) -> list[Span]:
    """`text` is folded to lower case and ordinary widths."""
    for pattern in (ELSEWHERE, TIMES):
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    return sorted(_find(text, comma_decimals), key=lambda span: span.start)


def _find(text: str, comma_decimals: bool) -> Iterator[Span]:
    for match in DIGITS.finditer(text):
        if len(match[2]) < 25:
            factor = (-1 if match[1] else 1) * SCALES.get(match[3], 1)
            yield Span(
                *match.span(), tuple(_tidy(round(n * factor, 9)) for n in _digits(match[2], comma_decimals))
            )
    for match in SPELT.finditer(text):
        if len(match[0]) < 100:
            counted = re.search(r"\b(for|just|only) $", text[max(0, match.start() - 6) : match.start()])
            yield Span(
                *match.span(),
                (_tidy(_spelt(match[0])),),
                weak=match[0] in ("one", "a couple") and not counted,
            )
    for match in HAN.finditer(text):
        before, after = text[: match.start()][-1:], text[match.end() : match.end() + 2]
        counts = bool(MEASURES.match(after)) or match[0] == "俩" or (after[:1] == "个" and match[0] != "一")
        alone = (not before.isalpha() or before in "是成为要") and (
            not after[:1].isalpha() or after[0] in "个吧"
        )
        if len(match[0]) < 16 and (counts or alone):  # the 五 of the name 王五 is neither
            is_range = len(match[0]) == 2 and all(
                HAN_DIGITS.get(sign) for sign in match[0]
            )  # 两三: two or three
            options = tuple(map(han_number, match[0])) if is_range else (han_number(match[0]),)
            yield Span(*match.span(), options, weak=not counts or text.startswith("一张", match.start()))
