"""Authors' expressions: comparisons, arithmetic and logic over plain data."""

import ast
import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import simpleeval

CONSTANTS = {"true": True, "false": False, "null": None}
MAX_LENGTH = 2000
SYNTAX = (
    *(
        ast.Expression,
        ast.BoolOp,
        ast.boolop,
        ast.UnaryOp,
        ast.Not,
        ast.USub,
        ast.UAdd,
        ast.Compare,
        ast.cmpop,
    ),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.IfExp),
    *(ast.Name, ast.Load, ast.Constant, ast.Attribute, ast.Subscript, ast.List, ast.Tuple, ast.Call),
)


class ExpressionError(ValueError):
    pass


def read_key(container: Any, key: Any) -> Any:
    """What `a.b` and `a[b]` mean: a key or an index, never a method, and null when missing."""
    if isinstance(container, Mapping):
        return container.get(key) if isinstance(key, str | int) else None
    if isinstance(container, list | tuple | str) and isinstance(key, int):
        return container[key] if -len(container) <= key < len(container) else None
    return None


def multiply(left: Any, right: Any) -> Any:
    for count, thing in ((left, right), (right, left)):
        if (
            isinstance(count, int)
            and isinstance(thing, str | list | tuple)
            and count * len(str(thing)) > 100_000
        ):
            raise ExpressionError("the result is too long")
        if isinstance(count, int) and count.bit_length() > 4096:
            raise ExpressionError("the number is too large")
    return left * right


def power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and base.bit_length() * abs(exponent) > 4096:
        raise ExpressionError("the number is too large")
    return base**exponent


def remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        raise ExpressionError("% works on numbers only")
    return left % right


def _or_else(operation: Callable[[Any, Any], Any], otherwise: Any) -> Callable[[Any, Any], Any]:
    """A value that is not known yet is neither larger nor smaller than anything."""
    return lambda left, right: otherwise if left is None or right is None else operation(left, right)


def _contains(item: Any, container: Any) -> bool:
    return container is not None and not (item is None and isinstance(container, str)) and item in container


OPERATORS = {
    **simpleeval.DEFAULT_OPERATORS,
    **{node: _or_else(op, False) for node, op in {
        ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}.items()},
    **{node: _or_else(op, None) for node, op in {
        ast.Add: simpleeval.safe_add, ast.Sub: operator.sub, ast.Mult: multiply, ast.Div: operator.truediv,
        ast.FloorDiv: operator.floordiv, ast.Mod: remainder, ast.Pow: power}.items()},
    ast.In: _contains,
    ast.NotIn: lambda item, container: not _contains(item, container),
}  # fmt: skip


class Evaluator(simpleeval.EvalWithCompoundTypes):
    def _eval_name(self, node: ast.Name) -> Any:
        return CONSTANTS[node.id] if node.id in CONSTANTS else self.names.get(node.id)

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        return read_key(self._eval(node.value), node.attr)

    def _eval_subscript(self, node: ast.Subscript) -> Any:
        return read_key(self._eval(node.value), self._eval(node.slice))

    def _check_disallowed_items(self, item: Any) -> None:
        """Only plain data comes in, so there is nothing to search large results for."""


@functools.lru_cache(maxsize=4096)
def compile_expression(source: str) -> ast.expr:
    if len(source) > MAX_LENGTH:
        raise ExpressionError(f"an expression may have at most {MAX_LENGTH:,} characters")
    try:
        tree = ast.parse(source.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = " (compare with ==)" if "=" in source and "==" not in source else ""
        raise ExpressionError(f"cannot read '{source}': {getattr(error, 'msg', error)}{hint}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Set):
            raise ExpressionError(f"write '{source}' without curly brackets")
        if not isinstance(node, SYNTAX):
            raise ExpressionError(f"'{source}' uses {type(node).__name__}, which expressions do not have")
        if isinstance(node, ast.Call) and (getattr(node.func, "id", "") != "len" or len(node.args) != 1):
            raise ExpressionError(f"'{source}' calls a function; the only one is len(x)")
    return tree.body


def names_in_expression(source: str) -> set[str]:
    found = {node.id for node in ast.walk(compile_expression(source)) if isinstance(node, ast.Name)}
    return found - {*CONSTANTS, "len"}


def evaluate(source: str, names: Mapping[str, Any]) -> Any:
    evaluator = Evaluator(OPERATORS, {"len": lambda value: 0 if value is None else len(value)}, names)
    try:
        return evaluator.eval(source, compile_expression(source))
    except (simpleeval.InvalidExpression, TypeError, ArithmeticError, RecursionError) as error:
        raise ExpressionError(f"cannot work out '{source}': {error}") from None
