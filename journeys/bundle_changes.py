"""What loading an agent changes. It is worked out before the transaction, which then only has to write it.

Documents are compared by their `repr`, since the order of their keys counts.
"""

import contextlib
from dataclasses import dataclass
from typing import Any

from django.db.models import Max

from core import fast_sql
from journeys import documents, models
from journeys.rules.definition import schema

LEFT_OUT = 10**7  # the position of a journey that its agent's bundle no longer has: after any made in admin
REVISION_COLUMNS = ("revision", "published", "position")  # any change to a journey changes one of these


def stored(row: models.Journey) -> dict[str, Any]:
    """What is published, with the draft beside it if that differs."""
    draft = documents.draft_of(row)
    if not row.published:
        return {**draft, "published": False}
    try:
        same = repr(schema.Journey.model_validate(draft).plain()) == repr(row.published.content)
    except ValueError:
        same = False
    if same:
        return row.published.content
    return {**row.published.content, "draft": draft}


def unpublished(row: models.Journey) -> dict[str, Any] | None:
    """The draft, if it is not the published version, or the last one of a journey that was withdrawn."""
    version = row.published or row.versions.first()
    draft = documents.draft_of(row)
    with contextlib.suppress(ValueError):
        draft = schema.Journey.model_validate(draft).plain()
    if version and repr(version.content) == repr(draft):
        return None
    return draft


def keeps_draft(row: models.Journey, journey: schema.StoredJourney) -> bool:
    """An author's unpublished work outlasts a bundle that has no draft of its own."""
    return journey.published and not journey.draft and unpublished(row) is not None


def journeys_of(agent: models.Agent) -> list[models.Journey]:
    return documents.with_drafts(agent.journeys.select_related("published"))


def _is_stored_as(row: models.Journey, journey: schema.StoredJourney) -> bool:
    try:
        return repr(schema.StoredJourney.model_validate(stored(row)).plain()) == repr(journey.plain())
    except ValueError:
        return False


def _revisions(rows: list[models.Journey]) -> set[tuple[int | None, ...]]:
    return {(row.pk, row.revision, row.published_id, row.position) for row in rows}


@dataclass
class JourneyChange:
    row: models.Journey  # as it is to be
    columns: dict[str, Any]
    version: models.Version | None = None  # a new one, to publish

    def set(self, **columns: Any) -> None:
        self.columns |= columns
        for name, value in columns.items():
            setattr(self.row, name, value)

    def withdraw(self) -> None:
        self.columns["published_id"] = None
        self.row.published = None

    def write(self, agent: models.Agent) -> None:
        columns = dict(self.columns)
        row_id = self.row.pk
        if row_id is None:
            row_id = fast_sql.add(models.Journey(agent=agent, **columns))
            columns.clear()
        if self.version:
            self.version.journey_id = row_id
            columns["published_id"] = fast_sql.add(self.version)
        if columns:
            fast_sql.update(models.Journey, {"id": row_id}, **columns)


class AgentChange:
    def __init__(self, rows: list[models.Journey], item: schema.Agent) -> None:
        """`rows` are the agent's journeys. They are changed, in memory only."""
        self.item = item
        self.revisions = _revisions(rows)
        before = {row.slug: row for row in rows}
        self.journeys = [
            _change(before.pop(journey.slug, None), journey, position)
            for position, journey in enumerate(item.journeys)
        ]
        # A journey that the bundle leaves out is withdrawn, not deleted: its versions may be wanted again.
        for row in sorted(before.values(), key=lambda row: row.pk):
            left_out = JourneyChange(row, {})
            left_out.set(position=LEFT_OUT)
            left_out.withdraw()
            self.journeys.append(left_out)

    def is_stale(self, agent: models.Agent) -> bool:
        """Whether a journey has changed since this was worked out. They stay locked from here on."""
        rows = fast_sql.select(models.Journey, 10**9, only=REVISION_COLUMNS, lock=True, agent_id=agent.pk)
        return _revisions(rows) != self.revisions

    def document(self) -> dict[str, Any]:
        return {**self.item.plain(), "journeys": [stored(change.row) for change in self.journeys]}


def _change(row: models.Journey | None, journey: schema.StoredJourney, position: int) -> JourneyChange:
    change = JourneyChange(row or models.Journey(), {})
    if not row or row.position != position:
        change.set(position=position)
    if row and _is_stored_as(row, journey):
        return change
    if not (row and keeps_draft(row, journey)):
        change.set(**documents.draft_columns(journey.draft or journey.main), revision=change.row.revision + 1)
    if not journey.published:
        change.withdraw()
        return change
    content = journey.main.plain()
    if not (row and row.published and repr(row.published.content) == repr(content)):
        last = row and row.versions.aggregate(last=Max("number"))["last"]
        change.version = models.Version(number=(last or 0) + 1, content=content, author="bundle")
        change.row.published = change.version
    return change
