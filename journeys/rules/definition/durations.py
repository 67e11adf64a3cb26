"""Lengths of time as authors write them: 30s, 10m, 2h, 1d."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
MAX_DAYS = 365
PART = re.compile(
    r"(\d{1,9}(?:\.\d{1,3})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"
)


def seconds_in(duration: str) -> float:
    return round(sum(float(number) * UNITS[unit[0]] for number, unit in PART.findall(duration)), 3)


def as_duration(seconds: float) -> str:
    unit = next((unit for unit, size in UNITS.items() if seconds % size == 0), "s")
    return f"{round(seconds / UNITS[unit], 3):.12g}{unit}"


def _duration(value: Any) -> str:
    if value is None:
        return ""
    text = " ".join(str(value).lower().split())
    if not text:
        return ""
    if PART.sub("", text):
        raise ValueError(f"'{text[:40]}' is not a length of time; write a number and s, m, h or d, as in 10m")
    if not 0 < seconds_in(text) <= MAX_DAYS * UNITS["d"]:
        raise ValueError(f"a length of time must be more than 0s, and at most {MAX_DAYS}d")
    return "".join(number + unit[0] for number, unit in PART.findall(text))


Duration = Annotated[str, BeforeValidator(_duration)]  # empty for none
