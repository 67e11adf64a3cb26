"""Counting who may hold a history. One that was handed out once proves who is asking; any other does not."""

from django.db.models import F

from core.jsonutil import digest
from journeys.openai_api.history import Point
from journeys.openai_api.models import Completion, History


def _checksum(end: Point | Completion) -> int:
    return int(digest([end.said, end.heard, end.reply])[:12], 16)


def add(completion: Completion) -> None:
    checksum = _checksum(completion)
    History.objects.bulk_create([History(checksum)], ignore_conflicts=True)
    History.objects.filter(checksum=checksum).update(holders=F("holders") + 1)


def lock_and_count(point: Point) -> int:
    history = History.objects.select_for_update().filter(checksum=_checksum(point)).first()
    return history.holders if history else 0


def first_held_by_one(points: list[Point]) -> int | None:
    """The index of the first point whose reply went to one client only. All that follows is that client's too."""
    checksums = [_checksum(point) for point in points]
    held = set(History.objects.filter(checksum__in=checksums, holders=1).values_list("checksum", flat=True))
    return next((index for index, checksum in enumerate(checksums) if checksum in held), None)
