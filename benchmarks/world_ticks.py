"""How long a tick takes, from claiming the run to committing it to SQLite. `python -m benchmarks.world_ticks`"""

import argparse
import os
import tempfile
import time
from statistics import median, quantiles

import django

from config.cli import tune_interpreter


class Village:
    """A running world whose ticks are taken one at a time, through the real engine."""

    def __init__(self, slug: str, people: int | None = None) -> None:
        from world import definitions, runs
        from world.models import World
        from world.rules import language

        cast = [profile.model_dump() for profile in language.cast("en")]
        crowd = [cast[n % 9] | {"npc_id": f"npc_{n}", "name": f"Villager {n}"} for n in range(people or 0)]
        size = {"width": 100, "height": 100, "characters": crowd} if people else {}
        self.world = World()
        definitions.write(
            self.world, definitions.WorldShape(slug=slug, settings={"world_tick_seconds": 3600}, **size)
        )
        self.run_id = runs.current(self.world).pk
        self.command(command="resume")

    def command(self, **control: object) -> None:
        from world import runs

        runs.submit(self.world, {"kind": "control", **control})
        self.advance()

    def advance(self) -> None:
        from core.runs import engine
        from core.runs.wakeups import Wakeup

        engine.advance(Wakeup("run", str(self.run_id), "ticks"))

    @property
    def tick(self) -> int:
        from world.models import Timeline

        return Timeline.objects.values_list("tick", flat=True).get(pk=self.run_id)

    def skip_to(self, tick: int) -> None:
        while self.tick < tick:
            self.command(command="fast_forward", value=min(1000, tick - self.tick))

    def timed_tick(self) -> tuple[float, float]:
        """Milliseconds on the clock, and on the processor, which other work on the machine affects less."""
        from django.utils import timezone

        from core.runs.models import Run

        run, before = Run.objects.get(id=self.run_id), self.tick
        Run.objects.filter(id=run.id).update(state=run.state | {"ticked": 0}, wake_at=timezone.now())
        began, used = time.perf_counter(), time.thread_time()
        self.advance()
        taken, used = time.perf_counter() - began, time.thread_time() - used
        assert self.tick == before + 1
        return taken * 1000, used * 1000


def compare(ticks: int, villages: dict[str, Village]) -> None:
    """Ticks alternate between the villages, so that each meets the same load on the machine."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in villages}
    for _ in range(ticks):
        for name, village in villages.items():
            times[name].append(village.timed_tick())
    rows = {
        name: [
            figure
            for column in zip(*taken, strict=True)
            for figure in (median(column), quantiles(column, n=20)[-1])
        ]
        for name, taken in times.items()
    }
    rows["  ratio"] = [last / first for first, last in zip(*rows.values(), strict=True)]
    for name, row in rows.items():
        print(f"{name:38}", *(f"{figure:11.2f}" for figure in row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=96)
    ticks = parser.parse_args().ticks
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        os.environ |= {
            "REPERTORY_DATA": folder,
            "REPERTORY_MODEL": "",
            "DJANGO_SETTINGS_MODULE": "config.settings",
        }
        django.setup()
        tune_interpreter()
        from django.core.management import call_command

        from core.runs.wakeups import courier

        call_command("migrate", verbosity=0)
        courier.local = lambda wakeup: None
        print(
            f"{'milliseconds':38}", *(f"{name:>11}" for name in ("median", "95th", "CPU median", "CPU 95th"))
        )
        small, large = Village("small", 100), Village("large", 1000)
        compare(ticks, {"100 characters": small, "1,000 characters": large})
        compare(ticks, {"1,000 characters": large, "5,000 characters": Village("largest", 5000)})
        young, old = Village("young"), Village("old")
        young.skip_to(100)
        old.skip_to(100 + 48 * 207)  # the same hour of the day, just past tick 10,000
        compare(ticks, {"default world from tick 100": young, "default world from tick 10,036": old})


if __name__ == "__main__":
    main()
