"""The questions that search is measured on, each in a development part and a held-out part."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.sites import Site, ok
from tests.support.waiting import eventually

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "core" / "knowledge" / "examples"
DEVELOPMENT, HELD_OUT = "development", "held out"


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
        eventually(lambda: not site.get(f"knowledge/{self.slug}/status")["pending"], 3600)

    def search(self, site: Site, question: Question, limit: int = 5) -> dict:
        *history, query = question.messages
        return site.post(f"knowledge/{self.slug}/search", query=query, history=history, limit=limit)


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
