"""Making a step's call, and inferring the arguments that code could not fill in."""

from dataclasses import replace
from typing import Any, cast

from core.jsonutil import JsonObject, dumps, shorten
from core.runs.context import PartContext
from core.tools import calls
from core.tools.arguments import prepare_arguments
from orchestration.definition import definition_of
from orchestration.parts.model import TaskModel, uses_model
from orchestration.parts.payloads import CallPayload, InferPayload
from orchestration.parts.results import Inferred
from orchestration.rules.arguments import plain_reference
from orchestration.rules.history import History, Outcome
from orchestration.rules.samples import for_the_record, refuse_samples
from orchestration.rules.signatures import arguments_schema
from orchestration.rules.validation import LATER, argument_problems


def call(context: PartContext) -> Outcome:
    payload = cast(CallPayload, context.payload)
    tool = definition_of(context.run).tools[payload["tool"]]
    arguments = payload["arguments"]
    by_model = payload.get("by_model", False)
    if payload["confirm"] and not _confirmed(context, tool.name, for_the_record(arguments)):
        ended = calls.Outcome(tool.name, arguments).failed("rejected", "An operator rejected a further call.")
    else:
        # That answer serves as the tool's own approval, unless the gate adds to what the person saw.
        if payload["confirm"] and not tool.rules:
            tool = replace(tool, approval=False)
        ended = calls.call_tool(context, "tool", tool, arguments, by_model=by_model)
    outcome = Outcome(
        arguments=for_the_record(ended.arguments), result=ended.result, error=ended.error, fault=ended.fault
    )
    if "call" in payload:
        outcome["call"] = payload["call"]
    return outcome


def _confirmed(context: PartContext, tool: str, arguments: JsonObject) -> bool:
    prompt = (
        f"{tool} has already been called in this task, and is not safe to repeat. "
        f"Allow another call, with {shorten(dumps(arguments), 400)}?"
    )
    answer = context.ask("again", "approval", prompt, {"tool": tool, "arguments": arguments})
    return answer["decision"] == "approve"


@uses_model
def infer(model: TaskModel[InferPayload]) -> Inferred:
    payload = model.payload
    tool = model.definition.tools[payload["step"]["tool"]]
    wanted = payload["wanted"]

    def check(data: Any) -> Inferred:
        if not isinstance(data, dict):
            raise ValueError(f"the answer must be an object with {', '.join(wanted)}")
        given = {name: data[name] for name in wanted if name in data}
        refuse_samples(given)
        references = [name for name, value in given.items() if _refers_to_history(value, payload["history"])]
        literals = {name: value for name, value in given.items() if name not in references}
        values, _ = prepare_arguments(tool, literals)
        later = dict.fromkeys([*payload["known"], *references], LATER)
        if problems := [str(problem) for problem in argument_problems(tool, values | later, only_later=True)]:
            raise ValueError("; ".join(problems[:5]))
        return {"inferred": values | {name: given[name] for name in references}, "references": references}

    messages = model.messages("infer", tool=tool, item=payload.get("item", []))
    schema = arguments_schema(tool, wanted, or_text=model.saw_samples)
    return model.ask("inference", messages, schema, check, max_tokens=4000)


def _refers_to_history(value: Any, history: History) -> bool:
    """Anything else in curly brackets is only text, which may have come from a tool."""
    path = plain_reference(value)
    if not path or len(path) < 2:
        return False
    if path[0] == "inputs":
        return path[1] in history["inputs"]
    return path[0] == "steps" and any(each["step"] == path[1] for each in history["succeeded"])
