"""Finding dates in a message. One that could mean two days has both as options."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from journeys.rules.numbers import WORDS, Span, han_number

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
RELATIVE = {
    "the day after tomorrow": 2, "day after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0, "this evening": 0,
    "yesterday": -1, "大后天": 3, "后天": 2, "明天": 1, "明晚": 1, "今天": 0, "今晚": 0, "昨天": -1,
}  # fmt: skip
MONTH = rf"({'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?"
DAY = r"(\d{1,2})(?:st|nd|rd|th)?\b"
YEAR = r"(?:,? (\d{4})\b)?"
COUNT = r"([\d一二三四五六七八九十]{1,3})"
NAMED_DAY = rf"(?:(?:{'|'.join(WEEKDAYS)}),? )?"


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else WORDS.get(text) or (1 if text == "a" else han_number(text))


def _month(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


class Calendar:
    """Reads dates as of a day. Without a year, a date is the next such day, or the last if `past`."""

    def __init__(self, today: date, past: bool = False) -> None:
        self.today, self.past = today, past

    def nearest(self, triples: Iterable[tuple[int, int, int]], anywhen: bool = False) -> list[date]:
        days = []
        for triple in triples:
            try:
                days.append(date(*triple))
            except ValueError:
                continue
        days = [day for day in days if anywhen or (day <= self.today if self.past else day >= self.today)]
        return sorted(days, key=lambda day: abs(day - self.today))[:1]

    def day(self, year: str | None, month: int, day: int) -> list[date]:
        if year:
            return self.nearest([(int(year) + (2000 if len(year) == 2 else 0), month, day)], anywhen=True)
        return self.nearest((self.today.year + shift, month, day) for shift in range(-4, 5))

    def of_month(self, day: int) -> list[date]:
        return self.nearest(
            (self.today.year + shift, month, day) for shift in (-1, 0, 1) for month in range(1, 13)
        )

    def weekday(self, which: str, number: int) -> list[date]:
        """ "Next Friday" is the Friday of next week; a bare "Friday" is the one that comes first."""
        in_this_week = self.today + timedelta(number - self.today.weekday())
        ahead = (number - self.today.weekday()) % 7
        if which in ("next", "下", "下下"):
            return [in_this_week + timedelta(14 if which == "下下" else 7)]
        if which in ("last", "上") or self.past:
            return [self.today - timedelta(7 - ahead)]
        return [
            self.today + timedelta(ahead),
            *([self.today + timedelta(7)] if not ahead and not which else []),
        ]

    def forms(self) -> dict[str, Callable[[re.Match[str]], list[date]]]:
        return {
            r"(?<!\d)(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)": lambda m: self.day(
                m[1], int(m[2]), int(m[3])
            ),
            rf"(?:(\d{{4}})年)?{COUNT}月{COUNT}[日号]?": lambda m: self.day(
                m[1], _number(m[2]), _number(m[3])
            ),
            rf"\b{NAMED_DAY}(?:the )?{DAY} (?:of )?{MONTH}(?! \d{{1,2}}(?:st|nd|rd|th)){YEAR}": lambda m: (
                self.day(m[3], _month(m[2]), int(m[1]))
            ),
            rf"\b{NAMED_DAY}{MONTH} (?:the )?{DAY}{YEAR}": lambda m: self.day(m[3], _month(m[1]), int(m[2])),
            r"(?<![\d.])(\d{1,2})\.(\d{1,2})\.(\d{4})(?!\d)": lambda m: self.day(m[3], int(m[2]), int(m[1])),
            r"(?<![\d/-])(\d{1,2})(?:/|-(?=\d{1,2}-\d{4}))(\d{1,2})(?:[/-](\d{4}|\d\d))?(?![\d/])": lambda m: [
                *self.day(m[3], int(m[1]), int(m[2])),
                *self.day(m[3], int(m[2]), int(m[1])),
            ],
            rf"(?<![a-z])({'|'.join(RELATIVE)})(?![a-z])": lambda m: [self.today + timedelta(RELATIVE[m[1]])],
            rf"\b(?:(next|this|last|coming) (?:week )?)?({'|'.join(WEEKDAYS)})\b( next week)?": lambda m: (
                self.weekday("next" if m[3] else m[1], WEEKDAYS.index(m[2]))
            ),
            "(下下|下|这|本|上)?个?(?:周|星期|礼拜)([一二三四五六日天])": lambda m: self.weekday(
                m[1], min(6, "一二三四五六日天".index(m[2]))
            ),
            rf"\bin (\d{{1,3}}|a|{'|'.join(list(WORDS)[1:])}) (day|week)s?\b": lambda m: [
                self.today + timedelta(_number(m[1]) * (7 if m[2] == "week" else 1))
            ],
            rf"{COUNT}天后": lambda m: [self.today + timedelta(_number(m[1]))],
            r"\bthe (\d{1,2})(?:st|nd|rd|th)\b(?! (?:floor|street|avenue|time|one))": lambda m: self.of_month(
                int(m[1])
            ),
        }

    def find(self, text: str) -> list[Span]:
        """`text` is folded to lower case and ordinary widths. An impossible date has no options."""
        spans = []
        for pattern, read in self.forms().items():
            for match in list(re.finditer(pattern, text)):
                spans.append(Span(*match.span(), tuple(sorted({day.isoformat() for day in read(match)}))))
                text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
        return sorted(spans, key=lambda span: span.start)
