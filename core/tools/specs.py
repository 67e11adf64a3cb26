"""What a tool is, and the registry of ways to call one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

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
        self.transient, self.unknown, self.result = transient, unknown, result


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    kind: str
    config: Any = None
    idempotent: bool = False
    approval: bool = False


@dataclass
class ToolContext:
    """Given to a Python tool that has a parameter of this type. Changes to the variables are kept."""

    run_id: str
    idempotency_key: str
    variables: dict[str, Any] = field(default_factory=dict)
    customer_variables: dict[str, Any] = field(default_factory=dict)
    customer: str = ""
    check: Callable[[], None] = lambda: None  # raises if the run was cancelled
    hide: list[str] = field(default_factory=list)  # secrets to blank out of the result


@dataclass(frozen=True)
class ToolKind:
    """A way to call a tool. Its name is the key that holds its configuration in a bundle."""

    name: str
    label: Any
    config: Any  # the type that the configuration is checked against
    call: Callable[[ToolSpec, dict[str, Any], ToolContext], Any] | None = None
    launch: "Callable[[ToolSpec, dict[str, Any], ToolContext], Launch] | None" = None  # or start a child run
    # or do journaled work of its own, such as model calls, given the caller's context and a key
    inline: "Callable[[ToolSpec, dict[str, Any], Context, str], Any] | None" = None
    idempotent: Callable[[Any], bool] = lambda config: False  # the default, given the configuration
    # For a tool whose author wrote no parameters: their schema, given the configuration.
    parameters: Callable[[Any], dict[str, Any] | None] = lambda config: None
    problem: Callable[[Any], str | None] = lambda config: None  # such as a name that leads nowhere


TOOL_KINDS: dict[str, ToolKind] = {}
BUILT_IN: dict[str, ToolSpec] = {}  # tools defined in code


def register_kind(kind: ToolKind) -> None:
    TOOL_KINDS[kind.name] = kind
