"""Reflections and evaluations, read from whatever a model wrote."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError
from typing_extensions import TypedDict

from core.jsonutil import JsonObject, shorten
from core.templating import as_text

USUAL_ACTION = {
    "parameter_error": "retry_with_params",
    "dependency_error": "retry_with_params",
    "tool_error": "retry_with_tool",
    "decomposition_error": "replan",
    "server_error": "stop",
    "external_error": "stop",
}
ACTIONS = tuple(dict.fromkeys(USUAL_ACTION.values()))
YES_OR_NO = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}


def _score(value: Any) -> int:
    if not (number := re.search(r"-?\d+(\.\d+)?", str(value)[:50])):
        raise ValueError("give a number from 0 to 100")
    score = float(number[0])
    if 0 < score < 1:  # some models give a share
        score *= 100
    return round(max(0, min(100, score)))


def _notes(value: Any) -> list[str]:
    if not isinstance(value, list):
        value = [value]
    texts = map(_note, value)
    return list(dict.fromkeys(filter(None, texts)))[:5]


def _note(value: Any) -> str:
    return shorten(as_text(value).strip(), 1000)


def _first_named(text: Any, names: Iterable[str]) -> str | None:
    pattern = "|".join(name.replace("_", "[ _-]?") for name in names)
    found = re.search(rf"(?<![a-z])({pattern})(?![a-z])", str(text).lower())
    if not found:
        return None
    letters = re.sub("[ _-]", "", found[1])
    return next((name for name in names if name.replace("_", "") == letters), None)


def _one_of(names: Iterable[str]) -> BeforeValidator:
    def read(value: Any) -> str:
        if found := _first_named(value, names):
            return found
        raise ValueError(f"give one of {', '.join(names)}")

    return BeforeValidator(read)


Score = Annotated[int, BeforeValidator(_score)]
Note = Annotated[str, BeforeValidator(_note)]
Notes = Annotated[list[str], BeforeValidator(_notes)]


class Selection(BaseModel):
    task_type: Note = ""
    scores: dict[str, Score]


class StepReflection(BaseModel):
    root_cause: Note = ""
    root_cause_category: Annotated[str, _one_of(USUAL_ACTION)]
    suggested_action: Annotated[str, BeforeValidator(lambda value: _first_named(value, ACTIONS) or "")] = ""
    confidence: Score = 50
    analysis: Note = ""
    alternative_solutions: Notes = []

    @property
    def is_recoverable(self) -> bool:
        return USUAL_ACTION[self.root_cause_category].startswith("retry")

    def action_among(self, allowed: Iterable[str]) -> str:
        wishes = (self.suggested_action, USUAL_ACTION[self.root_cause_category])
        return next((action for action in wishes if action in allowed), "replan")


class Evaluation(BaseModel):
    completeness: Score
    correctness: Score
    efficiency: Score
    summary: Note = ""

    @property
    def score(self) -> int:
        return round(0.4 * self.completeness + 0.4 * self.correctness + 0.2 * self.efficiency)


class Scores(TypedDict):
    """An `Evaluation` as JSON."""

    completeness: int
    correctness: int
    efficiency: int
    summary: str
    score: int


class Judgement(Scores):
    passed: bool


class TaskReflection(BaseModel):
    root_causes: Notes = []
    incorrect_assumptions: Notes = []
    alternative_approaches: Notes = []
    optimization_suggestions: Notes = []
    lessons_learned: Notes = []
    should_replan: bool


class Answer(BaseModel):
    answer: Annotated[str, BeforeValidator(as_text)]
    achieved: bool = True


V = TypeVar("V", bound=BaseModel)


def read(shape: type[V], data: Any) -> V:
    """Raises a ValueError that tells the model what to mend."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        found = (
            f"{'.'.join(map(str, each['loc'])) or 'the answer'}: {each['msg']}" for each in error.errors()
        )
        raise ValueError("; ".join(found)) from None


def read_prose(shape: type[V], text: str) -> V | None:
    """What can be made of sentences, of lines such as `**Root cause:** …`, or of JSON that was cut off."""
    found: JsonObject = _labelled(text, shape.model_fields)
    if shape is StepReflection:
        found = {"root_cause_category": text, "analysis": text, "root_cause": text.partition(". ")[0]} | found
    elif shape is TaskReflection:
        word = re.match(r"[a-z]+|[是否]", found.get("should_replan", "").lower())
        found.setdefault("root_causes", text)
        found["should_replan"] = word and YES_OR_NO.get(word[0])
    elif shape is Answer:
        if not text or text.lstrip().startswith("{"):  # half of a JSON object is no answer for a person
            return None
        found = {"answer": text}
    try:
        return read(shape, found)
    except ValueError:
        return None


def _labelled(text: str, names: Iterable[str]) -> dict[str, str]:
    labels = "|".join(name.replace("_", "[ _]") for name in sorted(names, key=len, reverse=True))
    pieces = re.split(rf"""(?i)\b({labels})["*\s]{{0,5}}[:：=]""", text)
    found = zip(pieces[1::2], pieces[2::2], strict=True)
    return {label.lower().replace(" ", "_"): value.strip(" \n\t*\"',[]{}-#") for label, value in found}
