"""Dates and times."""

import zoneinfo
from datetime import date, datetime
from typing import TypedDict

from dateutil.relativedelta import relativedelta  # type: ignore[import-untyped, unused-ignore]
from django.conf import settings

from core.tools import ToolError, tool

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Day(TypedDict):
    date: str
    weekday: str


class Moment(Day):
    time: str
    iso: str


def _read(text: str) -> date:
    try:
        return datetime.fromisoformat(text.strip()).date()
    except ValueError:
        raise ToolError(f"'{text[:50]}' is not a date. Write it as YYYY-MM-DD.") from None


def _day(day: date) -> Day:
    return {"date": day.isoformat(), "weekday": WEEKDAYS[day.weekday()]}


@tool(idempotent=True)
def current_time(timezone: str = "") -> Moment:
    """Today's date and the time now, here or in a time zone such as Europe/Paris. Returns date, weekday and time."""
    try:
        now = datetime.now(zoneinfo.ZoneInfo(timezone or settings.TIME_ZONE))
    except (LookupError, ValueError, OSError):
        raise ToolError(f"'{timezone[:50]}' is not a time zone. Write it like Asia/Shanghai.") from None
    return Moment(**_day(now.date()), time=now.strftime("%H:%M:%S"), iso=now.isoformat(timespec="seconds"))


@tool(idempotent=True)
def add_to_date(date: str, days: int = 0, weeks: int = 0, months: int = 0, years: int = 0) -> Day:
    """Move a date (YYYY-MM-DD) forward, or back with negative numbers. Returns date and weekday."""
    try:
        return _day(_read(date) + relativedelta(days=days, weeks=weeks, months=months, years=years))
    except (OverflowError, ValueError):
        raise ToolError("The result is outside the years 1 to 9999.") from None


@tool(idempotent=True)
def days_between(start: str, end: str) -> int:
    """Count the days from one date to another (YYYY-MM-DD). Returns the number."""
    return (_read(end) - _read(start)).days
