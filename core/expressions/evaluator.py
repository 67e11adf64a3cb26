"""Working out an expression's value."""

import ast
import contextlib
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from core.expressions import functions, limits, operators
from core.expressions.errors import ExpressionError, describe
from core.expressions.keys import MISSING, KeyLog, missing_key, read_key, unknown_name
from core.expressions.numbers import as_number
from core.expressions.syntax import CONSTANTS, SYMBOLS, compile_expression, loop_names


def evaluate(source: str, names: Mapping[str, Any], strict: bool = False, log: KeyLog | None = None) -> Any:
    """The value of an expression. What is not there is null, and neither larger nor smaller than anything.

    With `strict` it is an error instead, and so is ordering or arithmetic with null: a rule fails closed.
    """
    tree = compile_expression(source)
    try:
        with limits.TimeLimit():
            return Evaluator(names, strict, log).value(tree)
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise ExpressionError(f"cannot work out '{source}': {error}") from None


def null_operands(source: str, names: Mapping[str, Any]) -> list[str]:
    """The parts of an expression that are null where it orders or computes with them, as the author wrote them."""
    log = KeyLog()
    with contextlib.suppress(ExpressionError):
        evaluate(source, names, log=log)
    return log.null_operands


@dataclass(slots=True)
class Evaluator:
    names: Mapping[str, Any]
    strict: bool
    log: KeyLog | None

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return self._name(node.id)
            case ast.Attribute():
                return self._key(node.value, node.attr)
            case ast.Subscript(slice=ast.Slice() as bounds):
                return self._slice(node.value, bounds)
            case ast.Subscript():
                return self._key(node.value, self.value(node.slice))
            case ast.Compare():
                return self._compare(node)
            case ast.BoolOp():
                return self._logic(node)
            case ast.UnaryOp():
                return self._unary(node)
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.IfExp():
                return self.value(node.body if self.value(node.test) else node.orelse)
            case ast.Call():
                return self._call(node)
            case ast.List() | ast.Tuple():
                return _bounded_list(self.value(item) for item in node.elts)
            case ast.Dict():
                keys = [self.value(key) for key in node.keys if key]
                return dict(zip(keys, _bounded_list(map(self.value, node.values)), strict=True))
            case ast.ListComp() | ast.GeneratorExp():
                return _bounded_list(self._loop(node.elt, node.generators))
        raise ExpressionError(f"'{ast.unparse(node)}' has no value")

    def _name(self, name: str) -> Any:
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in self.names:
            return self.names[name]
        if name == "now":
            return functions.clock()
        if self.strict:
            raise unknown_name(name, self.names)
        return None

    def _key(self, source: ast.expr, key: Any) -> Any:
        container = self.value(source)
        if self.log:
            self.log.note(container, key)
        value = read_key(container, key, MISSING)
        if value is not MISSING:
            return value
        if self.strict:
            raise missing_key(ast.unparse(source), container, key)
        return None

    def _slice(self, source: ast.expr, bounds: ast.Slice) -> Any:
        items = self.value(source)
        if items is None and not self.strict:
            return None
        if not isinstance(items, list | str):
            raise ExpressionError(f"{ast.unparse(source)} is {describe(items)}, not a list")
        parts = (bounds.lower, bounds.upper, bounds.step)
        return items[slice(*(part and as_number(self.value(part)) for part in parts))]

    def _is_unknown(self, *operands: tuple[ast.expr, Any]) -> bool:
        """Whether an operand of ordering or arithmetic is null, which a strict evaluation refuses."""
        nulls = [node for node, value in operands if value is None]
        if nulls and self.strict:
            raise ExpressionError(f"{ast.unparse(nulls[0])} is null")
        for node in nulls:
            if self.log and not isinstance(node, ast.BinOp | ast.UnaryOp):  # its own operand is noted already
                self.log.note_null(ast.unparse(node))
        return bool(nulls)

    def _compare(self, node: ast.Compare) -> bool:
        left_node = node.left
        left = self.value(left_node)
        for operator, right_node in zip(node.ops, node.comparators, strict=True):
            symbol = SYMBOLS[type(operator)]
            right = self.value(right_node)
            if symbol in operators.ORDERINGS and self._is_unknown((left_node, left), (right_node, right)):
                return False
            if not operators.compare(symbol, left, right, self.strict):
                return False
            left_node = right_node
            left = right
        return True

    def _logic(self, node: ast.BoolOp) -> Any:
        decisive = isinstance(node.op, ast.Or)
        for operand in node.values:
            value = self.value(operand)
            if bool(value) is decisive:
                break
        return value

    def _unary(self, node: ast.UnaryOp) -> Any:
        value = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return not value
        if self._is_unknown((node.operand, value)):
            return None
        return -as_number(value) if isinstance(node.op, ast.USub) else as_number(value)

    def _arithmetic(self, node: ast.BinOp) -> Any:
        left = self.value(node.left)
        right = self.value(node.right)
        if self._is_unknown((node.left, left), (node.right, right)):
            return None
        table = operators.ON_QUOTED_TEXT if _is_quoted_text(node) else operators.ARITHMETIC
        result = table[SYMBOLS[type(node.op)]](left, right)
        limits.weigh(result)
        return result

    def _call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        args: list[Any]
        match node.args:
            case [ast.GeneratorExp() as loop] if name in ("any", "all"):
                args = [self._loop(loop.elt, loop.generators)]  # stops at the item that decides
            case _:
                args = [self.value(arg) for arg in node.args]
        keywords = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        return functions.call(name, args, keywords, self.names, self.strict)

    def _loop(self, result: ast.expr, loops: list[ast.comprehension]) -> Iterator[Any]:
        loop, *inner_loops = loops
        items = self.value(loop.iter)
        if items is None and self.strict:
            raise ExpressionError(f"{ast.unparse(loop.iter)} is null")
        names = loop_names(loop.target)
        variables: dict[str, Any] = {}
        inner = Evaluator(ChainMap(variables, self.names), self.strict, self.log)  # type: ignore[arg-type]
        for item in functions.items_of([] if items is None else items):
            limits.check_time()
            parts = [item] if isinstance(loop.target, ast.Name) else item
            variables.update(zip(names, parts, strict=True))
            if not all(inner.value(condition) for condition in loop.ifs):
                continue
            if inner_loops:
                yield from inner._loop(result, inner_loops)
            else:
                yield inner.value(result)


def _is_quoted_text(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
        return _is_quoted_text(node.left) or _is_quoted_text(node.right)
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _bounded_list(items: Iterable[Any]) -> list[Any]:
    found = []
    weight = 0
    for item in items:
        weight += limits.weigh(item)
        limits.check_size(weight)
        found.append(item)
    return found
