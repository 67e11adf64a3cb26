"""What comes of a tool call."""

from dataclasses import dataclass, field, replace
from typing import Any, NotRequired, TypedDict

from core.jsonutil import JsonObject, dumps, shorten


@dataclass(frozen=True)
class Proposal:
    """An exact call. Consent and approval are given to one of these, and to nothing that differs from it."""

    tool: str
    arguments: JsonObject
    question: str = ""  # the author's `confirm`, filled in

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={dumps(value)}" for name, value in self.arguments.items())
        return f"{self.tool}({shorten(arguments, 400)})"


class ToolCallEvent(TypedDict):
    """The data of a `tool_call` event."""

    tool_name: str
    tool_params: JsonObject
    tool_result: Any
    error: str | None
    refused: NotRequired[bool]


@dataclass
class Outcome:
    """`fault` is empty on success. Otherwise:

    - `arguments`: they do not fit the schema.
    - `refused`: a rule stopped the call, or withheld its result.
    - `unconfirmed`: nothing was called, and the conversation must put `proposal` to its customer.
    - `rejected`: an operator or the customer said no.
    - `transient`, `unknown`, `failed`: the tool was called, and failed.
    """

    tool: str
    arguments: JsonObject
    result: Any = None
    error: str | None = None
    fault: str = ""
    variables: JsonObject = field(default_factory=dict)  # those that the call changed
    customer_variables: JsonObject = field(default_factory=dict)
    proposal: Proposal | None = None

    @property
    def ok(self) -> bool:
        return not self.fault

    def failed(self, fault: str, error: str, result: Any = None) -> "Outcome":
        return replace(self, fault=fault, error=error, result=result, variables={}, customer_variables={})

    def event_data(self) -> ToolCallEvent:
        data: ToolCallEvent = {
            "tool_name": self.tool,
            "tool_params": self.arguments,
            "tool_result": self.result,
            "error": self.error,
        }
        if self.fault == "refused":
            data["refused"] = True
        return data
