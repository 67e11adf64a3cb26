"""Receipts: the stored replies that let a POST with an `Idempotency-Key` be repeated."""

import json
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from core.access.models import Receipt, fingerprint
from core.errors import Conflict, Refusal
from core.runs.models import Run


class KeyReused(Refusal):
    status = 422
    code = "idempotency_key_reused"


class Erased(Refusal):
    status = 410
    code = "erased"


class Unreadable(Conflict):
    code = "receipt_unreadable"


def run_among(*candidates: Any) -> UUID | None:
    """The first of these values that is a run's id."""
    for candidate in candidates:
        try:
            run_id = UUID(str(candidate))
        except ValueError:
            continue
        if Run.objects.filter(id=run_id).exists():
            return run_id
    return None


def stored_reply(receipt: Receipt, request: str) -> Any:
    """The body to answer a repeated request with. `request` is the digest of its path and body."""
    # The run is looked for too, since a receipt can be committed just after the erasure.
    if receipt.status == Erased.status or (receipt.run and not run_among(receipt.run)):
        raise Erased("This request was carried out before, and what it concerned has since been deleted.")
    if receipt.request != request:
        raise KeyReused("This Idempotency-Key was already used for a different request.")
    if not (body := receipt.body.reveal()):
        raise Unreadable(
            "This request was carried out before, and is not carried out again. Its reply was stored under "
            "another secret key: to get it, put that key in REPERTORY_OLD_SECRET_KEYS."
        )
    return json.loads(body)


def blank(receipts: QuerySet[Receipt]) -> None:
    """The rows stay, so that a late retry does not bring the data back by acting again."""
    receipts.update(status=Erased.status, body="", request="", run=None, customer="")


def blank_customers(customer: str, **_: Any) -> None:
    if customer:
        blank(Receipt.objects.filter(customer=fingerprint(customer)))
