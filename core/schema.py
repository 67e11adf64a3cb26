"""Validation of documents that people write, with messages meant for them."""

import difflib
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
)
from pydantic import model_validator as validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from core.errors import Invalid, Problem
from core.jsonutil import digest

M = TypeVar("M", bound=BaseModel)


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
    elif detail["type"] == "model_type":
        message = "expected keys and values"
    error = PydanticCustomError("problem", "{message}", {"message": message})
    return {"type": error, "loc": detail["loc"], "input": detail["input"]}


def parse(shape: type[M], data: Any) -> M:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise Invalid(Problem(tuple(e["loc"]), e["msg"]) for e in error.errors()) from None


def _name(value: str) -> str:
    if not value or not all(c.isalnum() or c in "-_" for c in value):
        raise ValueError("use only letters, digits, '-' and '_'")
    return value


_valid_schemas: set[str] = set()  # digests: checking one takes milliseconds, and an import has thousands


def _json_schema(value: dict[str, Any]) -> dict[str, Any]:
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
    return [] if value is None else [value] if isinstance(value, str | int | float) else value


Slug = Annotated[str, StringConstraints(max_length=100), AfterValidator(_name)]
Title = Annotated[str, StringConstraints(max_length=200)]
Texts = Annotated[list[str], BeforeValidator(as_list)]
JsonSchema = Annotated[dict[str, Any], AfterValidator(_json_schema)]


def _pattern(checker: Any, pattern: str, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    """The standard `re` has no time limit, and stops every thread while it backtracks."""
    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=0.5, concurrent=True):
            yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")
    except (TimeoutError, regex.error):
        yield jsonschema.ValidationError(f"the pattern {pattern!r} cannot be checked on this value in time")


Checker = jsonschema.validators.extend(jsonschema.Draft202012Validator, {"pattern": _pattern})


def schema_problems(schema: dict[str, Any], value: Any) -> Iterator[Problem]:
    """Check a value against an author's JSON Schema. A remote `$ref` is never fetched."""
    checker = Checker(schema, registry=referencing.Registry())
    try:
        for error in checker.iter_errors(value):
            yield Problem(tuple(error.absolute_path), error.message[:300])
    except (referencing.exceptions.Unresolvable, RecursionError) as error:
        yield Problem((), f"the schema has a reference that cannot be followed: {str(error)[:200]}")
