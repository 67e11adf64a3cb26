"""The execution history: what has been tried so far, and how it went."""

from collections.abc import Callable, Mapping
from typing import Any

from core.jsonutil import dumps, shorten
from orchestration.rules.progress import Node, Progress

History = dict[str, Any]
DETAIL = (20_000, 4000, 1200, 400, 150, 60)  # characters for one value, tried in this order
KEY_FIELDS = 12


def assemble(progress: Progress, outcomes: Mapping[str, Mapping[str, Any]]) -> History:
    """`outcomes` has the `arguments` and `result` of each step that succeeded."""
    return {
        "task": progress.description,
        "inputs": progress.inputs,
        "round": progress.round,
        "retries": progress.retries,
        "replans": max(0, progress.round - 1),
        "succeeded": [_success(node, outcomes[node.id]) for node in progress.nodes if node.id in outcomes],
        "failed": [
            failure.model_dump(exclude={"call", "signature", "final"}) for failure in progress.failures
        ],
        "not_run": [
            {"step": node.id, "tool": node.tool, "description": node.description}
            for node in progress.having("pending", "skipped")
        ],
    }


def _success(node: Node, outcome: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "step": node.id,
        "description": node.description,
        "tool": node.tool,
        "dependencies": node.needs,
        "arguments": outcome["arguments"],
        "output": outcome["result"],
        "key_fields": key_fields(outcome["result"]),
    }


def key_fields(output: Any) -> dict[str, Any]:
    """Short values near the top of an output, by their paths: what survives when it must be cut."""
    found: dict[str, Any] = {}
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


def clip(value: Any, characters: int) -> Any:
    """The value if it is short enough, else the start of its JSON."""
    text = value if isinstance(value, str) else dumps(value)
    return value if len(text) <= characters else shorten(text, characters)


def fitted(history: History, fits: Callable[[History], bool]) -> History:
    """As much as fits: first values are shortened, then the oldest entries are left out."""
    for characters in DETAIL:
        if fits(cut := shortened(history, characters)):
            return cut
    lists = ("succeeded", "failed", "not_run")
    while not fits(cut) and len(cut[name := max(lists, key=lambda each: len(cut[each]))]) > 1:
        dropped = max(1, len(cut[name]) // 4)
        cut = {**cut, name: cut[name][dropped:], "left_out": cut["left_out"] + dropped}
    return cut


def shortened(history: History, characters: int) -> History:
    def entry(full: dict[str, Any]) -> dict[str, Any]:
        cut = {
            name: clip(full[name], characters) for name in ("arguments", "output", "error") if name in full
        }
        if "output" in full:  # key fields say nothing new beside a whole output
            whole = cut["output"] == full["output"] and not full.get("cut")
            cut |= {"cut": not whole}
        return full | cut

    return history | {
        "task": shorten(history["task"], characters * 10),
        "inputs": {name: clip(value, characters) for name, value in history["inputs"].items()},
        "succeeded": [entry(each) for each in history["succeeded"]],
        "failed": [entry(each) for each in history["failed"]],
        "left_out": history.get("left_out", 0),
    }
