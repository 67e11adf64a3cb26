"""What a role is told when it acts: the names that its templates can use, and the feedback that it must see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agents.rules.messages import APPROVED, Message
from agents.rules.schema import INPUTS, Action, Role
from core.llm.truncation import Cut
from core.templating import names_in_template, paths_in_template, render

Names = dict[str, Any]


class MessageText(str):
    """A message in a template: it reads as its text, and has keys such as `role` and `output` too."""

    message: Message

    def __new__(cls, message: Message, cut: Cut) -> "MessageText":
        text = super().__new__(cls, cut(message["cause_by"], message["text"]))
        text.message = message
        return text

    def get(self, key: Any) -> Any:
        output = self.message.get("output")
        if isinstance(output, dict) and key in output:
            return output[key]
        if key == "text":
            return str(self)
        return self.message.get(key)

    def with_sender(self) -> str:
        return f"[{self.message['name']}: {self.message['cause_by']}]\n{self}"


Mapping.register(MessageText)  # templates read keys from mappings only


@dataclass
class Briefing:
    role: Role
    round: int
    idea: str
    news: list[Message]  # ends with what the role itself has produced in this turn
    latest: dict[str, Message]
    item: Any = None
    now: str | None = None
    files: dict[str, str] = field(default_factory=dict)

    def names(self, cut: Cut | None = None) -> Names:
        cut = cut or Cut()
        newest = cut.newest(self.news)
        news = [MessageText(message, cut) for message in newest]
        context = "\n\n".join(text.with_sender() for text in news)
        if len(news) == 1:
            context = str(news[0])
        item = self.item
        if isinstance(item, str):
            item = cut("item", item)
        return {
            "context": context,
            "news": news,
            "idea": cut("idea", self.idea),
            "latest": {cause: MessageText(message, cut) for cause, message in self.latest.items()},
            "files": {path: cut(path, content) for path, content in self.files.items()},
            "role": self.role.model_dump(include={"slug", "name", "profile", "goal", "constraints"}),
            "round": self.round,
            "now": self.now,
            "item": item,
        }

    def last_output(self, action: Action) -> Message | None:
        """What this action gave in an earlier turn."""
        own = [
            message
            for message in self.latest.values()
            if message["role"] == self.role.slug
            and message.get("action") == action.name
            and "round" in message
        ]
        return max(own, key=lambda message: message["round"], default=None)

    def unseen_feedback(self, action: Action, task: str, news: list[MessageText]) -> list[MessageText]:
        """The feedback that the action's prompt leaves out. Without it the role would write the same again."""
        read = names_in_template(action.prompt)
        reads_messages = bool(read & {"context", "news", "latest"}) or not read & set(INPUTS)
        quoted_causes = {
            path[1] for path in paths_in_template(action.prompt) if path[0] == "latest" and path[1:]
        }
        unseen = []
        for text in news:
            is_shown = reads_messages and text.strip() in task
            # A prompt may well take only some keys of a structured message.
            is_picked_from = "output" in text.message and text.message["cause_by"] in quoted_causes
            if self._is_feedback(text.message, action) and not (is_shown or is_picked_from):
                unseen.append(text)
        return unseen

    def _is_feedback(self, message: Message, action: Action) -> bool:
        """A person's words, a message addressed to the role, or a verdict that sets it to work again."""
        if message["role"] == self.role.slug and "action" in message:
            return False
        if "action" not in message:
            return message["text"] != self.idea
        if "by" in message:
            return message["text"] != APPROVED
        is_verdict = message["cause_by"] != message["action"]
        has_acted = self.last_output(action) is not None
        if self.role.answers_to(message["send_to"]):
            return is_verdict or has_acted
        return is_verdict and has_acted


def task_of(action: Action, names: Names) -> str:
    """An action's prompt, filled in. One that reads none of its inputs is followed by the news."""
    task = render(action.prompt, names) or action.description
    if names_in_template(action.prompt) & set(INPUTS):
        return task
    return f"{task.strip()}\n\n{names['context']}".strip()
