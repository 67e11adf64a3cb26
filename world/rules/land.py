"""The map: seeded terrain, what grows on it, and where people live."""

from math import cos, hypot, pi, sin
from random import Random

from world.rules.definition import RESOURCES, Definition
from world.rules.state import Character, State

BARE = "."
LETTERS = {resource: resource[0] for resource in RESOURCES}
NAMES = {letter: resource for resource, letter in LETTERS.items()}
# For each terrain, the running odds of each resource.
GROWTH = {"f": (("w", 0.6), ("h", 0.92)), "r": (("s", 0.7), ("o", 0.85)), "g": (("f", 0.1),), "o": ()}
PATCHES = "frffrf"
REGION = 20
LANE = 9
FARTHEST_LOOK = 12


def terrain(definition: Definition) -> str:
    """The painted map, or forests and rocks in a loose ring around the middle of each region."""
    if definition.terrain:
        return "".join(definition.terrain)
    width, height, random = definition.width, definition.height, Random(f"{definition.seed}:terrain")
    tiles = [["g"] * width for _ in range(height)]
    across, down = max(1, round(width / REGION)), max(1, round(height / REGION))
    for region in range(across * down):
        turn = random.uniform(0, 2 * pi)
        for number, kind in enumerate(PATCHES):
            angle, reach = turn + 2 * pi * number / len(PATCHES), random.uniform(0.33, 0.43)
            x = (region % across + 0.5 + reach * cos(angle)) * width / across
            y = (region // across + 0.5 + reach * sin(angle)) * height / down
            size = random.uniform(2.3, 3.1) if kind == "f" else random.uniform(1.8, 2.4)
            _patch(tiles, random, kind, (x, y), size * min(1, min(width, height) / REGION))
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
    laid, random = terrain(world.definition), Random(f"{world.definition.seed}:growth")
    start = world.index(*player_start(world))
    kinds, amounts = [], []
    for index, ground in enumerate(laid):
        roll = random.random()
        if keep and world.terrain[index] == ground:
            kind = world.kinds[index]
            amount = min(world.amounts[index], cap(world, kind))
        else:
            kind = next((letter for letter, odds in GROWTH[ground] if roll < odds and index != start), BARE)
            amount = cap(world, kind)
        kinds.append(kind)
        amounts.append(amount)
    world.terrain, world.kinds, world.amounts = laid, "".join(kinds), amounts


def cap(world: State, letter: str) -> int:
    return 0 if letter == BARE else world.rules.caps[NAMES[letter]]  # type: ignore[index]


def regrow(world: State) -> None:
    gain = world.rules.rain_regrow if world.weather == "rainy" else world.rules.regrow
    caps = {letter: cap(world, letter) for letter in (*NAMES, BARE)}
    pairs = zip(world.kinds, world.amounts, strict=True)
    world.amounts = [amount + gain if amount + gain < caps[kind] else caps[kind] for kind, amount in pairs]


def player_start(world: State) -> tuple[int, int]:
    return world.exchange[0] + 2, world.exchange[1] + 2


def find_home(world: State, taken: set[tuple[int, int]]) -> tuple[int, int]:
    """The first few homes ring the town; later ones spread over the map. Bare grass is preferred."""
    number, random = len(taken), Random(f"{world.definition.seed}:home:{len(taken)}")
    for attempt in range(40):
        if number < LANE:
            angle = 2 * pi * (number + random.uniform(-1, 1) * attempt / 40) / LANE
            reach = 3.7 + random.uniform(-1, 1) * attempt / 30
            x, y = (
                round(world.exchange[0] + reach * cos(angle)),
                round(world.exchange[1] + reach * sin(angle)),
            )
        else:
            x, y = random.randrange(world.width), random.randrange(world.height)
        x, y = max(0, min(x, world.width - 1)), max(0, min(y, world.height - 1))
        index = world.index(x, y)
        free = (x, y) not in taken and (x, y) != player_start(world)
        if free and world.terrain[index] == "g" and world.kinds[index] == BARE:
            break
    return x, y


def nearest(world: State, person: Character, resource: str, radius: int) -> int | None:
    """The closest tile in sight that has some of the resource."""
    letter, best, best_distance = LETTERS[resource], None, radius + 1
    left, right = max(0, person.x - radius), min(world.width, person.x + radius + 1)
    find, amounts, width = world.kinds.find, world.amounts, world.width
    for y in range(max(0, person.y - radius), min(world.height, person.y + radius + 1)):
        if y - person.y >= best_distance:  # no later row can be closer
            break
        row = y * width
        index = find(letter, row + left, row + right)
        while index >= 0:
            if amounts[index] and (distance := person.distance(index - row, y)) < best_distance:
                best, best_distance = index, distance
            index = find(letter, index + 1, row + right)
    return best
