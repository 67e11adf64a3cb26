"""Which of 150 journeys a message starts, with no model.

    python -m benchmarks.journeys_activation CLINC150.json

The file has `examples` for each intent, `queries` as [text, intent], and `out_of_scope` texts.
"""

import json
import sys
import time
from pathlib import Path

from tests.support.standalone import start_django

embedder = start_django(embeddings=True)

from django.core.management import call_command  # noqa: E402

from journeys.rules import listening  # noqa: E402
from journeys.rules.definition.release import Script  # noqa: E402
from tests.support.tabletop import Table  # noqa: E402


def main(path):
    call_command("migrate", "matching", verbosity=0)
    data = json.loads(Path(path).read_text())
    journeys = [
        {"slug": slug, "examples": texts, "states": {"start": {}}} for slug, texts in data["examples"].items()
    ]
    table = Table(Script({"agent": {"slug": "clinc", "journeys": journeys}, "tools": {}}), embedder=embedder)
    listening.listen(table.scene("warm up"))
    began = time.process_time()
    heard = [(listening.listen(table.scene(text)), intent) for text, intent in data["queries"]]
    each = (time.process_time() - began) / len(heard)
    for name, part in {"all": heard, "even half": heard[::2], "odd half": heard[1::2]}.items():
        decided = [decision.start == intent for decision, intent in part if decision.start]
        listed = sum(intent in decision.candidates for decision, intent in part)
        print(
            f"{name}: {len(decided) / len(part):.1%} decided, {sum(decided) / len(decided):.1%} of those right, "
            f"{listed / len(part):.1%} in the shortlist"
        )
    accepted = [bool(listening.listen(table.scene(text)).start) for text in data["out_of_scope"]]
    print(
        f"{sum(accepted) / len(accepted):.1%} of out-of-scope accepted; {each * 1000:.1f} ms of CPU a query"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
