"""The routes of the protocol that other clients speak."""

from typing import Any

from django.db.models import Count
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import Refusal
from world import definitions, editing, saves, timelines
from world.api.base import WorldView, documented, ok
from world.history import Moment
from world.rules import frames, market

PROFILE_FIELDS = ("npc_id", "name", *frames.PROFILE_FIELDS, "color")


@documented
class Settings(WorldView):
    def get(self, request: Request, **_: Any) -> Response:
        """The settings, but never the key."""
        flags = {
            "api_key_set": bool(self.world.api_key),
            "simulation_running": timelines.is_running(self.world),
        }
        return Response(definitions.settings_of(self.world) | flags)

    def post(self, request: Request, **_: Any) -> Response:
        """Change any of the settings, or `api_key`."""
        editing.change_settings(self.world, editing.as_object(request.data), self.principal)
        return ok()


@documented
class Profiles(WorldView):
    def get(self, request: Request, **_: Any) -> Response:
        return Response(list(self.world.profiles.values(*PROFILE_FIELDS)))


@documented
class Profile(WorldView):
    def put(self, request: Request, npc_id: str, **_: Any) -> Response:
        """Update the fields given."""
        editing.change_profile(self.world, npc_id, editing.as_object(request.data))
        return ok()


@documented
class ImportProfiles(WorldView):
    def post(self, request: Request, **_: Any) -> Response:
        """Update the profiles in an array, skipping unknown ids."""
        return ok(updated=editing.import_profiles(self.world, request.data))


@documented
class Market(WorldView):
    def get(self, request: Request, **_: Any) -> Response:
        return Response(market.report(Moment.of(timelines.current(self.world)).state))


@documented
class Saves(WorldView):
    def get(self, request: Request, **_: Any) -> Response:
        world = self.world
        counts = dict(world.memories.values_list("npc_id").annotate(Count("id")))
        return Response(
            {
                "has_game_state": world.timelines.filter(pk=world.timeline_id, played=True).exists(),
                "npc_memories": {
                    who: counts.get(who, 0) for who in world.profiles.values_list("npc_id", flat=True)
                },
                "saves": list(world.saves.order_by("-created_at").values("name", "tick", "created_at")),
            }
        )


@documented
class DeleteSaves(WorldView):
    def post(self, request: Request, **_: Any) -> Response:
        """Delete the saves and memories, and go back to day 1. Profiles and settings stay."""
        saves.wipe(self.world)
        return ok()


@documented
class DeleteMemory(WorldView):
    def post(self, request: Request, **_: Any) -> Response:
        """Delete the memories of `npc_id`."""
        npc_id = editing.as_object(request.data).get("npc_id")
        if not npc_id or not isinstance(npc_id, str):
            raise Refusal("npc_id is required")
        editing.profile_row(self.world, npc_id)
        timelines.submit(self.world, {"kind": "forget", "who": npc_id})
        return ok()
