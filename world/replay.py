"""A world's run for the inspector, which replays it from the world's own history."""

from collections.abc import Iterator

from core.errors import NotFound
from core.runs.models import Event, Run
from world import history
from world.models import Timeline


def replay(run: Run) -> tuple[int, Iterator[Event]]:
    """The offset at which kept history begins, and the events from there on."""
    timeline = Timeline.objects.filter(run_id=run.id).first()
    if not timeline:
        raise NotFound("The history of this run is no longer kept.")
    moment = history.Moment.of(timeline.snapshots.filter(step__gte=timeline.first_step).order_by("step")[0])
    checkpoints = run.events.filter(kind="checkpoint").values_list("offset", "data").iterator()
    offset = next((offset + 1 for offset, data in checkpoints if data["tick"] == moment.state.tick), 0)
    return offset, _events(moment, timeline)


def _events(moment: history.Moment, timeline: Timeline) -> Iterator[Event]:
    state = moment.state
    for outcome, ticked in history.play(moment, timeline.pk, timeline.tick, timeline.step):
        for kind, data in history.logged_acts(outcome):
            yield Event(kind=kind, source="system", data=data)
        if ticked and state.tick % history.SNAPSHOT_TICKS == 0:
            yield Event(kind="checkpoint", source="system", data=history.checkpoint(state.tick, state.dump()))
