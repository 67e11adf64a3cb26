"""Asking a role's model, with the prompt fitted to its context."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from agents.parts.toolbox import Toolbox
from agents.parts.workspace import ActionError, Workspace
from core.llm import dialects, gateway, tool_loop
from core.llm.client import ModelClient
from core.llm.prompts import Prompts
from core.llm.targets import NoModel, choose
from core.llm.transcript import Message, user_message
from core.llm.truncation import Cut, LeftOut, estimate_tokens, fitted, tool_tokens
from core.runs import journal

T = TypeVar("T")
PromptWriter = Callable[[Cut], str]  # gives the prompt, with its inputs passed through the cut

prompts = Prompts(str(Path(__file__).parent))
REPLY_TOKENS = 8192
MOST_HALVINGS = 3
LOOP_TOKENS = 150  # what the tool loop sets aside for its own tool


@dataclass(frozen=True)
class TokenShares:
    """One try's shares of the context, in tokens."""

    halvings: int  # how often the context has been halved
    prompt: int
    reply: int


class RoleModel:
    def __init__(self, workspace: Workspace) -> None:
        target = choose("writing", workspace.role.model)
        if target is None:
            raise ActionError(NoModel("This role").message)
        self.target = target
        self.context = workspace.context
        self.client = ModelClient(self.context, target)
        self.persona = prompts.text("persona", role=workspace.role)
        # The size is pinned so that a redone part cuts its prompt alike.
        self.window = workspace.assignment.window or journal.once(
            self.context, "window", lambda: target.context_tokens
        )
        self.left_out: LeftOut = []

    def has_tool_calling(self) -> bool:
        return journal.once(
            self.context, "tool_calling", lambda: dialects.dialect_of(self.target).native_tools
        )

    def ask(self, key: str, write: PromptWriter, max_tokens: int | None, **options: Any) -> gateway.Reply:
        """One reply. `options` are those of `gateway.complete`."""

        def attempt(shares: TokenShares) -> gateway.Reply:
            messages = [
                Message(role="system", content=self.persona),
                user_message(self._fit(write, shares.prompt)),
            ]
            return self.client.ask(f"{key}.{shares.halvings}", messages, max_tokens=shares.reply, **options)

        return self._shrinking_to_fit(attempt, max_tokens)

    def ask_with_tools(
        self, key: str, write: PromptWriter, max_tokens: int | None, toolbox: Toolbox, **options: Any
    ) -> gateway.Reply | None:
        """The reply that follows the model's calls. There may be none if the calls themselves did the work."""
        tools = toolbox.offered()
        needs_answer = bool(options.get("schema"))

        def attempt(shares: TokenShares) -> gateway.Reply | None:
            tokens = shares.prompt - tool_tokens(tools) - LOOP_TOKENS
            if toolbox.tools:
                tokens = tokens * 2 // 3  # the rest is for their results
            transcript = [user_message(self._fit(write, tokens), pinned=True)]
            prompt = tool_loop.Prompt(self.persona, shares.prompt)
            loop = (self.context, f"{key}.{shares.halvings}", self.target, transcript, prompt)
            asking = options | {"max_tokens": shares.reply}
            try:
                for steps in toolbox.step_limits():
                    ended = tool_loop.run_tool_loop(*loop, tools, toolbox.respond, max_steps=steps, **asking)
                    if ended.ending == tool_loop.Ending.TEXT:
                        return ended.reply
                    if ended.ending == tool_loop.Ending.STOPPED:
                        break
                if toolbox.file_changes and not needs_answer:
                    return None
                return tool_loop.ask_without_tools(*loop, **asking)
            except gateway.ModelError as error:
                if error.kind == "invalid" and toolbox.file_changes and not needs_answer:
                    return None  # models often have nothing to add once the files are saved
                if len(transcript) > 1:  # starting again with less room would repeat the calls
                    raise ActionError(str(error)) from None
                raise

        return self._shrinking_to_fit(attempt, max_tokens)

    def _fit(self, write: PromptWriter, tokens: int) -> str:
        prompt, self.left_out = fitted(write, max(tokens - estimate_tokens(self.persona), tokens // 3, 64))
        return prompt

    def _shrinking_to_fit(self, attempt: Callable[[TokenShares], T], max_tokens: int | None) -> T:
        """Try with the whole context, and then with less while the provider finds the request too large."""
        halvings = 0
        while True:
            window = self.window // 2**halvings
            reply = min(REPLY_TOKENS // 2**halvings, window // 3)
            if max_tokens:
                reply = min(max_tokens, window // 2)
            try:
                return attempt(TokenShares(halvings, prompt=(window - reply) * 9 // 10, reply=max(reply, 1)))
            except gateway.ModelError as error:
                too_large = error.too_long or (error.kind == "request" and "max_tokens" in str(error))
                if not too_large or halvings == MOST_HALVINGS:
                    raise ActionError(str(error)) from None
            halvings += 1
