from core.access.vault import Sealed
from world import providers
from world.models import World


def test_the_retired_default_is_never_asked_for(site):
    world = World(api_key=Sealed.of("gemini-key"), key_address=providers.GEMINI)
    assert providers.target(world).model == "gemini-flash-lite-latest"

    world.settings = {"model_name": "gemini-3.8-flash"}
    assert providers.target(world).model == "gemini-3.8-flash"
