"""The choices that a model makes for a role: its next action, and which tools to call."""

import functools
from typing import Any

from agents.parts.workspace import Failure, Workspace, prompts
from agents.rules.schema import INPUTS, STOP, Action
from core.llm.replies import closed_object, inline_references
from core.llm.truncation import Cut
from core.runs.context import PartContext
from core.templating import names_in_template, render
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec

NO_TOOL = "none"


def choose(context: PartContext) -> dict[str, Any]:
    """The part in which a role in the mode `react` picks an action, or stops."""
    workspace = Workspace(context)
    actions, done = workspace.role.repertoire, [output.action for output in workspace.done]

    def write(cut: Cut) -> str:
        return prompts.text("choose", actions=actions, done=done, stop=STOP, **workspace.briefing.names(cut))

    schema = closed_object(action={"type": "string", "enum": [*(action.name for action in actions), STOP]})
    try:
        return workspace.ask("choice", write, "choosing", 100, schema=schema).data
    except Failure as failure:
        return {"error": str(failure)}


def task_of(action: Action, names: dict[str, Any]) -> str:
    """An action's prompt, filled in. One that reads none of its inputs is followed by the news."""
    task = render(action.prompt, names) or action.description
    if names_in_template(action.prompt) & set(INPUTS):
        return task
    return f"{task.strip()}\n\n{names['context']}".strip()


def use_tools(workspace: Workspace, action: Action) -> None:
    """Let the model call tools until it has what it needs. Their results join the briefing."""
    tools, briefing = workspace.tools(action.tools), workspace.briefing
    shapes = [inline_references({"type": "object"} | tool.parameters) for tool in tools.values()]
    schema = {
        "type": "object",
        "properties": {
            "tool": {"type": "string", "enum": [*tools, NO_TOOL]},
            "arguments": {"anyOf": [*shapes, {"type": "object"}]},
        },
        "required": ["tool"],
    }

    def write(cut: Cut) -> str:
        task, results = task_of(action, briefing.names(cut)), briefing.tool_results(cut)
        return prompts.text("tools", task=task, results=results, tools=tools.values(), none=NO_TOOL)

    for number in range(workspace.role.max_steps):
        check = functools.partial(_checked_call, tools)
        call = workspace.ask(
            f"tool/{number}/choice", write, "choosing", 1024, schema=schema, check=check
        ).data
        if call is None or call in [(made["tool_name"], made["tool_params"]) for made in briefing.results]:
            return
        briefing.results.append(workspace.call(f"tool/{number}", tools[call[0]], call[1]).event_data())


def _checked_call(tools: dict[str, ToolSpec], answer: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    if answer["tool"] not in tools:
        return None
    arguments, problems = prepare_arguments(tools[answer["tool"]], answer.get("arguments", {}))
    if problems:
        raise ValueError(f"the arguments for {answer['tool']} are wrong: {'; '.join(problems)}")
    return answer["tool"], arguments
