"""Reading query parameters."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from django.conf import settings
from pydantic import AfterValidator

from core.errors import Refusal
from core.jsonutil import clean_text

MAX_WAIT_SECONDS = 600


def _within_limit(text: str) -> str:
    limit = settings.REPERTORY_MAX_MESSAGE_CHARACTERS
    if len(text) > limit:
        raise ValueError(f"the limit is {limit:,} characters, and this has {len(text):,}")
    if not text.strip():
        raise ValueError("it is empty")
    return text


Message = Annotated[str, AfterValidator(_within_limit)]


def text(params: Mapping[str, Any], name: str) -> str:
    return clean_text(params.get(name) or "")[:1000]


def flag(params: Mapping[str, Any], name: str) -> bool:
    return params.get(name, "").lower() in ("1", "true")


def filters(params: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    """Those of the parameters that were given a value."""
    return {name: value for name in names if (value := text(params, name))}


def whole_number(params: Mapping[str, Any], name: str, default: int) -> int:
    value = params.get(name)
    if not value:
        return default
    if not (value.isascii() and value.isdigit() and len(value) < 16):
        raise Refusal(f"'{name}' must be a whole number from 0 up, of at most 15 digits.")
    return int(value)


def seconds(params: Mapping[str, Any], name: str, default: float) -> float:
    try:
        value = float(params.get(name) or default)
    except ValueError:
        value = math.nan
    if math.isnan(value) or value < 0:
        raise Refusal(f"'{name}' must be a number of seconds.")
    return min(value, MAX_WAIT_SECONDS)
