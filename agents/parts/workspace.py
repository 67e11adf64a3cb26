"""Gives a role's action its prompt variables, files and tools."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.utils import timezone

from agents import history
from agents.parts.briefing import Briefing
from agents.rules.assignment import Assignment, Report, role_digest
from agents.rules.schema import Action, Role
from core.expressions import ExpressionError
from core.runs import journal
from core.runs.context import PartContext
from core.templating import TemplateError
from core.tools.calls import Outcome, call_tool
from core.tools.pinning import pin_all, unpin
from core.tools.registry import find_tools
from core.tools.specs import BUILT_IN, ToolSpec


class ActionError(Exception):
    """The role cannot do what it set out to. The text says why."""


class Workspace:
    def __init__(self, context: PartContext, assignment: Assignment, role: Role) -> None:
        self.context = context
        self.assignment = assignment
        self.role = role
        self.briefing = self._read_briefing()
        self.own_files: list[str] = []  # those that the current action would revise

    def _read_briefing(self) -> Briefing:
        assignment = self.assignment
        # Message 0 is the idea.
        read = history.messages(self.context.run.id, {0, *assignment.news, *assignment.latest.values()})
        own = [output.message(self.role) for output in assignment.done]
        latest = {cause: read[number] for cause, number in assignment.latest.items()}
        latest |= {message["cause_by"]: message for message in own}
        news = [*(read[number] for number in assignment.news), *own]
        return Briefing(self.role, assignment.round, read[0]["text"], news, latest)

    def read_clock(self) -> None:
        self.briefing.now = journal.once(
            self.context, "now", lambda: timezone.localtime().isoformat(timespec="seconds")
        )

    def fetch_files(self, action: Action, path: str) -> None:
        """Add the artifacts that an action needs to the briefing. `path` is the one that it will write."""
        saved = self.assignment.files
        needs_all = action.files or action.run or "files" in action.names_read
        versions = {name: file.version for name, file in saved.items() if needs_all or name == path}
        files = history.contents(self.context.run.id, versions)
        own = [
            name for name, file in saved.items() if (file.role, file.action) == (self.role.slug, action.name)
        ]
        for output in self.assignment.done:
            written = output.files()
            files |= written
            if output.action == action.name:
                own += written
        if not action.files:
            own = [path]
        self.briefing.files = files
        self.own_files = [name for name in dict.fromkeys(own) if name in files]

    def tools(self, names: list[str]) -> dict[str, ToolSpec]:
        """The tools as they were when this action first looked, whatever authors have done since."""
        if not names:
            return {}
        pinned = journal.once(self.context, "tools", lambda: pin_all(find_tools(names)))
        tools = {}
        for name in names:
            if pinned.get(name):
                tools[name] = unpin(pinned[name])
            elif name in BUILT_IN:  # release 1.0.0 did not pin these
                tools[name] = BUILT_IN[name]
            else:
                raise ActionError(f"There is no tool named '{name}'.")
        return tools

    def call(self, key: str, tool: ToolSpec, arguments: dict[str, Any], *, by_model: bool) -> Outcome:
        variables = {"idea": self.briefing.idea}
        outcome = call_tool(self.context, key, tool, arguments, by_model=by_model, variables=variables)
        self.report_call(key, outcome)
        if tool.kind != self.context.run.kind or not outcome.ok:
            return outcome
        # Of another team's result, the role gets only what that team made.
        made = outcome.result["output"]
        if made is None:
            made = outcome.result["text"]
        return replace(outcome, result=made)

    def report_call(self, key: str, outcome: Outcome) -> None:
        about = self.assignment.model_dump(include={"role", "action", "round"})
        self.context.send(f"{key}/event", "tool_call", about | outcome.event_data())


def as_part(work: Callable[[Workspace], Report]) -> Callable[[PartContext], dict[str, Any]]:
    """Make a part of a function that works for a role."""

    def attempt(context: PartContext) -> Report:
        assignment = Assignment.model_validate(context.payload)
        roles = [
            Role.model_validate(role)
            for role in context.definition["roles"]
            if role["slug"] == assignment.role
        ]
        # A fork starts again the parts that were at work, under a definition that may have changed.
        if not roles or assignment.role_digest not in ("", role_digest(roles[0])):
            return Report(outdated=True)
        try:
            return work(Workspace(context, assignment, roles[0]))
        except (ActionError, TemplateError, ExpressionError) as error:
            return Report(error=str(error))

    return lambda context: attempt(context).model_dump(exclude_defaults=True)
