"""How to word a request for a model, learnt from what it refuses."""

from dataclasses import dataclass
from typing import Any

from core.llm.presets import JSON_MODES, PRESETS
from core.llm.replies import inline_references, is_strict
from core.llm.targets import Target

THINKING_ROOM = 4096
ABOUT_SIZE = ("context", "too long", "too large", "not found", "does not exist")


@dataclass
class Dialect:
    json_mode: str
    length_parameter: str
    temperature: bool = True
    stream_usage: bool = True
    thinking_tokens: int = 0

    def body(
        self, schema: dict[str, Any] | None, length: int, temperature: float, stream: bool
    ) -> dict[str, Any]:
        body: dict[str, Any] = {self.length_parameter: length}
        if self.temperature:
            body["temperature"] = temperature
        if stream:
            body["stream"] = True
            if self.stream_usage:
                body["stream_options"] = {"include_usage": True}
        if schema and self.json_mode != "prompt":
            body["response_format"] = _response_format(self.json_mode, inline_references(schema))
        return body

    def learn(self, sent: dict[str, Any], complaint: str) -> bool:
        """Drop what a refusal may have been about. Returns whether there is another way to ask."""
        complaint = complaint.lower()
        if "max_completion_tokens" in complaint and not any(word in complaint for word in ABOUT_SIZE):
            self.length_parameter = "max_completion_tokens" if "max_tokens" in sent else "max_tokens"
        elif "temperature" in complaint and "temperature" in sent:
            self.temperature = False
        elif "stream_options" in complaint and "stream_options" in sent:
            self.stream_usage = False
        elif "schema" in sent.get("response_format", ()) and not any(
            word in complaint for word in ABOUT_SIZE
        ):
            self.json_mode = "json_object"
        elif "response_format" in sent and not any(word in complaint for word in ABOUT_SIZE):
            self.json_mode = JSON_MODES[JSON_MODES.index(sent["response_format"]["type"]) + 1]
        else:
            return False
        return True


def _response_format(mode: str, schema: dict[str, Any]) -> dict[str, Any]:
    if mode == "json_schema":
        return {
            "type": mode,
            "json_schema": {"name": "answer", "schema": schema, "strict": is_strict(schema)},
        }
    return {"type": "json_object"} | ({"schema": schema} if mode == "json_object_with_schema" else {})


learnt: dict[tuple[str, str], Dialect] = {}


def dialect_of(target: Target) -> Dialect:
    preset = PRESETS[target.preset]
    return learnt.get((target.base_url, target.model)) or Dialect(preset.json_mode, preset.length_parameter)


def remember(target: Target, dialect: Dialect) -> None:
    learnt[target.base_url, target.model] = dialect
