"""Named saves, and going back: restoring, rewinding, forking and starting again."""

import itertools
from typing import Any

from django.db import transaction

from core.errors import Conflict, NotFound
from core.schema import parse
from world import definitions, history, memories, providers, runs
from world.history import Moment
from world.models import Save, Timeline, World
from world.rules.records import Recollection

MOST_SAVES = 100


def named(world: World, name: str) -> Save:
    if not (found := world.saves.filter(name=name).first()):
        raise NotFound(f"There is no save named '{name}'.")
    return found


def save(world: World, name: str) -> Save:
    with runs.locked(world) as world:
        if world.saves.filter(name=name).exists():
            raise Conflict(f"There is a save named '{name}' already. Delete it, or choose another name.")
        if world.saves.count() >= MOST_SAVES:
            raise Conflict(f"The limit is {MOST_SAVES} saves a world. Delete one first.")
        timeline = runs.current(world)
        return Save.objects.create(
            world=world,
            name=name,
            memories=memories.everything(world.pk),
            events=history.recent_events(timeline),
            **Moment.of(timeline).columns(),
        )


def _end(world: World) -> Timeline:
    runs.current(world)
    ended = runs.end(world)
    assert ended
    return ended


def _shape_at(moment: Moment, **own: Any) -> definitions.WorldShape:
    return parse(definitions.WorldShape, moment.state.definition.model_dump() | own)


def restore(world: World, name: str) -> None:
    """The map, cast and rules go back too. Settings stay, since they hold the model and the token limit."""
    with runs.locked(world) as world:
        found = named(world, name)
        moment = Moment.of(found)
        usage = Moment.of(_end(world)).state.usage
        own = {field: getattr(world, field) for field in ("slug", "name", "model", "settings")}
        definitions.write(world, _shape_at(moment, **own))
        memories.replace(world.pk, (Recollection(*memory) for memory in found.memories))
        runs.begin(world, moment, usage, found.events)


def rewind(world: World, tick: int) -> None:
    """Replaying comes before the lock: the past does not change, and the village need not wait."""
    timeline = runs.current(world)
    moment = history.moment_at(timeline, tick, remember=True)
    with runs.locked(world) as world:
        if world.timeline_id != timeline.pk:
            raise Conflict("Somebody else has just rewound or restored this world.")
        ended = _end(world)
        if moment.remembered is None:  # the snapshot has none, so today's are kept if they are old enough
            world.memories.filter(tick__gt=moment.state.tick).delete()
        else:
            memories.replace(world.pk, moment.known(world.pk))
        rewound = runs.begin(world, moment, Moment.of(ended).state.usage)
        runs.inherit(rewound, ended)


def fork(world: World, slug: str | None, tick: int | None, save_name: str | None) -> World:
    """A new world that goes on from a save, a past tick or the present, as things were defined then."""
    timeline = runs.current(world)
    events = []
    if save_name is not None:
        found = named(world, save_name)
        moment = Moment.of(found)
        known = [Recollection(*memory) for memory in found.memories]
        events = found.events
    else:
        moment = Moment.of(timeline) if tick is None else history.moment_at(timeline, tick, remember=True)
        known = moment.known(world.pk)
    with transaction.atomic():
        if slug and _is_taken(slug):
            raise Conflict(f"There is a world named '{slug}' already.")
        name = f"{str(world)[:170]} @{moment.state.tick}"
        own = {"slug": slug or _free_slug(world), "name": name, "model": world.model}
        copy = World(**{field: getattr(world, field) for field in providers.ACCESS_FIELDS})
        definitions.write(copy, _shape_at(moment, **own))
        memories.store(copy.pk, known)
        forked = runs.begin(copy, moment, events=events)
        if save_name is None:
            runs.inherit(forked, timeline)
    return copy


def _is_taken(slug: str) -> bool:
    return World.objects.filter(slug=slug).exists()


def _free_slug(world: World) -> str:
    slugs = (f"{world.slug[:90]}-{number}" for number in itertools.count(2))
    return next(slug for slug in slugs if not _is_taken(slug))


def wipe(world: World) -> None:
    with runs.locked(world) as world:
        runs.end(world)
        world.memories.all().delete()
        fresh = runs.begin(world)
        world.timelines.exclude(pk=fresh.pk).delete()
        world.saves.all().delete()
