"""The agent speaks first: a program starts a journey, with the values that it knows."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from core.errors import Problem
from core.schema import suggest
from journeys.rules.commands import Source
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import confirming_fields
from journeys.rules.definition.graph import Graph
from journeys.rules.definition.release import Release, is_hidden_journey
from journeys.rules.definition.schema import Field
from journeys.rules.fields import Locale, Slot, coerce, problem_with, read_value
from journeys.rules.flow import frames


def fields_of(graph: Graph) -> dict[str, Field]:
    return {name: field for each in graph.with_sub_journeys for name, field in each.fields.items()}


def _in_the_open(field: Field) -> Field:
    """A sensitive field takes only placeholders, and these values have none yet."""
    return field.model_copy(update={"sensitive": False})


def _is_checked_later(field: Field) -> bool:
    """Its options are worked out on the way, and its question drops a value that is not among them."""
    return bool(field.options or field.has_templated_choices)


def _locale(release: Release, today: date) -> Locale:
    return Locale(("", release.agent.language), release.agent.region, today)


def _typed(name: str, field: Field, value: Any, locale: Locale) -> Any:
    if field.options:
        return value
    items = value if field.many and isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):
        return None
    if field.type in ("string", "name", "email", "phone"):
        items = [str(item) for item in items]
    if field.type == "phone":
        items = [
            next(iter(read_value(Slot(name, _in_the_open(field.single)), item, locale)), None)
            for item in items
        ]
    if field.many:
        return coerce(field, items)
    return coerce(field, items[0])


def problems(release: Release, slug: str, values: Mapping[str, Any], today: date) -> Iterator[Problem]:
    journeys = [each for each in release.graphs if not is_hidden_journey(each)]
    if slug not in journeys:
        yield Problem(("journey",), f"the agent has no published journey '{slug}'{suggest(slug, journeys)}")
        return
    graph = release.graphs[slug]
    fields = fields_of(graph)
    locale = _locale(release, today)
    for name, value in values.items():
        path = ("fields", name)
        field = fields.get(name)
        if field is None:
            yield Problem(path, f"the journey has no field '{name}'{suggest(name, fields)}")
        elif any(name in confirming_fields(each) for each in graph.with_sub_journeys):
            yield Problem(path, "it is a confirmation, which only the customer can give")
        elif value is None:
            continue
        elif (typed := _typed(name, field, value, locale)) is None:
            yield Problem(path, f"this is not a value of the type {field.type}")
        elif _is_checked_later(field):
            continue
        elif problem := problem_with(Slot(name, _in_the_open(field)), typed, today):
            yield Problem(path, f"the value is {problem}")


def as_typed(release: Release, slug: str, values: Mapping[str, Any], today: date) -> dict[str, Any]:
    """Values that have no `problems`, each as its field's type."""
    fields = fields_of(release.graphs[slug])
    given = {name: value for name, value in values.items() if value is not None}
    return {name: _typed(name, fields[name], value, _locale(release, today)) for name, value in given.items()}


def begin(context: Context, slug: str, values: Mapping[str, Any]) -> None:
    own = {name: value for name, value in values.items() if name in context.release.graphs[slug].fields}
    frame = frames.begin(context, slug, own, dict.fromkeys(values, Source.AUTHOR))
    frame.carried = {name: value for name, value in values.items() if name not in own}
