"""Telling the keys whose values an expression uses from those that it only tests for."""

import ast
import functools
from collections.abc import Iterator

from core.expressions import compile_expression

PRESENCE_VALUES = ("null", "true", "false", "None", "True", "False")


@functools.lru_cache(maxsize=1024)
def needed_keys(source: str) -> frozenset[str]:
    """`len(a.rows)` needs `rows`. `a.rows`, `a.rows == null` and `a.rows and len(a.rows)` do not."""
    reads = list(_reads(compile_expression(source), is_test=True))
    tested = {key for key, is_test in reads if is_test}
    return frozenset(key for key, _ in reads) - tested


def _reads(node: ast.AST, is_test: bool) -> Iterator[tuple[str, bool]]:
    """Each key that is written out, and whether only its truth matters there."""
    match node:
        case ast.Attribute(attr=key) | ast.Subscript(slice=ast.Constant(value=str(key))):
            yield key, is_test
            yield from _reads(node.value, is_test)
        case ast.Subscript(slice=ast.Constant()):
            yield from _reads(node.value, is_test)
        case ast.BoolOp(values=[*tests, last]):
            for test in tests:
                yield from _reads(test, is_test=True)
            yield from _reads(last, is_test)
        case ast.IfExp():
            yield from _reads(node.test, is_test=True)
            yield from _reads(node.body, is_test)
            yield from _reads(node.orelse, is_test)
        case ast.ListComp() | ast.GeneratorExp():
            yield from _reads(node.elt, is_test)
            for loop in node.generators:
                yield from _reads(loop.iter, is_test=False)
                for test in loop.ifs:
                    yield from _reads(test, is_test=True)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _reads(child, _tests_its_operands(node))


def _tests_its_operands(node: ast.AST) -> bool:
    match node:
        case ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="get")):
            return True
        case ast.Call(func=ast.Name(id="any" | "all"), args=[ast.ListComp() | ast.GeneratorExp()]):
            return True
        case ast.Compare():
            return any(ast.unparse(side) in PRESENCE_VALUES for side in (node.left, *node.comparators))
    return False
