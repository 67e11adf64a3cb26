"""Changing what an author wrote. Each edit is checked, stored and passed to the run in one transaction."""

from typing import Any

from django.conf import settings as limits
from django.utils.text import slugify

from core.access.principals import Principal
from core.errors import Conflict, Invalid, NotFound, Problem, Refusal
from core.jsonutil import clean
from core.runs.kinds import KINDS
from core.schema import parse
from world import definitions, providers, runs
from world.models import NpcProfile, World
from world.rules import land
from world.rules.schema import Profile, Settings

READ_ONLY = ("api_key_set", "simulation_running")
# These decide where the server sends requests, so changing them takes the scope that manages models.
PROVIDER_SETTINGS = ("llm_provider", "local_llm_base_url")


def as_object(body: Any) -> dict[str, Any]:
    if not isinstance(body, dict):
        raise Refusal("The body must be a JSON object.")
    return clean(body)


def change_settings(world: World, changes: dict[str, Any], principal: Principal, ref: str = "") -> None:
    """An `api_key` of null clears the key; an empty one, as from a blank form, leaves it."""
    changes = {name: value for name, value in changes.items() if name not in READ_ONLY}
    key = changes.pop("api_key", "")
    if key is not None and not _fits_a_header(key):
        raise Refusal("api_key must be text of at most 10,000 ASCII characters.")
    with runs.locked(world) as world:
        before = definitions.settings_of(world)
        world.settings = parse(Settings, before | changes).model_dump()
        if key != "" or any(world.settings[name] != before[name] for name in PROVIDER_SETTINGS):
            principal.require("admin")
        if key is None or key.strip():
            world.api_key = (key or "").strip()
            world.key_address = providers.address(world)
        if principal.can("admin"):
            providers.approve(world)
        providers.drop_stray_key(world)
        world.save()
        runs.refresh(world, ref)


def _fits_a_header(key: object) -> bool:
    return isinstance(key, str) and len(key) <= 10_000 and key.isascii() and key.strip().isprintable()


def agent_slugs() -> list[str]:
    if "session" not in KINDS:
        return []
    return [offer.subject for offer in KINDS["session"].offers()]


def _write_profile(row: NpcProfile, values: dict[str, Any]) -> None:
    profile = parse(Profile, values)
    if profile.agent not in ("", row.agent) and profile.agent not in agent_slugs():
        raise Invalid([Problem(("agent",), f"there is no agent named '{profile.agent}'")])
    for name, value in profile.model_dump().items():
        setattr(row, name, value)
    row.save()


def profile_row(world: World, npc_id: str) -> NpcProfile:
    if not (row := world.profiles.filter(npc_id=npc_id).first()):
        raise NotFound("NPC not found")
    return row


def change_profile(world: World, npc_id: str, changes: dict[str, Any]) -> None:
    with runs.locked(world) as world:
        row = profile_row(world, npc_id)
        _write_profile(row, definitions.profile_of(row) | changes | {"npc_id": npc_id})
        runs.refresh(world)


def import_profiles(world: World, items: Any, may_add: bool = False) -> list[str]:
    """All or nothing; returns the ids that were written. Other programs' exports may have nulls and keys of their own.

    With `may_add`, a whole profile, as only this platform exports it, brings its character if the world lacks it.
    """
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Refusal("The body must be a JSON array of profiles.")
    updated = {}
    with runs.locked(world) as world:
        rows = {row.npc_id: row for row in world.profiles.all()}
        for position, item in enumerate(clean(items)):
            npc_id = str(item.get("npc_id"))
            if npc_id not in rows and may_add and item.keys() >= Profile.model_fields.keys():
                _check_room(len(rows))
                rows[npc_id] = NpcProfile(world=world)
            if not (row := rows.get(npc_id)):
                continue
            given = {key: item[key] for key in Profile.model_fields if item.get(key) is not None}
            try:
                _write_profile(row, definitions.profile_of(row) | given)
            except Invalid as invalid:
                raise Invalid(problem.under(position) for problem in invalid.problems) from None
            updated[row.npc_id] = row
        runs.refresh(world)
    return list(updated)


def _check_room(characters: int) -> None:
    if characters >= limits.REPERTORY_MAX_WORLD_CHARACTERS:
        raise Refusal(f"The limit is {limits.REPERTORY_MAX_WORLD_CHARACTERS:,} characters a world.")


def add_character(world: World, values: dict[str, Any]) -> str:
    with runs.locked(world) as world:
        taken = set(world.profiles.values_list("npc_id", flat=True))
        _check_room(len(taken))
        if str(values.get("npc_id")) in taken:
            raise Conflict(f"There is a character with the id '{values['npc_id']}' already.")
        stem = "npc_" + (slugify(str(values.get("name")))[:30].replace("-", "_") or "new")
        ids = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2))]
        row = NpcProfile(world=world)
        _write_profile(row, {"npc_id": next(each for each in ids if each not in taken)} | values)
        runs.refresh(world)
    return row.npc_id


def remove_characters(world: World, npc_ids: list[str]) -> None:
    with runs.locked(world) as world:
        for npc_id in npc_ids:
            profile_row(world, npc_id).delete()
            runs.submit(world, {"kind": "forget", "who": npc_id})
        runs.refresh(world)


def paint(world: World, tiles: list[tuple[int, int, str]]) -> None:
    with runs.locked(world) as world:
        shape = {name: getattr(world, name) for name in ("seed", "width", "height", "terrain")}
        ground = list(land.terrain(parse(definitions.Definition, shape)))
        for x, y, letter in tiles:
            if x >= world.width or y >= world.height:
                raise Refusal(f"({x}, {y}) is off the map, which is {world.width} by {world.height}.")
            ground[y * world.width + x] = letter
        world.terrain = [
            "".join(ground[top : top + world.width]) for top in range(0, len(ground), world.width)
        ]
        world.save()
        runs.refresh(world)
