"""Which of 150 journeys a message starts, with no model.

    python -m benchmarks.journeys_activation CLINC150.json [--trial]

The file has `examples` for each intent, `queries` as [text, intent], and `out_of_scope` texts. `strays.txt` adds
model-written messages that are near an intent and belong to none. Thresholds are chosen on the even rows of each,
which `--trial` shows; the figures come from the odd rows.
"""

import argparse
import json
import time
from pathlib import Path

from tests.support.standalone import start_django

embedder = start_django(embeddings=True)

from django.core.management import call_command  # noqa: E402

from journeys.rules import commands, pipeline  # noqa: E402
from tests.support.tabletop import Table, release  # noqa: E402


class CountingTable(Table):
    embedded = set()  # the texts that were ranked by their meaning

    def rank(self, name, groups, text, limit=10, embed=True):
        if embed:
            self.embedded.add(text)
        return super().rank(name, groups, text, limit, embed)


def understand(agent, text):
    """The journey that the message starts, if any, and the shortlist."""
    understanding = pipeline.understand(CountingTable(agent, embedder=embedder).context(text), [])
    started = [command.journey for command in understanding.of(commands.StartJourney)]
    return next(iter(started), None), understanding.candidates


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--trial", action="store_true")
    options = parser.parse_args()
    rows = slice(0 if options.trial else 1, None, 2)
    data = json.loads(options.data.read_text())

    call_command("migrate", "matching", verbosity=0)
    agent = release(
        [
            {"slug": slug, "examples": texts, "states": {"start": {}}}
            for slug, texts in data["examples"].items()
        ]
    )
    understand(agent, "warm up")

    queries = data["queries"][rows]
    began = time.process_time()
    outcomes = [(*understand(agent, text), intent) for text, intent in queries]
    seconds = (time.process_time() - began) / len(queries)
    decided = [started == intent for started, _, intent in outcomes if started]
    listed = sum(intent in shortlist for _, shortlist, intent in outcomes)
    print(
        f"{len(queries)} queries: {len(decided) / len(queries):.1%} decided, "
        f"{sum(decided) / len(decided):.1%} of those right, {listed / len(queries):.1%} in the shortlist, "
        f"{seconds * 1000:.1f} ms of processor time each"
    )
    spared = sum(text not in CountingTable.embedded for text, _ in queries)
    print(f"{spared / len(queries):.1%} were settled by their words, with no embedding")
    strays = {
        "out-of-scope queries": data["out_of_scope"],
        "near misses": Path(__file__).with_name("strays.txt").read_text().splitlines(),
    }
    for name, texts in strays.items():
        accepted = sum(bool(understand(agent, text)[0]) for text in texts[rows])
        print(f"{accepted} of {len(texts[rows])} {name} accepted")


if __name__ == "__main__":
    main()
