"""Gives a role's action its prompt variables, model and tools."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.utils.functional import cached_property

from agents import history
from agents.parts.briefing import Briefing
from agents.rules.schema import Action, Cast
from agents.rules.state import Output
from core.llm import gateway
from core.llm.prompts import Prompts
from core.llm.targets import NoModel, Target, choose
from core.llm.truncation import Cut, LeftOut, estimate_tokens, fitted
from core.runs import journal
from core.runs.context import PartContext
from core.templating import names_in_template
from core.tools.calls import Outcome, call_tool
from core.tools.registry import find_tools
from core.tools.specs import BUILT_IN, ToolSpec

prompts = Prompts(str(Path(__file__).parent))
REPLY_TOKENS = 8192
TOO_LONG = ("context", "too long", "too many tokens", "too large", "max_tokens")
SHRINKINGS = 3


class Failure(Exception):
    """The role cannot do what it set out to. The text says why."""


class Workspace:
    def __init__(self, context: PartContext) -> None:
        payload = context.payload
        own = [role for role in context.definition["roles"] if role["slug"] == payload["role"]]
        self.context = context
        self.role = Cast.model_validate(context.definition | {"roles": own}).role(payload["role"])
        self.done = [Output(**output) for output in payload["done"]]
        self.left_out: LeftOut = []
        self.briefing = self._brief()

    def _brief(self) -> Briefing:
        payload, role = self.context.payload, self.role
        read = history.messages(self.context.run.id, {0, *payload["news"], *payload["latest"].values()})
        own = [output.message(role) for output in self.done]
        latest = {cause: read[number] for cause, number in payload["latest"].items()}
        latest |= {message["cause_by"]: message for message in own}
        news = [*(read[number] for number in payload["news"]), *own]
        return Briefing(role, payload["round"], read[0]["text"], news, latest)

    def fetch_files(self, action: Action, path: str) -> list[str]:
        """Add the artifacts that an action needs to the briefing. Returns those that it would revise."""
        saved = self.context.payload["files"]
        fresh = {name: content for output in self.done for name, content in output.files()}
        own = [name for name, (_, *author) in saved.items() if author == [self.role.slug, action.name]]
        own += [name for output in self.done if output.action == action.name for name, _ in output.files()]
        revised = list(dict.fromkeys(own)) if action.files else [path]
        wanted = saved if "files" in names_in_template([action.prompt, action.args]) else revised
        versions = {name: saved[name][0] for name in wanted if name in saved}
        self.briefing.files = history.contents(self.context.run.id, versions) | fresh
        return [name for name in revised if name in self.briefing.files]

    @cached_property
    def target(self) -> Target:
        if target := choose("writing", self.role.model):
            return target
        raise Failure(NoModel("This role").message)

    @cached_property
    def window(self) -> int:
        """The context size as it was at the last request, so that a redone part cuts its prompt alike."""
        pinned = self.context.payload["window"]  # missing if a fork has given the role another model
        return pinned or journal.once(self.context, "window", lambda: self.target.context_tokens)

    def ask(
        self, key: str, write: Callable[[Cut], str], purpose: str, max_tokens: int | None, **options: Any
    ) -> gateway.Reply:
        """Ask the role's model, with the inputs cut to fit, and cut further if the provider finds them long."""
        persona = prompts.text("persona", role=self.role)
        for shrinking in range(SHRINKINGS + 1):
            window = self.window // 2**shrinking
            length = (
                min(max_tokens, window // 2) if max_tokens else min(REPLY_TOKENS // 2**shrinking, window // 3)
            )
            room = (window - length) * 9 // 10 - estimate_tokens(persona)
            prompt, self.left_out = fitted(write, max(room, window // 8))
            messages = [{"role": "system", "content": persona}, {"role": "user", "content": prompt}]
            try:
                return gateway.complete(
                    self.context, f"{key}.{shrinking}", self.target, messages, purpose=purpose,
                    max_tokens=max(length, 1), **options,
                )  # fmt: skip
            except gateway.ModelError as error:
                too_long = error.kind == "request" and any(word in str(error).lower() for word in TOO_LONG)
                if not too_long or shrinking == SHRINKINGS:
                    raise Failure(str(error)) from None
        raise AssertionError

    def tools(self, names: list[str]) -> dict[str, ToolSpec]:
        """The tools as they were when this action first looked, whatever authors have done since."""

        def look() -> dict[str, Any]:
            found = find_tools(names)
            return {
                name: None if spec is BUILT_IN.get(name) else asdict(spec) for name, spec in found.items()
            }

        pinned = journal.once(self.context, "tools", look)
        if gone := [name for name in names if not pinned.get(name) and name not in BUILT_IN]:
            raise Failure(f"There is no tool named '{gone[0]}'.")
        return {name: ToolSpec(**pinned[name]) if pinned.get(name) else BUILT_IN[name] for name in names}

    def call(self, key: str, tool: ToolSpec, arguments: dict[str, Any]) -> Outcome:
        outcome = call_tool(self.context, key, tool, arguments, variables={"idea": self.briefing.idea})
        about = {name: self.context.payload[name] for name in ("role", "action", "round")}
        self.context.send(f"{key}/event", "tool_call", about | outcome.event_data())
        if tool.kind == self.context.run.kind and outcome.ok:  # of another team's result, only what it made
            made = outcome.result
            return replace(outcome, result=made["text"] if made["output"] is None else made["output"])
        return outcome
