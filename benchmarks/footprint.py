"""The embedded server's time to start, what it uses when idle, and its memory over many turns.

python -m benchmarks.footprint [--turns N]
"""

import argparse
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.load import Customer, installation
from benchmarks.processes import cpu_seconds, megabytes
from tests.support.deployments import Deployment

IDLE_SECONDS, CLIENTS, TURNS_A_SESSION, READINGS = 10, 8, 25, 5


def idle(site: Deployment) -> str:
    time.sleep(3)
    used = cpu_seconds([site.web])
    time.sleep(IDLE_SECONDS)
    return f"{megabytes(site.web):.0f} MB, {(cpu_seconds([site.web]) - used) / IDLE_SECONDS:.1%} of a core"


def converse(site: Deployment) -> None:
    customer = Customer(site)
    for _ in range(TURNS_A_SESSION):
        customer.turn()
    customer.connection.close()


def main(turns: int) -> None:
    with installation(0, REPERTORY_EMBEDDINGS="1") as (site, provider), ThreadPoolExecutor(CLIENTS) as pool:
        site.end(site.web, signal.SIGTERM)
        began = time.monotonic()
        site.start()
        print(f"Ready {time.monotonic() - began:.1f} s after starting")
        print(f"Idle: {idle(site)}", flush=True)
        sessions = turns // READINGS // TURNS_A_SESSION
        for reading in range(1, READINGS + 1):
            began, used = time.monotonic(), cpu_seconds([site.web])
            list(pool.map(converse, [site] * sessions))
            done = sessions * TURNS_A_SESSION
            pace = f"{done / (time.monotonic() - began):.0f} turns a second"
            cost = f"{(cpu_seconds([site.web]) - used) * 1000 / done:.1f} ms CPU a turn"
            print(
                f"After {done * reading:>6,} turns: {megabytes(site.web):.0f} MB ({pace}, {cost})", flush=True
            )
            provider.requests.clear()
        print(f"Idle again: {idle(site)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--turns", type=int, default=10_000)
    main(parser.parse_args().turns)
