"""When a schedule is due."""

import zoneinfo
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from core.jsonutil import JsonObject
from core.schema import Shape, suggest

SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def times_after(cron: str, zone: str, moment: datetime) -> Iterator[datetime]:
    """In UTC. A set time that the clocks repeat comes once, and one that they skip comes when they have changed."""
    latest = moment.astimezone(UTC)
    for time in CronSim(SHORTHANDS.get(cron, cron), moment.astimezone(zoneinfo.ZoneInfo(zone))):
        # In the second of two like hours, cronsim gives a set time's first occurrence, which is past.
        if time.astimezone(UTC) > latest:
            latest = time.astimezone(UTC)
            yield latest


def in_words(cron: str) -> str:
    return CronSim(SHORTHANDS.get(cron, cron), datetime.now(UTC)).explain()


def _cron(text: str) -> str:
    text = " ".join(text.split())
    try:
        is_ever_due = any(times_after(text, "UTC", datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(
            f"{error}; write minute, hour, day, month and weekday, as in '30 8 * * MON-FRI'"
        ) from None
    if not is_ever_due:
        raise ValueError("this time never comes")
    return text


def _zone(name: str) -> str:
    try:
        if name:
            zoneinfo.ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        hint = suggest(name, zoneinfo.available_timezones()) or "; write it like Europe/Paris"
        raise ValueError(f"'{name}' is not a time zone{hint}") from None
    return name


class Timing(Shape):
    cron: Annotated[str, Field(max_length=200), AfterValidator(_cron)]
    timezone: Annotated[str, Field(max_length=100), AfterValidator(_zone)] = ""  # the installation's


class ScheduleShape(Timing):
    inputs: JsonObject = {}
