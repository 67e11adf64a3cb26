"""Turning a plan that succeeded into steps that are right on other inputs too."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from core.expressions import Path
from core.expressions.keys import write_path
from core.jsonutil import JsonObject, dumps
from orchestration.rules.nodes import Node
from orchestration.rules.origins import DerivedValue, SeenValues, Tracer
from orchestration.rules.progress import Progress
from orchestration.rules.references import is_template, reference_to, texts_in
from orchestration.rules.samples import sample
from orchestration.rules.schema import PlanStep

ArgumentKind = Literal["fixed", "reference", "infer"]
PROGRAMS = {("run_python", "code"), ("query_csv", "query"), ("query_json", "query")}
# Words in these say how to work, and nothing about the results.
SETTINGS = {
    "from_unit",
    "to_unit",
    "timezone",
    "fields",
    "focus",
    "words",
    "sheet",
    "decimal",
    "max_characters",
}


class Argument(BaseModel):
    """How one argument of a plan would be saved."""

    place: str  # STEP.ARGUMENT
    kind: ArgumentKind
    planned: Any = None  # as the plan had it, or a sample of that
    saved: Any = None
    changed: bool = False  # the plan had a value there that came from an input or a result


@dataclass
class Choices:
    """What the person who saves has decided, each as STEP.ARGUMENT."""

    inputs: Mapping[str, str] = field(default_factory=dict)  # a new input's name, and the place that it fills
    fixed: Collection[str] = ()
    infer: Collection[str] = ()


@dataclass
class Reusable:
    steps: list[PlanStep] = field(default_factory=list)
    arguments: list[Argument] = field(default_factory=list)
    # By place: why it cannot be made to follow its source.
    obstacles: dict[str, str] = field(default_factory=dict)


def written_value(progress: Progress, place: str) -> Any:
    """Raises LookupError unless the place is an argument that holds no reference."""
    id, _, name = place.partition(".")
    value = progress.nodes[id].step.args[name]
    if is_template(value):
        raise LookupError(place)
    return value


def reusable(progress: Progress, outputs: Mapping[str, Any], choices: Choices) -> Reusable:
    inputs = {name: value for name, value in progress.inputs.items() if name not in progress.files}
    for name, place in choices.inputs.items():
        value = written_value(progress, place)
        # The task said it once, so wherever else the plan has it, it is the same thing.
        if isinstance(value, str | int | float) and progress.description.count(str(value)) == 1:
            inputs[name] = value
    found = Reusable()
    for node in progress.nodes:
        earlier = {each.id: outputs[each.id] for each in _seen_by(node, progress)}
        seen = SeenValues(progress.description, inputs, earlier, _advice(progress))
        found.steps.append(_reusable_step(node, seen, choices, found))
    found.obstacles |= _unrolled_loops(progress, outputs, choices)
    return found


def _planned_in(node: Node) -> int:
    return node.planned or node.round


def _seen_by(node: Node, progress: Progress) -> list[Node]:
    """The steps whose results the model had when it last wrote this one."""
    was_corrected = node.attempt > 1 and node.output is not None

    def came_first(other: Node) -> bool:
        if node.guessed and _planned_in(other) < _planned_in(node):
            return True
        numbers = other.loop.outputs if other.loop else [other.output]
        return was_corrected and max(filter(None, numbers), default=0) < (node.output or 0)

    return [other for other in progress.nodes.having("succeeded") if other is not node and came_first(other)]


def _advice(progress: Progress) -> str:
    """What tools asked for in their errors, and the calls that failed before any plan had seen a result."""
    first_calls = [
        dumps(each.arguments) for each in progress.failures if each.round == 1 and each.item is None
    ]
    return "\n".join([*(failure.error for failure in progress.failures), *first_calls])


def _reusable_step(node: Node, seen: SeenValues, choices: Choices, found: Reusable) -> PlanStep:
    step = node.step
    lifted = {place: name for name, place in choices.inputs.items()}
    args = {}
    infer = list(step.infer)
    after = list(step.after)
    found.arguments += [Argument(place=f"{step.id}.{name}", kind="infer") for name in infer]
    for name, value in step.args.items():
        place = f"{step.id}.{name}"
        planned = sample(value, 300)
        try:
            if place in choices.infer:
                raise DerivedValue([])
            if place in lifted:
                args[name] = reference_to(("inputs", lifted[place]))
            elif place in choices.fixed:
                args[name] = value
            else:
                args[name] = _traced(node, name, seen)
        except DerivedValue as derived:
            infer.append(name)
            after += derived.steps or [*seen.outputs, *node.needs]
            found.arguments.append(Argument(place=place, kind="infer", planned=planned, changed=True))
            continue
        kind: ArgumentKind = "reference" if is_template(args[name]) else "fixed"
        saved = sample(args[name], 300)
        found.arguments.append(
            Argument(place=place, kind=kind, planned=planned, saved=saved, changed=args[name] != value)
        )
    for_each = step.for_each
    if node.guessed and f"{step.id}.for_each" not in choices.fixed:
        for_each = _traced_list(step, seen, found)
    return step.changed(args=args, infer=infer, after=list(dict.fromkeys(after)), for_each=for_each)


def _traced(node: Node, name: str, seen: SeenValues) -> Any:
    value = node.step.args[name]
    # Release 1.0.0 did not note which arguments a retry had changed.
    was_corrected = name in node.corrected or (
        node.attempt > 1 and not node.corrected and not is_template(value)
    )
    if not (node.guessed or was_corrected):
        return value
    is_later = node.guessed and _planned_in(node) > 1
    if not (is_later or was_corrected):
        seen = SeenValues(seen.description, seen.inputs, {})
    had_reference = node.corrected.get(name, False)
    has_figure = was_corrected and any(character.isdigit() for character in dumps(value))
    needs_origin = had_reference or (bool(seen.outputs) and (is_later or has_figure) and name not in SETTINGS)
    if had_reference:  # an error that quotes the new value was speaking of this run's data
        seen = SeenValues(seen.description, seen.inputs, seen.outputs)
    is_program = (node.tool, name) in PROGRAMS
    traced = Tracer(seen, name, is_program, needs_origin).traced(value)
    if had_reference and not is_template(traced):
        raise DerivedValue([])
    return traced


def _lists(value: Any, path: Path) -> Iterator[tuple[str, list[Any]]]:
    """Each list among the values, and each column of one, with the expression that gives it."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _lists(item, (*path, key))
    elif isinstance(value, list) and value:
        yield write_path(path), value
        if all(isinstance(row, dict) for row in value):
            for key in value[0]:
                yield (
                    f"[{write_path(('each', key))} for each in {write_path(path)}]",
                    [row.get(key) for row in value],
                )


def _traced_list(step: PlanStep, seen: SeenValues, found: Reusable) -> str:
    try:
        items = json.loads(step.for_each.replace("'", '"'))
    except ValueError:
        return step.for_each  # an expression, or none
    lists = [*_lists(seen.inputs, ("inputs",)), *_lists(seen.outputs, ("steps",))]
    source = next((source for source, values in lists if values == items), step.for_each)
    place = f"{step.id}.for_each"
    is_copied = source != step.for_each
    kind: ArgumentKind = "reference" if is_copied else "fixed"
    found.arguments.append(
        Argument(
            place=place, kind=kind, planned=sample(items, 300), saved=sample(source, 300), changed=is_copied
        )
    )
    is_picked = any(text in seen.places for text in texts_in(items)) or any(
        item in seen.places for item in items if isinstance(item, int)
    )
    if is_picked and not is_copied:
        found.obstacles[place] = (
            f"The list that step '{step.id}' repeats over was picked from earlier results."
        )
    return source


def _unrolled_loops(progress: Progress, outputs: Mapping[str, Any], choices: Choices) -> dict[str, str]:
    """A step for each item of a list cannot follow a list of another length."""
    groups: dict[tuple[str, str], JsonObject] = defaultdict(dict)
    for node in progress.nodes:
        for name, value in node.step.args.items():
            place = f"{node.id}.{name}"
            if node.guessed and place not in choices.fixed and not is_template(value):
                groups[node.tool, name][place] = value
    lists = [*_lists(progress.inputs, ("inputs",)), *_lists(dict(outputs), ("steps",))]
    loops = {write_path(("steps", node.id)) for node in progress.nodes if node.loop}
    obstacles: dict[str, str] = {}
    for (tool, _), values in groups.items():
        written = sorted(map(str, values.values()))
        if len(set(written)) < 2 or all(each in progress.description for each in written):
            continue
        if any(sorted(map(str, items)) == written for source, items in lists if source not in loops):
            why = f"The plan has one {tool} step for each item of a list, and would not follow a longer list."
            obstacles |= dict.fromkeys(values, why)
    return obstacles
