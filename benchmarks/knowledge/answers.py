"""What an agent says to questions that its documents answer, and to those that they do not.

python -m benchmarks.knowledge.answers [--mtrag JSON] [--model URL NAME] [--sample N]

Without --mtrag it asks the held-out help centres. A question's earlier turns are played with an operator
giving the set's own replies, so that the model is called for the last one alone.
"""

import argparse
import itertools
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.knowledge import sets
from journeys.turn_events import ends_turn
from tests.support.chats import Chat
from tests.support.deployments import Deployment
from tests.support.sites import Site, ok

WAIT_SECONDS = 3000
Asked = tuple[sets.Collection, sets.Question]


def sample(collections: list[sets.Collection], size: int | None) -> list[Asked]:
    """As many answerable questions as unanswerable ones, shuffled together."""
    chance = random.Random(0)
    every = [(collection, question) for collection in collections for question in collection.questions]
    chosen = []
    for is_answerable in (True, False):
        alike = [each for each in every if bool(each[1].right) == is_answerable]
        chosen += chance.sample(alike, min(size or len(alike), len(alike)))
    chance.shuffle(chosen)
    return chosen


def ask(site: Site, agent: str, question: sets.Question) -> Chat:
    chat = Chat(site, agent)
    *earlier, last = question.messages
    if earlier:
        site.post(f"sessions/{chat.id}/takeover")
        for message, reply in itertools.zip_longest(earlier, question.replies):
            chat.say(message)
            if reply:
                site.post(f"sessions/{chat.id}/replies", text=reply)
        site.post(f"sessions/{chat.id}/handback")
    sent = ok(site.api.post(f"sessions/{chat.id}/messages?wait=0", json={"text": last}))
    while not (ends := [each for each in site.events(chat.id) if ends_turn(each, sent["id"])]):
        time.sleep(1)  # a slow model may take longer than a request can wait
    chat.turns.append(ends[0]["data"]["turn"])
    return chat


def outcome(collection: sets.Collection, question: sets.Question, chat: Chat) -> str:
    if sources := chat.turn.get("sources"):
        names = {source[key] for source in sources for key in ("document", "title")}
        is_right = collection.documents_for(question) & names
        return "answered, with a right source" if is_right else "answered, with no right source"
    if len(chat.labels) == 1:  # the offer of a person
        return "declined"
    if titles := set(chat.labels[:-1]):
        is_right = titles & collection.titles_for(question)
        return "offered titles, with a right one" if is_right else "offered titles, with no right one"
    return "replied with no source"


def measure(site: Site, collections: list[sets.Collection], size: int | None, model: str = "") -> None:
    for collection in collections:
        collection.index(site)
        agent = {"slug": collection.slug, "knowledge": [collection.slug], "models": {"writing": model}}
        site.load({"agents": [agent | {"name": "the help desk"}]})
    counts: Counter[tuple[str, str]] = Counter()
    for collection, question in sample(collections, size):
        chat = ask(site, collection.slug, question)
        kind = "answerable" if question.right else "unanswerable"
        result = outcome(collection, question, chat)
        counts[kind, result] += 1
        state = chat.turn["metadata"]["model"]
        print(f"{kind}, {result} ({state}): {question.messages[-1]!r} -> {chat.message[:300]!r}", flush=True)
    for (kind, result), count in sorted(counts.items()):
        print(f"| {kind} | {result} | {count} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mtrag", type=Path)
    parser.add_argument("--model", nargs=2, metavar=("URL", "NAME"))
    parser.add_argument("--sample", type=int, help="of each kind")
    options = parser.parse_args()
    collections = [sets.mtrag(options.mtrag)] if options.mtrag else sets.held_out_help_centres()
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, **sets.SETTINGS) as site:
        site.start()
        url, name = options.model or ("", "")
        if url:
            site.use_model(url, name, timeout=WAIT_SECONDS)
        measure(site, collections, options.sample, name)


if __name__ == "__main__":
    main()
