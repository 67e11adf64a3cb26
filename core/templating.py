"""Authors' templates: sandboxed Jinja over plain data, bounded in size and time."""

import functools
import operator
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from core import expressions
from core.jsonutil import dumps

MAX_SECONDS = 1.0
MAX_WEIGHT = 2_000_000
LONE = re.compile(r"\s*\{\{((?:(?!\{\{|\}\}).)*)\}\}\s*", re.DOTALL)
LOOP_KEYS = {"index", "index0", "first", "last", "length", "revindex"}
REFUSED = (nodes.Macro, nodes.CallBlock, nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends,
           nodes.Block, nodes.AssignBlock, nodes.FilterBlock)  # fmt: skip
FILTERS = (
    "abs capitalize count dictsort first float int items last length list lower map max min reject rejectattr "
    "reverse select selectattr sort string title truncate unique upper urlencode wordcount"
)
_clock = threading.local()


class TemplateError(ValueError):
    pass


class Limits:
    characters = 100_000  # set from the project's settings at start-up


def as_text(value: Any) -> str:
    """How a value reads inside a sentence."""
    if value is None or isinstance(value, jinja2.Undefined):
        return ""
    if isinstance(value, list | tuple) and not any(isinstance(item, dict | list) for item in value):
        return ", ".join(map(as_text, value))
    return dumps(value) if isinstance(value, bool | dict | list | tuple) else str(value)


def _in_time() -> None:
    if time.thread_time() > getattr(_clock, "deadline", float("inf")):
        raise TemplateError(f"a template may run for at most {MAX_SECONDS:g} s")


def _bounded(value: Any) -> Any:
    """Every value that a template builds passes here, so none can double its way out of memory."""
    _in_time()
    if isinstance(value, Iterator):
        value = list(_each(value))
    weight, stack = 0, [value]
    while stack:
        item = stack.pop()
        weight += 1 + (len(item) if isinstance(item, str) else 0)
        if isinstance(item, dict | list | tuple):
            stack.extend([*item, *item.values()] if isinstance(item, dict) else item)
        _room_for(weight + len(stack))
    return value


def _room_for(size: int) -> None:
    if size > MAX_WEIGHT:
        raise TemplateError(f"a template may produce at most {Limits.characters:,} characters")


def _each(items: Iterable[Any] | None) -> Iterator[Any]:
    for item in items or ():
        _in_time()
        yield item


def _join(items: Any, separator: str = "", attribute: str | None = None) -> str:
    texts = [as_text(expressions.read_key(item, attribute) if attribute else item) for item in items or ()]
    _room_for(len(texts) * len(str(separator)))
    return str(separator).join(texts)


def _replace(text: Any, old: Any, new: Any) -> str:
    _room_for(as_text(text).count(str(old)) * len(str(new)))
    return as_text(text).replace(str(old), str(new))


def _format(pattern: str, *values: Any) -> str:
    if re.search(r"%[^a-zA-Z%]*(\d{3}|\*)|%\(", pattern):
        raise TemplateError("a format's width may have at most two digits")
    return pattern % values


def _trim(text: Any, characters: str | None = None) -> str:
    return as_text(text).strip(characters and "".join(set(characters))[:1000])


def _default(value: Any, otherwise: Any = "", boolean: bool = False) -> Any:
    return otherwise if value is None or (boolean and not value) else value


def _sum(items: Any, attribute: str | None = None) -> Any:
    return sum(expressions.read_key(item, attribute) if attribute else item for item in items or ())


class NullContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        return self.vars.get(key, self.parent.get(key))


class Sandbox(ImmutableSandboxedEnvironment):
    context_class = NullContext
    intercepted_binops = frozenset(["+", "*", "%", "**"])
    arithmetic: dict[str, Callable[[Any, Any], Any]] = {
        "+": operator.add, "*": expressions.multiply, "%": expressions.remainder, "**": expressions.power,
    }  # fmt: skip

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        _in_time()  # filters read keys, and call tests, once for each item
        if isinstance(obj, LoopContext):
            return getattr(obj, argument) if argument in LOOP_KEYS else None
        return expressions.read_key(obj, argument)

    def call_test(self, *args: Any, **kwargs: Any) -> Any:
        _in_time()
        return super().call_test(*args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return _bounded(self.arithmetic[operator](left, right))


class Guard(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, REFUSED) or getattr(node, "recursive", False):
            raise TemplateError(f"templates cannot use {type(node).__name__.lower()} tags or recursion")
        if isinstance(node, nodes.Call) and getattr(node.node, "name", "") != "range":
            raise TemplateError("templates cannot call methods; use a filter, as in {{ name | upper }}")
        if isinstance(node, nodes.Name) and node.name == "self":
            raise TemplateError("templates cannot use 'self'")
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = nodes.Filter(node.iter, "_each", [], [], None, None, lineno=node.lineno)
        builds = isinstance(node, nodes.Concat | nodes.List | nodes.Dict | nodes.Filter | nodes.Tuple)
        if builds and getattr(node, "ctx", "load") == "load":
            return nodes.Filter(node, "_bounded", [], [], None, None, lineno=node.lineno)
        return node


def _mapped(function: Callable[..., Any]) -> Callable[..., Any]:
    """`map` calls a filter once an item, out of the guard's sight: weigh as it goes."""

    @functools.wraps(function)
    def mapped(*args: Any, **kwargs: Any) -> list[Any]:
        results, weight = [], 0
        for item in function(*args, **kwargs):
            weight += len(str(_bounded(item)))
            _room_for(weight)
            results.append(item)
        return results

    return mapped


_env = Sandbox(finalize=as_text, optimized=False, keep_trailing_newline=True)
_env.globals = {"range": _env.globals["range"]}
_env.tests.update(defined=lambda value: value is not None, undefined=lambda value: value is None)
_env.filters = {name: _env.filters[name] for name in FILTERS.split()}
_env.filters.update(
    _bounded=_bounded, _each=_each, join=_join, replace=_replace, format=_format, default=_default, d=_default,
    trim=_trim, sum=_sum, tojson=dumps, round=lambda value, digits=0: round(value, max(-20, min(digits, 20))),
    length=lambda value: len(value or ()), map=_mapped(_env.filters["map"]),
)  # fmt: skip


@functools.lru_cache(maxsize=4096)
def _compile(source: str) -> jinja2.Template:
    try:
        return _env.from_string(Guard().visit(_env.parse(source)).set_environment(_env))
    except (jinja2.TemplateError, RecursionError, SyntaxError, MemoryError, ValueError) as error:
        raise TemplateError(f"cannot read the template: {error}") from None


def _is_template(source: str) -> bool:
    return "{{" in source or "{%" in source or "{#" in source


def _guarded(work: Callable[[], Any]) -> Any:
    _clock.deadline = time.thread_time() + MAX_SECONDS
    try:
        return work()
    except TemplateError:
        raise
    except Exception as error:
        raise TemplateError(f"cannot fill in the template: {error}") from None
    finally:
        _clock.deadline = float("inf")


def render(source: str, names: Mapping[str, Any]) -> str:
    def work() -> str:
        pieces, size = [], 0
        for piece in _compile(source).generate(names):
            size += len(piece)
            if size > Limits.characters:
                raise TemplateError(f"a template may produce at most {Limits.characters:,} characters")
            pieces.append(piece)
        return "".join(pieces)

    return _guarded(work) if _is_template(source) else source


def render_value(value: Any, names: Mapping[str, Any]) -> Any:
    """Fill in every template in a structure. One lone `{{ x }}` keeps its type."""
    if isinstance(value, dict):
        return {key: render_value(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [render_value(item, names) for item in value]
    if not isinstance(value, str):
        return value
    if lone := LONE.fullmatch(value):
        assignment = f"{{% set value = [{lone[1].strip('-')}] %}}"
        found = _guarded(lambda: vars(_compile(assignment).make_module(dict(names)))["value"][0])
        return found if isinstance(found, str | int | float | list | dict) else as_text(found) or None
    return render(value, names)


def names_in_template(value: Any) -> set[str]:
    """The names that a template, or a structure of them, reads. Raises if one is broken."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return {name for item in items for name in names_in_template(item)}
    return set(_names(value)) if isinstance(value, str) and _is_template(value) else set()


@functools.lru_cache(maxsize=4096)
def _names(source: str) -> frozenset[str]:
    tree = _guarded(lambda: _compile(source) and _env.parse(source))
    unknown = {node.name for node in tree.find_all(nodes.Filter)} - set(_env.filters)
    if unknown:
        raise TemplateError(f"there is no filter named '{min(unknown)}'")
    return frozenset(_guarded(lambda: meta.find_undeclared_variables(tree)) - {"null"})
