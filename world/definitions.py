"""A world's rows as one checked document, and back."""

import functools
from typing import Any, Self

from django.conf import settings
from pydantic import model_validator

from core.runs.models import Definition as StoredDefinition
from core.schema import Slug, Title
from world.models import NpcProfile, World
from world.rules import language
from world.rules.schema import Definition, Profile, Settings

OWN_FIELDS = ("slug", "name", "model", "seed", "language", "width", "height", "terrain")


class WorldShape(Definition):
    """A world in a bundle. Without `characters` it has the nine villagers, in its language."""

    slug: Slug
    name: Title = ""
    model: Title = ""

    @model_validator(mode="after")
    def check_limits_and_fill_in(self) -> Self:
        side = settings.REPERTORY_MAX_WORLD_SIDE
        people = settings.REPERTORY_MAX_WORLD_CHARACTERS
        if max(self.width, self.height) > side:
            raise ValueError(f"the limit is {side} by {side} tiles")
        if len(self.characters) > people:
            raise ValueError(f"the limit is {people:,} characters")
        if "characters" not in self.model_fields_set:
            self.characters = language.cast(self.language)
        if "player_name" not in self.settings.model_fields_set:
            self.settings.player_name = language.phrases(self.language)["words"]["player"]
        return self

    def plain(self) -> dict[str, Any]:
        """Defaults that depend on the language are always written out."""
        data = super().plain()
        named = data.get("settings", {}) | {"player_name": self.settings.player_name}
        return {"slug": self.slug} | data | {"settings": named, "characters": data.get("characters", [])}


def profile_of(row: NpcProfile) -> dict[str, Any]:
    return {name: getattr(row, name) for name in Profile.model_fields}


def settings_of(world: World) -> dict[str, Any]:
    return Settings().model_dump() | world.settings


def document(world: World) -> dict[str, Any]:
    characters = list(NpcProfile.objects.filter(world=world).values(*Profile.model_fields))
    own = {name: getattr(world, name) for name in OWN_FIELDS}
    return own | {"rules": world.rules, "settings": world.settings, "characters": characters}


def write(world: World, item: WorldShape) -> None:
    for name in OWN_FIELDS:
        setattr(world, name, getattr(item, name))
    world.rules = item.rules.plain()
    world.settings = item.settings.model_dump()
    world.save()
    # Rows keep their ids, so that links to their admin pages still work.
    ids = dict(world.profiles.values_list("npc_id", "id"))
    world.profiles.all().delete()
    NpcProfile.objects.bulk_create(
        NpcProfile(id=ids.get(profile.npc_id), world=world, position=position, **profile.model_dump())
        for position, profile in enumerate(item.characters)
    )


def store(world: World) -> str:
    """Freeze what the rules need, with every default written out, and return its digest."""
    content = {name: value for name, value in document(world).items() if name in Definition.model_fields}
    return StoredDefinition.store(Definition.model_validate(content).model_dump(mode="json"))


@functools.lru_cache(maxsize=16)
def load(digest: str) -> Definition:
    return Definition.model_validate(StoredDefinition.load(digest))
