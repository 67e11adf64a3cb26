"""The records inside a world's state, and those that a step produces.

Most are plain dictionaries, because they are stored and sent as JSON with these keys, in this order.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from msgspec import Struct
from msgspec.json import decode

# For what has no fixed keys: a decision from a model or a client, an input, a prompt's variables, a frame.
Json = dict[str, Any]
ThoughtKind = Literal["decide", "speak", "reflect", "god"]  # each is the name of a prompt


class Rest(NamedTuple):
    """A rest or a sleep in progress."""

    action: Literal["rest", "sleep"]
    start: int
    end: int  # the first tick after it
    energy_gain: int


class Terms(TypedDict):
    """What one side of a trade offers and asks for."""

    offer_item: str
    offer_qty: int
    request_item: str
    request_qty: int


class Proposal(Terms):
    counter: NotRequired[bool]  # it answers an earlier proposal, so it is not countered again
    tick: int


class Intention(Struct, omit_defaults=True):
    text: str
    steps: list[Json]
    by: str  # "routine", "model" or "agent"
    until: int  # the tick after which it is given up
    thought: str | None = None  # these two are the model's
    memories: list[str] | None = None
    begun: bool = False


class Reason(TypedDict):
    """Why a character took its last action. Characters share these, so none is changed in place."""

    by: str
    text: str
    thought: NotRequired[str]
    memories: NotRequired[list[str]]


# Something that a character should react to. `asked` is set once the model has been told of it.
Cue = TypedDict(
    "Cue",
    {
        "kind": Literal["hunger", "proposal", "spoken", "chat"],
        "from": str,
        "message": NotRequired[str],
        "tick": int,
        "asked": NotRequired[bool],
    },
)

# A statement that characters pass on. `told` lists who has had it from this one.
News = TypedDict("News", {"text": str, "from": str, "told": list[str]})


class Stall(TypedDict):
    """One good at the exchange."""

    price: float
    stock: int
    sold: int  # sold to the exchange since the last price update, less what was bought from it
    history: list[float]


class Market(TypedDict):
    goods: dict[str, Stall]
    purse: int
    day: int  # when the purse was last refilled
    updated: int  # the tick of the last price update


class God(TypedDict):
    commentary: str
    asked: int | None  # the serial number of the model call in flight
    next: list[float] | None  # the tick when its wait began, and where between least and most the wait ends
    calm: NotRequired[int]  # the routine leaves the weather alone until this tick


class ModelHealth(TypedDict):
    model: bool  # whether one is set up
    error: str
    failures: int  # in a row
    retry: int  # the tick from which it may be asked again
    lanes: int  # how many calls may be in flight at once
    serial: int  # the number of the last call


class Event(TypedDict):
    type: str
    tick: int
    actor: str | None
    summary: str
    metadata: Json


class ThoughtRequest(TypedDict):
    kind: ThoughtKind
    who: str
    serial: int
    view: Json  # the prompt's variables


class ChatRequest(TypedDict):
    kind: Literal["chat"]
    who: str
    message: str


class Recollection(NamedTuple):
    npc_id: str
    slot: int
    tick: int
    kind: str
    text: str
    importance: int


@dataclass
class Outcome:
    """What a tick or an input produces besides the new state."""

    # Each is written as JSON at once. Thousands of dictionaries kept until the tick ends cost much more.
    encoded_events: list[bytes] = field(default_factory=list)
    acts_of_god: list[Event] = field(default_factory=list)  # some of those events, for the run's own log
    memories: list[Recollection] = field(default_factory=list)
    requests: list[ThoughtRequest | ChatRequest] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        return [decode(event) for event in self.encoded_events]
