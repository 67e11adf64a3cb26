"""Roles and teams as authors write them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from core.expressions import names_in_expression
from core.runs.kinds import Budget
from core.schema import JsonSchema, Shape, Slug, Title, as_list, suggest
from core.templating import names_in_template

T = TypeVar("T")
REQUIREMENT = "UserRequirement"  # the cause of the idea and of follow-ups
REMARK = "UserMessage"  # the cause of a person's message to particular roles
STOP = "stop"
MAX_ROUNDS = 100_000
INPUTS = ("context", "idea", "latest", "news", "files", "item")
TEMPLATE_NAMES = (*INPUTS, "role", "round")
CONDITION_NAMES = ("text", "output", "error", "latest", "round", "item")
LIST_NAMES = ("latest", "news")


def _reading(names_in: Callable[[Any], set[str]], known: tuple[str, ...]) -> AfterValidator:
    def check(source: Any) -> Any:
        for name in sorted(names_in(source) - set(known) if source else ()):
            raise ValueError(f"'{name}' is not one of {', '.join(known)}{suggest(name, known)}")
        return source

    return AfterValidator(check)


def _distinct(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {what} '{name}' appears twice")
        seen.add(name)


def _one(found: list[T], what: str) -> T:
    if not found:  # a fork can be given a definition without it
        raise RuntimeError(f"The {what} was at work, but the team no longer has it.")
    return found[0]


def _cause(name: str) -> str:
    if "," in name or name != name.strip() or not name.isprintable():
        raise ValueError("write one name, on one line and without commas")
    return name


def _lines(value: Any) -> Any:
    return "\n".join(map(str, value)) if isinstance(value, list) else "" if value is None else value


Prose = Annotated[str, BeforeValidator(_lines)]
Cause = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_cause)]
Causes = Annotated[list[Cause], BeforeValidator(as_list)]
Names = Annotated[list[Slug], BeforeValidator(as_list)]
Addressees = Annotated[list[Title], BeforeValidator(as_list)]
Template = Annotated[Prose, _reading(names_in_template, TEMPLATE_NAMES)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]


class Route(Shape):
    """One way that an action's output can go."""

    cause_by: Cause
    when: Prose = ""
    condition: Annotated[str, _reading(names_in_expression, CONDITION_NAMES)] = Field("", alias="if")
    send_to: Addressees = []
    limit: int | None = Field(None, ge=1, le=MAX_ROUNDS)


class Action(Shape):
    name: Cause
    description: Prose = ""
    prompt: Template = ""
    for_each: Annotated[str, Field(max_length=300), _reading(names_in_expression, LIST_NAMES)] = ""
    output: JsonSchema = {}
    tools: Names = []
    tool: Slug | None = None
    args: Annotated[dict[str, Any], _reading(names_in_template, TEMPLATE_NAMES)] = {}
    file: Annotated[Template, Field(max_length=300)] = ""
    files: bool = False
    send_to: Addressees = []
    routes: list[Route] = []
    max_tokens: int | None = Field(None, ge=1, le=1_000_000)
    temperature: float | None = Field(None, ge=0, le=2)

    @property
    def judged(self) -> bool:
        """Whether whoever acts picks the route, rather than the routes' `if`."""
        return bool(self.routes) and not any(route.condition for route in self.routes)

    @property
    def causes(self) -> list[str]:
        """What its messages can be published as."""
        always_routed = any(not (route.condition or route.limit) for route in self.routes)
        return [*(route.cause_by for route in self.routes), *([] if always_routed else [self.name])]

    @model_validator(mode="after")
    def _consistent(self) -> "Action":
        _distinct((route.cause_by for route in self.routes), "route")
        if self.tool and (self.prompt or self.tools or self.output):
            raise ValueError(
                "an action that is one 'tool' call takes 'args', not 'prompt', 'tools' or 'output'"
            )
        if self.args and not self.tool:
            raise ValueError("'args' needs a 'tool'; to let the model fill in arguments, use 'tools'")
        if not self.for_each and "item" in names_in_template([self.prompt, self.args, self.file]):
            raise ValueError("'item' needs a 'for_each'")
        if self.file and self.files:
            raise ValueError("give either 'file' or 'files'")
        if self.judged and (self.tool or len(self.routes) < 2):
            raise ValueError(
                "routes need an 'if', unless there are two or more for a model or person to pick"
            )
        if not self.judged and any(route.when for route in self.routes):
            raise ValueError("routes are picked either by 'if' or by 'when', not by both")
        return self


class Role(Shape):
    slug: Slug
    name: Title = ""
    profile: Prose = ""
    goal: Prose = ""
    constraints: Prose = ""
    watch: Causes = []
    wait_for: Literal["any", "all"] = "any"
    mode: Literal["first", "by_order", "react"] = "first"
    max_steps: int = Field(5, ge=1, le=100)
    human: bool = False
    model: Title = ""
    actions: list[Action] = []

    @property
    def label(self) -> str:
        return self.name or self.slug

    @property
    def repertoire(self) -> list[Action]:
        """The actions that it can come to take. A person who was given none just replies."""
        actions = self.actions or [Action(name="Reply")]
        return actions[:1] if self.mode == "first" else actions

    @property
    def needs_model(self) -> bool:
        return not self.human and (self.mode == "react" or any(not each.tool for each in self.repertoire))

    def action(self, name: str) -> Action:
        return _one([action for action in self.repertoire if action.name == name], f"action '{name}'")

    def answers_to(self, names: Iterable[str]) -> bool:
        mine = {self.slug.casefold(), self.label.casefold()}
        return any(name.casefold() in mine for name in names)

    @model_validator(mode="after")
    def _consistent(self) -> "Role":
        _distinct((action.name for action in self.actions), "action")
        if not (self.actions or self.human):
            raise ValueError("a role needs at least one action, unless it is 'human'")
        if self.mode == "react" and self.human:
            raise ValueError("a person's 'mode' is 'first' or 'by_order'")
        if self.mode == "react" and any(action.name == STOP for action in self.actions):
            raise ValueError(f"in the mode 'react' no action can be named '{STOP}'")
        for action in self.actions if self.human else ():
            if action.tools or action.output:
                raise ValueError(
                    f"a person answers in text, so {action.name} cannot have 'tools' or 'output'"
                )
            if action.judged and any(route.limit for route in action.routes):
                raise ValueError(
                    f"a person is never overruled, so the routes of {action.name} take no 'limit'"
                )
            if action.judged and len(action.routes) != 2:
                raise ValueError(
                    f"a person approves or rejects, so {action.name} needs two routes, in that order"
                )
        return self


class Team(Shape):
    slug: Slug
    name: Title = ""
    description: Prose = ""
    roles: Annotated[Names, Field(min_length=1)]
    rounds: Rounds = 5
    budget: Budget | None = None
    result: Cause | None = None

    @model_validator(mode="after")
    def _consistent(self) -> "Team":
        _distinct(self.roles, "role")
        if self.budget and not self.budget.plain():
            self.budget = None
        return self


class Cast(Shape):
    """A team with its roles written out: the definition that a run keeps."""

    slug: str
    name: str = ""
    result: str | None = None
    roles: list[Role]

    def role(self, slug: str) -> Role:
        return _one([role for role in self.roles if role.slug == slug], f"role '{slug}'")
