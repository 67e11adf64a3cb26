"""Keeping a session's private values, and dropping them."""

import json
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from core.expressions import ExpressionError, evaluate, names_in_expression
from core.jsonutil import digest, dumps
from core.private import placeholders
from core.private.models import PrivateValue
from core.runs import journal
from core.runs.context import Context

LIFETIME = timedelta(days=7)  # a conversation may be left in the middle, and never end


def values_of(session: UUID | str) -> dict[str, Any]:
    """By placeholder. One that the secret key no longer opens is as good as dropped."""
    if not session:
        return {}
    rows = PrivateValue.objects.filter(run=UUID(str(session)))
    opened = {row.placeholder: row.value.reveal() for row in rows}
    return {placeholder: json.loads(text) for placeholder, text in opened.items() if text}


def described(session: UUID) -> list[dict[str, str]]:
    """For an export, which says what is kept but never holds a value."""
    rows = PrivateValue.objects.filter(run=session).order_by("id")
    return [{"placeholder": row.placeholder, "kept_since": row.created_at.isoformat()} for row in rows]


def keep(session: UUID, values: Mapping[str, Any]) -> None:
    for placeholder, value in values.items():
        fresh = {"value": dumps(value), "created_at": timezone.now()}
        PrivateValue.objects.update_or_create(run_id=session, placeholder=placeholder, defaults=fresh)


def drop(session: UUID, but: Collection[str] = ()) -> None:
    PrivateValue.objects.filter(run=session).exclude(placeholder__in=but).delete()


def drop_old() -> None:
    PrivateValue.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()


def holds(
    context: Context, session: UUID | str, condition: str, names: Mapping[str, Any], strict: bool = False
) -> bool:
    """Evaluate a condition on the values behind its placeholders.

    Only the yes or no comes out. It is journaled, since a replay has no values to work it out from.
    """
    read = {name: names[name] for name in sorted(names_in_expression(condition)) if name in names}
    if not placeholders.found_in(read):
        return bool(evaluate(condition, names, strict))

    def work_out() -> bool | None:
        try:
            return bool(evaluate(condition, placeholders.fill(read, values_of(session)), strict))
        except ExpressionError:  # its text may quote a value
            return None

    answer = journal.once(context, f"private/{digest([condition, read])[:32]}", work_out)
    if answer is None:
        raise ExpressionError(f"cannot work out '{condition}' on a private value")
    return answer
