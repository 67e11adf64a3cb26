"""Search at 10,000 and 100,000 passages, the server's memory, and a turn's time while documents are indexed.

python -m benchmarks.knowledge.scale [--postgres] [--passages 100000]

Texts and vectors are made up: words follow Zipf's law, and a text's vector is the sum of its words'.
"""

import argparse
import contextlib
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.knowledge import sets
from benchmarks.processes import cpu_seconds
from tests.support.chats import Chat
from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Provider
from tests.support.sites import ok

WORDS = 50_000
PASSAGE_WORDS = 60
SECTIONS = 10  # to a document
DIMENSIONS = 384
SEARCHES = 200
ROUNDS = 3


class Corpus:
    def __init__(self) -> None:
        self.chance = np.random.default_rng(0)
        letters = self.chance.integers(ord("a"), ord("z") + 1, (WORDS, 7), np.uint8)
        self.words = [row.tobytes().decode() for row in letters]
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.shares = np.cumsum(1 / np.arange(50, WORDS + 50))  # the commonest would be stop words
        self.vectors = self.chance.integers(-1, 2, (WORDS, DIMENSIONS), np.int8)

    def passage(self) -> str:
        drawn = np.searchsorted(self.shares, self.chance.random(PASSAGE_WORDS) * self.shares[-1])
        return "The " + " ".join(self.words[number] for number in drawn)

    def embed(self, text: str) -> list[int]:
        known = [self.numbers[word] for word in text.split() if word in self.numbers]
        return self.vectors[known or [0]].sum(axis=0).tolist()

    def add(self, site: Deployment, slug: str, count: int) -> list[str]:
        """Returns the passages."""
        passages = [self.passage() for _ in range(count)]
        sections = [f"## Part {number}\n\n{text}" for number, text in enumerate(passages)]
        documents = [{"text": "\n\n".join(sections[at : at + SECTIONS])} for at in range(0, count, SECTIONS)]
        site.load({"knowledge": [{"slug": slug}]})
        for start in range(0, len(documents), 500):
            ok(site.api.post(f"knowledge/{slug}/documents", json=documents[start : start + 500]))
        return passages

    def question(self, passage: str) -> str:
        return " ".join(self.chance.choice(passage.split(), 6, replace=False))


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def peak_megabytes(site: Deployment) -> float:
    """Of the largest of its processes."""
    statuses = [Path(f"/proc/{each.pid}/status").read_text() for each in site.processes]
    return max(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) * 1024 / 1e6


def measure_turns(site: Deployment, corpus: Corpus) -> None:
    """With the built-in embedding model, which is the dearest way to index. Idle and busy spells alternate."""

    def turns() -> list[float]:
        times = []
        for _ in range(10):
            chat = Chat(site, "shop")
            for text in ("I'd like two large hoodies", "How much is shipping?", "ada@example.com"):
                times.append(milliseconds(lambda: chat.say(text)))  # noqa: B023
        return times

    sets.wait_until_indexed(site, "shop-help")
    turns()
    idle = []
    busy = []
    for _ in range(ROUNDS):
        idle += turns()
        corpus.add(site, "busy", 2000)
        busy += turns()
        assert site.get("knowledge/busy/status")["pending"], "indexing ended before the turns did"
        ok(site.api.delete("knowledge/busy"))
    usual = statistics.median(idle)
    during = statistics.median(busy)
    print(
        f"A turn: {usual:.0f} ms, and {during:.0f} ms during indexing: {during / usual:.2f} times", flush=True
    )


def measure_search(site: Deployment, corpus: Corpus, large: int) -> None:
    """The two bases are searched in turn, each question with two earlier messages."""
    bases = {f"size-{size}": corpus.add(site, f"size-{size}", size) for size in (large // 10, large)}
    for slug in bases:
        sets.wait_until_indexed(site, slug)
        site.wait(site.get(f"knowledge/{slug}/status")["run"], seconds=3600)  # pgvector's copy comes last
    print(f"Indexed in {cpu_seconds(site.processes):.0f} s of the server's processor time", flush=True)
    times: dict[str, list[float]] = {slug: [] for slug in bases}
    found = dict.fromkeys(bases, 0)
    for _ in range(SEARCHES):
        for slug, passages in bases.items():
            wanted = passages[corpus.chance.integers(len(passages))]
            query, *history = (corpus.question(wanted) for _ in range(3))
            began = time.perf_counter()
            results = site.post(f"knowledge/{slug}/search", query=query, history=history)["results"]
            times[slug].append((time.perf_counter() - began) * 1000)
            found[slug] += results[0]["text"] == wanted
    for slug, each in times.items():
        slowest = statistics.quantiles(each, n=20)[-1]
        print(f"{slug}: median {statistics.median(each):.1f} ms, p95 {slowest:.1f} ms, ", end="")
        print(f"right passage first in {found[slug]} of {SEARCHES}")
    small, big = map(statistics.median, times.values())
    print(f"Ratio {big / small:.2f}; peak memory {peak_megabytes(site):.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="with pgvector, in place of SQLite")
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    corpus = Corpus()
    with contextlib.ExitStack() as stack:
        servers = [Postgres(pgvector=True), Redis()] if options.postgres else []
        for server in servers:
            stack.callback(server.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        site = stack.enter_context(Deployment(folder, *servers, **sets.SETTINGS)).start()
        measure_turns(site, corpus)
        provider = stack.enter_context(Provider())
        provider.embed = corpus.embed
        site.use_model(provider, "made-up", default_for="embedding")
        measure_search(site, corpus, options.passages)


if __name__ == "__main__":
    main()
