"""What a role is told when it acts: the names that its templates can use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agents.rules.schema import Role
from core.llm.truncation import Cut
from core.templating import as_text

Message = dict[str, Any]  # the data of a `message` event


class Heard(str):
    """A message in a template: it reads as its text, and has keys such as `role` and `output` too."""

    message: Message

    def __new__(cls, message: Message, cut: Cut) -> "Heard":
        heard = super().__new__(cls, cut(message["cause_by"], message["text"]))
        heard.message = message
        return heard

    def get(self, key: Any) -> Any:
        output = self.message.get("output")
        if isinstance(output, dict) and key in output:
            return output[key]
        return str(self) if key == "text" else self.message.get(key)


Mapping.register(Heard)  # templates read keys from mappings only


@dataclass
class Briefing:
    role: Role
    round: int
    idea: str
    news: list[Message]  # ends with what the role itself has produced in this turn
    latest: dict[str, Message]
    item: Any = None
    files: dict[str, str] = field(default_factory=dict)
    results: list[dict[str, Any]] = field(default_factory=list)  # of the tools that the model has called

    def names(self, cut: Cut | None = None) -> dict[str, Any]:
        cut = cut or Cut()
        news = [Heard(message, cut) for message in cut.newest(self.news)]
        signed = (f"[{each.message['name']}: {each.message['cause_by']}]\n{each}" for each in news)
        return {
            "context": str(news[0]) if len(news) == 1 else "\n\n".join(signed),
            "news": news,
            "idea": cut("idea", self.idea),
            "latest": {cause: Heard(message, cut) for cause, message in self.latest.items()},
            "files": {path: cut(path, content) for path, content in self.files.items()},
            "role": self.role.model_dump(include={"slug", "name", "profile", "goal", "constraints"}),
            "round": self.round,
            "item": cut("item", self.item) if isinstance(self.item, str) else self.item,
        }

    def tool_results(self, cut: Cut) -> list[dict[str, Any]]:
        return [
            {**call, "text": cut(call["tool_name"], call["error"] or as_text(call["tool_result"]))}
            for call in self.results
        ]
