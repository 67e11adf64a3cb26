"""Whether a step costs more in a longer plan, and what an item of a loop costs.

    python -m benchmarks.plans_length

Every step calls `calculate`. The figures are this process's processor time, which other work disturbs little.
"""

import statistics
import time

from benchmarks.plans_setup import start_django

REPEATS = 7


def chain(length):
    later = [f"{{{{ steps.s{number} }}}} + 1" for number in range(length - 1)]
    return [
        {"id": f"s{n}", "tool": "calculate", "args": {"expression": text}}
        for n, text in enumerate(["1", *later])
    ]


def loop(length):
    return [
        {
            "id": "each",
            "for_each": f"[1] * {length}",
            "tool": "calculate",
            "args": {"expression": "{{ item }} + 1"},
        }
    ]


def seconds(steps):
    from core.runs import control
    from core.runs.kinds import kind_named
    from core.runs.models import UNFINISHED, Run
    from orchestration.models import Workflow

    Workflow.objects.update_or_create(slug="timed", defaults={"steps": steps})
    began = time.process_time()
    runs = Run.objects.filter(id=control.start(kind_named("workflow").launch("timed", {})).id)
    while runs.filter(status__in=UNFINISHED).exists():
        time.sleep(0.1)
    assert runs.get().status == "succeeded"
    return time.process_time() - began


def main():
    start_django()
    seconds(chain(5))  # warms up
    print(f"| Median of {REPEATS}, seconds | Short | Ten times as long | Ratio |\n| --- | --- | --- | --- |")
    for label, shape, length in [("A chain of 50 steps", chain, 50), ("A loop over 100 items", loop, 100)]:
        pairs = [(seconds(shape(length)), seconds(shape(10 * length))) for _ in range(REPEATS)]
        short, long = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {label} | {short:.2f} | {long:.2f} | {long / short:.1f} |", flush=True)


if __name__ == "__main__":
    main()
