"""Filling in a template, or a structure of them."""

import contextlib
import functools
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

import jinja2

from core.expressions.keys import Path
from core.expressions.limits import TimeLimit
from core.templating import plain
from core.templating.filters import as_text
from core.templating.paths import paths_read
from core.templating.rewriting import Checks, Rewriter, TemplateError
from core.templating.sandbox import NULLABLE, environment

LONE = re.compile(r"\s*\{\{((?:(?!\{\{|\}\}).)*)\}\}\s*", re.DOTALL)


class Limits:
    characters = 100_000  # set from the project's settings at start-up


def render(source: str, names: Mapping[str, Any], strict: bool = False) -> str:
    """The text. What is not there is empty, or with `strict` an error, unless read through `get` or `default`."""
    return _text(source, names, Checks.ALL if strict else Checks.NONE)


def render_value(value: Any, names: Mapping[str, Any], strict: bool = False) -> Any:
    """Fill in every template in a structure. One lone `{{ x }}` keeps its type."""
    return _value(value, names, Checks.ALL if strict else Checks.NONE)


def render_checked(value: Any, names: Mapping[str, Any], nullable: Container[Path] = ()) -> Any:
    """Like `render_value`, but a missing key that would end up in the result is an error. Tests may read one.

    Any key may be missing below a name and first key in `nullable`, such as `("steps", "warn")`.
    """
    return _value(value, {**names, NULLABLE: nullable}, Checks.OUTPUT)


def names_in_template(value: Any) -> set[str]:
    """The names that a template, or a structure of them, reads. Raises if one is broken."""
    return {str(path[0]) for path in paths_in_template(value)}


def paths_in_template(value: Any) -> tuple[Path, ...]:
    """Each name that is read, with as many of its keys as are written out, also through `get`."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return tuple(dict.fromkeys(path for item in value for path in paths_in_template(item)))
    if isinstance(value, str) and is_template(value):
        return _paths(value)
    return ()


@functools.lru_cache(maxsize=4096)
def _paths(source: str) -> tuple[Path, ...]:
    with _reading():
        tree = environment.parse(source)
        Rewriter(tree, Checks.NONE).visit(tree)  # for what it refuses
        return paths_read(environment.parse(source))


@functools.lru_cache(maxsize=4096)
def _compile(source: str, checks: Checks) -> jinja2.Template:
    with _reading():
        tree = environment.parse(source)
        return environment.from_string(Rewriter(tree, checks).visit(tree).set_environment(environment))


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (jinja2.TemplateError, RecursionError, SyntaxError, MemoryError, ValueError) as error:
        raise TemplateError(f"cannot read the template: {error}") from None


@functools.lru_cache(maxsize=4096)
def _plain_parts(source: str) -> plain.Parts | None:
    with contextlib.suppress(TemplateError):  # compiling it reports that
        _paths(source)
        return plain.parts_of(environment.parse(source))
    return None


def _failure(error: Exception) -> TemplateError:
    """Jinja's filters raise many types."""
    if isinstance(error, TemplateError):
        return error
    return TemplateError(f"cannot fill in the template: {error}")


def is_template(source: str) -> bool:
    return "{{" in source or "{%" in source or "{#" in source


def _pieces(source: str, names: Mapping[str, Any], checks: Checks) -> Iterator[str]:
    if values := plain.values_of(_plain_parts(source), names):
        return map(as_text, values)
    return _compile(source, checks).generate(names)


def _text(source: str, names: Mapping[str, Any], checks: Checks) -> str:
    if not is_template(source):
        return source
    pieces = []
    size = 0
    try:
        with TimeLimit():
            for piece in _pieces(source, names, checks):
                size += len(piece)
                if size > Limits.characters:
                    raise TemplateError(f"a template may produce at most {Limits.characters:,} characters")
                pieces.append(piece)
    except Exception as error:
        raise _failure(error) from None
    return "".join(pieces)


def _lone_value(expression: str, names: Mapping[str, Any], checks: Checks) -> Any:
    if values := plain.values_of(_plain_parts(f"{{{{ {expression} }}}}"), names):
        return values[0]
    try:
        with TimeLimit():
            module = _compile(f"{{% set lone_value = {expression} %}}", checks).make_module(dict(names))
            return vars(module)["lone_value"]
    except Exception as error:
        raise _failure(error) from None


def _value(value: Any, names: Mapping[str, Any], checks: Checks) -> Any:
    if isinstance(value, dict):
        return {key: _value(item, names, checks) for key, item in value.items()}
    if isinstance(value, list):
        return [_value(item, names, checks) for item in value]
    if not isinstance(value, str):
        return value
    lone = LONE.fullmatch(value)
    if not lone:
        return _text(value, names, checks)
    expression = lone[1].removeprefix("-").removesuffix("-")
    found = _lone_value(expression, names, checks)
    if isinstance(found, str | int | float | list | dict):
        return found
    return as_text(found) or None
