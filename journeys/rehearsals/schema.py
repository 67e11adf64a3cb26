"""The `rehearsals` section of a bundle. Whatever a turn leaves out is not checked."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from core.schema import Shape, Slug, Texts, Title, as_list
from journeys.rules.definition.durations import Duration

MAX_TURNS = 200


class ToolCall(Shape):
    """A call that is expected. With a `result` or an `error` it is also a stub, and the tool is not called."""

    name: Title
    args: dict[str, Any] = {}
    result: Any = None
    error: str = ""
    stub: bool = False  # for a stub whose result is null
    variables: dict[str, Any] = {}
    refused: bool = False  # a rule is expected to stop it, or to withhold its result

    @property
    def stubbed(self) -> bool:
        return self.stub or self.result is not None or bool(self.error or self.variables)


def _calls(value: Any) -> Any:
    items = [value] if isinstance(value, dict) else as_list(value)
    if not isinstance(items, list):
        return items
    return [{"name": each} if isinstance(each, str) else each for each in items]


Calls = Annotated[list[ToolCall], BeforeValidator(_calls)]


class ExpectedTurn(Shape):
    say: str = ""
    press: str | list[str] = ""  # a button's label, or those to tick
    hand_back: bool = False
    wait: Duration = ""  # of silence; it ends at the first timer
    start: Title = ""  # a journey with which the agent speaks first
    given: dict[str, Any] = {}  # the fields that it starts with
    lookups: Calls = []  # answers to calls that change nothing, from this turn on; they need not be made

    journey: Title = ""
    path: Texts | None = None
    fields: dict[str, Any] = {}
    tools: Calls | None = None
    changes: Calls | None = None
    contains: Texts = []
    lacks: Texts = []
    choices: Texts = []
    sources: Texts | None = None
    handoff: bool = False
    error: bool = False
    max_llm_calls: int | None = Field(None, ge=0)

    @property
    def labels(self) -> list[str]:
        return [label for label in as_list(self.press) if label.strip()]

    @property
    def words(self) -> str:
        """What the customer is seen to say."""
        return self.say or ", ".join(self.labels)

    @property
    def stubs(self) -> list[ToolCall]:
        """A call that is listed under both keys is made once."""
        calls = self.tools or []
        calls = calls + [call for call in self.changes or [] if call not in calls]
        return [call for call in calls if call.stubbed]

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, [self.say.strip(), self.labels, self.hand_back, self.wait, self.start])) != 1:
            raise ValueError("a turn has one of 'say', 'press' and 'hand_back', or else 'wait' or 'start'")
        if self.given and not self.start:
            raise ValueError("'given' needs 'start'")
        return self


class Rehearsal(Shape):
    slug: Slug
    name: Title = ""
    agent: Slug
    model: bool = True
    today: date | None = None
    customer: Title = ""
    variables: dict[str, Any] = {}
    stubs: dict[str, Any] = {}
    real_tools: Texts = []
    turns: list[ExpectedTurn] = Field(min_length=1, max_length=MAX_TURNS)
