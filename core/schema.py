"""Validation of documents that people write, with messages meant for them."""

import difflib
import functools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, TypeVar

import jsonschema
import referencing
import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
)
from pydantic import model_validator as validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from core.errors import Invalid, Path, Problem
from core.jsonutil import Schema, digest, dumps

M = TypeVar("M", bound=BaseModel)

# What was expected, by the type of pydantic's error. Its own messages speak of Python's types.
EXPECTED = {
    **dict.fromkeys(["model_type", "dict_type", "model_attributes_type"], "keys and values"),
    **dict.fromkeys(["list_type", "tuple_type"], "a list"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "a whole number"),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], "a number"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "true or false"),
    **dict.fromkeys(
        ["date_type", "date_from_datetime_parsing", "date_from_datetime_inexact"],
        "a date, such as 2030-01-31",
    ),
    "string_type": "text",
    "literal_error": "{expected}",
    "greater_than": "a number greater than {gt}",
    "greater_than_equal": "a number greater than or equal to {ge}",
    "less_than": "a number less than {lt}",
    "less_than_equal": "a number less than or equal to {le}",
    "string_too_short": "text with a length of at least {min_length}",
    "string_too_long": "at most {max_length} characters",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of at most {max_length}",
}
# Where a value may have several forms, pydantic adds each form's name to the error's path.
FORM_NAME = regex.compile(r"bool|int|float|str|date|constrained-\w+|\[key\]|[a-z-]+\[.*\]")


def suggest(word: str, known: Iterable[str]) -> str:
    """The tail of an "unknown name" message: the nearest known name, if any is near."""
    nearest = difflib.get_close_matches(str(word)[:100], list(known), n=1, cutoff=0.55)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


class Shape(BaseModel):
    """A document whose unknown keys are errors that suggest the nearest known key."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, data: Any, handler: Any) -> Any:
        try:
            return handler(data)
        except ValidationError as error:
            known = [field.alias or name for name, field in cls.model_fields.items()]
            details = [_reworded(detail, known) for detail in error.errors()]
            raise ValidationError.from_exception_data(cls.__name__, details) from None

    def plain(self) -> dict[str, Any]:
        """The document as a person would write it: by its public keys, without defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _reworded(detail: Any, known: list[str]) -> InitErrorDetails:
    message = detail["msg"].removeprefix("Value error, ")
    if detail["type"] == "extra_forbidden":
        message = f"unknown key '{detail['loc'][-1]}'{suggest(detail['loc'][-1], known)}"
    elif detail["type"] == "missing":
        message = f"'{detail['loc'][-1]}' is required"
    elif detail["type"] == "string_type" and detail["input"] is None:
        message = "it has no value; give it some text, or leave the key out"
    elif detail["type"] == "string_type" and isinstance(detail["input"], bool):
        message = "expected text; put true or false in quotes"
    elif detail["type"] in EXPECTED:
        message = "expected " + EXPECTED[detail["type"]].format_map(detail.get("ctx", {}))
    error = PydanticCustomError("problem", "{message}", {"message": message})
    return {"type": error, "loc": detail["loc"], "input": detail["input"]}


def parse(shape: type[M], data: Any) -> M:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise Invalid(_problems(error, data)) from None


def _problems(error: ValidationError, data: Any) -> list[Problem]:
    """A value that fits none of its forms gets one problem, which names them all."""
    problems: list[Problem] = []
    forms: dict[Path, int] = {}  # for each such value, its problem's index
    for detail in error.errors():
        path = tuple(_written_path(detail["loc"], data))
        message = detail["msg"]
        is_of_a_form = path != detail["loc"] and message.startswith("expected ")
        if is_of_a_form and path in forms:
            earlier = problems[forms[path]].message
            problems[forms[path]] = Problem(path, f"{earlier}, or {message.removeprefix('expected ')}")
            continue
        if is_of_a_form:
            forms[path] = len(problems)
        problems.append(Problem(path, message))
    return problems


def _written_path(path: Path, data: Any) -> Iterator[str | int]:
    """The path without the names of forms. An author's own key may be called `date`, too."""
    for key in path:
        try:
            data = data[key]
        except (LookupError, TypeError):
            if isinstance(key, str) and FORM_NAME.fullmatch(key):
                continue
        yield key


MAX_SLUG_LENGTH = 100
SLUG = re.compile(r"[\w-]+")


def slug_problem(name: str) -> str:
    """Why this is not a `Slug`, if it is not. Variables' names are slugs, wherever an author writes them."""
    if len(name) > MAX_SLUG_LENGTH:
        return f"use at most {MAX_SLUG_LENGTH} characters"
    if not SLUG.fullmatch(name):
        return "use only letters, digits, '-' and '_'"
    return ""


def _name(value: str) -> str:
    if problem := slug_problem(value):
        raise ValueError(problem)
    return value


_valid_schemas: set[str] = set()  # digests: checking one takes milliseconds, and an import has thousands


def _json_schema(value: Schema) -> Schema:
    key = digest(value)
    if key in _valid_schemas:
        return value
    try:
        jsonschema.Draft202012Validator.check_schema(value)
    except jsonschema.SchemaError as error:
        cause = error.context[0].message if error.context else error.message  # such as the list of types
        raise ValueError(f"not a valid JSON Schema at '{error.json_path}': {cause}") from None
    if len(_valid_schemas) > 10_000:
        _valid_schemas.clear()
    _valid_schemas.add(key)
    return value


def as_list(value: Any) -> Any:
    """Let people write one value where a list is expected."""
    if value is None:
        return []
    if isinstance(value, str | int | float):
        return [value]
    return value


Slug = Annotated[str, StringConstraints(max_length=MAX_SLUG_LENGTH), AfterValidator(_name)]
Title = Annotated[str, StringConstraints(max_length=200)]
Texts = Annotated[list[str], BeforeValidator(as_list)]
# For the types of replies, where an id or a time is already text.
IdText = Annotated[str, WithJsonSchema({"type": "string", "format": "uuid"})]
TimeText = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]
JsonSchema = Annotated[dict[str, Any], AfterValidator(_json_schema)]


def _pattern(checker: Any, pattern: str, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    """The standard `re` has no time limit, and stops every thread while it backtracks."""
    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=0.5, concurrent=True):
            yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")
    except (TimeoutError, regex.error):
        yield jsonschema.ValidationError(f"the pattern {pattern!r} cannot be checked on this value in time")


Checker = jsonschema.validators.extend(jsonschema.Draft202012Validator, {"pattern": _pattern})


@functools.lru_cache(maxsize=256)
def _checker(schema: str) -> Any:
    """Setting one up takes longer than checking a call's arguments with it."""
    return Checker(json.loads(schema), registry=referencing.Registry())


def schema_problems(schema: Schema, value: Any) -> Iterator[Problem]:
    """Check a value against an author's JSON Schema. A remote `$ref` is never fetched."""
    try:
        for error in _checker(dumps(schema)).iter_errors(value):
            yield Problem(tuple(error.absolute_path), error.message[:300])
    except (referencing.exceptions.Unresolvable, RecursionError) as error:
        yield Problem((), f"the schema has a reference that cannot be followed: {str(error)[:200]}")
