"""Reading a conversation's turns from its events.

A turn's events carry the id of the input that began it, and the last is a `status` event with the `turn`.
An event here is a stored one, or its description as the API and the feeds give it.
Importing this module needs no Django, so a client of the API can use it too.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Union
from uuid import UUID

if TYPE_CHECKING:
    from core.runs.models import Event
    from journeys.replies import Button, TurnMetadata

AnyEvent = Union["Event", Mapping[str, Any]]


class VisitUpdate(TypedDict):
    """What a turn did in one pass through a journey."""

    visit: str
    journey: str
    status: str
    length: int  # of the whole path
    passed: list[str]  # the states that this turn added to it
    fields: dict[str, Any]


class ClosedTurn(TypedDict):
    """The `turn` of the event that ends one."""

    message: str
    choices: list["Button"]
    journey_updates: list[VisitUpdate]
    metadata: "TurnMetadata"
    sources: NotRequired[list[dict[str, Any]]]
    sensitive: NotRequired[bool]


def _field(event: AnyEvent, name: str) -> Any:
    if isinstance(event, dict):
        return event[name]
    return getattr(event, name)


def turn_of(event: AnyEvent) -> ClosedTurn | None:
    """The turn that an event ends, if it ends one."""
    if _field(event, "kind") != "status":
        return None
    return _field(event, "data").get("turn")


def ends_turn(event: AnyEvent, input_id: UUID | str) -> bool:
    """Whether an event ends the turn that answers an input. A turn that had to wait ends again when it goes on."""
    return _field(event, "correlation_id") == str(input_id) and turn_of(event) is not None


def closing_event(events: Iterable["Event"], input_id: UUID | str) -> "Event | None":
    """The first of these events that ends the input's turn."""
    wanted = str(input_id)
    own = (event for event in events if event.correlation_id == wanted and event.kind == "status")
    return next((event for event in own if event.data.get("turn") is not None), None)
