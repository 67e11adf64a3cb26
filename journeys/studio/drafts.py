"""Changing a journey's draft, publishing it and going back, without overwriting anyone's work."""

import contextlib
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.bundles.sections import SECTIONS
from core.errors import Conflict, Invalid, NotFound, Problem
from core.schema import parse
from journeys import documents, models, publishing
from journeys.rules.definition import schema, validation
from journeys.studio import misses


class Outdated(Conflict):
    code = "outdated"


def free_slug(rows: Any, title: str, otherwise: str) -> str:
    stem = slugify(title, allow_unicode=True)[:80] or otherwise
    taken = set(rows.filter(slug__startswith=stem).values_list("slug", flat=True))
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def item_of(journey: models.Journey) -> schema.Journey:
    """The draft, parsed. Raises `Invalid` if it does not fit the schema."""
    return parse(schema.Journey, documents.draft_of(journey))


def is_published(journey: models.Journey, item: schema.Journey) -> bool:
    """Whether this is exactly the published version. `repr` compares the order of keys too."""
    return bool(journey.published and repr(journey.published.content) == repr(item.plain()))


def findings(journey: models.Journey, item: schema.Journey) -> list[validation.Finding]:
    return [
        *publishing.findings(journey.agent, item),
        *_transitions_never_taken(item),
        *_guidelines_of_missing_states(journey, item),
        *_phones_without_a_region(journey, item),
        *_empty_bodies(item),
    ]


def _transitions_never_taken(item: schema.Journey) -> Iterator[validation.Finding]:
    for name, state in item.states.items():
        used = {state.default, *state.spoken}
        for index, edge in state.untimed.items():
            if not edge.if_ and index not in used:
                message = _("This transition is never taken. Give it a condition or a button.")
                yield validation.Finding(("states", name, "next", index), message, error=False)


def _guidelines_of_missing_states(
    journey: models.Journey, item: schema.Journey
) -> Iterator[validation.Finding]:
    for guideline in journey.agent.guidelines.filter(journey=journey.slug):
        for state in [name for name in guideline.states if name not in item.states]:
            message = _("The guideline '%(guideline)s' applies at '%(state)s', which is gone.")
            yield validation.Finding(
                ("states",), message % {"guideline": guideline, "state": state}, error=False
            )


def _phones_without_a_region(journey: models.Journey, item: schema.Journey) -> Iterator[validation.Finding]:
    for name, field in item.fields.items():
        if field.type == "phone" and not journey.agent.region:
            message = _(
                "The agent has no region, so '%(field)s' takes only numbers that begin with + and a country's code."
            )
            yield validation.Finding(("fields", name, "type"), message % {"field": name}, error=False)


def _empty_bodies(item: schema.Journey) -> Iterator[validation.Finding]:
    """Tools that send a body and have no parameters, at states that give them no arguments either."""
    used = {name: list(state.tools) for name, state in item.states.items()}
    for name, state in item.states.items():
        if not state.args:
            used[name].append(state.tool)
    section = SECTIONS["tools"]
    rows = section.rows().filter(name__in={tool for tools in used.values() for tool in tools}, parameters={})
    warnings = {}
    for row in rows:
        with contextlib.suppress(Invalid):  # its kind may no longer be installed
            warnings[row.name] = list(section.warnings(parse(section.shape, section.dump(row))))
    for name, tools in used.items():
        key = "tool" if item.states[name].tool else "tools"
        for tool in tools:
            for message in warnings.get(tool, []):
                yield validation.Finding(("states", name, key), message, error=False)


def callers(journey: models.Journey) -> list[models.Journey]:
    """The published journeys that run this one."""
    others = journey.agent.journeys.exclude(pk=journey.pk).select_related("published")
    return [
        other
        for other in others
        if other.published
        and any(state.get("journey") == journey.slug for state in other.published.content["states"].values())
    ]


def touch(journey_id: int) -> None:
    """Tell open editors that the draft's rows were changed by other means."""
    models.Journey.objects.filter(pk=journey_id).update(revision=F("revision") + 1)


def _lock(journey: models.Journey, revision: int | None) -> models.Journey:
    """The journey, locked until the transaction ends, if nobody has changed it since `revision`."""
    locked = models.Journey.objects.select_for_update().filter(pk=journey.pk).first()
    if locked is None:
        raise NotFound(_("This journey was deleted."))
    if revision not in (None, locked.revision):
        raise Outdated(
            _("Someone else changed this journey after you opened it."), {"revision": locked.revision}
        )
    return locked


def check_size(item: schema.Journey) -> None:
    if len(item.states) > (most := settings.REPERTORY_MAX_JOURNEY_STATES):
        raise Invalid([Problem(("states",), f"a journey may have at most {most:,} states")])


@transaction.atomic
def save(journey: models.Journey, item: schema.Journey, revision: int) -> models.Journey:
    if item.slug != journey.slug:
        raise Invalid([Problem(("slug",), f"a journey keeps its slug, which is '{journey.slug}'")])
    check_size(item)
    locked = _lock(journey, revision)
    return documents.save_draft(journey.agent, misses.marked(item, locked.private), locked)


@transaction.atomic
def publish(journey: models.Journey, author: str, revision: int | None = None) -> None:
    locked = _lock(journey, revision)
    item = item_of(locked)
    # However a customer's words got into the draft, they are not to be shown to others.
    locked.private = misses.marked(item, misses.customers_words(locked, item)).private
    locked.save(update_fields=["private"])
    publishing.publish(locked, author[:200])


def withdraw(journey: models.Journey) -> None:
    if users := callers(journey):
        raise Conflict(_("It is still run by: %(journeys)s.") % {"journeys": ", ".join(map(str, users))})
    publishing.unpublish(journey)


def version_of(journey: models.Journey, number: int) -> models.Version:
    fits_the_column = number < 2**31
    if fits_the_column and (version := journey.versions.filter(number=number).first()):
        return version
    raise NotFound(f"The journey '{journey.slug}' has no version {number}.")


@transaction.atomic
def roll_back(journey: models.Journey, number: int, author: str, revision: int | None = None) -> None:
    """Make an earlier version the draft, and publish it as the next version: history only grows."""
    journey = _lock(journey, revision)
    item = parse(schema.Journey, version_of(journey, number).content)
    if revision is None and not is_published(journey, item_of(journey)):
        raise Conflict(
            "The draft has unpublished changes. To discard them, send its 'revision'.",
            {"revision": journey.revision},
        )
    publishing.publish(documents.save_draft(journey.agent, item, journey), author[:200])
