"""Roles and teams as authors write them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.rules import command_line
from core.expressions import names_in_expression
from core.runs.kinds import Budget
from core.schema import JsonSchema, Shape, Slug, Title, as_list, suggest
from core.templating import names_in_template

REQUIREMENT = "UserRequirement"  # the cause of the idea and of follow-ups
REMARK = "UserMessage"  # the cause of a person's message to particular roles
STOP = "stop"
MAX_ROUNDS = 100_000
INPUTS = ("context", "idea", "latest", "news", "files", "item")
TEMPLATE_NAMES = (*INPUTS, "role", "round", "now")
CONDITION_NAMES = ("text", "output", "error", "latest", "round", "item", "now")
LIST_NAMES = ("latest", "news", "now")
RUN_SECONDS = 60
MAX_RUN_SECONDS = 3600


def _reads_only(names_in: Callable[[Any], set[str]], known: tuple[str, ...]) -> AfterValidator:
    """Refuses a template or an expression that reads an unknown name."""

    def check(source: Any) -> Any:
        if source and (unknown := names_in(source) - set(known)):
            name = min(unknown)
            raise ValueError(f"'{name}' is not one of {', '.join(known)}{suggest(name, known)}")
        return source

    return AfterValidator(check)


def _require_distinct(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {what} '{name}' appears twice")
        seen.add(name)


def _cause(name: str) -> str:
    if "," in name or name != name.strip() or not name.isprintable():
        raise ValueError("write one name, on one line and without commas")
    return name


def _lines(value: Any) -> Any:
    if value is None:
        return ""
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return value


def _words(command: Any) -> Any:
    if isinstance(command, str):
        return command_line.split(command)
    if isinstance(command, list):  # YAML reads the programs `true` and `false` as values
        return [str(word).lower() if isinstance(word, bool) else word for word in command]
    return command


def _has_program(command: list[str]) -> list[str]:
    if not (command and command[0].strip()):
        raise ValueError("name a program to run, as in [python3, -m, unittest]")
    return command


def _whole_if_possible(number: float) -> float:
    return int(number) if number == int(number) else number


Prose = Annotated[str, BeforeValidator(_lines)]
Cause = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_cause)]
Causes = Annotated[list[Cause], BeforeValidator(as_list)]
Names = Annotated[list[Slug], BeforeValidator(as_list)]
Addressees = Annotated[list[Title], BeforeValidator(as_list)]
Template = Annotated[Prose, _reads_only(names_in_template, TEMPLATE_NAMES)]
Command = Annotated[
    list[str],
    BeforeValidator(_words),
    AfterValidator(_has_program),
    _reads_only(names_in_template, TEMPLATE_NAMES),
]
Seconds = Annotated[int | float, Field(gt=0, le=MAX_RUN_SECONDS), AfterValidator(_whole_if_possible)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]


class Route(Shape):
    """One way that an action's output can go."""

    cause_by: Cause
    when: Prose = ""
    condition: Annotated[str, _reads_only(names_in_expression, CONDITION_NAMES)] = Field("", alias="if")
    send_to: Addressees = []
    limit: int | None = Field(None, ge=1, le=MAX_ROUNDS)


class Action(Shape):
    """Something that a role does: ask its model or its person, call one tool, or run a command."""

    name: Cause
    description: Prose = ""
    prompt: Template = ""
    for_each: Annotated[str, Field(max_length=300), _reads_only(names_in_expression, LIST_NAMES)] = ""
    output: JsonSchema = {}
    tools: Names = []
    tool: Slug | None = None
    args: Annotated[dict[str, Any], _reads_only(names_in_template, TEMPLATE_NAMES)] = {}
    run: Command | None = None
    seconds: Seconds = RUN_SECONDS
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
        causes = [route.cause_by for route in self.routes]
        if all(route.condition or route.limit for route in self.routes):
            causes.append(self.name)
        return causes

    @property
    def is_automatic(self) -> bool:
        """Whether it needs neither a model nor a person."""
        return bool(self.tool or self.run)

    @property
    def names_read(self) -> set[str]:
        """The names that its templates and expressions read."""
        names = names_in_template([self.prompt, self.args, self.run, self.file])
        for expression in filter(None, [self.for_each, *(route.condition for route in self.routes)]):
            names |= names_in_expression(expression)
        return names

    @model_validator(mode="after")
    def _consistent(self) -> "Action":
        _require_distinct((route.cause_by for route in self.routes), "route")
        if self.tool and (self.prompt or self.tools or self.output):
            raise ValueError(
                "an action that is one 'tool' call takes 'args', not 'prompt', 'tools' or 'output'"
            )
        if self.run and (self.prompt or self.tool or self.tools or self.output or self.files):
            raise ValueError("an action with 'run' takes no 'prompt', 'tool', 'tools', 'output' or 'files'")
        if self.seconds != RUN_SECONDS and not self.run:
            raise ValueError("'seconds' is the time limit of a 'run'")
        if self.args and not self.tool:
            raise ValueError("'args' needs a 'tool'; to let the model fill in arguments, use 'tools'")
        if not self.for_each and "item" in names_in_template([self.prompt, self.args, self.run, self.file]):
            raise ValueError("'item' needs a 'for_each'")
        if self.file and self.files:
            raise ValueError("give either 'file' or 'files'")
        if self.judged and (self.is_automatic or len(self.routes) < 2):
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
        if self.human:
            return False
        return self.mode == "react" or not all(action.is_automatic for action in self.repertoire)

    def has_action(self, name: str) -> bool:
        return any(action.name == name for action in self.repertoire)

    def action(self, name: str) -> Action:
        return next(action for action in self.repertoire if action.name == name)

    def answers_to(self, names: Iterable[str]) -> bool:
        mine = {self.slug.casefold(), self.label.casefold()}
        return any(name.casefold() in mine for name in names)

    @model_validator(mode="after")
    def _consistent(self) -> "Role":
        _require_distinct((action.name for action in self.actions), "action")
        if not (self.actions or self.human):
            raise ValueError("a role needs at least one action, unless it is 'human'")
        if self.mode == "react" and self.human:
            raise ValueError("a person's 'mode' is 'first' or 'by_order'")
        if self.mode == "react" and any(action.name == STOP for action in self.actions):
            raise ValueError(f"in the mode 'react' no action can be named '{STOP}'")
        if self.human:
            for action in self.actions:
                _check_for_person(action)
        return self


def _check_for_person(action: Action) -> None:
    if action.tools or action.output:
        raise ValueError(f"a person answers in text, so {action.name} cannot have 'tools' or 'output'")
    if action.judged and any(route.limit for route in action.routes):
        raise ValueError(f"a person is never overruled, so the routes of {action.name} take no 'limit'")
    if action.judged and len(action.routes) != 2:
        raise ValueError(f"a person approves or rejects, so {action.name} needs two routes, in that order")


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
        _require_distinct(self.roles, "role")
        if self.budget and not self.budget.plain():
            self.budget = None
        return self


class TeamDefinition(Shape):
    """A team with its roles written out, as a run keeps it."""

    slug: str
    name: str = ""
    result: str | None = None
    roles: list[Role]

    @property
    def runs_code(self) -> bool:
        return any(action.run for role in self.roles for action in role.repertoire)

    def has_role(self, slug: str) -> bool:
        return any(role.slug == slug for role in self.roles)

    def role(self, slug: str) -> Role:
        return next(role for role in self.roles if role.slug == slug)
