"""Reading a run's messages by number, and its artifacts by version."""

import uuid
from collections.abc import Iterable, Mapping

from agents.models import Artifact
from agents.rules.messages import Message
from core.runs.models import Event


def message_id(run_id: uuid.UUID, number: int) -> uuid.UUID:
    return uuid.uuid5(run_id, f"message/{number}")


def artifact_id(run_id: uuid.UUID, path: str, version: int) -> uuid.UUID:
    return uuid.uuid5(run_id, f"artifact/{version}/{path}")


def messages(run_id: uuid.UUID, numbers: Iterable[int], unsaved: Iterable[Event] = ()) -> dict[int, Message]:
    ids = {message_id(run_id, number): number for number in numbers}
    found = {event.id: event for event in unsaved if event.id in ids}
    found |= Event.objects.only("data").in_bulk(ids.keys() - found.keys())
    return {number: found[id].data for id, number in ids.items()}


def contents(run_id: uuid.UUID, versions: Mapping[str, int]) -> dict[str, str]:
    ids = {path: artifact_id(run_id, path, version) for path, version in versions.items()}
    rows = Artifact.objects.in_bulk(ids.values())
    return {path: rows[id].content for path, id in ids.items() if id in rows}
