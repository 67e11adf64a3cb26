"""`/ws`: the protocol's socket."""

import asyncio
import uuid
from collections.abc import Collection

from core.api.sockets import Socket
from core.background import in_thread
from core.errors import Refusal
from core.jsonutil import clean_text, shorten
from world import access, editing, feed, runs
from world.models import DEFAULT
from world.rules.actions import checks
from world.rules.god import POWERS
from world.rules.records import Json

# The protocol's commands, some of which have two names.
CONTROLS = {
    "toggle_sim": "toggle_sim",
    "pause": "pause",
    "stop_simulation": "pause",
    "resume": "resume",
    "start_simulation": "resume",
    "set_limit": "set_limit",
    "set_speed": "set_speed",
    "fast_forward": "fast_forward",
}
TYPES = ("god_command", "god_direct", "control", "player_action")


def _one_of(frame: Json, key: str, options: Collection[str]) -> str:
    if not isinstance(value := frame.get(key), str) or value not in options:
        given = shorten(clean_text(str(value)), 40)
        raise Refusal(f"{key} must be one of: {', '.join(options)}; not {given}.")
    return value


def entry_of(frame: Json) -> Json:
    """A client's frame as an input of the rules, which check its values."""
    kind = _one_of(frame, "type", TYPES)
    if kind == "player_action":
        return {"kind": "player", "decision": checks.parameters(frame)}
    if kind == "control":
        command = CONTROLS[_one_of(frame, "command", CONTROLS)]
        return {"kind": "control", "command": command, "value": frame.get("value")}
    power = {"action": _one_of(frame, "command", POWERS), "weather": frame.get("value", frame.get("weather"))}
    return {"kind": "god", "decision": checks.parameters(frame | power)}


class WorldSocket(Socket):
    async def admit(self) -> None:
        slug = clean_text(self.query.get("world") or DEFAULT)
        peer = (self.scope.get("client") or [""])[0]
        if slug == DEFAULT:
            self.principal = access.visitor(peer, self.headers) or self.principal
        self.principal.require("read")
        self.ref = uuid.uuid4().hex  # marks its commands, so that their refusals come back to it alone
        self.since = await in_thread(self._find)(slug)

    def _find(self, slug: str) -> tuple[str, int]:
        self.world = runs.find(slug)
        timeline = runs.current(self.world)
        return str(timeline.pk), timeline.step

    async def connect(self) -> None:
        self.greeted = asyncio.Event()
        await super().connect()

    async def pump(self) -> None:
        try:
            async with feed.watch(self.world.pk) as updates:
                await updates.reach(*self.since)
                async for text in updates.follow(self.ref, self.query.get("delta") in ("1", "true")):
                    await self.send(text)
                    self.greeted.set()
        finally:
            self.greeted.set()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self.greeted.wait()  # the first frame shows the world before any of this client's commands
        await super().receive(text_data, bytes_data)

    async def handle(self, frame: Json) -> None:
        await in_thread(self._command)(entry_of(frame))

    def _command(self, entry: Json) -> None:
        if entry.get("command") == "set_limit":
            self.principal.require("author")
            editing.change_settings(self.world, {"token_limit": entry["value"]}, self.principal, self.ref)
        else:
            self.principal.require("run")
            runs.submit(self.world, entry, self.ref)
