"""Writing a plan, and having a person approve it."""

from collections.abc import Iterable
from typing import Any, cast

from core.jsonutil import JsonObject, dumps, shorten
from core.runs.context import PartContext
from orchestration.parts.model import TaskModel, uses_model
from orchestration.parts.payloads import ApprovePayload, PlanPayload
from orchestration.parts.results import Planned
from orchestration.parts.selection import has_two_stages, nearest_tools
from orchestration.rules.drafts import DraftContext, read_draft
from orchestration.rules.progress import read_node
from orchestration.rules.samples import refuse_samples
from orchestration.rules.schema import WrittenStep
from orchestration.rules.signatures import plan_schema

APPROVAL = "approval"
TOOLS_FOR_AN_IDEA = 3


@uses_model
def plan(model: TaskModel[PlanPayload]) -> Planned:
    payload = model.payload
    tools = {name: model.definition.tools[name] for name in _tool_names(model)}
    if not tools:
        return {"steps": []}
    draft_context = DraftContext(
        tools=tools,
        inputs=payload["history"]["inputs"],
        limit=model.definition.max_steps,
        kept=[read_node(stored) for stored in payload["kept"]],
        failed_calls=payload["failed_calls"],
        failed_plans=payload["failed_plans"],
        may_infer=model.options.enable_dynamic_parameter_inference,
        may_be_done=payload.get("is_stage", False),
    )

    def check(data: Any) -> Planned:
        steps = [step.written() for step in read_draft(data, draft_context)]
        refuse_samples(steps)
        planned = Planned(steps=steps, tools=list(tools))
        if steps and isinstance(data, dict) and data.get("more") is True:
            planned["more"] = True
        return planned

    messages = model.messages(
        "plan",
        tools=tools.values(),
        may_infer=draft_context.may_infer,
        is_stage=draft_context.may_be_done,
        has_python="run_python" in tools,
    )
    return model.ask("planning", messages, plan_schema(tools.values()), check, max_tokens=8000, repairs=2)


def _tool_names(model: TaskModel[PlanPayload]) -> list[str]:
    """A new approach may need tools that the task's own words did not bring to mind."""
    names = model.payload["tools"]
    advice = model.payload["advice"]
    if advice and advice["alternative_approaches"] and has_two_stages(model):
        nearest = nearest_tools(model, " ".join(advice["alternative_approaches"]))
        return list(dict.fromkeys([*names, *nearest.names[:TOOLS_FOR_AN_IDEA]]))
    return names


def approval_prompt(version: int, steps: Iterable[WrittenStep]) -> str:
    lines = [f"Run plan {version}?"]
    for step in steps:
        line = f"{step['id']}: {step['tool']} {shorten(dumps(step.get('args', {})), 200)}"
        if step.get("for_each"):
            line += f" for each of {shorten(step['for_each'], 200)}"
        if step.get("if"):
            line += f" if {shorten(step['if'], 200)}"
        lines.append(line)
    return shorten("\n".join(lines), 4000)


def approve(context: PartContext) -> JsonObject:
    payload = cast(ApprovePayload, context.payload)
    prompt = approval_prompt(payload["version"], payload["steps"])
    return context.ask(APPROVAL, "approval", prompt, {"plan": payload["version"]})
