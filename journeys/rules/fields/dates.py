"""Dates and times. One that could mean two has both as its values."""

import contextlib
import functools
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta, weekdays  # type: ignore[import-untyped, unused-ignore]

from journeys.rules.fields.checks import bound
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.grammar import Parts, matches
from journeys.rules.fields.message import Message
from journeys.rules.fields.numerals import main_locale
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.files import LANGUAGES, OTHERS

MONTH_PARTS = {"month", "month_number", "months_ahead"}
YEARS_AHEAD = 30  # how far ahead a year of two digits can be


@functools.lru_cache(maxsize=64)
def _region_puts_day_first(region: str) -> bool | None:
    from babel.dates import get_date_format

    locale = main_locale(region)
    if not locale:
        return None
    form = get_date_format("short", locale).pattern
    return form.index("d") < form.index("M")


class Calendar:
    """Reads dates for a slot. Without a year, a date is the next such day, or the last if the slot looks back."""

    def __init__(self, slot: Slot, message: Message) -> None:
        self.message = message
        self.today = message.locale.today
        about = cues_of(slot, message.locale).text
        self.needs_a_year = about.mentions("birth")
        latest = bound(slot.field, slot.field.max, self.today)
        is_over = bool(latest) and latest <= self.today.isoformat()
        self.looks_back = is_over or (
            (self.needs_a_year or about.mentions("past")) and slot.field.min != "today"
        )
        self.date_before = slot.after
        is_ahead = slot.after and slot.after > self.today and not self.looks_back
        self.after = slot.after if is_ahead else None

    def read(self, parts: Parts) -> list[date]:
        numbers = {name: int(part) for name, part in parts.items() if re.fullmatch(r"-?\d+", part)}
        month = numbers.get("month") or numbers.get("month_number")
        if "first" in numbers:
            pair = (numbers["first"], numbers["second"])
            days = []
            for day_first in self._orders(pair, "dotted" in parts):
                day, month = pair if day_first else pair[::-1]
                days += self._of_month(parts, day, month)
        elif "holiday" in parts:
            month, day = map(int, parts["holiday"].split())
            days = self._of_month(parts, day, month)
        elif week := numbers.get("week_of_month") or numbers.get("last_day"):
            weekday = weekdays[numbers["weekday"] - 1](week) if "weekday" in numbers else None
            count_from = 1 if week > 0 else 31  # a negative week counts back from the month's end
            nth = relativedelta(day=count_from, weekday=weekday)
            days = [each + nth for each in self._of_month(parts, 28, month)]
        elif "day" in numbers:
            days = self._of_month(parts, numbers["day"], month)
        elif "weekday" in numbers:
            days = self._of_week(numbers)
        elif "next_day" in numbers:
            days = [(each or self.today) + timedelta(1) for each in (self.date_before, self.after)]
        else:
            days = [self.today + timedelta(numbers.get("relative", 0))]
        # "Monday 5 March" is no date if that day is a Tuesday.
        days = [day for day in days if numbers.get("weekday", day.isoweekday()) == day.isoweekday()]
        if "period" in parts:
            size, unit = parts["period"].split()
            count = int(size) * numbers.get("count", 1)
            if "earlier" in parts:
                count = -count
            days = [day + relativedelta(**{unit: count}) for day in days]
        return sorted(set(days))

    def _orders(self, pair: tuple[int, int], is_dotted: bool) -> set[bool]:
        """Whether the day comes first: both answers, unless the region and the languages agree."""
        if max(pair) > 12:
            return {pair[0] > 12}
        region = self.message.locale.region
        regional = _region_puts_day_first(region) if region else None
        spoken = {LANGUAGES[code].day_first for code in self.message.spoken if code in LANGUAGES}
        if is_dotted and (spoken == {True} or regional is not False):
            return {True}
        if regional is None or is_dotted:
            return {True, False}
        return {order for order in (regional, *spoken) if order is not None}

    def _of_month(self, parts: Parts, day: int, month: int | None) -> list[date]:
        if "months_ahead" in parts:
            return [(self.today + relativedelta(months=int(parts["months_ahead"]))).replace(day=day)]
        if month is not None and ("year" in parts or "years_ahead" in parts):
            return [date(self._year(parts), month, day)]
        if self.needs_a_year:
            return []
        start = (self.after or self.today).replace(day=1)
        if month is None:
            months = [start + relativedelta(months=shift) for shift in range(-2, 3)]
        else:
            months = [date(self.today.year + shift, month, 1) for shift in range(-4, 5)]
        days = [first + timedelta(day - 1) for first in months if (first + timedelta(day - 1)).day == day]
        last = max((each for each in days if each <= self.today), default=date.min)
        is_just_past = parts.get("weekday") == str(last.isoweekday()) and (self.today - last).days < 7
        if self.looks_back or is_just_past:
            return [last] if last in days else []
        # After 12 June, "the 15th" is in June, and "the 2nd" may be in June or July.
        earliest = max(self.today, start) if month is None else self.today
        return [min(each for each in days if each >= least) for least in (earliest, self.after or earliest)]

    def _year(self, parts: Parts) -> int:
        if "years_ahead" in parts:
            return self.today.year + int(parts["years_ahead"])
        year = int(parts["year"].replace(" ", ""))
        if year >= 100:
            return year
        # Two digits mean the last year that ends in them, up to `latest`.
        latest = self.today.year
        if not self.looks_back:
            latest += YEARS_AHEAD
        return latest - (latest - year) % 100

    def _of_week(self, numbers: dict[str, int]) -> list[date]:
        weekday = numbers["weekday"]
        in_this_week = self.today + timedelta(weekday - self.today.isoweekday())
        coming = self.today + timedelta((weekday - self.today.isoweekday() - 1) % 7 + 1)
        last = self.today - timedelta((self.today.isoweekday() - weekday - 1) % 7 + 1)
        if numbers.get("weeks_ahead") == 0 and in_this_week < self.today and not self.looks_back:
            return [in_this_week, coming]
        if "weeks_ahead" in numbers:
            return [in_this_week + timedelta(weeks=numbers["weeks_ahead"])]
        if side := numbers.get("side"):  # the nearest such day, or that of the week next to this one
            nearest = coming if side > 0 else last
            return [nearest, in_this_week + timedelta(weeks=side)]
        if in_this_week == self.today and "side" in numbers:
            return [self.today]
        days = [last] if self.looks_back else [coming]
        if in_this_week == self.today:
            days.append(self.today)
        if self.after and "side" not in numbers:
            days = [*days, self.after + timedelta((weekday - self.after.isoweekday() - 1) % 7 + 1)]
        return days


def date_spans(slot: Slot, message: Message) -> Iterator[Span]:
    found = list(matches(message, "date"))
    for part, own in found:
        # In "from the 12th to 15 June", the month of one date is probably that of the other.
        others = [parts for other, parts in found if set(other).isdisjoint(part) and "day" in own]
        lacking = {"year"} if own.keys() & MONTH_PARTS else {"year", *MONTH_PARTS}
        borrowed = {name: parts[name] for parts in others for name in lacking & parts.keys()}
        days = []
        with contextlib.suppress(ValueError, OverflowError):  # there is no such day
            days = Calendar(slot, message).read(borrowed | own)
        values = tuple(day.isoformat() for day in days)
        yield Span(part, values, sure=borrowed.keys() <= own.keys(), weak="weak" in own)


def guess_date(message: Message) -> Iterator[Span]:
    """What dateparser makes of a whole message. It passes over words such as "by", so this is never sure."""
    has_year = re.search(r"\b(19|20)\d\d\b", message.text) and any(map(str.isalpha, message.words))
    if len(message) > 12 or message.find("negation", "qualifier", "date_qualifier"):
        return
    if has_year or message.spoken[0] in OTHERS:
        from dateparser.date import DateDataParser  # type: ignore[import-untyped, unused-ignore]

        now = datetime.combine(message.locale.today, datetime.min.time())
        settings = {
            "RELATIVE_BASE": now,
            "STRICT_PARSING": True,
            "PARSERS": ["relative-time", "absolute-time"],
        }
        codes = [code for code in message.spoken if code in LANGUAGES or code in OTHERS] or ["en"]
        with contextlib.suppress(ValueError, OverflowError):
            found = DateDataParser(languages=codes, settings=settings).get_date_data(message.text)
            if found.date_obj and found.period == "day":
                yield Span(range(len(message)), (found.date_obj.date().isoformat(),), sure=False)


def time_spans(message: Message) -> Iterator[Span]:
    for part, parts in matches(message, "time"):
        minutes = int(parts.get("minute", 0))
        if "earlier" in parts:  # "ten to five"
            minutes = -minutes
        minutes += int(parts.get("quarters", 0))
        moments = sorted({(hour * 60 + minutes) % (24 * 60) for hour in _hours(parts)})
        values = tuple(f"{moment // 60:02}:{moment % 60:02}" for moment in moments)
        yield Span(part, values, weak="weak" in parts)


def _hours(parts: Parts) -> list[int]:
    written = parts.get("hour") or parts["named_hour"]
    hour = int(written)
    if "part_of_day" in parts:
        first, last = map(int, parts["part_of_day"].split("-"))
        hours = [hour] if hour > 12 else [hour % 12, hour % 12 + 12, hour % 12 + 24]
        return [each for each in hours if first <= each <= last]
    if hour >= 12 or written.startswith("0") or "exact" in parts:
        return [hour]
    return [hour, hour + 12]
