"""The execution history: what has been tried so far, and how it went."""

from collections.abc import Callable, Mapping
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict  # which pydantic needs before Python 3.12

from core.jsonutil import JsonObject, shorten
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Failure, Progress
from orchestration.rules.samples import sample

DETAIL = (20_000, 4000, 1200, 400, 150, 60)  # characters for one value, tried in this order
KEY_FIELDS = 12


class Outcome(TypedDict):
    """How a call ended."""

    arguments: JsonObject
    result: Any
    error: NotRequired[str | None]
    fault: NotRequired[str]
    call: NotRequired[str]  # a loop's item carries its fingerprint, which the state has no room for


class Success(TypedDict):
    step: str
    description: str
    tool: str
    dependencies: list[str]
    arguments: Any
    output: Any
    key_fields: JsonObject
    for_each: NotRequired[str]
    condition: NotRequired[str]
    passed_over: NotRequired[bool]
    cut: NotRequired[bool]  # the output is a sample


class Failed(TypedDict):
    """A `Failure` as a prompt shows it."""

    round: int
    step: str
    item: NotRequired[int | None]
    tool: str
    arguments: Any
    error: str
    reflection: JsonObject | None
    action: str


class NotRun(TypedDict):
    step: str
    tool: str
    description: str


class History(TypedDict):
    task: str
    inputs: JsonObject
    files: NotRequired[list[str]]
    round: int
    retries: int
    replans: int
    succeeded: list[Success]
    failed: list[Failed]
    not_run: list[NotRun]
    left_out: NotRequired[int]
    has_samples: NotRequired[bool]


def assemble(progress: Progress, outcomes: Mapping[str, Outcome]) -> History:
    return History(
        task=progress.description,
        inputs=progress.inputs,
        files=progress.files,
        round=progress.round,
        retries=progress.retries,
        replans=progress.replans,
        succeeded=[_success(node, outcomes[node.id]) for node in progress.nodes if node.id in outcomes],
        failed=[_failed(failure) for failure in progress.failures],
        not_run=[
            NotRun(step=node.id, tool=node.tool, description=node.step.description)
            for node in progress.nodes.having("pending", "skipped", "interrupted")
        ],
    )


def _failed(failure: Failure) -> Failed:
    return cast(Failed, failure.model_dump(exclude={"call", "signature", "final"}))


def _success(node: Node, outcome: Outcome) -> Success:
    entry = Success(
        step=node.id,
        description=node.step.description,
        tool=node.tool,
        dependencies=node.needs,
        arguments=outcome["arguments"],
        output=outcome["result"],
        key_fields=key_fields(outcome["result"]),
    )
    if node.step.condition:
        entry["condition"] = node.step.condition
    if node.status == "passed_over":
        entry["passed_over"] = True
    elif node.loop:
        entry["for_each"] = node.step.for_each
    return entry


def key_fields(output: Any) -> JsonObject:
    """Short values near the top of an output, by their paths: what survives when it must be cut."""
    found: JsonObject = {}
    level: list[tuple[str, Any]] = [("", output)]
    for _ in range(4):
        inner: list[tuple[str, Any]] = []
        for path, value in level:
            if isinstance(value, dict | list):
                items = value.items() if isinstance(value, dict) else enumerate(value[:1])
                inner += [(f"{path}.{key}".lstrip("."), item) for key, item in items]
            elif path and value is not None and len(f"{path}{value}") <= 100 and len(found) < KEY_FIELDS:
                found[path] = value
        level = inner[:200]
    return found


def sampled_to_fit(history: History, fits: Callable[[History], bool]) -> History:
    """As much as fits: first values become samples, then the oldest entries are left out.

    `core.llm.truncation` cuts text. A history must stay valid JSON with its keys, since it is also
    stored, and the planner writes references to what it sees.
    """
    for characters in DETAIL:
        if fits(cut := _shortened(history, characters)):
            return cut
    lists: list[list[Any]] = [cut["succeeded"], cut["failed"], cut["not_run"]]
    while not fits(cut) and len(longest := max(lists, key=len)) > 1:
        dropped = max(1, len(longest) // 4)
        del longest[:dropped]
        cut["left_out"] += dropped
    return cut


def _shortened(history: History, characters: int) -> History:
    def success(full: Success) -> Success:
        entry = full.copy()
        entry["arguments"] = sample(full["arguments"], min(characters, 2000))
        entry["output"] = sample(full["output"], characters)
        entry["cut"] = entry["output"] is not full["output"] or full.get("cut", False)
        return entry

    def failed(full: Failed) -> Failed:
        entry = full.copy()
        entry["arguments"] = sample(full["arguments"], characters)
        entry["error"] = shorten(full["error"], characters)
        return entry

    cut = history.copy()
    cut["task"] = shorten(history["task"], characters * 10)
    cut["inputs"] = {name: sample(value, characters) for name, value in history["inputs"].items()}
    cut["succeeded"] = [success(each) for each in history["succeeded"]]
    cut["failed"] = [failed(each) for each in history["failed"]]
    cut["not_run"] = list(history["not_run"])
    cut["left_out"] = history.get("left_out", 0)
    cut["has_samples"] = (
        history.get("has_samples", False)
        or any(each["cut"] for each in cut["succeeded"])
        or cut["inputs"] != history["inputs"]
        or bool(history.get("files"))
    )
    return cut
