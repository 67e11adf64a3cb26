"""How often a world moves between a fleet's three workers, each move being a load of its state.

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
        print(f"{site.log.read_text().count('has moved to this worker')} loads in {TICKS} ticks")


if __name__ == "__main__":
    main()
