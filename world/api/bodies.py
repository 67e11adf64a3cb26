"""The request bodies that `editing` checks, described for the OpenAPI document."""

from pydantic import ConfigDict, Field, RootModel
from typing_extensions import TypedDict

from world.rules.records import Json
from world.rules.schema import Profile, Settings


def _as_changes(schema: Json) -> None:
    """A key that is left out keeps its value, so none is required and none has a default."""
    schema.pop("required", None)
    for field in schema["properties"].values():
        field.pop("default", None)


def _as_import(schema: Json) -> None:
    """Null is the same as leaving a key out."""
    _as_changes(schema)
    fields = schema["properties"]
    schema["properties"] = {name: {"anyOf": [field, {"type": "null"}]} for name, field in fields.items()}


class SettingsChanges(Settings):
    """Settings that are left out stay as they are."""

    model_config = ConfigDict(json_schema_extra=_as_changes)

    api_key: str | None = Field(
        "", max_length=10_000, description="Null clears the key, and empty text keeps it."
    )
    api_key_set: bool = Field(False, description="Ignored, so that what was read can be sent back.")
    simulation_running: bool = Field(False, description="Ignored, so that what was read can be sent back.")


class ProfileChanges(Profile):
    """Fields that are left out stay as they are. `npc_id` is ignored."""

    model_config = ConfigDict(json_schema_extra=_as_changes)


class NewCharacter(Profile):
    """Without an `npc_id`, one is made from the name."""

    model_config = ConfigDict(json_schema_extra={"required": ["name"]})


class ImportedProfile(Profile):
    """Changes to the character with this `npc_id`. Nulls and unknown keys are ignored."""

    model_config = ConfigDict(extra="ignore", json_schema_extra=_as_import)


class ImportedProfiles(RootModel[list[ImportedProfile]]):
    pass


class MemoriesToDelete(TypedDict):
    npc_id: str
