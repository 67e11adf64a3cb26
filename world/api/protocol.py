"""The routes of the protocol that other clients speak."""

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import Refusal
from world import definitions, editing, runs, saves
from world.api import bodies, replies
from world.api.base import WorldView, ok
from world.history import Moment
from world.rules import frames, market

PROFILE_FIELDS = ("npc_id", "name", *frames.PROFILE_FIELDS, "color")


class Settings(WorldView):
    @extend_schema(responses=replies.SettingsReply)
    def get(self, request: Request, **_: str) -> Response:
        """The settings, but never the key."""
        flags = {
            "api_key_set": bool(self.world.api_key),
            "simulation_running": runs.is_running(self.world),
        }
        return Response(definitions.settings_of(self.world) | flags)

    @extend_schema(request=bodies.SettingsChanges, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Change any of the settings, or `api_key`."""
        editing.change_settings(self.world, editing.as_object(request.data), self.principal)
        return ok()


class Profiles(WorldView):
    @extend_schema(responses=replies.ProfileRows)
    def get(self, request: Request, **_: str) -> Response:
        """The characters' profiles."""
        return Response(list(self.world.profiles.values(*PROFILE_FIELDS)))


class Profile(WorldView):
    @extend_schema(request=bodies.ProfileChanges, responses=replies.Ok)
    def put(self, request: Request, npc_id: str, **_: str) -> Response:
        """Update the fields given."""
        editing.change_profile(self.world, npc_id, editing.as_object(request.data))
        return ok()


class ImportProfiles(WorldView):
    @extend_schema(request=bodies.ImportedProfiles, responses=replies.ProfilesImported)
    def post(self, request: Request, **_: str) -> Response:
        """Update the profiles in an array, skipping unknown ids."""
        return ok(updated=editing.import_profiles(self.world, request.data))


class Market(WorldView):
    @extend_schema(responses=replies.MarketReport)
    def get(self, request: Request, **_: str) -> Response:
        """The exchange's prices, stock and offers."""
        return Response(market.report(Moment.of(runs.current(self.world)).state))


class Saves(WorldView):
    @extend_schema(responses=replies.SavesReply)
    def get(self, request: Request, **_: str) -> Response:
        """What is stored: the named saves, and how much each character remembers."""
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


class DeleteSaves(WorldView):
    @extend_schema(request=None, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Delete the saves and memories, and go back to day 1. Profiles and settings stay."""
        saves.wipe(self.world)
        return ok()


class DeleteMemory(WorldView):
    @extend_schema(request=bodies.MemoriesToDelete, responses=replies.Ok)
    def post(self, request: Request, **_: str) -> Response:
        """Delete the memories of `npc_id`."""
        npc_id = editing.as_object(request.data).get("npc_id")
        if not npc_id or not isinstance(npc_id, str):
            raise Refusal("npc_id is required")
        editing.profile_row(self.world, npc_id)
        runs.submit(self.world, {"kind": "forget", "who": npc_id})
        return ok()
