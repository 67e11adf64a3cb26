"""Reaching a world from outside: finding it, starting its run, and giving it inputs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction

from core import pubsub
from core.errors import NotFound
from core.runs import control, status
from core.runs.kinds import Launch
from core.runs.models import Run, Status
from world import definitions, memories, providers
from world.history import Moment
from world.models import DEFAULT, Snapshot, Timeline, World
from world.rules import inputs
from world.rules.records import Event, Json

KIND = "world"
TIMELINES_KEPT = 10
SETTLE_SECONDS = 5


def topic(world_id: int) -> str:
    return f"world.{world_id}"


def find(slug: str) -> World:
    """The default world is made afresh if it was deleted, since the protocol's routes depend on it."""
    if world := World.objects.filter(slug=slug).first():
        return world
    if slug != DEFAULT:
        raise NotFound(f"There is no world named '{slug}'.")
    try:
        with transaction.atomic():
            definitions.write(World(), definitions.WorldShape(slug=DEFAULT))
    except IntegrityError:  # somebody else got there first
        pass
    return World.objects.get(slug=DEFAULT)


@contextmanager
def locked(world: World) -> Iterator[World]:
    """The world as it now is, in a transaction that keeps other edits out. Taken before its run's lock."""
    with transaction.atomic():
        fresh = World.objects.select_for_update(no_key=True).filter(pk=world.pk).first()
        if not fresh:
            raise NotFound("This world has been deleted.")
        yield fresh


def current(world: World) -> Timeline:
    """A world's run starts, paused, the first time that anyone looks."""
    if timeline := Timeline.objects.filter(pk=world.timeline_id).first():
        return timeline
    with locked(world) as fresh:
        timeline = fresh.timeline or begin(fresh)
    world.timeline = timeline
    return timeline


def begin(
    world: World,
    moment: Moment | None = None,
    usage: dict[str, list[int]] | None = None,
    events: Sequence[Event] = (),
) -> Timeline:
    """End a locked world's run and start another, paused, from a moment or from day 1.

    The world's memories must be those of the moment already. `events` is the log that led up to it.
    """
    end(world)
    digest = definitions.store(world)
    moment = moment or Moment(inputs.create(definitions.load(digest)), digest, 0)
    if moment.definition != digest:
        moment.apply({"kind": "configure", "digest": digest})
    moment.apply({"kind": "restored", "usage": usage or moment.state.usage})
    moment.apply({"kind": "model", "model": providers.target(world) is not None})
    moment.step += 1
    run_state = {"world": world.pk, "step": moment.step, "first_step": moment.step}
    run = control.start(Launch(KIND, world.slug, str(world), digest, run_state, idle=True))
    columns = moment.columns()
    world.timeline = Timeline.objects.create(
        run=run, world=world, first_step=moment.step, played=moment.step > 1, **columns
    )
    packed = memories.pack(world.pk, len(moment.state.people))
    Snapshot.objects.create(timeline=world.timeline, memories=packed, events=list(events), **columns)
    world.save(update_fields=["timeline"])
    old = world.timelines.order_by("-run__created_at").values_list("pk", flat=True)[TIMELINES_KEPT:]
    Timeline.objects.filter(pk__in=list(old)).delete()
    transaction.on_commit(lambda: pubsub.publish(topic(world.pk), {"type": "look"}))
    return world.timeline


def end(world: World) -> Timeline | None:
    """Finish a locked world's run, so that no step of it commits after this. Returns how it stood."""
    if not world.timeline_id:
        return None
    run = status.lock(world.timeline_id)
    timeline = Timeline.objects.get(pk=world.timeline_id)
    if not run.finished:
        status.set_finished(run, Status.SUCCEEDED, {"tick": timeline.tick})
    return timeline


def inherit(timeline: Timeline, earlier: Timeline) -> None:
    """Give a new timeline the past that led up to it."""
    for rows in (earlier.snapshots, earlier.entries):
        copies: list[Any] = list(rows.filter(step__lt=timeline.first_step, tick__lte=timeline.tick))
        for row in copies:
            row.pk = None
            row.timeline = timeline
        rows.model.objects.bulk_create(copies)


def submit(world: World, entry: Json, ref: str = "") -> None:
    """Queue an input. A refusal goes to the socket named by `ref`."""
    with locked(world) as fresh:
        run = status.lock(fresh.timeline_id or begin(fresh).pk)
        if run.finished:  # cancelled by an operator, or failed: go on from where it stood
            earlier = Timeline.objects.get(pk=run.id)
            timeline = begin(fresh, Moment.of(earlier))
            inherit(timeline, earlier)
            run = timeline.run
        elif run.status == Status.PAUSED:  # viewers were shown a paused village, so commands start from that
            control.submit(run.id, "command", {"entry": {"kind": "control", "command": "pause"}})
            control.resume(run.id)
        control.submit(run.id, "command", {"entry": entry, "ref": ref})


def refresh(world: World, ref: str = "") -> None:
    """Pass a world's rows on to its run. Call it in the transaction that changed them."""
    with locked(world) as fresh:
        if fresh.timeline_id:
            submit(fresh, {"kind": "configure", "digest": definitions.store(fresh)}, ref)


def settle(world: World) -> None:
    """Wait a little for the inputs so far to take effect, so that a client reads what it just wrote."""
    run_id = World.objects.filter(pk=world.pk).values_list("timeline_id", flat=True).first()
    if not run_id:
        return
    run = Run.objects.filter(id=run_id)
    until = time.monotonic() + SETTLE_SECONDS
    wanted = run.values_list("input_count", flat=True).first() or 0
    with pubsub.watch(f"run.{run_id}") as take:
        while run.filter(consumed__lt=wanted).exists() and time.monotonic() < until:
            take(0.2)


def is_running(world: World) -> bool:
    active = Timeline.objects.filter(run__status__in=[Status.RUNNING, Status.WAITING])
    return active.filter(pk=world.timeline_id, running=True).exists()
