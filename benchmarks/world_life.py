"""Does the village stay alive with no model? `python -m benchmarks.world_life`"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean

from pydantic_core import to_json

from world.rules import frames, inputs, language, market, tick
from world.rules.schema import Definition
from world.rules.state import State

KINDS = {
    "npc_gathered": "gather",
    "npc_crafted": "craft",
    "npc_sold": "sell",
    "npc_traded": "trade",
    "trade_accepted": "trade",
    "npc_slept": "sleep",
}


@dataclass
class Life:
    done: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    longest_still: int = 0  # ticks that anyone spent on one tile
    most_at_bound: float = 0  # the share of ticks, for the worst price

    def total(self, kind: str) -> int:
        return sum(counts[kind] for counts in self.done.values())

    def fewest(self, kind: str) -> int:
        return min(counts[kind] for counts in self.done.values())


def default_world(seed: int = 1) -> State:
    return inputs.create(Definition(seed=seed, characters=language.cast("en")))


def live(seed: int, ticks: int) -> Life:
    world, life, at_bound = default_world(seed), Life(), Counter[str]()
    moved = {world.name(person.id): 0 for person in world.npcs}
    life.done.update({name: Counter() for name in moved})
    for _ in range(ticks):
        tick.advance(world)
        for event in world.take_outcome().events:
            if event["type"] == "npc_moved":
                moved[event["actor"]] = world.tick
            elif event["type"] in KINDS:
                life.done[event["actor"]][KINDS[event["type"]]] += 1
        life.longest_still = max(life.longest_still, world.tick - min(moved.values()))
        at_bound.update(
            item for item in world.rules.prices if market.price(world, item) in market.bounds(world, item)
        )
    life.most_at_bound = max(at_bound.values(), default=0) / ticks
    return life


def frame_sizes(ticks: int) -> tuple[float, float]:
    """The mean bytes of a whole frame and of a delta."""
    world, wholes, deltas = default_world(), [], []
    frame = frames.frame(world, [])
    for _ in range(ticks):
        tick.advance(world)
        previous, frame = frame, frames.frame(world, world.take_outcome().events)
        wholes.append(len(to_json(frame)))
        deltas.append(len(to_json(frames.delta(previous, frame))))
    return mean(wholes), mean(deltas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    kinds = list(dict.fromkeys(KINDS.values()))
    print("seed", *(f"{kind:>7}" for kind in kinds), "longest still", "at a bound", sep="  ")
    for seed in range(1, options.seeds + 1):
        life = live(seed, options.ticks)
        counts = (f"{life.total(kind):7}" for kind in kinds)
        print(f"{seed:4}", *counts, f"{life.longest_still:13}", f"{life.most_at_bound:10.1%}", sep="  ")
    print("A frame averages {:,.0f} bytes whole and {:,.0f} as a delta.".format(*frame_sizes(options.ticks)))


if __name__ == "__main__":
    main()
