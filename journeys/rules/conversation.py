"""What a session remembers between turns, and what one turn gathers. Both are stored as the run's state."""

from typing import Any, Literal

from pydantic import BaseModel

from journeys.rules.stage import Stage

Rung = Literal["rules", "matching", "model"]


class Passed(BaseModel):
    state: str
    edge: int | None = None  # the transition that left it


class Frame(BaseModel):
    """One pass through a journey."""

    visit: str
    journey: str
    state: str = ""
    phase: Literal["enter", "leave", "wait", "inside", "stuck"] = "enter"  # inside: a sub-journey is running
    length: int = 0  # of the path
    trail: list[Passed] = []  # the path without its loops, for corrections to go back along
    anchor: str = ""  # the last state that waited or called a tool
    fields: dict[str, Any] = {}
    more: dict[str, list[Any]] = {}  # further values of a field, each owed a tool call
    result: Any = None
    error: str | None = None
    results: dict[str, Any] = {}
    arguments: dict[str, Any] = {}  # what each tool state was last called with
    given: list[str] = []  # fields that were given since the last tool call
    redo: list[str] = []  # tool states that change things, and that a correction went back past
    carried: dict[str, Any] = {}  # values that are waiting for a sub-journey
    needs: str = ""  # the argument that a tool state is asking for
    confirming: bool = False  # a tool state is asking whether to go ahead
    tries: int = 0


class Choice(BaseModel):
    id: str = ""
    label: str
    action: dict[str, Any]


class Saying(BaseModel):
    """Part of a reply: the words to use with no model, and perhaps an instruction for one."""

    text: str = ""
    say: str = ""
    facts: dict[str, Any] = {}
    answers: bool = False  # it is about the message, not about a state
    stand_in: bool = False  # the text only fills a gap


class Update(BaseModel):
    journey: str
    status: str = "active"
    length: int = 0
    passed: list[str] = []
    steps: list[dict[str, Any]] = []
    fields: dict[str, Any] = {}


class Turn(BaseModel):
    id: str
    text: str = ""
    at: str  # when the message came, in the site's time zone
    rung: Rung = "rules"
    reason: str = ""
    holds: dict[str, int | None] = {}  # by "journey/state": the `when` that holds, or None if none does
    affirmed: bool = False  # the message was an unmistakable yes
    shaky: bool = False  # it held a value, but may not have meant it to be acted on
    approval: str = ""  # the key of the question that a waiting tool may have asked
    refused: bool = False  # an operator rejected the last call
    corrected: list[str] = []
    replay: dict[str, int | None] = {}  # by "visit/state": how each state was left before a correction
    places: list[tuple[str, str]] = []  # the journeys and states that were open when it began
    matched: list[int] = []  # guidelines whose condition holds
    guidelines: list[int] = []  # those that apply, after their relationships
    conditional: list[int] = []  # those of states just reached, whose condition the writer judges
    unclear: dict[str, list[Any]] = {}
    sayings: list[Saying] = []
    choices: list[Choice] = []
    updates: dict[str, Update] = {}  # by visit
    reached: list[tuple[str, str]] = []
    entries: dict[
        str, tuple[int, int]
    ] = {}  # by "visit/state": how often it was entered, and the progress then
    progress: int = 0  # raised by whatever could make a loop end
    called: list[str] = []  # "visit/state"
    usage: dict[str, int] = {}
    replies: int = 0  # a turn that had to wait replies twice
    cached: bool = False
    degraded: str = ""  # why the model was not used, if one is set up


class Line(BaseModel):
    role: Literal["customer", "agent"]
    text: str


class Conversation(BaseModel):
    customer: str = ""
    language: str = ""
    variables: dict[str, Any] = {}
    fetched: dict[str, float] = {}  # when a tool last refreshed each variable
    tasks: list[
        list[Frame]
    ] = []  # the last is in hand and the others are suspended; each is a stack of sub-journeys
    visits: int = 0
    choices: list[Choice] = []
    misses: int = 0  # messages in a row that were not understood, outside any journey
    applied: list[int] = []  # guidelines that apply once, and have
    history: list[Line] = []
    notes: list[str] = []  # what is kept of the history beyond the window
    handoff: str = ""  # the key of the question that calls for a person, while one is wanted or present
    pending: Turn | None = None  # a turn whose tool waits for a person or a child run
    answered: bool = False  # the customer has been told that it is pending
    backlog: list[dict[str, Any]] = []  # messages that came before they were told
    trial: bool = False
    stubs: dict[str, Any] = {}  # in a trial: each tool's result, by name
    stage: Stage | None = None  # in a rehearsal or a simulation

    @property
    def stack(self) -> list[Frame]:
        return self.tasks[-1] if self.tasks else []

    @property
    def frame(self) -> Frame | None:
        return self.stack[-1] if self.stack else None
