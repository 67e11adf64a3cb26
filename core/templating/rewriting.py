"""Rewrites a parsed template so that it is bounded, shares the operators of expressions, and checks its keys."""

import contextlib
import enum
from collections.abc import Iterator
from typing import Any

from jinja2 import nodes
from jinja2.compiler import operators as SYMBOLS
from jinja2.visitor import NodeTransformer

from core.expressions.functions import check_call
from core.expressions.keys import write_path
from core.templating.filters import FILTERS
from core.templating.paths import path_of

REFUSED = (
    *(nodes.Macro, nodes.CallBlock, nodes.Include, nodes.Import, nodes.FromImport),
    *(nodes.Extends, nodes.Block, nodes.AssignBlock, nodes.FilterBlock),
)
BUILDERS = (nodes.Concat, nodes.List, nodes.Dict, nodes.Tuple)
COUNTING = {"length", "count", "sum"}  # these would take null for an empty list


class TemplateError(ValueError):
    pass


class Checks(enum.Enum):
    """Which of a template's reads must find something."""

    NONE = enum.auto()
    OUTPUT = enum.auto()  # those that end up in its result, but not its tests
    ALL = enum.auto()


def _filter(name: str, value: nodes.Node, *args: Any) -> nodes.Filter:
    arguments = [arg if isinstance(arg, nodes.Node) else nodes.Const(arg) for arg in args]
    return nodes.Filter(value, name, arguments, [], None, None, lineno=value.lineno)


def _written(node: nodes.Node) -> str:
    path = path_of(node)
    return write_path(path) if path else "the value"


def _start(node: nodes.Node) -> tuple[Any, ...]:
    """The name and first key that a chain of keys begins with."""
    while not (path := path_of(node)) and isinstance(node, nodes.Getattr | nodes.Getitem):
        node = node.node
    return (path or ())[:2]


def _is_quoted_text(node: nodes.Node) -> bool:
    match node:
        case nodes.Add() | nodes.Mul():
            return _is_quoted_text(node.left) or _is_quoted_text(node.right)
        case nodes.Const(value=str()) | nodes.Concat() | nodes.Filter(name="string"):
            return True
    return False


def _attribute_read(node: nodes.Filter, strict: bool) -> Any:
    """The key that a filter reads from each item, if it is written out and has to be there."""
    keywords = {str(keyword.key): keyword.value for keyword in node.kwargs}
    attribute = None if "default" in keywords else keywords.get("attribute")
    if strict and node.name in ("selectattr", "rejectattr") and node.args:
        test = getattr(node.args[1], "value", None) if len(node.args) > 1 else None
        attribute = None if test in ("defined", "undefined") else node.args[0]
    if isinstance(attribute, nodes.Const) and "," not in str(attribute.value):
        return attribute.value
    return None


class Rewriter(NodeTransformer):
    def __init__(self, tree: nodes.Template, checks: Checks) -> None:
        self.strict = checks is Checks.ALL
        self.checking = checks is not Checks.NONE
        self.own_names = {"null", "loop"} | {n.name for n in tree.find_all(nodes.Name) if n.ctx != "load"}
        tests = [node.test for node in tree.find_all((nodes.If, nodes.CondExpr))]  # type: ignore[attr-defined]
        tests += [node for node in tree.find_all(nodes.Filter) if node.name in ("default", "d")]
        tests += tree.find_all(nodes.Or)
        self.tested_names = {n.name for test in tests for n in nodes.Output([test]).find_all(nodes.Name)}

    @contextlib.contextmanager
    def _unchecked(self, when: bool = True) -> Iterator[None]:
        before = self.checking
        self.checking = before and not when
        yield
        self.checking = before

    def _test(self, node: nodes.Node) -> Any:
        with self._unchecked(when=not self.strict):
            return self.visit(node)

    def _all(self, children: list[Any]) -> list[Any]:
        return [self.visit(child) for child in children]

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, REFUSED):
            raise TemplateError(f"templates cannot use {type(node).__name__.lower()} tags or recursion")
        node = super().generic_visit(node)
        if isinstance(node, BUILDERS) and getattr(node, "ctx", "load") == "load":
            return _filter("_bounded", node)
        return node

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name == "self":
            raise TemplateError("templates cannot use 'self'")
        if self.checking and node.name not in self.own_names:
            return _filter("_known_name", node, node.name)
        return node

    def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:
        return self.visit_Getitem(
            nodes.Getitem(node.node, nodes.Const(node.attr), "load", lineno=node.lineno)
        )

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:
        if not self.checking or isinstance(node.arg, nodes.Slice):
            return self.generic_visit(node)
        where = _written(node.node)
        start = _start(node.node)
        return _filter("_known_key", self.visit(node.node), self.visit(node.arg), where, start)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if not isinstance(node.node, nodes.Name):
            raise TemplateError("templates cannot call methods; use a filter, as in {{ name | upper }}")
        if node.node.name == "range":
            return self.generic_visit(node)
        check_call(node.node.name, len(node.args), [keyword.key for keyword in node.kwargs])
        if node.dyn_args or node.dyn_kwargs:
            raise TemplateError("templates cannot use * in a call")
        call = _filter("_call", nodes.Const(node.node.name), self.strict, *self._all(node.args))
        call.kwargs = self._all(node.kwargs)
        return call

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        if node.name not in FILTERS or node.node is None:
            raise TemplateError(f"there is no filter named '{node.name}'")
        where = _written(node.node)
        attribute = _attribute_read(node, self.strict)
        gives_default = node.name in ("default", "d")
        drops_nulls = node.name in ("select", "reject") and isinstance(node.node, nodes.Filter)
        with self._unchecked(when=gives_default or (drops_nulls and not self.strict)):
            value = self.visit(node.node)
        if self.checking and attribute is not None:
            value = _filter("_all_having", value, attribute, where)
        elif self.checking and (tested := _attribute_read(node, strict=True)) is not None:
            value = _filter("_not_misspelt", value, tested)
        if self.checking and self.strict and node.name in COUNTING:
            value = _filter("_not_null", value, where)
        if self.checking and self.strict and node.name in ("int", "float") and not (node.args or node.kwargs):
            value = _filter("_as_number", value)
        node.node = None
        self.generic_visit(node)
        node.node = value
        return _filter("_bounded", node)

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        with self._unchecked(when=node.name in ("defined", "undefined") or not self.strict):
            return self.generic_visit(node)

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        rest = []
        for operand in node.ops:
            rest += [SYMBOLS[operand.op], self.visit(operand.expr)]
        if all(isinstance(operand.expr, nodes.Name) and operand.expr.name == "null" for operand in node.ops):
            return _filter("_compare", self._test(node.expr), self.strict, *rest)
        return _filter("_compare", self.visit(node.expr), self.strict, *rest)

    def visit_Add(self, node: nodes.BinExpr) -> nodes.Node:
        if _is_quoted_text(node):
            return _filter("_on_quoted_text", self.visit(node.left), node.operator, self.visit(node.right))
        return self.generic_visit(node)

    visit_Mul = visit_Add

    def visit_Or(self, node: nodes.BinExpr) -> nodes.Node:
        node.left = self._test(node.left)
        node.right = self.visit(node.right)
        return node

    visit_And = visit_Or

    def visit_Not(self, node: nodes.Not) -> nodes.Node:
        node.node = self._test(node.node)
        return node

    def visit_CondExpr(self, node: nodes.CondExpr) -> nodes.Node:
        node.test = self._test(node.test)
        node.expr1 = self.visit(node.expr1)
        node.expr2 = node.expr2 and self.visit(node.expr2)
        return node

    def visit_If(self, node: nodes.If) -> nodes.Node:
        node.test = self._test(node.test)
        node.body = self._all(node.body)
        node.elif_ = self._all(node.elif_)
        node.else_ = self._all(node.else_)
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:
        if node.recursive:
            raise TemplateError("templates cannot use recursion")
        where = _written(node.iter)
        # A loop with an `else` is also a test of whether there is anything.
        items = self._test(node.iter) if node.else_ else self.visit(node.iter)
        if self.strict:
            items = _filter("_not_null", items, where)
        node.iter = _filter("_timed", items)
        node.target = self.visit(node.target)
        node.test = node.test and self._test(node.test)
        node.body = self._all(node.body)
        node.else_ = self._all(node.else_)
        return node

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        is_tested_later = getattr(node.target, "name", None) in self.tested_names
        with self._unchecked(when=is_tested_later and not self.strict):
            return self.generic_visit(node)
