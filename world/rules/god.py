"""The god: its two powers, and how the weather changes when there is no model."""

from world.rules import land
from world.rules.actions import checks
from world.rules.records import Json
from world.rules.schema import RESOURCES, WEATHERS
from world.rules.state import State

POWERS = ("set_weather", "spawn_resource")
# After each kind of weather, the odds of each of `WEATHERS`.
FORECAST = {"sunny": (4, 5, 1), "rainy": (7, 1, 2), "storm": (6, 4, 0)}
SHORT_CALM_TICKS = 24
LONG_CALM_TICKS = 48


def decide(world: State, decision: Json) -> None:
    if checks.choice(world, decision, "action", POWERS) == "set_weather":
        _set_weather(world, decision)
    else:
        _spawn_resource(world, decision)
    if isinstance(commentary := decision.get("commentary"), str) and commentary.strip():
        world.god["commentary"] = commentary.strip()[: checks.LONGEST_MESSAGE]
        world.emit("god_commentary", None, {"commentary": world.god["commentary"]})


def _set_weather(world: State, decision: Json) -> None:
    world.weather = checks.choice(world, decision, "weather", WEATHERS)
    calm = SHORT_CALM_TICKS if world.weather == "storm" else LONG_CALM_TICKS
    world.god["calm"] = world.tick + calm
    world.emit("weather_changed", None, {"weather": world.weather}, weather=world.word(world.weather))


def _spawn_resource(world: State, decision: Json) -> None:
    resource = checks.choice(world, decision, "resource_type", RESOURCES)
    x = checks.whole(world, decision, "x", 0, world.width - 1)
    y = checks.whole(world, decision, "y", 0, world.height - 1)
    qty = checks.quantity(world, decision, "quantity", 5)
    index = world.index(x, y)
    letter = land.LETTERS[resource]
    before = world.amounts[index] if world.kinds[index] == letter else 0
    world.kinds = world.kinds[:index] + letter + world.kinds[index + 1 :]
    world.amounts[index] = min(before + qty, land.cap(world, letter))
    world.map_changed()
    metadata = {"resource_type": resource, "x": x, "y": y, "qty": world.amounts[index] - before}
    world.emit("resource_spawned", None, metadata, item=world.word(resource))


def follow_routine(world: State) -> None:
    """Change the weather now and then. Weather that somebody chose is left alone for longer."""
    if world.tick < world.god.get("calm", LONG_CALM_TICKS):
        return
    weather = world.random.choices(WEATHERS, FORECAST[world.weather])[0]
    if weather != world.weather:
        commentary = world.random.choice(world.phrases["sky"][weather])
        decide(world, {"action": "set_weather", "weather": weather, "commentary": commentary})
    calm = world.random.randint(SHORT_CALM_TICKS, LONG_CALM_TICKS)
    if weather != "sunny":
        calm //= 3
    world.god["calm"] = world.tick + calm
