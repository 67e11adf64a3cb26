"""An action that a model takes: its prompt, its tool calls, its files, and one chance to repair them."""

import json
from dataclasses import dataclass
from typing import Any

from agents.parts import format1
from agents.parts.briefing import task_of
from agents.parts.llm import RoleModel, prompts
from agents.parts.toolbox import Toolbox
from agents.parts.workspace import ActionError, Workspace
from agents.rules.files.editing import FileEditor
from agents.rules.files.extraction import as_reply, several_files
from agents.rules.files.fences import blocks_in, fenced
from agents.rules.files.names import label
from agents.rules.files.syntax import syntax_error
from agents.rules.paths import confine
from agents.rules.schema import Action
from agents.rules.state import FORMAT, Output
from core.llm import gateway
from core.llm.replies import closed_object, inline_references
from core.llm.truncation import Cut
from core.runs.streams import Stream
from core.templating import as_text
from core.tools.calls import Outcome
from core.tools.specs import ToolSpec

TEMPERATURE = 0.4


@dataclass
class Draft:
    output: Output
    decision: str | None = None  # the route that the model or the person picked


def output_of(action: Action, value: Any) -> Output:
    if isinstance(value, str):
        return Output(action=action.name, text=value)
    return Output(action=action.name, text=json.dumps(value, ensure_ascii=False, indent=2), is_json=True)


class Writer:
    def __init__(self, workspace: Workspace, action: Action, path: str) -> None:
        self.workspace = workspace
        self.briefing = workspace.briefing
        self.action = action
        self.path = path
        self.is_current_format = workspace.assignment.format >= FORMAT
        self.model = RoleModel(workspace)
        self.schema = _schema(action)
        self.stream = self._open_stream()
        self.has_file_tools = (
            action.files and not self.schema and self.is_current_format and self.model.has_tool_calling()
        )
        self.results: list[Outcome] = []  # of tool calls that the current transcript does not hold

    def write(self) -> Draft:
        tools = self.workspace.tools(self.action.tools)
        if tools and not self.is_current_format:
            self.results, has_finished = format1.recorded_calls(self.workspace, tools)
            if has_finished:
                tools = {}
        draft = self._draft("reply", tools, errors={})
        files = draft.output.files()
        errors = {path: error for path, content in files.items() if (error := syntax_error(path, content))}
        if errors and self.is_current_format:
            draft = self._repair(draft, errors)
        return draft

    def _repair(self, first: Draft, errors: dict[str, str]) -> Draft:
        """Send back the files that do not parse. If nothing usable comes of that, the first draft stands."""
        files = first.output.files()
        self.briefing.files |= files
        self.workspace.own_files = list(errors)
        self.stream.rewind()
        try:
            second = self._draft("mend", {}, errors)
        except ActionError:
            return first
        output = second.output
        if self.path:
            is_only_prose = not blocks_in(output.text) and syntax_error(self.path, output.text)
            if is_only_prose:
                return first
            return second
        if not output.written:
            return first
        output.written = files | output.written
        output.details = first.output.details | output.details
        if not output.is_json:
            output.text = as_reply(output.written)
        return second

    def _draft(self, key: str, tools: dict[str, ToolSpec], errors: dict[str, str]) -> Draft:
        editor = FileEditor(self.briefing.files)
        toolbox = Toolbox(self.workspace, tools, editor if self.has_file_tools else None, list(self.results))
        reply = self._ask(key, toolbox, errors)
        self.results = toolbox.made
        if reply is None:
            draft = Draft(output_of(self.action, ""))
        elif self.action.judged:
            body = reply.data["output" if self.action.output else "comments"]
            draft = Draft(output_of(self.action, body), reply.data["decision"])
        else:
            draft = Draft(output_of(self.action, reply.data))

        output = draft.output
        output.file = self.path
        if self.action.files:
            output.written = several_files(output.text, editor.files, self.workspace.own_files)
        if editor.written:
            # After the tools, code in the closing words is an illustration unless it is labelled as a file.
            named = {
                path: text for path, text in output.written.items() if _is_labelled_in(output.text, path)
            }
            output.written = editor.written | named
            # Other roles read the work in the message, however it was written.
            output.text = f"{as_reply(editor.written)}\n\n{output.text}".strip()
        if reply and reply.truncated:
            output.details["truncated"] = True
        if self.model.left_out:
            output.details["left_out"] = self.model.left_out
        return draft

    def _ask(self, key: str, toolbox: Toolbox, errors: dict[str, str]) -> gateway.Reply | None:
        temperature = self.action.temperature
        if temperature is None:
            temperature = 0.0 if self.schema else TEMPERATURE
        options = {
            "purpose": "writing",
            "schema": self.schema,
            "stream": self.stream,
            "temperature": temperature,
        }

        def write(cut: Cut) -> str:
            return self._prompt(cut, errors)

        if not toolbox.offered():
            return self.model.ask(key, write, self.action.max_tokens, **options)
        return self.model.ask_with_tools(key, write, self.action.max_tokens, toolbox, **options)

    def _prompt(self, cut: Cut, errors: dict[str, str]) -> str:
        names = self.briefing.names(cut)
        task = task_of(self.action, names)
        own_files = {path: names["files"][path] for path in self.workspace.own_files}
        feedback = self.briefing.unseen_feedback(self.action, task, names["news"])
        last_answer = ""
        if feedback and not own_files and (last := self.briefing.last_output(self.action)):
            last_answer = cut(last["cause_by"], last["text"])
        if last_answer in task:
            last_answer = ""
        return prompts.text(
            "act",
            task=task,
            action=self.action,
            schema=self.schema,
            earlier={path: fenced(content) for path, content in own_files.items() if content not in task},
            last_answer=last_answer,
            feedback=feedback,
            results=[(each, cut(each.tool, each.error or as_text(each.result))) for each in self.results],
            errors=errors,
            has_file_tools=self.has_file_tools,
        )

    def _open_stream(self) -> Stream:
        context = self.workspace.context
        stream = context.stream(context.part.key)
        stream.meta |= {
            "role": self.workspace.role.slug,
            "name": self.workspace.role.label,
            "action": self.action.name,
            "round": self.briefing.round,
            "cause_by": self.action.name,
            "send_to": self.action.send_to,
        }
        return stream


def _is_labelled_in(reply: str, path: str) -> bool:
    return any(confine(label(line)) == path for block in blocks_in(reply) for line in block.before[-1:])


def _schema(action: Action) -> dict[str, Any] | None:
    if not action.judged:
        return action.output or None
    decision = {"type": "string", "enum": [route.cause_by for route in action.routes]}
    # The reasons come first, so that the decision can follow from them.
    if action.output:
        return closed_object(output=inline_references(action.output), decision=decision)
    return closed_object(comments={"type": "string"}, decision=decision)
