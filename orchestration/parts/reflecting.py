"""Looking back: at a failed step, at the results, and at the task as a whole."""

import re
from typing import Any

from core.jsonutil import dumps
from core.llm.gateway import Messages, ModelError
from core.llm.replies import closed_object
from core.llm.truncation import estimate_tokens
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.parts.asking import PROMPTS, Asker, asks_model
from orchestration.rules import guards, history, verdicts
from orchestration.rules.drafts import unknown_arguments
from orchestration.rules.signatures import NOTES, NUMBER, TEXT, TEXTS, call_schema, named

REPEAT = "Repeat: this tool has failed in the same way before. "
YES_OR_NO = {"type": "boolean"}


@asks_model
def reflect_on_step(asker: Asker) -> dict[str, Any]:
    payload, tools = asker.payload, asker.definition.tools
    tool = tools[payload["step"]["tool"]]
    others = [tools[name] for name in payload["tools"] if name != tool.name]
    allowed = guards.allowed_actions(tool, bool(others), payload["repeat"])
    warnings = guards.warnings(payload["history"]["round"], payload["retries"])
    messages = asker.messages(
        "reflect_on_step", tools=[tools[name] for name in payload["tools"]], allowed=allowed, warnings=warnings,
        arguments=history.clip(payload["arguments"], 1000),
    )  # fmt: skip
    schema = closed_object(
        root_cause=TEXT, root_cause_category=named(*verdicts.USUAL_ACTION), analysis=TEXT,
        alternative_solutions=NOTES, suggested_action=named(*allowed), confidence=NUMBER,
    )  # fmt: skip
    found = asker.verdict("step reflection", messages, schema, verdicts.StepReflection)
    action = found.action_among(allowed)
    reflection = found.model_dump() | {
        "suggested_action": found.suggested_action or action,
        "analysis": REPEAT * payload["repeat"] + found.analysis,
        "is_recoverable": found.is_recoverable,
        "repeat": payload["repeat"],
        "warnings": warnings,
    }
    if not action.startswith("retry"):
        return {"reflection": reflection, "action": action}
    messages.append({"role": "assistant", "content": dumps(found.model_dump())})
    try:
        call = _corrected(asker, messages, [tool] if action == "retry_with_params" else _named(others, found))
    except ModelError as error:
        return {
            "reflection": reflection | {"overruled": f"No usable call was given: {error}"},
            "action": "replan",
        }
    return {"reflection": reflection, "action": action, "call": call, "before": payload["arguments"]}


def _named(tools: list[ToolSpec], found: verdicts.StepReflection) -> list[ToolSpec]:
    """Those that the reflection proposes, if any: offered all, a small model forgets its own advice."""
    words = set(re.findall(r"\w+(?:[.-]\w+)*", " ".join(found.alternative_solutions)))
    return [tool for tool in tools if tool.name in words] or tools


def _corrected(asker: Asker, messages: Messages, tools: list[ToolSpec]) -> dict[str, Any]:
    """The call is asked for apart from the analysis, so that its schema can be the tool's own."""
    by_name = {tool.name: tool for tool in tools}

    def check(data: Any) -> dict[str, Any]:
        call = data.get("call", data) if isinstance(data, dict) else None
        if not (isinstance(call, dict) and isinstance(call.get("args"), dict)):
            raise ValueError('the answer must be {"call": {"tool": ..., "args": {...}}}')
        if not (tool := by_name.get(str(call.get("tool")))):
            raise ValueError(f"the tool must be one of: {', '.join(by_name)}")
        args, problems = prepare_arguments(tool, call["args"])
        if problems := problems + unknown_arguments(tool, args):
            raise ValueError("; ".join(problems))
        if guards.fingerprint(tool.name, args) in asker.payload["failed_calls"]:
            raise ValueError("this very call has failed already; change it")
        return {"tool": tool.name, "args": args}

    same_tool = asker.payload["step"]["tool"] in by_name
    request = PROMPTS.messages("correct", tools=tools, same_tool=same_tool, error=asker.payload["error"])
    room = 200 + 3 * estimate_tokens(dumps(asker.payload["arguments"]))
    return asker.ask("correction", messages + request, call_schema(tools), check, min(room, 4000))


@asks_model
def evaluate(asker: Asker) -> dict[str, Any]:
    schema = closed_object(summary=TEXT, completeness=NUMBER, correctness=NUMBER, efficiency=NUMBER)
    found = asker.verdict("evaluation", asker.messages("evaluate"), schema, verdicts.Evaluation, 400)
    return found.model_dump() | {"score": found.score}


@asks_model
def reflect_on_task(asker: Asker) -> dict[str, Any]:
    warnings = guards.warnings(asker.payload["history"]["round"])
    tools = [asker.definition.tools[name] for name in asker.payload["tools"]]
    messages = asker.messages("reflect_on_task", tools=tools, warnings=warnings)
    schema = closed_object(
        root_causes=NOTES, incorrect_assumptions=TEXTS, alternative_approaches=NOTES,
        optimization_suggestions=TEXTS, lessons_learned=TEXTS, should_replan=YES_OR_NO,
    )  # fmt: skip
    found = asker.verdict("task reflection", messages, schema, verdicts.TaskReflection, 900)
    return found.model_dump() | {"warnings": warnings}


@asks_model
def answer(asker: Asker) -> dict[str, Any]:
    schema = closed_object(answer=TEXT, achieved=YES_OR_NO)
    return asker.verdict("answer", asker.messages("answer"), schema, verdicts.Answer, 2000).model_dump()
