"""Writing a plan, and having a person approve it."""

from collections.abc import Iterable
from typing import Any

from core.jsonutil import dumps, shorten
from core.runs.context import PartContext
from orchestration.parts.asking import Asker, asks_model
from orchestration.parts.selecting import has_two_stages, shortlist
from orchestration.rules.drafts import Setting, read_draft
from orchestration.rules.progress import Node
from orchestration.rules.signatures import plan_schema

APPROVAL = "approval"


@asks_model
def plan(asker: Asker) -> dict[str, Any]:
    payload = asker.payload
    tools = {name: asker.definition.tools[name] for name in _tool_names(asker)}
    if not tools:
        return {"steps": []}
    setting = Setting(
        tools=tools,
        inputs=payload["history"]["inputs"],
        limit=asker.definition.max_steps,
        kept=[Node.model_validate(node) for node in payload["kept"]],
        failed_calls=payload["failed_calls"],
        failed_plans=payload["failed_plans"],
        may_infer=asker.options.enable_dynamic_parameter_inference,
    )
    messages = asker.messages("plan", tools=tools.values(), may_infer=setting.may_infer)
    schema = plan_schema(tools.values())
    steps = asker.ask("planning", messages, schema, lambda data: read_draft(data, setting), 8000, repairs=2)
    return {"steps": [step.plain() for step in steps], "tools": list(tools)}


def _tool_names(asker: Asker) -> list[str]:
    """A new approach may need tools that the task's own words did not bring to mind."""
    names, advice = asker.payload["tools"], asker.payload["advice"]
    if advice and advice["alternative_approaches"] and has_two_stages(asker):
        return list(
            dict.fromkeys([*names, *shortlist(asker, " ".join(advice["alternative_approaches"]))[:3]])
        )
    return names


def approval_prompt(version: int, steps: Iterable[dict[str, Any]]) -> str:
    calls = (f"{step['id']}: {step['tool']} {shorten(dumps(step.get('args', {})), 200)}" for step in steps)
    return shorten("\n".join([f"Run plan {version}?", *calls]), 4000)


def approve(context: PartContext) -> dict[str, Any]:
    version = context.payload["version"]
    return context.ask(
        APPROVAL, "approval", approval_prompt(version, context.payload["steps"]), {"plan": version}
    )
