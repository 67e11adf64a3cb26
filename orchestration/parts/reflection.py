"""Looking back: at a failed step, at the results, and at the task as a whole."""

import re
from collections.abc import Container
from typing import Any, cast

from core.jsonutil import JsonObject, dumps
from core.llm.gateway import Messages, ModelError
from core.llm.schemas import closed_object
from core.llm.truncation import estimate_tokens
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.parts.model import PROMPTS, TaskModel, uses_model
from orchestration.parts.payloads import (
    AnswerPayload,
    EvaluatePayload,
    StepReflectionPayload,
    TaskReflectionPayload,
)
from orchestration.parts.results import Answered, Correction, StepReflected, TaskReflected
from orchestration.rules import guards, verdicts
from orchestration.rules.arguments import LONG_LITERAL
from orchestration.rules.drafts import unknown_arguments
from orchestration.rules.samples import refuse_samples, sample
from orchestration.rules.signatures import NOTES, NUMBER, TEXT, TEXTS, YES_OR_NO, call_schema, one_of
from orchestration.rules.validation import LATER, argument_problems

REPEAT = "Repeat: this tool has failed in the same way before. "


@uses_model
def reflect_on_step(model: TaskModel[StepReflectionPayload]) -> StepReflected:
    payload = model.payload
    tools = [model.definition.tools[name] for name in payload["tools"]]
    tool = model.definition.tools[payload["step"]["tool"]]
    others = [each for each in tools if each.name != tool.name]
    allowed = guards.allowed_actions(tool, bool(others), payload["repeat"])
    warnings = guards.warnings(payload["history"]["replans"], payload["retries"])
    messages = model.messages(
        "reflect_on_step", tools=tools, allowed=allowed, warnings=warnings, arguments=_arguments_shown(model)
    )
    schema = closed_object(
        root_cause=TEXT,
        root_cause_category=one_of(*verdicts.USUAL_ACTION),
        analysis=TEXT,
        alternative_solutions=NOTES,
        suggested_action=one_of(*allowed),
        confidence=NUMBER,
    )
    found = model.verdict("step reflection", messages, schema, verdicts.StepReflection)
    action = found.action_among(allowed)
    reflection = found.model_dump() | {
        "suggested_action": found.suggested_action or action,
        "is_recoverable": found.is_recoverable,
        "repeat": payload["repeat"],
        "warnings": warnings,
    }
    if payload["repeat"]:
        reflection["analysis"] = REPEAT + found.analysis
    if not action.startswith("retry"):
        return {"reflection": reflection, "action": action}
    messages.append({"role": "assistant", "content": dumps(found.model_dump())})
    candidates = [tool] if action == "retry_with_params" else _proposed(others, found)
    try:
        retry = _corrected(model, messages, candidates)
    except ModelError as error:
        return {
            "reflection": reflection | {"overruled": f"No usable call was given: {error}"},
            "action": "replan",
        }
    return {
        "reflection": reflection,
        "action": action,
        "before": payload["arguments"],
        "call": retry["call"],
        "held": retry["held"],
    }


def _arguments_shown(model: TaskModel[StepReflectionPayload]) -> JsonObject:
    held = model.payload.get("held", {})
    room = min(2 * LONG_LITERAL, model.room)
    return {
        name: sample(value, 600 if name in held else room)
        for name, value in model.payload["arguments"].items()
    }


def _proposed(tools: list[ToolSpec], found: verdicts.StepReflection) -> list[ToolSpec]:
    """Those that the reflection proposes, if any: offered all, a small model forgets its own advice."""
    words = set(re.findall(r"\w+(?:[.-]\w+)*", " ".join(found.alternative_solutions)))
    return [tool for tool in tools if tool.name in words] or tools


def _corrected(
    model: TaskModel[StepReflectionPayload], messages: Messages, tools: list[ToolSpec]
) -> Correction:
    """The call is asked for apart from the analysis, so that its schema can be the tool's own."""
    payload = model.payload
    by_name = {tool.name: tool for tool in tools}
    same_tool = payload["step"]["tool"] in by_name
    marks = payload.get("held", {})  # for each argument that stays as it is, the text that stands for it

    def check(data: Any) -> Correction:
        call = data.get("call", data) if isinstance(data, dict) else None
        if not (isinstance(call, dict) and isinstance(call.get("args"), dict)):
            raise ValueError('the answer must be {"call": {"tool": ..., "args": {...}}}')
        if not (tool := by_name.get(str(call.get("tool")))):
            raise ValueError(f"the tool must be one of: {', '.join(by_name)}")
        held = _held(call["args"], marks, same_tool)
        args, _ = prepare_arguments(tool, _without(call["args"], held))
        refuse_samples(args)
        whole = args | dict.fromkeys(held, LATER)
        problems = [str(problem) for problem in argument_problems(tool, whole, only_later=True)][:5]
        if problems := problems + unknown_arguments(tool, whole):
            raise ValueError("; ".join(problems))
        is_unchanged = same_tool and held and args == _without(payload["arguments"], held)
        if is_unchanged or guards.fingerprint(tool.name, args) in payload["failed_calls"]:
            raise ValueError("this very call has failed already; change it")
        return {"call": {"tool": tool.name, "args": whole}, "held": held}

    request = PROMPTS.messages(
        "correct", tools=tools, same_tool=same_tool, error=payload["error"], marks=marks
    )
    room = 200 + 3 * estimate_tokens(dumps(_arguments_shown(model)))
    schema = call_schema(tools, or_text=bool(marks))
    return model.ask("correction", messages + request, schema, check, min(room, 4000))


def _held(args: JsonObject, marks: dict[str, str], same_tool: bool) -> dict[str, str]:
    """Each new argument that takes its value from an old one, whatever the model wrote for it."""
    held = {name: old for name, value in args.items() for old, mark in marks.items() if value == mark}
    return held | {name: name for name in marks if same_tool or name in args}


def _without(args: JsonObject, names: Container[str]) -> JsonObject:
    return {name: value for name, value in args.items() if name not in names}


@uses_model
def evaluate(model: TaskModel[EvaluatePayload]) -> verdicts.Scores:
    schema = closed_object(summary=TEXT, completeness=NUMBER, correctness=NUMBER, efficiency=NUMBER)
    found = model.verdict("evaluation", model.messages("evaluate"), schema, verdicts.Evaluation, 400)
    return cast(verdicts.Scores, found.model_dump() | {"score": found.score})


@uses_model
def reflect_on_task(model: TaskModel[TaskReflectionPayload]) -> TaskReflected:
    warnings = guards.warnings(model.payload["history"]["replans"])
    tools = [model.definition.tools[name] for name in model.payload["tools"]]
    messages = model.messages(
        "reflect_on_task", tools=tools, warnings=warnings, answer=model.payload.get("answer")
    )
    schema = closed_object(
        root_causes=NOTES,
        incorrect_assumptions=TEXTS,
        alternative_approaches=NOTES,
        optimization_suggestions=TEXTS,
        lessons_learned=TEXTS,
        should_replan=YES_OR_NO,
    )
    found = model.verdict("task reflection", messages, schema, verdicts.TaskReflection, 900)
    return cast(TaskReflected, found.model_dump() | {"warnings": warnings})


@uses_model
def answer(model: TaskModel[AnswerPayload]) -> Answered:
    schema = closed_object(answer=TEXT, achieved=YES_OR_NO)
    found = model.verdict("answer", model.messages("answer"), schema, verdicts.Answer, 2000)
    return Answered(answer=found.answer, achieved=found.achieved)
