"""The registry through which an app gives the engine a kind of run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from pydantic import Field

from core.errors import NotFound
from core.runs import queues
from core.schema import Shape

if TYPE_CHECKING:
    from core.runs.context import PartContext, Step
    from core.runs.models import Event, Run


class Budget(Shape):
    tokens: int | None = Field(None, ge=0, le=10**15)
    cost: float | None = Field(None, ge=0)


@dataclass
class Launch:
    """Everything needed to start a run, alone or as a child."""

    kind: str
    subject: str = ""
    title: str = ""
    definition: dict[str, Any] | str | None = None  # content, or the digest of stored content
    state: dict[str, Any] = field(default_factory=dict)
    budget: Budget | None = None
    idle: bool = False  # take no step until the first input
    created: Callable[["Run"], object] | None = None  # writes the kind's own rows, in the same transaction


@dataclass(frozen=True)
class Offer:
    """Something of a kind that can be started from outside: `launch(subject, arguments)`."""

    subject: str
    description: str
    parameters: dict[str, Any]  # the JSON Schema of the arguments


@dataclass(frozen=True)
class Forking:
    """What a kind can add to the forks of its runs."""

    current: Callable[["Run"], Any] | None = None  # the definition that this run would begin with now
    # Raises if an edited definition is unfit.
    check: Callable[["Run", dict[str, Any]], object] = lambda source, definition: None
    begin: Callable[["Run", "Run"], object] = lambda source, fork: None  # writes the kind's own rows
    # Given the source, the fork, and its state where the two part: the state to go on with.
    adapt: Callable[["Run", "Run", dict[str, Any]], dict[str, Any]] = lambda source, fork, state: state


@dataclass(frozen=True)
class InspectorTab:
    """A kind's own view of a run, beside the inspector's calls and events."""

    name: str
    label: Any
    script: str  # a static module; its `mount(element, runId)` returns `{add(event)}`
    stylesheet: str = ""


@dataclass(frozen=True)
class Kind:
    name: str
    label: Any
    step: Callable[["Step"], None]
    queue: str = queues.DEFAULT
    parts: Mapping[str, Callable[["PartContext"], Any]] = field(default_factory=dict)
    batch: int = 1000  # the most inputs that one step is given
    pauses_at_budget: bool = True  # False: it goes on without the model
    launch: Callable[[str, dict[str, Any]], Launch] | None = None  # from a subject and arguments
    offers: Callable[[], list[Offer]] = list
    url: Callable[["Run"], str] | None = None  # its live page
    is_trial: Callable[["Run"], bool] = lambda run: False  # an author's test, of which nobody is told
    offered_as: str = ""  # what the names of its MCP tools begin with, if not its name
    scope: str = "run"  # what a caller needs to start an offer
    inspector_tabs: tuple[InspectorTab, ...] = ()
    pause_reasons: Mapping[str, Any] = field(default_factory=dict)  # what the dashboard says of each
    # It answers each of a customer's messages with a turn, and is over when they fall silent.
    conversational: bool = False
    endless: bool = False  # it goes on until somebody stops it, and has no turns
    # For a conversational kind: whether an event, stored or described, ends the answer to an input.
    ends_turn: Callable[[Any, str], bool] = lambda event, input_id: False
    # Given a run, and the kind and data of an input from outside: the data to store.
    admit: Callable[["Run", str, dict[str, Any]], dict[str, Any]] = lambda run, kind, data: data
    forking: Forking = field(default_factory=Forking)
    # For a kind that keeps its own history: the offset where that begins, and the events worked out from it.
    replay: Callable[["Run"], tuple[int, Iterable["Event"]]] | None = None
    # It keeps its state in memory between steps, so a fleet leaves each run with one worker.
    keeps_state: bool = False
    needs_model: bool = False  # the set-up page says so while none is connected


KINDS: dict[str, Kind] = {}
MAX_NAME_LENGTH = 40


def register(kind: Kind) -> None:
    if not 0 < len(kind.name) <= MAX_NAME_LENGTH or "/" in kind.name:
        raise ImproperlyConfigured(
            f"'{kind.name}' cannot be a kind's name: use up to {MAX_NAME_LENGTH} characters, and no '/'."
        )
    if kind.queue not in queues.names():
        queues.register(kind.queue)
    KINDS[kind.name] = kind


def conversational() -> list[str]:
    return [kind.name for kind in KINDS.values() if kind.conversational]


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise NotFound(f"There is no kind of run named '{name}'.")
    return KINDS[name]


def page_of(run: "Run") -> str:
    """Where to watch a run: its kind's own page, or the inspector."""
    kind = KINDS.get(run.kind)
    return kind.url(run) if kind and kind.url else reverse("inspector", args=[run.id])
