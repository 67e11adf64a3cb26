"""What a tool is, and the registry of ways to call one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from core.jsonutil import JsonObject, Schema

if TYPE_CHECKING:
    from core.runs.context import Context
    from core.runs.kinds import Launch


class ToolError(Exception):
    """A call that failed.

    `transient`: trying again may work. `unknown`: the tool may have acted, so one that is not
    idempotent is not called again until a person says so.
    """

    def __init__(
        self, message: str, *, transient: bool = False, unknown: bool = False, result: Any = None
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.unknown = unknown
        self.result = result

    @property
    def fault(self) -> str:
        """As the journal names it."""
        if self.unknown:
            return "unknown"
        return "transient" if self.transient else "failed"


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Schema  # those that a caller gives: the bound ones are taken out
    kind: str
    config: Any = None
    idempotent: bool = False
    approval: bool | str = False  # or an expression
    rules: JsonObject = field(default_factory=dict)  # a `core.tools.rules.Rules`, as plain data
    with_bound: Schema | None = None  # the parameters with the bound ones, if it has any

    def __post_init__(self) -> None:
        bound = self.rules.get("bind")
        if not bound or self.with_bound is not None:
            return
        whole = self.parameters
        offered = whole | {
            "properties": {
                name: each for name, each in whole.get("properties", {}).items() if name not in bound
            },
            "required": [name for name in whole.get("required", []) if name not in bound],
        }
        # The class is frozen, so these cannot be plain assignments.
        object.__setattr__(self, "with_bound", whole)
        object.__setattr__(self, "parameters", offered)

    @property
    def all_parameters(self) -> Schema:
        return self.with_bound or self.parameters

    def unbound(self) -> "ToolSpec":
        """The tool behind the gate, which takes every parameter."""
        if not self.rules and self.with_bound is None:
            return self
        return replace(self, parameters=self.all_parameters, rules={}, with_bound=None)


@dataclass
class ToolContext:
    """Given to a Python tool that has a parameter of this type. Changes to the variables are kept."""

    run_id: str
    idempotency_key: str
    variables: JsonObject = field(default_factory=dict)
    customer_variables: JsonObject = field(default_factory=dict)
    customer: str = ""
    check: Callable[[], None] = lambda: None  # raises if the run was cancelled
    hide: list[str] = field(default_factory=list)  # secrets to blank out of the result


@dataclass(frozen=True)
class ToolKind:
    """A way to call a tool. Its name is the key that holds its configuration in a bundle."""

    name: str
    label: Any
    config: Any  # the type that the configuration is checked against
    call: Callable[[ToolSpec, JsonObject, ToolContext], Any] | None = None
    launch: "Callable[[ToolSpec, JsonObject, ToolContext], Launch] | None" = None  # or start a child run
    # or do journaled work of its own, such as model calls, given the caller's context and a key
    inline: "Callable[[ToolSpec, JsonObject, Context, str], Any] | None" = None
    idempotent: Callable[[Any], bool] = lambda config: False  # the default, given the configuration
    # For a tool whose author wrote no parameters: their schema, given the configuration.
    parameters: Callable[[Any], Schema | None] = lambda config: None
    problem: Callable[[Any], str | None] = lambda config: None  # such as a name that leads nowhere


TOOL_KINDS: dict[str, ToolKind] = {}
BUILT_IN: dict[str, ToolSpec] = {}  # tools defined in code


def register_kind(kind: ToolKind) -> None:
    TOOL_KINDS[kind.name] = kind
