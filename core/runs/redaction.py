"""Removing an event's text, with the copies that the run keeps of it."""

import json
from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from core.jsonutil import dumps
from core.runs import status
from core.runs.models import Event, Opening, Run

MARK = "[redacted]"
TEXT_KEYS = ("text", "tool_params", "tool_result", "output")

# Sent inside the transaction with `event`, and its `data` as it was, for apps that keep copies in tables of their
# own. A receiver may return a list of further texts to remove from the run.
redacted = Signal()


def _without(value: Any, text: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, text) for item in value]
    if isinstance(value, str):
        # Prompts and a model's tool calls hold JSON as text, where some characters are escaped.
        for spelling in (text, dumps(text)[1:-1], json.dumps(text)[1:-1]):
            value = value.replace(spelling, MARK)
    return value


@transaction.atomic
def redact(event: Event, by: str) -> None:
    status.lock(event.run_id)
    data = event.data
    event.data = {key: MARK if key in TEXT_KEYS else value for key, value in data.items()}
    event.data["redacted"] = {"by": by, "at": timezone.now().isoformat()}
    event.save(update_fields=["data"])
    texts = [data.get("text")]
    for _, more in redacted.send(Event, event=event, data=data):
        texts += more or []
    # The longest first, since a shorter one may be a part of it.
    for text in sorted((text for text in texts if isinstance(text, str)), key=len, reverse=True):
        remove_text(event.run_id, text)


@transaction.atomic
def remove_text(run_id: UUID, text: str) -> None:
    """Replace a text wherever the engine keeps it for a run."""
    if len(text) < 8:  # it would match all over the place, and gives little away
        return
    run = status.lock(run_id)
    for rows in (run.events, run.inputs):
        for id, before in rows.values_list("id", "data"):
            if (data := _without(before, text)) != before:
                rows.filter(id=id).update(data=data)
    for call in run.calls.all():
        if (both := _without([call.request, call.response], text)) != [call.request, call.response]:
            run.calls.filter(id=call.id).update(request=both[0], response=both[1])
    for part in run.parts.all():
        run.parts.filter(id=part.id).update(payload=_without(part.payload, text))
    for opening in Opening.objects.filter(run=run):
        opening.state, opening.parts = _without([opening.state, opening.parts], text)
        opening.save()
    Run.objects.filter(id=run.id).update(
        state=_without(run.state, text),
        result=_without(run.result, text),
        title=_without(run.title, text)[:200],
    )
