"""The embedded server's processor time for a weather turn and for a workflow's step, beside an earlier release.

python -m benchmarks.processor [--earlier CHECKOUT] [--rounds N]

Both servers run at once, with default settings, and take turns. The time is that of the whole server process,
from the request to the reply.
"""

import argparse
import contextlib
import functools
import statistics
import tempfile
import time
from collections.abc import Callable

from benchmarks import plans
from benchmarks.processes import cpu_seconds
from benchmarks.weather import Asker
from tests.support.deployments import ROOT, Deployment
from tests.support.scripted import Service

TURNS = 60


@functools.cache
def asker_of(site: Deployment, is_reworded: bool) -> Asker:
    """One for all rounds, so that each round goes on to questions that the server does not remember."""
    return Asker(site.port, site.key, is_reworded)


def turns(site: Deployment, is_reworded: bool = False) -> Callable[[], int]:
    asker = asker_of(site, is_reworded)
    sessions = [asker.open() for _ in range(TURNS)]
    return lambda: len([asker.ask(session) for session in sessions])


def chains(site: Deployment, address: str, length: int, count: int) -> Callable[[], int]:
    plans.load(site, address, plans.chain("s", length, 0))
    return lambda: length * len([plans.timed(site) for _ in range(count)])


def milliseconds(site: Deployment, work: Callable[[], int]) -> float:
    time.sleep(0.3)  # what preparing set off in the background
    before = cpu_seconds([site.web])
    count = work()
    return (cpu_seconds([site.web]) - before) * 1000 / count


def main(earlier: str | None, rounds: int) -> None:
    settings = {"REPERTORY_EMBEDDINGS": "1", "REPERTORY_LEASE_SECONDS": "15"}
    with contextlib.ExitStack() as stack:
        address = stack.enter_context(Service()).on("/work", {})
        sites = []
        for checkout in filter(None, [ROOT, earlier]):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            sites.append(stack.enter_context(Deployment(folder, checkout=checkout, **settings)).start())
        workloads: dict[str, Callable[[Deployment], Callable[[], int]]] = {
            "A weather turn": turns,
            "A weather turn in words that must be embedded": lambda site: turns(site, is_reworded=True),
            "A step in a chain of 50 HTTP steps": lambda site: chains(site, address, 50, 3),
        }
        print(f"| Processor ms, median of {rounds} | Now | Earlier | Ratio |\n| --- | --- | --- | --- |")
        for label, prepare in workloads.items():
            taken = [[milliseconds(site, prepare(site)) for site in sites] for _ in range(rounds + 1)]
            now, *before = map(statistics.median, zip(*taken[1:], strict=True))  # the first warms up
            beside = f"{before[0]:.1f} | {now / before[0]:.2f}" if before else "- | -"
            print(f"| {label} | {now:.1f} | {beside} |", flush=True)
        compare_lengths(sites[0], address, rounds)


def compare_lengths(site: Deployment, address: str, rounds: int) -> None:
    """Ten short chains and a long one take turns, so that both meet the same spells of the machine."""
    pairs = [
        [milliseconds(site, chains(site, address, length, 500 // length)) for length in (50, 500)]
        for _ in range(rounds)
    ]
    short, long = map(statistics.median, zip(*pairs, strict=True))
    print(f"\nA chain of 500 HTTP steps costs {10 * long / short:.1f} times a chain of 50.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--earlier", help="a checkout of the release to compare with")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    main(options.earlier, options.rounds)
