"""The tools that a role's model is offered: the action's own, and two for writing files."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from agents.parts.workspace import Workspace
from agents.rules.files.editing import EditError, FileEditor
from core.llm.replies import closed_object
from core.llm.tool_loop import Stop
from core.llm.transcript import Tool, ToolCall, ToolResult
from core.tools.calls import Outcome
from core.tools.specs import ToolSpec

FILE_STEPS = 40  # many models write one file in each reply
PATH = {"type": "string", "description": "Such as src/main.py"}
FILE_TOOLS = [
    Tool(
        "write_file",
        "Create a file, or replace all of its content.",
        closed_object(path=PATH, content={"type": "string", "description": "The whole file"}),
    ),
    Tool(
        "edit_file",
        "Replace one piece of an existing file.",
        closed_object(
            path=PATH,
            old_text={"type": "string", "description": "Exact text that is in the file once"},
            new_text={"type": "string"},
        ),
    ),
]


def _signature(tool: str, arguments: dict[str, Any]) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


class Toolbox:
    """Answers a model's calls in the shared tool loop."""

    def __init__(
        self, workspace: Workspace, tools: Mapping[str, ToolSpec], editor: FileEditor | None
    ) -> None:
        self.workspace = workspace
        self.tools = tools
        self.editor = editor
        self.outcomes: dict[str, Outcome] = {}  # of the calls to the action's own tools
        self.last_request: list[str] = []

    @property
    def has_written(self) -> bool:
        return bool(self.editor and self.editor.written)

    @property
    def max_steps(self) -> int:
        if self.editor:
            return self.workspace.role.max_steps + FILE_STEPS
        return self.workspace.role.max_steps

    def offered(self) -> list[Tool]:
        offered = [Tool(tool.name, tool.description, tool.parameters) for tool in self.tools.values()]
        if self.editor:
            offered += [tool for tool in FILE_TOOLS if tool.name not in self.tools]
        return offered

    def remember(self, outcomes: Iterable[Outcome]) -> None:
        """Count these calls as made."""
        self.outcomes |= {_signature(outcome.tool, outcome.arguments): outcome for outcome in outcomes}

    def respond(self, calls: list[ToolCall]) -> list[ToolResult] | Stop:
        request = [_signature(call.name, call.arguments) for call in calls]
        is_stuck = request == self.last_request
        self.last_request = request
        results = [self._answer(call, is_stuck) for call in calls]
        if is_stuck:
            return Stop(results)
        return results

    def _answer(self, call: ToolCall, is_repeat: bool) -> ToolResult:
        if call.name in self.tools:
            return self._call(call)
        if is_repeat:
            return ToolResult(call, error="This call was made just now.")
        return self._edit(call)

    def _call(self, call: ToolCall) -> ToolResult:
        """A call that has been made is never made again: weak models repeat themselves, and tools act."""
        signature = _signature(call.name, call.arguments)
        if signature not in self.outcomes:
            if len(self.outcomes) >= self.workspace.role.max_steps:
                return ToolResult(call, error="No more calls are allowed. Answer with what you have.")
            self.outcomes[signature] = self.workspace.call(call.key, self.tools[call.name], call.arguments)
        outcome = self.outcomes[signature]
        return ToolResult(call, outcome.result, outcome.error)

    def _edit(self, call: ToolCall) -> ToolResult:
        assert self.editor
        # The event leaves out the content, which the message will carry.
        outcome = Outcome(call.name, {"path": call.arguments["path"]})
        try:
            if call.name == "write_file":
                outcome.result = self.editor.write_file(**call.arguments)
            else:
                outcome.result = self.editor.edit_file(**call.arguments)
        except EditError as error:
            outcome = outcome.failed("failed", str(error))
        self.workspace.report_call(call.key, outcome)
        return ToolResult(call, outcome.result, outcome.error)
