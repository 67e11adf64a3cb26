"""Village time, worked out from the tick."""

from math import ceil

from world.rules.character import Character
from world.rules.records import Json
from world.rules.state import State


def elapsed(world: State) -> float:
    """Hours since the midnight before day 1."""
    return round(world.rules.start_hour + world.shift + world.tick * world.rules.hours_per_tick, 4)


def hour(world: State) -> float:
    return round(elapsed(world) % 24.0, 4)


def day(world: State) -> int:
    return int(elapsed(world) // 24) + 1


def phase(world: State) -> str:
    now = hour(world)
    rules = world.rules
    if not rules.dawn_hour <= now < rules.night_hour:
        return "night"
    if now < rules.day_hour:
        return "dawn"
    if now < rules.dusk_hour:
        return "day"
    return "dusk"


def time(world: State) -> Json:
    now = hour(world)
    hours, minutes = divmod(int(now * 60 + 0.01), 60)
    text = f"Day {day(world)} {hours:02}:{minutes:02}"
    return {"hour": now, "day": day(world), "phase": phase(world), "time_str": text}


def appetite(world: State, person: Character) -> float:
    """0 just after a meal; from 1 on, the character is hungry."""
    return (world.tick - person.ate) * world.rules.hours_per_tick / world.rules.hungry_hours


def tick_seconds(world: State) -> float:
    return max(0.05, world.settings.world_tick_seconds / world.speed)


def ticks(world: State, seconds: float) -> int:
    """How many ticks span at least this much real time. The rules never read a clock."""
    return max(1, ceil(seconds / tick_seconds(world)))
