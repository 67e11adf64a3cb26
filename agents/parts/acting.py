"""The part in which a role takes one action: by a model, a tool or a person."""

import json
from typing import Any

from agents.parts.thinking import task_of, use_tools
from agents.parts.workspace import Failure, Workspace, prompts
from agents.rules.paths import confine
from agents.rules.schema import Action
from agents.rules.state import Output
from core.expressions import ExpressionError, evaluate, names_in_expression
from core.jsonutil import clean, dumps, shorten
from core.llm.replies import closed_object, inline_references
from core.llm.truncation import Cut, fitted
from core.runs.context import PartContext
from core.templating import Limits, TemplateError, render, render_value

TEMPERATURE = 0.4
MAX_ITEMS = 100
NOTHING = "The list is empty, so there was nothing to do."
Done = tuple[Output, str | None]  # with the route that was picked, if one was


def act(context: PartContext) -> dict[str, Any]:
    """Returns the `output`, the `routes` that it may take and the `items` that are left, or an `error`."""
    workspace = Workspace(context)
    action = workspace.role.action(context.payload["action"])
    try:
        items = context.payload["items"] or _items(workspace, action)
        if not items:
            return {
                "output": Output(action=action.name, text=NOTHING).model_dump(),
                "routes": [],
                "items": [],
            }
        workspace.briefing.item = items[0]
        output, picked = _perform(workspace, action)
        routes = _routes(workspace, action, output, picked)
    except (Failure, TemplateError, ExpressionError) as failure:
        return {"error": str(failure)}
    return {"output": output.model_dump(), "routes": routes, "items": items[1:]}


def _items(workspace: Workspace, action: Action) -> list[Any]:
    items = evaluate(action.for_each, workspace.briefing.names()) if action.for_each else [None]
    if not isinstance(items, list):
        raise Failure(f"'for_each' needs a list, and {action.for_each} is {shorten(dumps(items), 100)}.")
    if len(items) > MAX_ITEMS:
        raise Failure(
            f"'for_each' takes at most {MAX_ITEMS} items, and {action.for_each} has {len(items):,}."
        )
    return items


def _perform(workspace: Workspace, action: Action) -> Done:
    path = confine(render(action.file, workspace.briefing.names())) if action.file else ""
    revised = workspace.fetch_files(action, path)
    if action.tool:
        output, picked = _call_tool(workspace, action, action.tool)
    elif workspace.role.human:
        output, picked = _ask_person(workspace, action)
    else:
        output, picked = _ask_model(workspace, action, revised)
    if "error" not in output.details:
        output.file, output.revises = path, revised if action.files else None
    if workspace.left_out:
        output.details["left_out"] = workspace.left_out
    return output, picked


def _structured(action: Action, value: Any) -> Output:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return Output(action=action.name, text=text, is_json=not isinstance(value, str))


def _call_tool(workspace: Workspace, action: Action, name: str) -> Done:
    arguments = clean(render_value(action.args, workspace.briefing.names()))
    outcome = workspace.call("tool", workspace.tools([name])[name], arguments)
    if outcome.ok:
        return _structured(action, outcome.result), None
    error = f"{name}: {outcome.error}"
    if not any("error" in names_in_expression(route.condition or "null") for route in action.routes):
        raise Failure(error)
    return Output(action=action.name, text=error, details={"error": error}), None


def _ask_person(workspace: Workspace, action: Action) -> Done:
    prompt, workspace.left_out = fitted(
        lambda cut: task_of(action, workspace.briefing.names(cut)), Limits.characters
    )
    about = {
        "role": workspace.role.slug,
        "name": workspace.role.label,
        "action": action.name,
        "stream": workspace.context.part.key,
    }
    answer = workspace.context.ask("question", "approval" if action.judged else "input", prompt, about)
    output = Output(action=action.name, text=answer["text"] or "", details={"by": answer["by"]})
    if not action.judged:
        return output, None
    approved = answer["decision"] == "approve"
    output.text = output.text or ("Approved." if approved else "Rejected.")
    return output, action.routes[0 if approved else 1].cause_by


def _ask_model(workspace: Workspace, action: Action, revised: list[str]) -> Done:
    if action.tools:
        use_tools(workspace, action)
    schema, role = _schema(action), workspace.role

    def write(cut: Cut) -> str:
        names = workspace.briefing.names(cut)
        task = task_of(action, names)
        earlier = {path: names["files"][path] for path in revised if names["files"][path] not in task}
        results = workspace.briefing.tool_results(cut)
        return prompts.text("act", task=task, action=action, earlier=earlier, results=results, schema=schema)

    about = {"role": role.slug, "name": role.label, "action": action.name, "round": workspace.briefing.round}
    stream = workspace.context.stream(
        workspace.context.part.key, cause_by=action.name, send_to=action.send_to
    )
    stream.meta |= about
    usual = 0.0 if schema else TEMPERATURE
    temperature = usual if action.temperature is None else action.temperature
    reply = workspace.ask(
        "reply", write, "writing", action.max_tokens, schema=schema, stream=stream, temperature=temperature
    )
    if action.judged:
        body = reply.data["output" if action.output else "comments"]
        return _structured(action, body), reply.data["decision"]
    output = _structured(action, reply.data)
    if reply.truncated:
        output.details["truncated"] = True
    return output, None


def _schema(action: Action) -> dict[str, Any] | None:
    if not action.judged:
        return action.output or None
    # The reasons come first, so that the decision can follow from them.
    body = {"output": inline_references(action.output)} if action.output else {"comments": {"type": "string"}}
    return closed_object(**body, decision={"type": "string", "enum": [r.cause_by for r in action.routes]})


def _routes(workspace: Workspace, action: Action, output: Output, picked: str | None) -> list[str]:
    """The routes that the output may take, the best first. The run's writer applies their limits."""
    if picked:
        return [picked, *(route.cause_by for route in action.routes if route.cause_by != picked)]
    if not action.routes:
        return []
    message = output.message(workspace.role)
    names = workspace.briefing.names() | {key: message.get(key) for key in ("text", "output", "error")}
    return [r.cause_by for r in action.routes if not r.condition or evaluate(r.condition, names)]
