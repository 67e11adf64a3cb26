"""How often search finds the right passage, through the REST API, with the built-in embedding model.

python -m benchmarks.knowledge.search [MTRAG_JSON]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.knowledge import sets
from tests.support.deployments import Deployment
from tests.support.sites import Site


def measure(site: Site, collection: sets.Collection) -> None:
    collection.index(site)
    parts: dict[str, Counter[str]] = defaultdict(Counter)
    for question in (each for each in collection.questions if each.right):
        right = [question.is_right(result) for result in collection.search(site, question)["results"]]
        parts[question.part].update(questions=1, first=int(any(right[:1])), in_five=int(any(right)))
    if len(parts) > 1:
        parts["all"] = sum(parts.values(), Counter())
    for part, counts in parts.items():
        shares = [
            f"{counts[name]} ({counts[name] / counts['questions']:.1%})" for name in ("first", "in_five")
        ]
        print(f"| {collection.slug}, {part} | {counts['questions']} | {' | '.join(shares)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mtrag", type=Path, nargs="?")
    mtrag = parser.parse_args().mtrag
    print("| Set | Questions | Right passage first | In the first five |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, **sets.SETTINGS) as site:
        site.start()
        for collection in [*([sets.mtrag(mtrag)] if mtrag else []), *sets.help_centres()]:
            measure(site, collection)


if __name__ == "__main__":
    main()
