"""The `agents` section of a bundle."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

import pydantic
from pydantic import AfterValidator, BeforeValidator

from core.schema import Shape, Slug, Texts, Title, as_list
from journeys.rules.definition.durations import Duration, seconds_in
from journeys.rules.definition.origins import origin_of

END = "end"
ROOT = "start"
FieldType = Literal["string", "integer", "number", "boolean", "date", "email", "phone", "time", "name"]
FIELD_TYPES = get_args(FieldType)
Masked = Literal["card", "iban", "email", "phone"]


def _text(value: Any) -> Any:
    if value is None:
        return ""
    if isinstance(value, bool):  # YAML's true and false, where the author meant the words
        return str(value).lower()
    return value


def _words(value: Any) -> Any:
    is_a_map = isinstance(value, dict) and bool(value)
    if is_a_map and all(isinstance(text, str | int | float) for text in value.values()):
        return {language: str(text) for language, text in value.items()}
    if isinstance(value, dict | list):
        raise ValueError("expected a text, or one for each language, as in {en: Hello, zh: 你好}")
    return str(_text(value))


def _listing(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: [str(_text(each)) for each in as_list(synonyms)] for name, synonyms in value.items()}
    items = as_list(value)
    if not isinstance(items, list) or any(isinstance(item, dict | list) for item in items):
        raise ValueError("expected a list of values, or a map from each value to its synonyms")
    return [str(_text(item)) for item in items]


def _name(value: str) -> str:
    if not (0 < len(value) <= 100 and value.isprintable() and value == value.strip()):
        raise ValueError("a name has 1 to 100 characters, on one line")
    return value


def _region(value: str) -> str:
    from phonenumbers import SUPPORTED_REGIONS  # slow to import, and most agents have no region

    code = value.strip().upper()
    code = {"UK": "GB", "FALSE": "NO"}.get(code, code)  # YAML's NO is false
    if code and code not in SUPPORTED_REGIONS:
        raise ValueError(f"'{value}' is not a country's two-letter code, such as US or GB")
    return code


def _transitions(value: Any) -> Any:
    items = [value] if isinstance(value, dict) else as_list(value)
    if not isinstance(items, list):
        return items
    return [{"to": item} if isinstance(item, str) else item for item in items]


def _blank_as_empty(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: {} if item is None else item for name, item in value.items()}


def _handoff(value: Any) -> Any:
    if value == {}:  # `handoff: {}` is a handoff with no note
        return True
    return value


Text = Annotated[str, BeforeValidator(_text)]
Name = Annotated[str, AfterValidator(_name)]
Words = Annotated[str | dict[str, str], BeforeValidator(_words)]  # one template, or one for each language
Listing = Annotated[list[str] | dict[str, list[str]], BeforeValidator(_listing)]
Steps = Annotated[int, pydantic.Field(ge=1, le=100)]


class Unchanging(Shape):
    """Is copied rather than edited, so that what is worked out from it can be cached."""

    model_config = pydantic.ConfigDict(frozen=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copied = super().model_copy(update=update, deep=deep)
        for cached in vars(copied).keys() - type(self).model_fields.keys():
            del vars(copied)[cached]
        return copied


class Field(Unchanging):
    type: FieldType = "string"
    description: Text = ""
    choices: Listing = []
    suggestions: Listing = []
    pattern: Text = ""
    min: int | float | str | None = None
    max: int | float | str | None = None
    many: bool = False
    options: Text = ""  # an expression for a list; `value` and `label` read its `item`
    value: Text = ""
    label: Words = ""
    sensitive: bool = False

    @cached_property
    def single(self) -> "Field":
        """The field that one item of a `many` would be."""
        return self.model_copy(update={"many": False})

    @property
    def is_free_text(self) -> bool:
        return self.type == "string" and not (self.choices or self.options)

    @cached_property
    def has_templated_choices(self) -> bool:
        return any("{{" in choice or "{%" in choice for choice in self.choices)

    @cached_property
    def spellings(self) -> tuple[tuple[str, str], ...]:
        """Each way to write a choice or a suggestion, with the one that it stands for."""
        return tuple(
            (spelling, value)
            for listing in (self.choices, self.suggestions)
            for value in listing
            for spelling in [value, *(listing[value] if isinstance(listing, dict) else ())]
        )


class Transition(Shape):
    to: Name
    if_: Text = pydantic.Field("", alias="if")
    when: Text = ""
    label: Words = ""
    examples: Texts = []
    after: Duration = ""  # makes it a timer: the customer's silence takes it, and nothing else does

    @property
    def seconds(self) -> float:
        return seconds_in(self.after)


class State(Unchanging):
    ask: Text = ""
    say: Text = ""
    reply: Words = ""
    tool: Text = ""
    journey: Text = ""
    args: dict[str, Any] | None = None
    for_each: Text = ""
    handoff: Annotated[bool | str, BeforeValidator(_handoff)] = False
    goal: Text = ""
    instructions: Text = ""
    tools: Texts = []
    fills: Texts = []
    max_steps: Steps | None = None
    wait: bool = True
    forget: Texts = []
    set_: dict[str, Any] = pydantic.Field({}, alias="set")
    next: Annotated[list[Transition], BeforeValidator(_transitions)] = []

    @cached_property
    def kind(self) -> str:
        if self.tool:
            return "tool"
        if self.journey:
            return "journey"
        if self.handoff:
            return "handoff"
        if self.goal or self.tools or self.fills:
            return "open"
        is_a_pause = self.next and not self.untimed
        if self.ask or self.say or self.reply or is_a_pause:
            return "chat"
        return "fork"

    @cached_property
    def untimed(self) -> dict[int, Transition]:
        """The transitions that are not timers, by their place in `next`."""
        return {index: edge for index, edge in enumerate(self.next) if not edge.after}

    @cached_property
    def waits_for_time(self) -> bool:
        """It asks nothing, and only time leads on from it."""
        return self.kind == "chat" and bool(self.next) and not (self.ask or self.untimed)

    @cached_property
    def waits(self) -> bool:
        return bool(
            self.ask
            or self.handoff
            or self.kind == "open"
            or (self.kind == "chat" and self.wait and self.next)
        )

    @cached_property
    def default(self) -> int | None:
        """The transition with no condition. Where several have none, those with buttons are a menu instead."""
        bare = [index for index, edge in self.untimed.items() if not (edge.if_ or edge.when)]
        if len(bare) == 1:
            return bare[0]
        for index in bare:
            if not (self.next[index].label or self.next[index].examples):
                return index
        return None

    @cached_property
    def spoken(self) -> list[int]:
        """The transitions that depend on what someone means, rather than on values."""
        default = self.default
        return [
            index
            for index, edge in self.untimed.items()
            if edge.when or (not edge.if_ and index != default and (edge.label or edge.examples))
        ]


class Journey(Shape):
    slug: Slug
    title: Title = ""
    description: Text = ""
    when: Texts = []
    examples: Texts = []
    private: Texts = []  # examples and suggestions in customers' own words: matched, but never shown
    priority: int = pydantic.Field(0, ge=-(10**6), le=10**6)
    fields: Annotated[dict[Name, Field], BeforeValidator(_blank_as_empty)] = {}
    states: Annotated[dict[Name, State], BeforeValidator(_blank_as_empty)] = {}

    @property
    def root(self) -> str:
        return ROOT if ROOT in self.states else next(iter(self.states), END)


class StoredJourney(Journey):
    """A journey in a bundle, which also carries work that has not been published."""

    published: bool = True
    draft: Journey | None = None

    @property
    def main(self) -> Journey:
        """The journey itself, without `published` and `draft`."""
        return Journey.model_construct(**{name: getattr(self, name) for name in Journey.model_fields})


class Guideline(Shape):
    slug: Slug | Literal[""] = ""
    condition: Text = ""
    action: Text = ""
    if_: Text = pydantic.Field("", alias="if")
    examples: Texts = []
    reply: Words = ""
    journey: Title = ""
    states: Texts = []
    tools: Texts = []
    once: bool = False
    outranks: Texts = []
    depends_on: Texts = []
    entails: Texts = []


class Term(Shape):
    name: Title
    description: Text = ""
    synonyms: Texts = []


class Capability(Shape):
    title: Title
    description: Text = ""
    examples: Texts = []


class Variable(Shape):
    name: Slug
    description: Text = ""
    scope: Literal["session", "customer"] = "session"
    default: Any = None
    tool: Title = ""
    args: dict[str, Any] = {}
    once: bool = False
    fresh_seconds: int | None = pydantic.Field(None, ge=0, le=10**9)


class Models(Shape):
    understanding: Title = ""
    writing: Title = ""
    embedding: Title = ""


class Allowance(Shape):
    tokens: int | None = pydantic.Field(None, ge=0, le=10**15)
    cost: float | None = pydantic.Field(None, ge=0)


class Widget(Shape):
    origins: Annotated[list[Annotated[str, AfterValidator(origin_of)]], BeforeValidator(as_list)] = []
    messages_per_minute: int = pydantic.Field(20, ge=1, le=10**6)
    session_tokens: int | None = pydantic.Field(None, ge=0, le=10**15)
    daily_tokens: int | None = pydantic.Field(None, ge=0, le=10**15)
    identity: Title = ""  # the name of the secret that the site signs its visitors' tokens with
    require_identity: bool = False

    @pydantic.model_validator(mode="after")
    def _can_identify(self) -> "Widget":
        if self.require_identity and not self.identity:
            raise ValueError("'require_identity' needs 'identity', the name of a secret")
        return self


class Agent(Shape):
    slug: Slug
    name: Title = ""
    description: Text = ""
    instructions: Text = ""
    tools: Texts = []
    knowledge: Texts = []
    max_steps: Steps = 12
    language: Annotated[str, pydantic.StringConstraints(min_length=2, max_length=20)] = "en"
    replies: Literal["fluid", "strict"] = "fluid"
    greeting: Words = ""
    fallback: Words = ""
    phrases: dict[str, Words] = {}
    handoff: bool = True
    handoff_wait: Duration = "5m"
    consent: Literal["plain", "understood"] = "plain"
    read_back: bool = True
    region: Annotated[Text, AfterValidator(_region)] = ""
    mask: Annotated[list[Masked], BeforeValidator(as_list)] = []
    context_tokens: int | None = pydantic.Field(None, ge=1, le=10**8)
    models: Models = Models()
    budget: Allowance = Allowance()
    widget: Widget | None = None
    journeys: list[StoredJourney] = []
    guidelines: list[Guideline] = []
    glossary: list[Term] = []
    capabilities: list[Capability] = []
    variables: list[Variable] = []
