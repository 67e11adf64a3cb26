"""Between an agent's rows and its document, which has the keys of a bundle."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import F, Model, QuerySet

from core import fast_sql
from core.jsonutil import JsonObject
from core.schema import Shape
from journeys import models
from journeys.rules.definition import schema

# Columns whose key in a bundle is a keyword, or is taken by a relation.
KEYS = {"expression": "if", "assign": "set", "subjourney": "journey"}
# What an agent has a list of besides journeys, by its key in a bundle.
AGENT_LISTS: dict[str, tuple[type[Model], type[Shape]]] = {
    "guidelines": (models.Guideline, schema.Guideline),
    "glossary": (models.Term, schema.Term),
    "capabilities": (models.Capability, schema.Capability),
    "variables": (models.Variable, schema.Variable),
}


@functools.cache
def _columns(model: type[Model], shape: type[Shape]) -> dict[str, str]:
    """The key in a bundle for each column that the schema has too."""
    keys = {field.alias or name for name, field in shape.model_fields.items()}
    names = [field.name for field in model._meta.concrete_fields if not field.is_relation]
    return {name: KEYS.get(name, name) for name in names if KEYS.get(name, name) in keys}


def read_row(row: Model, shape: type[Shape]) -> dict[str, Any]:
    columns = _columns(type(row), shape)
    return _as_document({name: getattr(row, name) for name in columns}, columns)


def _as_document(values: dict[str, Any], columns: dict[str, str]) -> JsonObject:
    return {key: values[name] for name, key in columns.items() if values[name] is not None}


def row_values(model: type[Model], item: Shape) -> dict[str, Any]:
    columns = _columns(model, type(item))
    attributes = {
        name for name, field in type(item).model_fields.items() if (field.alias or name) in columns.values()
    }
    dumped = item.model_dump(mode="json", by_alias=True, include=attributes)
    return {name: dumped[key] for name, key in columns.items()}


def draft_of(journey: models.Journey) -> dict[str, Any]:
    """The draft as a document. It may be unfinished, so it is not checked here."""
    parts = journey.waiting or journey.draft_parts or _draft_parts([journey.pk])[journey.pk]
    return {**read_row(journey, schema.Journey), **parts}


def with_drafts(journeys: Iterable[models.Journey]) -> list[models.Journey]:
    """The journeys, for which `draft_of` then needs no query."""
    rows = list(journeys)
    parts = _draft_parts([row.pk for row in rows])
    for row in rows:
        row.draft_parts = parts[row.pk]
    return rows


def _draft_parts(journey_ids: list[int]) -> dict[int, JsonObject]:
    """The `fields` and `states` of each journey.

    Not with `prefetch_related`, whose rows refer to each other: collecting a large bundle's would stop every thread.
    """
    parts: dict[int, JsonObject] = {id: {"fields": {}, "states": {}} for id in journey_ids}
    fields = models.Field.objects.filter(journey__in=journey_ids)
    states = models.State.objects.filter(journey__in=journey_ids)
    transitions = models.Transition.objects.filter(source__journey__in=journey_ids)
    for (journey_id, name), field in _read_rows(fields, schema.Field, "journey_id", "name"):
        parts[journey_id]["fields"][name] = field
    edges = defaultdict(list)
    for (state_id,), edge in _read_rows(transitions, schema.Transition, "source_id"):
        edges[state_id].append(edge)
    for (journey_id, state_id, name), state in _read_rows(states, schema.State, "journey_id", "id", "name"):
        parts[journey_id]["states"][name] = {**state, "next": edges[state_id]}
    return parts


def _read_rows(
    rows: QuerySet[Any], shape: type[Shape], *place: str
) -> Iterator[tuple[list[Any], JsonObject]]:
    """For each row: the columns that say where it belongs, and what `read_row` would give."""
    model: type[Model] = rows.model
    columns = _columns(model, shape)
    for row in rows.values(*place, *columns):
        yield [row[name] for name in place], _as_document(row, columns)


@transaction.atomic
def save_draft(
    agent: models.Agent, item: schema.Journey, row: models.Journey | None = None
) -> models.Journey:
    """Replace the draft of `row`, or of the agent's journey with this slug, which is made if it is new."""
    row = row or models.Journey.objects.get_or_create(agent=agent, slug=item.slug)[0]
    models.Journey.objects.filter(pk=row.pk).update(
        **row_values(models.Journey, item), revision=F("revision") + 1, waiting=None
    )
    row.refresh_from_db()
    _write_rows(row, item)
    return row


def draft_columns(item: schema.Journey) -> dict[str, Any]:
    """A draft as columns of its journey. Its fields and states stay JSON until `write_waiting_drafts`."""
    plain = item.plain()
    waiting = {"fields": plain.get("fields", {}), "states": plain.get("states", {})}
    return {**row_values(models.Journey, item), "waiting": waiting}


def write_waiting_drafts(**which: Any) -> None:
    """Make the rows of drafts that a bundle brought. They are too many for its one transaction."""
    waiting = models.Journey.objects.filter(waiting__isnull=False, **which)
    for pk in list(waiting.values_list("pk", flat=True)):
        with transaction.atomic():
            if row := waiting.select_for_update().filter(pk=pk).first():
                _write_rows(row, schema.Journey.model_validate(draft_of(row)))
                waiting.filter(pk=pk).update(waiting=None)


def _write_rows(row: models.Journey, item: schema.Journey) -> None:
    row.fields.all().delete()
    row.states.all().delete()
    models.Field.objects.bulk_create(
        models.Field(journey=row, name=name, **row_values(models.Field, field))
        for name, field in item.fields.items()
    )
    states = models.State.objects.bulk_create(
        models.State(journey=row, name=name, **row_values(models.State, state))
        for name, state in item.states.items()
    )
    models.Transition.objects.bulk_create(
        models.Transition(source=state, position=position, **row_values(models.Transition, edge))
        for state in states
        for position, edge in enumerate(item.states[state.name].next)
    )


def agent_document(agent: models.Agent, journeys: Iterable[dict[str, Any]]) -> dict[str, Any]:
    known = {
        key: [read_row(row, shape) for row in getattr(agent, key).all()]
        for key, (_, shape) in AGENT_LISTS.items()
    }
    return {**read_row(agent, schema.Agent), "journeys": list(journeys), **known}


def save_agent_lists(agent: models.Agent, item: schema.Agent) -> None:
    for key, (model, _) in AGENT_LISTS.items():
        if fast_sql.first(model, only=("id",), agent_id=agent.pk):
            getattr(agent, key).all().delete()
        model._default_manager.bulk_create(
            model(agent=agent, **row_values(model, each)) for each in getattr(item, key)
        )
