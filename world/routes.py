import re

from django.urls import path

from world import views
from world.api import extras, protocol
from world.api.base import WorldView
from world.sockets import WorldSocket

PROTOCOL: dict[str, type[WorldView]] = {
    "settings": protocol.Settings,
    "npc_profiles": protocol.Profiles,
    "npc_profiles/export": protocol.Profiles,
    "npc_profiles/import": protocol.ImportProfiles,
    "npc_profiles/<str:npc_id>": protocol.Profile,
    "market": protocol.Market,
    "saves": protocol.Saves,
    "saves/delete": protocol.DeleteSaves,
    "saves/delete_memory": protocol.DeleteMemory,
}
EXTRAS: dict[str, type[WorldView]] = {
    "npc_profiles/export": extras.ExportProfiles,
    "npc_profiles/import": extras.ImportProfiles,
    "state": extras.State,
    "model": extras.Model,
    "characters": extras.Characters,
    "characters/<str:npc_id>": extras.Character,
    "relationships": extras.Relationships,
    "events": extras.Events,
    "timeline": extras.Timeline,
    "timeline/<int:tick>": extras.Past,
    "saves": extras.Saves,
    "saves/restore": extras.Restore,
    "saves/remove": extras.RemoveSave,
    "rewind": extras.Rewind,
    "fork": extras.Fork,
    "paint": extras.Paint,
}


def _name(route: str) -> str:
    """`saves/delete_memory` is `saves-delete-memory`, and `timeline/<int:tick>` is `timeline-detail`."""
    return re.sub(r"<.+>", "detail", route).replace("/", "-").replace("_", "-")


api_routes = [
    path(f"worlds/<str:slug>/{route}", view.as_view(), name=f"world-{_name(route)}")
    for route, view in (PROTOCOL | EXTRAS).items()
]
pages = [
    *(
        path(f"api/{route}", view.as_view(), name=f"protocol-{_name(route)}")
        for route, view in PROTOCOL.items()
    ),
    path("world/", views.village, name="village"),
    path("world/<str:slug>/", views.village, name="world"),
]
sockets = [path("ws", WorldSocket.as_asgi(), name="world-socket")]
