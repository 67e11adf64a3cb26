"""The questions that search is measured on, each in a development part and a held-out part."""

import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.sites import Site, ok

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "core" / "knowledge" / "examples"
DEVELOPMENT, HELD_OUT = "development", "held out"
SETTINGS = {
    "REPERTORY_EMBEDDINGS": "1",
    "REPERTORY_LEASE_SECONDS": "60",
    "REPERTORY_TURN_CALL_SECONDS": "3000",
}


@dataclass(frozen=True)
class Question:
    messages: list[str]  # the customer's; the last is the question
    right: set[str]  # the ids or headings of what answers it; empty if nothing does
    part: str
    replies: tuple[str, ...] = ()  # the agent's, between them

    def is_right(self, result: dict) -> bool:
        return bool(self.right & {result["document"], result["title"], *result["headings"]})


@dataclass(frozen=True)
class Collection:
    slug: str
    documents: list[dict]
    questions: list[Question]

    def index(self, site: Site) -> None:
        site.load({"knowledge": [{"slug": self.slug}]})
        ok(site.api.post(f"knowledge/{self.slug}/documents", json=self.documents))
        wait_until_indexed(site, self.slug)

    def documents_for(self, question: Question) -> set[str]:
        """Those that answer it, by id or, where they have none, by title."""
        return {
            each.get("id", each["title"])
            for each in self.documents
            if question.right & {each.get("id"), each["title"]}
            or any(f"# {heading}\n" in each["text"] for heading in question.right)
        }

    def titles_for(self, question: Question) -> set[str]:
        return question.right | {each["title"] for each in self.documents if each.get("id") in question.right}

    def search(self, site: Site, question: Question, limit: int = 5) -> dict:
        *history, query = question.messages
        return site.post(f"knowledge/{self.slug}/search", query=query, history=history, limit=limit)


def wait_until_indexed(site: Site, slug: str) -> None:
    while site.get(f"knowledge/{slug}/status")["pending"]:
        time.sleep(3)


def mtrag(path: Path) -> Collection:
    """Split by the first message, so that turns of one conversation stay in one part."""
    data = json.loads(path.read_text())
    questions = []
    for each in data["questions"]:
        messages = [turn["text"] for turn in each["turns"] if turn["speaker"] == "user"]
        replies = tuple(turn["text"] for turn in each["turns"] if turn["speaker"] != "user")
        part = HELD_OUT if hashlib.sha256(messages[0].encode()).digest()[0] % 2 else DEVELOPMENT
        questions.append(Question(messages, set(each["sources"]), part, replies))
    return Collection("mtrag", data["documents"], questions)


def help_centres() -> Iterator[Collection]:
    for path in sorted((HERE / "help_centres").glob("*.yaml")):
        data = yaml.safe_load(path.read_text())
        if "example" in data:
            data |= yaml.safe_load((EXAMPLES / f"{data['example']}.yaml").read_text())["knowledge"][0]
        asked = [(text, {heading}) for heading, texts in data["questions"].items() for text in texts]
        asked += [(text, set()) for text in data["unanswerable"]]
        questions = [Question(text.split(" / "), right, data["part"]) for text, right in asked]
        yield Collection(path.stem, data["documents"], questions)


def held_out_help_centres() -> list[Collection]:
    return [each for each in help_centres() if each.questions[0].part == HELD_OUT]
