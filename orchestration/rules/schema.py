"""A step as an author or a planner writes it."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Required, TypedDict, cast

from pydantic import AfterValidator, BeforeValidator, Field

from core.expressions import Path, paths_in_expression
from core.jsonutil import JsonObject, dumps
from core.schema import Shape, Slug, Texts
from core.templating import LONE, paths_in_template
from orchestration.rules import references

CONCURRENCY = 8
FILE_FORMATS = ("csv", "xlsx", "json", "txt", "md")


def _expression(value: Any) -> Any:
    """People and models also write a list itself, a YAML boolean, or the curly brackets of a template."""
    if value is None:
        return ""
    if isinstance(value, list | bool):
        return dumps(value)
    if isinstance(value, str) and (lone := LONE.fullmatch(value)):
        return lone[1].strip()
    return value


def _file_name(name: str) -> str:
    if name and not re.fullmatch(rf"\w[\w .()-]*\.({'|'.join(FILE_FORMATS)})", name):
        raise ValueError(f"write a plain file name that ends in one of: {', '.join(FILE_FORMATS)}")
    return name


Expression = Annotated[str, BeforeValidator(_expression)]
FileName = Annotated[str, Field(max_length=100), AfterValidator(_file_name)]
# A `PlanStep` as JSON, without its defaults. Class syntax cannot have the key "if".
WrittenStep = TypedDict(
    "WrittenStep",
    {
        "id": Required[str],
        "tool": Required[str],
        "description": str,
        "for_each": str,
        "if": str,
        "args": JsonObject,
        "after": list[str],
        "infer": list[str],
        "concurrency": int,
        "file": str,
    },
    total=False,
)


class PlanStep(Shape):
    id: Slug
    description: str = ""
    for_each: Expression = ""
    condition: Expression = Field("", alias="if")
    tool: str
    args: JsonObject = {}
    after: Texts = []
    infer: Texts = []  # arguments that the model works out from earlier outputs when the step starts
    concurrency: int = Field(CONCURRENCY, ge=1, le=100)
    file: FileName = ""  # offers its output for download

    @property
    def paths(self) -> list[Path]:
        """All that it reads. Raises if a template or an expression is broken."""
        found = list(paths_in_template(self.args))
        for source in filter(None, [self.for_each, self.condition]):
            found += paths_in_expression(source)
        return found

    @property
    def needs(self) -> list[str]:
        """The steps that must be done first."""
        return list(dict.fromkeys([*self.after, *references.keys_under("steps", self.paths)]))

    @property
    def filters_items(self) -> bool:
        """Whether its `if` is about each item, and not about the step."""
        return bool(self.condition) and any(path[0] == "item" for path in paths_in_expression(self.condition))

    def written(self) -> WrittenStep:
        return cast(WrittenStep, self.plain())

    def changed(self, **changes: Any) -> "PlanStep":
        return self.model_copy(update=changes)

    def respelt(self, root: str, names: dict[str, str]) -> "PlanStep":
        """With each `root.old` turned into `root.new`."""
        if not names:
            return self
        return self.changed(
            args=references.respell(self.args, root, names),
            for_each=references.respell_source(self.for_each, root, names),
            condition=references.respell_source(self.condition, root, names),
        )


class Draft(Shape):
    steps: list[PlanStep]


def with_quoted_names(
    steps: Sequence[PlanStep], inputs: Iterable[str], kept: Iterable[str] = ()
) -> list[PlanStep]:
    """The steps, with `steps.find-order` written as templates and expressions need it."""
    ids = references.unsafe_after_dot([*kept, *(step.id for step in steps)])
    names = references.unsafe_after_dot(inputs)
    return [step.respelt("steps", ids).respelt("inputs", names) for step in steps]
