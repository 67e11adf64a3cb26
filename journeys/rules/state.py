"""What a session remembers between turns, and what one turn gathers. Both are stored as the run's state."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from core.knowledge import hits
from core.tools.outcomes import Proposal
from journeys.replies import Button
from journeys.rules.commands import Rung, Source
from journeys.rules.rehearsal import RehearsalSetup

# The unverified values that something was worked out from, by name.
Doubts = dict[str, Any]
TAKEN = "operator"  # a conversation's `handoff`, once a person has it


class Record(BaseModel):
    """A model that is cheap to make and to change, which a turn does hundreds of times."""

    if not TYPE_CHECKING:
        # Pydantic's own only notes which fields were set. What is stored goes by their values.
        __setattr__ = object.__setattr__

    def __init_subclass__(cls) -> None:
        """A default of `[]` or `{}` stands for a factory. Pydantic would call `deepcopy` on it each time."""
        for name in vars(cls).get("__annotations__", ()):
            default = vars(cls).get(name)
            if default in ([], {}):
                setattr(cls, name, Field(default_factory=type(default)))


class Agreement(Record):
    """A yes to an author's confirmation."""

    fields: dict[str, Any] = {}  # as they were when it was given: it covers these and no others
    shown: dict[str, Any] = {}
    text: str = ""  # the authored words that the customer had been shown


class PassedState(Record):
    """One entry of a frame's trail."""

    state: str
    edge: int | None = None  # the transition that left it
    guessed: bool = False  # that transition, or the answer that led to it, is unverified
    doubts: Doubts = {}  # behind what its conditions tested
    agreement: Agreement | None = None
    timed_out: bool = False  # a timer left it, so it has no answer
    # A timer left a yes-or-no question inside it: a sub-journey's, or a model's call.
    lacks_a_yes: bool = False


class PlannedCall(Record):
    id: str = ""  # the model's, if it asked for the call
    key: str = ""  # in the journal
    tool: str
    arguments: dict[str, Any]
    proposal: Proposal | None = None  # what the gate wants the customer's yes to
    agreed: bool = False
    done: bool = False
    result: Any = None
    error: str | None = None


class Batch(Record):
    """Calls that are confirmed together."""

    calls: list[PlannedCall] = []
    attempt: int = 0  # raised by each question, so that the gate is passed afresh after it


class Asked(Record):
    """The open question."""

    reply: int = -1  # how many replies had been sent before the one that asked it
    at: str = ""
    language: str = ""
    text: str = ""
    shown: str = ""  # that, and the author's other words since the last answer


class Frame(Record):
    """One pass through a journey."""

    visit: str
    journey: str
    guessed: bool = False  # the choice of this journey is unverified
    state: str = ""
    phase: Literal["enter", "leave", "wait", "inside", "stuck"] = "enter"  # inside: a sub-journey is running
    length: int = 0  # of the path
    trail: list[PassedState] = []  # the path without its loops, for corrections to go back along
    anchor: str = ""  # the last state that waited or called a tool
    fields: dict[str, Any] = {}
    sources: dict[str, Source] = {}  # a field with none was stored by release 1.0.0, and is verified
    doubts: dict[str, Doubts] = {}  # for `result`, `results.STATE`, and fields that a `set` assigned
    more: dict[str, list[Any]] = {}  # further values of a field, each owed a tool call
    result: Any = None
    error: str | None = None
    results: dict[str, Any] = {}
    arguments: dict[str, Any] = {}  # what each tool state was last called with
    given: list[str] = []  # fields that were given since the last tool call
    redo: list[str] = []  # tool states that change things, and that a correction went back past
    carried: dict[str, Any] = {}  # values that are waiting for a sub-journey
    needs: str = ""  # the argument that a tool state is asking for
    confirming: bool = False  # a tool state is asking whether to go ahead with its batch
    batch: Batch | None = None
    looped: list[Any] | None = None  # what a `for_each` over a sub-journey has gathered so far
    asked: Asked = Field(default_factory=Asked)
    shown: dict[str, Any] = {}  # the values that code or the author has shown since the last answer
    tries: int = 0

    @property
    def here(self) -> str:
        """The current state's key in a turn's `replay`, `entries` and `called`."""
        return f"{self.visit}/{self.state}"

    @property
    def facts(self) -> dict[str, Any]:
        """What a model is told of this frame."""
        facts = {**self.fields, "result": self.result, "error": self.error}
        return {name: value for name, value in facts.items() if value is not None}

    def arrive(self, state: str) -> None:
        self.state = state
        self.phase = "enter"
        self.length += 1
        self.tries = 0
        self.needs = ""
        self.confirming = False
        self.batch = None
        self.looped = None

    def set(self, name: str, value: Any, source: Source) -> None:
        self.fields[name] = value
        self.sources[name] = source
        self.doubts.pop(name, None)

    def forget(self, name: str) -> None:
        for kept in (self.fields, self.sources, self.doubts, self.more):
            kept.pop(name, None)

    def keep_result(self, result: Any, error: str | None, doubts: Doubts) -> None:
        self.result = self.results[self.state] = result
        self.error = error
        for reference in ("result", f"results.{self.state}"):
            self.doubts.pop(reference, None)
            if doubts:
                self.doubts[reference] = dict(doubts)


class ButtonAction(TypedDict, total=False):
    """What pressing a button does. Each has the keys of one of these groups."""

    # Start a journey.
    journey: str
    text: str  # the message that it was offered for
    # Set a field.
    field: str
    value: Any
    # Show a passage of a document.
    passage: int
    asked_in: str  # the turn's id
    # Each of the rest stands alone.
    edge: int  # take the transition with this index
    proceed: bool  # the yes or the no to a confirmation
    person: bool  # ask for a person
    withdraw: bool  # stop waiting for one
    cancel: bool


class Choice(Record):
    """A button."""

    id: str = ""
    label: str
    action: ButtonAction
    many: bool = False  # it is one of a tick list

    def public(self) -> Button:
        button = Button(id=self.id, label=self.label)
        if self.many:
            button["many"] = True
        return button


class Saying(Record):
    """Part of a reply: the words to use with no model, and perhaps an instruction for one."""

    text: str = ""
    say: str = ""
    facts: dict[str, Any] = {}
    answers: bool = False  # it is about the message, not about a state
    stand_in: bool = False  # the text only fills a gap
    is_the_models: bool = False  # an open state's model has written the text already
    from_documents: bool = False  # its words are settled when the reply is written


class Result(Record):
    """A call and what came of it, as a line of the history."""

    text: str
    by_model: bool = False


class Update(Record):
    """What a turn reports about one pass through a journey."""

    journey: str
    status: str = "active"
    length: int = 0
    passed: list[str] = []
    steps: list[dict[str, Any]] = []
    fields: dict[str, Any] = {}
    sources: dict[str, Source] = {}


class Turn(Record):
    """One input and all that the agent does about it. It is stored only while one of its tools has to wait."""

    id: str
    text: str = ""
    at: str  # when the message came, in the site's time zone
    cue: str = ""  # why the agent speaks, if no message came, as a model is told
    seen: int | None = None  # how many replies had been sent when it was stored
    rung: Rung = "rules"
    reason: str = ""
    holds: dict[str, int | None] = {}  # by "journey/state": the `when` that the model says holds, if any
    affirmed: bool = False  # the message was a yes to a confirmation
    amended: bool = False  # it answered a confirmation with a change
    refused: bool = False  # an operator rejected the last call
    corrected: list[str] = []
    replay: dict[str, int | None] = {}  # by "visit/state": how each state was left before a correction
    guesses: list[str] = []  # those of `replay` that were unverified
    places: list[tuple[str, str]] = []  # the journeys and states that were open when it began
    matched: list[int] = []  # guidelines whose condition holds
    guidelines: list[int] = []  # those that apply, after their relationships
    conditional: list[int] = []  # those of states just reached, whose condition the writer judges
    unclear: dict[str, list[Any]] = {}  # values to choose between once their field is asked for
    sayings: list[Saying] = []
    choices: list[Choice] = []
    more_choices: list[Choice] = []  # beside the open question's own
    sources: list[hits.Source] = []
    updates: dict[str, Update] = {}  # by visit
    reached: list[tuple[str, str]] = []
    entries: dict[str, tuple[int, int]] = {}  # by "visit/state": times entered, and the progress then
    progress: int = 0  # raised by whatever could make a loop end
    called: list[str] = []  # "visit/state"
    results: list[Result] = []
    results_transcribed: int = 0
    is_transcribed: bool = False
    steps: int = 0  # replies that the models of open states have given
    confirmed: list[PlannedCall] = []  # the model's calls that the message said yes to
    dropped: list[Proposal] = []  # those that it gave no plain answer about
    usage: dict[str, int] = {}
    replies: int = 0  # a turn that had to wait replies twice
    cached: bool = False
    degraded: str = ""  # why the model was not used, if one is set up

    def has_called_in(self, frame: Frame) -> bool:
        return any(place.startswith(f"{frame.visit}/") for place in self.called)

    def begin_next_reply(self) -> None:
        """Drop what has just been sent, since a turn that had to wait replies again."""
        self.sayings = []
        self.choices = []
        self.more_choices = []
        self.sources = []
        self.updates = {}
        self.usage = {}
        self.replies += 1


class Line(Record):
    role: Literal["customer", "agent", "tool"]
    text: str


class Dropped(Record):
    """A journey's values before it was cancelled or one of them cleared, so that they can be had back."""

    journey: str
    fields: dict[str, Any]
    sources: dict[str, Source] = {}
    reply: int = 0


class Relay(Record):
    """A call that a child run wants the customer's yes to."""

    run: str
    id: str  # of the run's question
    tool: str
    arguments: dict[str, Any]
    question: str = ""
    asked_in: int | None = None


class Silence(Record):
    """The customer's, since the agent last spoke or sent for a person."""

    began_with: str  # the conversation's `last_word`
    since: float  # Unix time
    passed: float = 0  # seconds of it whose timers have been seen to


class Hidden(Record):
    """What is known of the private value behind a placeholder."""

    fits: list[str] = []  # each "journey/field" that takes it
    sure: bool = True  # it is plainly a value, and not a piece of talk


class QueuedInput(TypedDict):
    """What a turn is yet to answer: a message, the opening of a journey, or a silence."""

    id: str
    at: str
    text: str
    seen: NotRequired[int | None]  # as in `Turn`
    choice: NotRequired[str | list[str]]
    attachment: NotRequired[str]
    journey: NotRequired[str]
    fields: NotRequired[dict[str, Any]]
    silence: NotRequired[float]  # seconds
    is_pretended: NotRequired[bool]  # a trial asked for the silence, and waits for a reply


class Conversation(Record):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    customer: str = ""
    language: str = ""
    variables: dict[str, Any] = {}
    signed: list[str] = []  # the variables that came with a signed identity
    hidden: dict[str, Hidden] = {}  # by placeholder
    dropped_placeholders: list[str] = []  # their values are gone
    doubts: dict[str, Doubts] = {}  # for `variables.NAME`
    fetched: dict[str, float] = {}  # when a tool last refreshed each variable
    # The last is the active one and the others are suspended; each is a stack of sub-journeys.
    tasks: list[list[Frame]] = []
    visits: int = 0
    replies: int = 0
    choices: list[Choice] = []
    dropped: Dropped | None = None
    misses: int = 0  # messages in a row that were not understood, outside any journey
    applied: list[int] = []  # guidelines that apply once, and have
    history: list[Line] = []
    transcript: list[Any] = []  # of `core.llm.transcript.Message`
    notes: list[str] = []  # what is kept of the history beyond the window
    handoff: str = ""  # the key of the question that calls for a person, while one is wanted or present
    asked_for_address: bool = False  # during this handoff
    gave_address: bool = False  # during it too
    silence: Silence | None = None
    timers_taken: int = 0  # since the customer last wrote
    unfinished: bool = False  # were the customer to leave now, they would not have what they came for
    pending: Turn | None = None  # a turn whose tool waits for a person or a child run
    relays: list[Relay] = []
    answered: bool = False  # the customer has been told that it is pending
    backlog: list[QueuedInput] = []
    trial: bool = False
    stubs: dict[str, Any] = {}  # in a trial: each tool's result, by name
    # In a rehearsal or a simulation. Stored sessions have it under the key "stage".
    rehearsal: RehearsalSetup | None = Field(
        default=None, validation_alias="stage", serialization_alias="stage"
    )

    @property
    def pretended_day(self) -> str:
        """The date that a rehearsal takes for today, if it names one."""
        return self.rehearsal.today if self.rehearsal else ""

    @property
    def offered(self) -> dict[str, Choice]:
        """The buttons under the last reply, by id and by label."""
        return {name: choice for choice in self.choices for name in (choice.label, choice.id)}

    @property
    def current_silence(self) -> Silence | None:
        """The silence that is being timed, unless something has been said since it began."""
        if self.silence and self.silence.began_with == self.last_word:
            return self.silence
        return None

    @property
    def last_word(self) -> str:
        """Names what silence is counted from. Writing again does not restart the wait for a person."""
        return self.handoff or f"reply/{self.replies}"

    @property
    def stack(self) -> list[Frame]:
        return self.tasks[-1] if self.tasks else []

    @property
    def frame(self) -> Frame | None:
        if self.tasks and self.tasks[-1]:
            return self.tasks[-1][-1]
        return None
