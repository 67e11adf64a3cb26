"""What code enforces, whatever a model says."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from core.jsonutil import JsonObject, digest
from core.tools.specs import ToolSpec
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Failure, Job, Progress
from orchestration.rules.schema import PlanStep

WARN_AFTER_ROUNDS = 5
WARN_AFTER_RETRIES = 3
MAX_SAME_ERROR = 3
MAX_ROUNDS_WITHOUT_GAIN = 5
MAX_STAGES = 10
HALF_COMPLETE = 50
VARYING = re.compile(r"(?<!^HTTP )\b[\w-]*\d[\w.:-]*")  # ids, counts and times, but not a status code


def fingerprint(tool: str, arguments: JsonObject) -> str:
    """The same for the same call, whatever the order of its keys and whether 1 is written 1.0."""
    whole = json.loads(json.dumps(arguments), parse_float=lambda text: _plain_number(float(text)))
    return digest([tool, json.dumps(whole, sort_keys=True)])[:20]


def _plain_number(number: float) -> float:
    return int(number) if number.is_integer() else number


def plan_fingerprint(steps: Iterable[PlanStep]) -> str:
    calls = (fingerprint(step.tool + step.for_each + step.condition, step.args) for step in steps)
    return digest(sorted(calls))[:20]


def signature(tool: str, arguments: JsonObject, error: str) -> str:
    for value in arguments.values():
        if isinstance(value, str) and 0 < len(value) <= 200:
            error = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", "#", error)
    return digest([tool, VARYING.sub("#", error).casefold()])[:20]


def times_seen(progress: Progress, failure: Failure) -> int:
    """How often this error has come. Calls that met it side by side count once: none could learn from another."""
    alike = Counter(
        (each.round, each.step, each.item)
        for each in progress.failures
        if each.signature == failure.signature
        and (each.round < failure.round or (each.step, each.item) == (failure.step, failure.item))
    )
    most: dict[int, int] = {}
    for (round, _, _), count in alike.items():
        most[round] = max(count, most.get(round, 0))
    return sum(most.values())


def is_hopeless_in_loop(progress: Progress, failure: Failure) -> bool:
    """Whether reflection has given up on this error for several items, so that the rest need not ask."""
    if failure.item is None:
        return False
    given_up = [
        each
        for each in progress.failures
        if (each.round, each.step, each.signature) == (failure.round, failure.step, failure.signature)
        and each.action in ("stop", "replan")
    ]
    return len(given_up) >= MAX_SAME_ERROR


def allowed_actions(tool: ToolSpec, others: bool, repeat: bool) -> list[str]:
    possible = {
        "retry_with_params": not repeat and bool(tool.parameters.get("properties")),
        "retry_with_tool": not repeat and others,
        "replan": True,
        "stop": True,
    }
    return [action for action, allowed in possible.items() if allowed]


def earlier_outcome(progress: Progress, job: Job, tool: ToolSpec) -> Node | None:
    """A step of an earlier plan that made this very call. A look-up is made afresh after new work."""
    if tool.idempotent and any(progress.nodes[id].round == progress.round for id in job.node.needs):
        return None
    earlier = (each for each in progress.nodes.having("succeeded") if each.round < progress.round)
    return next((each for each in earlier if each.call == job.state.call), None)


def earlier_failure(progress: Progress, job: Job, tool: ToolSpec) -> Failure | None:
    """A failure of this very call. A look-up may be tried again after work that was done since."""
    since = 0
    if tool.idempotent:
        since = max((progress.nodes[id].round for id in job.node.step.after), default=0)
    return next(
        (each for each in progress.failures if each.call == job.state.call and each.round >= since), None
    )


def note_planned_calls(progress: Progress, vouched_for: bool) -> None:
    """A person's approval, or a plan that follows a success, adds to the calls that were meant. A replan does not."""
    fresh = Counter(node.tool for node in progress.nodes.having("pending"))
    adds = vouched_for or progress.is_stage
    progress.newly_planned = [tool for tool in fresh if adds or tool not in progress.planned_calls]
    for tool in progress.newly_planned:
        progress.planned_calls[tool] = progress.acted.get(tool, 0) + fresh[tool]


def may_act_twice(progress: Progress, tool: ToolSpec) -> bool:
    """Whether recovery is about to call a tool that changes things more often than was meant."""
    planned = progress.planned_calls.get(tool.name, 1)
    return not tool.idempotent and progress.acted.get(tool.name, 0) >= planned


def is_doubled(progress: Progress, job: Job, tool: ToolSpec) -> bool:
    """Whether a model has caused the very same change twice in one plan, as weak ones do."""
    if tool.idempotent:
        return False
    node = job.node
    call = job.state.call
    if not node.loop:
        return node.guessed and any(each is not node and each.call == call for each in progress.nodes)
    by_model = node.guessed or job.state.attempt > 1 or bool(node.step.infer)
    doubled = call in node.loop.calls and (by_model or node.loop.calls[call])
    node.loop.calls[call] = by_model
    return doubled


def passes(score: int, completeness: int, threshold: int) -> bool:
    """Half of the work is not the work, however well it was done."""
    return score >= threshold and completeness > HALF_COMPLETE


def note_evaluation(progress: Progress, completeness: int) -> None:
    if completeness > progress.best_completeness:
        progress.best_completeness = completeness
        progress.rounds_without_gain = 0
    else:
        progress.rounds_without_gain += 1


def reason_not_to_replan(progress: Progress) -> str:
    failures = progress.open_failures()
    if failures and all(failure.action == "stop" for failure in failures):
        return "Another plan would not help."
    if any(times_seen(progress, failure) >= MAX_SAME_ERROR for failure in failures):
        return f"The same error came {MAX_SAME_ERROR} times."
    if progress.rounds_without_gain >= MAX_ROUNDS_WITHOUT_GAIN:
        return f"{MAX_ROUNDS_WITHOUT_GAIN} rounds brought no gain."
    return ""


def may_plan_further(progress: Progress) -> bool:
    """Another stage must follow one that did something new."""
    did_work = any(node.round == progress.round for node in progress.nodes)
    return progress.more and did_work and progress.stages < MAX_STAGES


def warnings(replans: int, retries: int = 0) -> list[str]:
    found = []
    if replans >= WARN_AFTER_ROUNDS:
        found.append(f"This is round {replans + 1}. Go on only with a really new idea.")
    if retries > WARN_AFTER_RETRIES:
        found.append(f"This step has been retried {retries} times. Consider replan or stop.")
    return found
