"""The part in which a role takes one action: by a model, a tool, a command or a person."""

from typing import Any

from agents.parts.briefing import task_of
from agents.parts.running import run_command
from agents.parts.workspace import ActionError, Workspace
from agents.parts.writing import Draft, Writer, output_of
from agents.rules.assignment import Report
from agents.rules.files.extraction import several_files
from agents.rules.messages import APPROVED, REJECTED
from agents.rules.paths import Paths
from agents.rules.schema import INPUTS, Action, TeamDefinition
from agents.rules.state import FORMAT, Output, whole_reply_path
from core.expressions import evaluate, names_in_expression
from core.jsonutil import clean, dumps, shorten
from core.llm.truncation import fitted
from core.templating import Limits, names_in_template, render, render_value

MAX_ITEMS = 100
EMPTY_LIST_TEXT = "The list is empty, so there was nothing to do."


def act(workspace: Workspace) -> Report:
    action = workspace.role.action(workspace.assignment.action)
    if "now" in action.names_read:
        workspace.read_clock()
    items = workspace.assignment.items or _items(workspace, action)
    if not items:
        return Report(output=Output(action=action.name, text=EMPTY_LIST_TEXT))
    workspace.briefing.item = items[0]
    draft = _perform(workspace, action)
    return Report(output=draft.output, routes=_routes(workspace, action, draft), items=items[1:])


def _items(workspace: Workspace, action: Action) -> list[Any]:
    if not action.for_each:
        return [None]
    items = evaluate(action.for_each, workspace.briefing.names())
    if not isinstance(items, list):
        raise ActionError(f"'for_each' needs a list, and {action.for_each} is {shorten(dumps(items), 100)}.")
    if len(items) > MAX_ITEMS:
        raise ActionError(
            f"'for_each' takes at most {MAX_ITEMS} items, and {action.for_each} has {len(items):,}."
        )
    return items


def _perform(workspace: Workspace, action: Action) -> Draft:
    file_name = render(action.file, workspace.briefing.names())
    path = _path_for(workspace, file_name) if action.file else ""
    workspace.fetch_files(action, path)
    if action.run:
        draft = Draft(run_command(workspace, action))
    elif action.tool:
        draft = Draft(_call_tool(workspace, action, action.tool))
    elif workspace.role.human:
        draft = _ask_person(workspace, action)
    else:
        draft = Writer(workspace, action, path).write()

    output = draft.output
    if "error" in output.details:
        return draft
    output.file = path
    output.file_name = file_name
    if action.files and not output.written:
        found = several_files(output.text, workspace.briefing.files, workspace.own_files)
        output.written = found or {whole_reply_path(action.name): output.text}
    return draft


def _path_for(workspace: Workspace, file_name: str) -> str:
    """A safe path, and not one that another name has been given in this turn."""
    paths = Paths()
    for output in workspace.assignment.done:
        if output.file_name:
            paths.of(output.file_name)
    return paths.of(file_name)


def _call_tool(workspace: Workspace, action: Action, name: str) -> Output:
    arguments = clean(render_value(action.args, workspace.briefing.names()))
    outcome = workspace.call(
        "tool", workspace.tools([name])[name], arguments, by_model=_may_come_from_a_model(workspace, action)
    )
    if outcome.ok:
        return output_of(action, outcome.result)
    error = f"{name}: {outcome.error}"
    if not any("error" in names_in_expression(route.condition) for route in action.routes if route.condition):
        raise ActionError(error)
    return Output(action=action.name, text=error, details={"error": error})


def _may_come_from_a_model(workspace: Workspace, action: Action) -> bool:
    """Whether a tool action's arguments may have come from a model, by way of another action's output."""
    if workspace.assignment.format < FORMAT or not names_in_template(action.args) & (set(INPUTS) - {"idea"}):
        return False
    return any(role.needs_model for role in TeamDefinition.model_validate(workspace.context.definition).roles)


def _ask_person(workspace: Workspace, action: Action) -> Draft:
    prompt, left_out = fitted(lambda cut: task_of(action, workspace.briefing.names(cut)), Limits.characters)
    about = {
        "role": workspace.role.slug,
        "name": workspace.role.label,
        "action": action.name,
        "stream": workspace.context.part.key,
    }
    answer = workspace.context.ask("question", "approval" if action.judged else "input", prompt, about)
    output = Output(action=action.name, text=answer["text"] or "", details={"by": answer["by"]})
    if left_out:
        output.details["left_out"] = left_out
    if not action.judged:
        return Draft(output)
    approval, rejection = action.routes
    if answer["decision"] == "approve":
        output.text = output.text or APPROVED
        return Draft(output, approval.cause_by)
    output.text = output.text or REJECTED
    return Draft(output, rejection.cause_by)


def _routes(workspace: Workspace, action: Action, draft: Draft) -> list[str]:
    """The routes that the output may take, the best first. The step applies their limits."""
    causes = [route.cause_by for route in action.routes]
    if draft.decision:
        return sorted(causes, key=lambda cause: cause != draft.decision)
    if not causes:
        return []
    message = draft.output.message(workspace.role)
    names = workspace.briefing.names() | {key: message.get(key) for key in ("text", "output", "error")}
    return [
        route.cause_by for route in action.routes if not route.condition or evaluate(route.condition, names)
    ]
