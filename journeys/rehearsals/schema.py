"""The `rehearsals` section of a bundle. Whatever a turn leaves out is not checked."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from core.schema import Shape, Slug, Texts, Title, as_list

MAX_TURNS = 200


class ToolCall(Shape):
    """A call that is expected. With a `result` or an `error` it is also a stub, and the tool is not called."""

    name: Title
    args: dict[str, Any] = {}
    result: Any = None
    error: str = ""
    stub: bool = False  # for a stub whose result is null
    variables: dict[str, Any] = {}

    @property
    def stubbed(self) -> bool:
        return self.stub or self.result is not None or bool(self.error or self.variables)


def _calls(value: Any) -> Any:
    items = [value] if isinstance(value, dict) else as_list(value)
    return (
        [{"name": each} if isinstance(each, str) else each for each in items]
        if isinstance(items, list)
        else items
    )


class Turn(Shape):
    say: str = ""
    press: str = ""
    hand_back: bool = False

    journey: Title = ""
    path: Texts | None = None
    fields: dict[str, Any] = {}
    tools: Annotated[list[ToolCall], BeforeValidator(_calls)] | None = None
    contains: Texts = []
    lacks: Texts = []
    choices: Texts = []
    handoff: bool = False
    error: bool = False
    max_llm_calls: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, [self.say.strip(), self.press.strip(), self.hand_back])) != 1:
            raise ValueError("a turn has one of 'say', 'press' and 'hand_back'")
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
    turns: list[Turn] = Field(min_length=1, max_length=MAX_TURNS)
