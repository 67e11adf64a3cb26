"""How often a fleet's three workers load a running world's state. The least is once.

python -m benchmarks.world_moves
"""

from benchmarks.load import installation
from tests.world.clients import Client

TICKS = 100


def main() -> None:
    with installation(3, REPERTORY_LOG_LEVEL="debug") as (site, _), Client(site) as client:
        site.post("worlds/default/settings", world_tick_seconds=0.2, token_limit=10**9)
        client.play()
        first = client.frame["tick"]
        client.until(lambda frame: frame["tick"] >= first + TICKS, 300)
        loads = site.log.read_text().count("Loading the world's state")
    assert loads, "The workers no longer log a load in these words."
    print(f"{loads} loads in {TICKS} ticks, the first included")


if __name__ == "__main__":
    main()
