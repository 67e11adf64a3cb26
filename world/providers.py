"""Which model a world thinks with."""

from core.llm.presets import PRESETS
from core.llm.targets import Target, choose
from world import definitions
from world.models import World

GEMINI = PRESETS["gemini"].base_url
# Google has shut the default down. Clients and stored worlds know it by that name, so it stays in the
# settings, and stands for an alias that Google keeps current and that costs the same.
SUCCESSORS = {"gemini-2.5-flash": "gemini-flash-lite-latest"}
ACCESS_FIELDS = ("api_key", "key_address", "approved_address")


def address(world: World) -> str:
    """Where a key entered now would be sent."""
    settings = definitions.settings_of(world)
    if settings["llm_provider"] == "local":
        return settings["local_llm_base_url"].rstrip("/")
    return GEMINI


def drop_stray_key(world: World) -> None:
    """Changing the address that a key was entered for clears the key."""
    if world.key_address not in (GEMINI, definitions.settings_of(world)["local_llm_base_url"].rstrip("/")):
        world.api_key = ""
        world.key_address = ""


def approve(world: World) -> None:
    """Let the world call its present address. Only for someone with the `admin` scope."""
    world.approved_address = address(world)


def target(world: World) -> Target | None:
    """The world's own provider once it is set up, and until then the platform's model."""
    settings = definitions.settings_of(world)
    url = address(world)
    key = world.api_key.reveal() if world.key_address == url else ""
    if settings["llm_provider"] == "local" and url == world.approved_address:
        return Target(settings["local_llm_model"], url, settings["local_llm_model"], key)
    if settings["llm_provider"] == "gemini" and key:
        model = SUCCESSORS.get(settings["model_name"], settings["model_name"])
        return Target(model, url, model, key, "gemini")
    return choose("writing", world.model or None)
