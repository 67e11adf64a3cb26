"""A world's routes beyond the protocol: characters, past ticks, named saves and the map."""

from typing import Annotated, Literal

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import params
from core.errors import Conflict
from core.llm import probe
from core.schema import Shape, Slug
from world import definitions, editing, history, memories, providers, runs, saves
from world.api import bodies, protocol, replies
from world.api.base import WorldView, ok
from world.history import Moment
from world.rules import frames, perception

Tick = Annotated[int, Field(ge=0, lt=2**62)]
SaveName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class SaveBody(Shape):
    name: SaveName


class RewindBody(Shape):
    tick: Tick


class NewWorldBody(Shape):
    slug: Slug | None = None
    tick: Tick | None = None
    save: SaveName | None = None


class PaintedTile(Shape):
    x: Annotated[int, Field(ge=0)]
    y: Annotated[int, Field(ge=0)]
    t: Literal["g", "r", "f", "o"]


class PaintBody(Shape):
    tiles: list[PaintedTile]


class State(WorldView):
    @extend_schema(responses=replies.WorldState)
    def get(self, request: Request, **_: str) -> Response:
        """The `world_state` that the socket would send now."""
        frame = frames.frame(Moment.of(runs.current(self.world)).state, [])
        return Response(frame | {"simulation_running": runs.is_running(self.world)})


class ExportProfiles(WorldView):
    @extend_schema(responses=replies.WholeProfiles)
    def get(self, request: Request, **_: str) -> Response:
        """Every character's whole profile, with its look, work and chat agent."""
        return Response([definitions.profile_of(row) for row in self.world.profiles.all()])


class ImportProfiles(WorldView):
    @extend_schema(request=bodies.ImportedProfiles, responses=replies.ProfilesImported)
    def post(self, request: Request, **_: str) -> Response:
        """Update the profiles in an array. An unknown id is added if its profile is whole, and otherwise skipped."""
        return ok(updated=editing.import_profiles(self.world, request.data, may_add=True))


class Model(WorldView):
    write_scope = "run"

    @extend_schema(responses=replies.ModelInUse)
    def get(self, request: Request, **_: str) -> Response:
        """The model that this world thinks with."""
        target = providers.target(self.world)
        return Response(replies.ModelInUse(name=target.name if target else None))

    @extend_schema(request=None, responses=probe.Verdict)
    def post(self, request: Request, **_: str) -> Response:
        """Try that model with one small call."""
        if not (target := providers.target(self.world)):
            raise Conflict("This world has no model to try.")
        return Response(probe.check_model(target).model_dump())


class Characters(WorldView):
    @extend_schema(request=bodies.NewCharacter, responses=replies.CharacterAdded)
    def post(self, request: Request, **_: str) -> Response:
        """Add a character from a profile. Its `npc_id` is made up if not given."""
        return ok(npc_id=editing.add_character(self.world, editing.as_object(request.data)))


class Character(WorldView):
    @extend_schema(parameters=[OpenApiParameter("tick", int)], responses=replies.CharacterReply)
    def get(self, request: Request, npc_id: str, **_: str) -> Response:
        """A character's whole profile, intention, memories and reason for its last action, now or at `tick`."""
        profile = definitions.profile_of(editing.profile_row(self.world, npc_id))
        timeline = runs.current(self.world)
        tick = params.whole_number(request.query_params, "tick", timeline.tick)
        if tick == timeline.tick:
            moment = Moment.of(timeline)
        else:
            moment = history.moment_at(timeline, tick, remember=True)
        state = moment.state
        known = [
            {"tick": each.tick, "kind": each.kind, "text": each.text, "importance": each.importance}
            for each in memories.newest_first(moment.known(self.world.pk, npc_id))
            if state.settings.show_npc_thoughts or each.kind != "note"
        ]
        mind = perception.mind_of(state, state.people[npc_id]) if npc_id in state.people else {}
        return Response(mind | {"profile": profile, "memories": known})

    @extend_schema(responses={200: replies.Ok})
    def delete(self, request: Request, npc_id: str, **_: str) -> Response:
        """Take a character out of the world."""
        editing.remove_characters(self.world, [npc_id])
        return ok()


class Relationships(WorldView):
    @extend_schema(parameters=[OpenApiParameter("around")], responses=replies.Ties)
    def get(self, request: Request, **_: str) -> Response:
        """The ties between the people closest to `around`."""
        state = Moment.of(runs.current(self.world)).state
        return Response(perception.ties(state, params.text(request.query_params, "around")))


class Events(WorldView):
    @extend_schema(responses=replies.RecentEvents)
    def get(self, request: Request, **_: str) -> Response:
        """The events of the last few days."""
        timeline = runs.current(self.world)
        return Response({"tick": timeline.tick, "events": history.recent_events(timeline)})


class Timeline(WorldView):
    @extend_schema(responses=replies.TimelineReply)
    def get(self, request: Request, **_: str) -> Response:
        """How far back the world can be seen, rewound or forked."""
        timeline = runs.current(self.world)
        snapshots = list(timeline.snapshots.order_by("step").values_list("tick", flat=True))
        return Response(
            {
                "run": str(timeline.pk),
                "first_tick": snapshots[0],
                "tick": timeline.tick,
                "snapshots": snapshots,
            }
        )


class Past(WorldView):
    @extend_schema(operation_id="worlds_timeline_tick_retrieve", responses=replies.WorldState)
    def get(self, request: Request, tick: int, **_: str) -> Response:
        """The `world_state` at the end of a past tick, replayed from the snapshot before it."""
        state = history.moment_at(runs.current(self.world), tick).state
        return Response(frames.frame(state, []) | frames.STOPPED)


class Saves(protocol.Saves):
    write_scope = "run"

    @extend_schema(request=SaveBody, responses=replies.SaveMade)
    def post(self, request: Request, **_: str) -> Response:
        """Save the present under a name."""
        return ok(tick=saves.save(self.world, self.body(SaveBody).name).tick)


class Restore(WorldView):
    @extend_schema(request=SaveBody, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Go back to a named save."""
        saves.restore(self.world, self.body(SaveBody).name)
        return ok()


class RemoveSave(WorldView):
    @extend_schema(request=SaveBody, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Delete a named save."""
        saves.named(self.world, self.body(SaveBody).name).delete()
        return ok()


class Rewind(WorldView):
    @extend_schema(request=RewindBody, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Go back to the end of a past tick."""
        saves.rewind(self.world, self.body(RewindBody).tick)
        return ok()


class Fork(WorldView):
    @extend_schema(request=NewWorldBody, responses=replies.WorldForked)
    def post(self, request: Request, **_: str) -> Response:
        """Make a new world from a `save`, a past `tick` or the present."""
        body = self.body(NewWorldBody)
        copy = saves.fork(self.world, body.slug, body.tick, body.save)
        return ok(slug=copy.slug, url=copy.get_absolute_url())


class Paint(WorldView):
    @extend_schema(request=PaintBody, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Change the terrain of some tiles."""
        editing.paint(self.world, [(tile.x, tile.y, tile.t) for tile in self.body(PaintBody).tiles])
        return ok()
