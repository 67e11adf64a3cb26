"""What code enforces, whatever a model says."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from core.jsonutil import digest
from core.tools.specs import ToolSpec
from orchestration.rules.progress import Failure, Node, Progress

WARN_AFTER_ROUNDS = 5
WARN_AFTER_RETRIES = 3
MAX_SAME_ERROR = 3
MAX_ROUNDS_WITHOUT_GAIN = 5
VARYING = re.compile(r"(?<!^HTTP )\b[\w-]*\d[\w.:-]*")  # ids, counts and times, but not a status code


def fingerprint(tool: str, arguments: dict[str, Any]) -> str:
    """The same for the same call, whatever the order of its keys and whether 1 is written 1.0."""
    whole = json.loads(json.dumps(arguments), parse_float=lambda text: _plain_number(float(text)))
    return digest([tool, json.dumps(whole, sort_keys=True)])[:20]


def _plain_number(number: float) -> float:
    return int(number) if number.is_integer() else number


def plan_fingerprint(steps: Iterable[Any]) -> str:
    return digest(sorted(fingerprint(step.tool, step.args) for step in steps))[:20]


def signature(tool: str, arguments: dict[str, Any], error: str) -> str:
    for value in arguments.values():
        if isinstance(value, str) and 0 < len(value) <= 200:
            error = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", "#", error)
    return digest([tool, VARYING.sub("#", error).casefold()])[:20]


def times_seen(progress: Progress, failure: Failure) -> int:
    """How often this error has come. Steps that met it side by side count once: none could learn from another."""
    alike = Counter(
        (each.round, each.step)
        for each in progress.failures
        if each.signature == failure.signature and (each.round < failure.round or each.step == failure.step)
    )
    rounds = {number for number, _ in alike}
    return sum(max(count for (number, _), count in alike.items() if number == each) for each in rounds)


def allowed_actions(tool: ToolSpec, others: bool, repeat: bool) -> list[str]:
    possible = {
        "retry_with_params": not repeat and bool(tool.parameters.get("properties")),
        "retry_with_tool": not repeat and others,
        "replan": True,
        "stop": True,
    }
    return [action for action, allowed in possible.items() if allowed]


def earlier_outcome(progress: Progress, node: Node, tool: ToolSpec) -> Node | None:
    """A step of an earlier plan that made this very call. A look-up is made afresh after new work."""
    if tool.idempotent and any(progress.node(name).round == progress.round for name in node.needs):
        return None
    earlier = (each for each in progress.having("succeeded") if each.round < progress.round)
    return next((each for each in earlier if each.call == node.call), None)


def earlier_failure(progress: Progress, node: Node, tool: ToolSpec) -> Failure | None:
    """A failure of this very call. A look-up may be tried again after work that was done since."""
    since = max((progress.node(name).round for name in node.after), default=0) if tool.idempotent else 0
    return next((each for each in progress.failures if each.call == node.call and each.round >= since), None)


def may_act_twice(progress: Progress, tool: ToolSpec) -> bool:
    """Whether recovery is about to call a tool that changes things more often than was first planned."""
    return not tool.idempotent and progress.acted.get(tool.name, 0) >= progress.planned_calls.get(
        tool.name, 1
    )


def is_doubled(progress: Progress, node: Node, tool: ToolSpec) -> bool:
    """Whether a model has put the very same change into its plan twice, as weak ones do."""
    twins = (each for each in progress.nodes if each is not node and each.call == node.call)
    return node.guessed and not tool.idempotent and any(twins)


def note_evaluation(progress: Progress, completeness: int) -> None:
    gained = completeness > progress.best_completeness
    progress.rounds_without_gain = 0 if gained else progress.rounds_without_gain + 1
    progress.best_completeness = max(progress.best_completeness, completeness)


def reason_not_to_replan(progress: Progress) -> str:
    failures = progress.open_failures()
    if failures and all(failure.action == "stop" for failure in failures):
        return "Another plan would not help."
    if any(times_seen(progress, failure) >= MAX_SAME_ERROR for failure in failures):
        return f"The same error came {MAX_SAME_ERROR} times."
    if progress.rounds_without_gain >= MAX_ROUNDS_WITHOUT_GAIN:
        return f"{MAX_ROUNDS_WITHOUT_GAIN} rounds brought no gain."
    return ""


def warnings(round: int, retries: int = 0) -> list[str]:
    found = {
        f"This is round {round}. Go on only with a really new idea.": round > WARN_AFTER_ROUNDS,
        f"This step has been retried {retries} times. Consider replan or stop.": retries > WARN_AFTER_RETRIES,
    }
    return [warning for warning, applies in found.items() if applies]
