"""The map: seeded terrain, what grows on it, and where people live."""

from math import cos, hypot, pi, sin
from random import Random

from world.rules.schema import RESOURCES, Definition
from world.rules.state import State

BARE = "."
LETTERS = {resource: resource[0] for resource in RESOURCES}
NAMES = {letter: resource for resource, letter in LETTERS.items()}
# For each terrain, the running odds of each resource.
GROWTH = {"f": (("w", 0.6), ("h", 0.92)), "r": (("s", 0.7), ("o", 0.85)), "g": (("f", 0.1),), "o": ()}
PATCHES = "frffrf"  # the forests and rocks of one region, in order around it
REGION = 20  # tiles a side
HOMES_IN_RING = 9


def terrain(definition: Definition) -> str:
    """The painted map, or forests and rocks in a loose ring around the middle of each region."""
    if definition.terrain:
        return "".join(definition.terrain)
    width = definition.width
    height = definition.height
    random = Random(f"{definition.seed}:terrain")
    tiles = [["g"] * width for _ in range(height)]
    across = max(1, round(width / REGION))
    down = max(1, round(height / REGION))
    for region in range(across * down):
        turn = random.uniform(0, 2 * pi)
        for number, kind in enumerate(PATCHES):
            angle = turn + 2 * pi * number / len(PATCHES)
            reach = random.uniform(0.33, 0.43)
            x = (region % across + 0.5 + reach * cos(angle)) * width / across
            y = (region // across + 0.5 + reach * sin(angle)) * height / down
            size = random.uniform(2.3, 3.1) if kind == "f" else random.uniform(1.8, 2.4)
            _patch(tiles, random, kind, (x, y), size * min(1, min(width, height) / REGION))
    # The town is three tiles square, with a border of grass.
    for dy in range(-2, 3):
        for dx in range(-2, 3):
            tiles[height // 2 + dy][width // 2 + dx] = "o" if max(abs(dx), abs(dy)) < 2 else "g"
    return "".join(map("".join, tiles))


def _patch(tiles: list[list[str]], random: Random, kind: str, at: tuple[float, float], size: float) -> None:
    for y in range(max(0, int(at[1]) - 4), min(len(tiles), int(at[1]) + 5)):
        for x in range(max(0, int(at[0]) - 4), min(len(tiles[0]), int(at[0]) + 5)):
            if hypot(x - at[0], y - at[1]) < size + random.uniform(-0.5, 0.5):
                tiles[y][x] = kind


def lay_out(world: State, keep: bool) -> None:
    """Lay the definition's terrain. With `keep`, tiles that stay as they were keep what is on them."""
    laid = terrain(world.definition)
    random = Random(f"{world.definition.seed}:growth")
    start = world.index(*player_start(world))
    kinds = []
    amounts = []
    for index, ground in enumerate(laid):
        roll = random.random()  # drawn for every tile, so that painting one changes no other
        if keep and world.terrain[index] == ground:
            kind = world.kinds[index]
            amount = min(world.amounts[index], cap(world, kind))
        else:
            kind = next((letter for letter, odds in GROWTH[ground] if roll < odds and index != start), BARE)
            amount = cap(world, kind)
        kinds.append(kind)
        amounts.append(amount)
    world.terrain = laid
    world.kinds = "".join(kinds)
    world.amounts = amounts
    world.map_changed()


def cap(world: State, letter: str) -> int:
    """The most that a tile can hold of the resource with this letter."""
    if letter == BARE:
        return 0
    return world.rules.caps[NAMES[letter]]  # type: ignore[index]


def regrow(world: State) -> None:
    gain = world.rules.rain_regrow if world.weather == "rainy" else world.rules.regrow
    caps = {letter: cap(world, letter) for letter in (*NAMES, BARE)}
    pairs = zip(world.kinds, world.amounts, strict=True)
    world.amounts = [min(amount + gain, caps[kind]) for kind, amount in pairs]
    world.map_changed()


def player_start(world: State) -> tuple[int, int]:
    return world.exchange[0] + 2, world.exchange[1] + 2


def find_home(world: State, taken: set[tuple[int, int]]) -> tuple[int, int]:
    """The first few homes ring the town; later ones spread over the map. Bare grass is preferred."""
    number = len(taken)
    random = Random(f"{world.definition.seed}:home:{number}")
    for attempt in range(40):
        if number < HOMES_IN_RING:
            angle = 2 * pi * (number + random.uniform(-1, 1) * attempt / 40) / HOMES_IN_RING
            reach = 3.7 + random.uniform(-1, 1) * attempt / 30
            x = round(world.exchange[0] + reach * cos(angle))
            y = round(world.exchange[1] + reach * sin(angle))
        else:
            x = random.randrange(world.width)
            y = random.randrange(world.height)
        x = max(0, min(x, world.width - 1))
        y = max(0, min(y, world.height - 1))
        index = world.index(x, y)
        free = (x, y) not in taken and (x, y) != player_start(world)
        if free and world.terrain[index] == "g" and world.kinds[index] == BARE:
            break
    return x, y
