"""Reading query parameters and paging lists."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from django.conf import settings
from drf_spectacular.utils import OpenApiParameter
from pydantic import AfterValidator
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.errors import Refusal
from core.jsonutil import clean_text

PAGED = [OpenApiParameter("limit", int), OpenApiParameter("offset", int)]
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
    if not value >= 0:
        raise Refusal(f"'{name}' must be a number of seconds.")
    return min(value, MAX_WAIT_SECONDS)


def paged(request: Request, rows: Any, describe: Callable[[Any], Any]) -> Response:
    limit = max(1, min(whole_number(request.query_params, "limit", 50), 500))
    offset = whole_number(request.query_params, "offset", 0)
    count = len(rows) if isinstance(rows, list) else rows.count()

    def link(to: int) -> str:
        return replace_query_param(request.build_absolute_uri(), "offset", max(0, to))

    return Response(
        {
            "count": count,
            "next": link(offset + limit) if offset + limit < count else None,
            "previous": link(offset - limit) if offset else None,
            "results": [describe(row) for row in rows[offset : offset + limit]],
        }
    )
