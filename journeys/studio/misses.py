"""Customers' messages that rules and matching could not settle: listing, dismissing and teaching from them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from pydantic import BaseModel

from core.runs.models import Event
from journeys import models
from journeys.rules.definition import schema

AT_A_TIME = 500


class Missed(BaseModel):
    text: str
    state: str
    transition: int | None
    understood: bool
    refused: list[str]  # why, for each command that code did not accept
    count: int = 0


def _key(text: str) -> str:
    return text.strip().casefold()


def of(journey: models.Journey) -> QuerySet[models.Miss]:
    """The journey's own misses, and those made outside any journey. The newest come first."""
    rows = models.Miss.objects.filter(agent=journey.agent.slug, journey__in=[journey.slug, ""])
    return rows.order_by("-created_at")


def _with_texts(rows: Iterable[models.Miss]) -> Iterator[tuple[models.Miss, str]]:
    remaining = iter(rows)
    while some := list(itertools.islice(remaining, AT_A_TIME)):
        said = dict(Event.objects.filter(id__in=[row.event for row in some]).values_list("id", "data"))
        for row in some:
            if text := str(said.get(row.event, {}).get("text", "")).strip():
                yield row, text


def _refusals(rows: list[models.Miss]) -> dict[str, list[str]]:
    """Why code refused each of the model's commands, by the message's id."""
    events = Event.objects.filter(
        run_id__in={row.session_id for row in rows},
        correlation_id__in=[str(row.event) for row in rows],
        kind="status",
    )
    return {
        message: [refusal["why"] for refusal in data.get("refused", [])]
        for message, data in events.values_list("correlation_id", "data")
        if data.get("status") == "understood"
    }


def _taught_at(item: schema.Journey, state: str) -> set[str]:
    """What the draft already lists for a message at this state, or for one that should start it."""
    texts = list(item.examples)
    if here := item.states.get(state):
        texts += [text for edge in here.next for text in edge.examples]
        if here.ask in item.fields:
            texts += item.fields[here.ask].suggestions
    return set(map(_key, texts))


def grouped(rows: QuerySet[models.Miss], item: schema.Journey) -> list[Missed]:
    """The latest of them that the draft has not been taught, the most frequent first."""
    latest = list(rows[:AT_A_TIME])
    refusals = _refusals(latest)
    groups: dict[tuple[str, str], Missed] = {}
    for row, text in _with_texts(latest):
        refused = refusals.get(str(row.event), [])
        if _key(text) not in _taught_at(item, row.state):
            newest = Missed(
                text=text,
                state=row.state,
                transition=row.transition,
                understood=row.understood,
                refused=refused,
            )
            groups.setdefault((row.state, _key(text)), newest).count += 1
    return sorted(groups.values(), key=lambda group: -group.count)


def dismiss(journey: models.Journey, text: str, state: str) -> None:
    """Take a message off the list, until a customer writes it again."""
    rows = of(journey).filter(state=state)
    gone = [row.pk for row, said in _with_texts(rows.iterator()) if _key(said) == _key(text)]
    for start in range(0, len(gone), AT_A_TIME):
        models.Miss.objects.filter(pk__in=gone[start : start + AT_A_TIME]).delete()


def _examples_and_suggestions(item: schema.Journey) -> list[str]:
    """Every example and suggestion, any of which may be shown as a starter or a button."""
    texts: list[Any] = list(item.examples)
    texts += [text for state in item.states.values() for edge in state.next for text in edge.examples]
    texts += [text for field in item.fields.values() for text in field.suggestions]
    return list(dict.fromkeys(texts))


def marked(item: schema.Journey, private: Iterable[str]) -> schema.Journey:
    """The journey with these texts among its `private` ones too. A text that it no longer holds is dropped."""
    wanted = set(map(_key, [*item.private, *private]))
    return item.model_copy(
        update={"private": [text for text in _examples_and_suggestions(item) if _key(text) in wanted]}
    )


def customers_words(journey: models.Journey, item: schema.Journey) -> list[str]:
    """Of the texts that are new since it was published, those that a customer had written before."""
    new = set(map(_key, _examples_and_suggestions(item)))
    if journey.published:
        before = schema.Journey.model_validate(journey.published.content)
        new -= set(map(_key, _examples_and_suggestions(before)))
    if not new:
        return []
    return [text for _, text in _with_texts(of(journey).iterator()) if _key(text) in new]
