"""Making a step's call, and inferring the arguments that code could not fill in."""

from dataclasses import replace
from typing import Any

from core.jsonutil import dumps, shorten
from core.llm.gateway import ModelError
from core.runs.context import PartContext
from core.tools.arguments import prepare_arguments
from core.tools.calls import Outcome, call_tool
from orchestration.definition import Tools
from orchestration.parts.asking import Asker
from orchestration.rules.signatures import arguments_schema


def call(context: PartContext) -> dict[str, Any]:
    tool, arguments = (
        Tools(context.definition["tools"])[context.payload["tool"]],
        context.payload["arguments"],
    )
    if not context.payload["confirm"]:
        outcome = call_tool(context, "tool", tool, arguments)
    elif _confirmed(context, tool.name, arguments):
        outcome = call_tool(context, "tool", replace(tool, approval=False), arguments)
    else:
        outcome = Outcome(tool.name, arguments).failed("rejected", "An operator rejected a further call.")
    return {name: getattr(outcome, name) for name in ("arguments", "result", "error", "fault")}


def _confirmed(context: PartContext, tool: str, arguments: dict[str, Any]) -> bool:
    prompt = (
        f"{tool} has already been called in this task, and is not safe to repeat. "
        f"Allow another call, with {shorten(dumps(arguments), 400)}?"
    )
    return (
        context.ask("again", "approval", prompt, {"tool": tool, "arguments": arguments})["decision"]
        == "approve"
    )


def infer(context: PartContext) -> dict[str, Any]:
    asker = Asker(context)
    step, known = context.payload["step"], context.payload["known"]
    tool, wanted = asker.definition.tools[step["tool"]], context.payload["wanted"]

    def check(data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise ValueError(f"the answer must be an object with {', '.join(wanted)}")
        values, problems = prepare_arguments(
            tool, known | {name: data[name] for name in wanted if name in data}
        )
        if problems:
            raise ValueError("; ".join(problems))
        return {name: values[name] for name in wanted if name in values}

    try:
        messages = asker.messages("infer", tool=tool)
        return {
            "known": known,
            "inferred": asker.ask("inference", messages, arguments_schema(tool, wanted), check, 4000),
        }
    except ModelError as error:
        return {"known": known, "error": str(error)}
