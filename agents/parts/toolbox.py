"""The tools that a role's model is offered: the action's own, and two for writing files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from agents.parts.workspace import Workspace
from agents.rules.files.editing import EditError, FileEditor
from core.llm.replies import closed_object
from core.llm.tool_loop import Stop
from core.llm.transcript import Tool, ToolCall, ToolResult
from core.tools.calls import Outcome
from core.tools.specs import ToolSpec

MAX_FILE_CHANGES = 50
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


class Toolbox:
    """Answers a model's calls in the shared tool loop."""

    def __init__(
        self,
        workspace: Workspace,
        tools: Mapping[str, ToolSpec],
        editor: FileEditor | None,
        made: list[Outcome],
    ) -> None:
        self.workspace = workspace
        self.tools = tools
        self.editor = editor
        self.made = made  # the calls to the action's own tools, to which this adds
        self.file_changes = 0
        self.last_request: list[object] = []

    def step_limits(self) -> Iterator[int]:
        """The role's steps, and as many again while files keep coming: many models write one in each reply."""
        while True:
            changes = self.file_changes
            yield self.workspace.role.max_steps
            if self.file_changes == changes or self.file_changes >= MAX_FILE_CHANGES:
                return

    def offered(self) -> list[Tool]:
        offered = [
            Tool(tool.name, tool.description, tool.parameters, hidden=tuple(tool.rules.get("bind", ())))
            for tool in self.tools.values()
        ]
        if self.editor:
            offered += [tool for tool in FILE_TOOLS if tool.name not in self.tools]
        return offered

    def respond(self, calls: list[ToolCall]) -> list[ToolResult] | Stop:
        request: list[object] = [(call.name, call.arguments) for call in calls]
        if request == self.last_request:  # it would go on like this until its steps ran out
            return Stop([ToolResult(call, error="This call was made just now.") for call in calls])
        self.last_request = request
        return [self._call(call) if call.name in self.tools else self._edit(call) for call in calls]

    def _call(self, call: ToolCall) -> ToolResult:
        outcome = self._earlier_change(call)
        if outcome is None:
            if len(self.made) >= self.workspace.role.max_steps:
                return ToolResult(call, error="No more calls are allowed. Answer with what you have.")
            outcome = self.workspace.call(call.key, self.tools[call.name], call.arguments, by_model=True)
            # Without the bound arguments, which a model is never shown.
            self.made.append(replace(outcome, arguments=call.arguments))
        return ToolResult(call, outcome.result, outcome.error)

    def _earlier_change(self, call: ToolCall) -> Outcome | None:
        """Weak models repeat themselves, so a change is asked for once, unless a rule stopped it then."""
        if self.tools[call.name].idempotent:
            return None
        for outcome in self.made:
            is_same = outcome.tool == call.name and outcome.arguments == call.arguments
            if is_same and outcome.fault != "refused":
                return outcome
        return None

    def _edit(self, call: ToolCall) -> ToolResult:
        assert self.editor
        # The event leaves out the content, which the message will carry.
        outcome = Outcome(call.name, {"path": call.arguments["path"]})
        try:
            if call.name == "write_file":
                outcome.result = self.editor.write_file(**call.arguments)
            else:
                outcome.result = self.editor.edit_file(**call.arguments)
            self.file_changes += 1
        except EditError as error:
            outcome = outcome.failed("failed", str(error))
        self.workspace.report_call(call.key, outcome)
        return ToolResult(call, outcome.result, outcome.error)
