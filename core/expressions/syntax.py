"""Reading an expression, and finding out what it reads."""

import ast
import functools
from collections.abc import Iterator

from core.expressions.errors import ExpressionError
from core.expressions.functions import check_call
from core.expressions.keys import Path

CONSTANTS = {"true": True, "false": False, "null": None}
MAX_LENGTH = 2000
SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
LOGIC = (ast.BoolOp, ast.boolop, ast.Not, ast.Compare, ast.IfExp)
ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.USub, ast.UAdd)
VALUES = (
    ast.Name,
    ast.Load,
    ast.Constant,
    ast.Attribute,
    ast.Subscript,
    ast.Slice,
    ast.List,
    ast.Tuple,
    ast.Dict,
)
LOOPS = (ast.ListComp, ast.GeneratorExp, ast.comprehension, ast.Store)
SYNTAX = (*SYMBOLS, *LOGIC, *ARITHMETIC, *VALUES, *LOOPS, ast.Call, ast.keyword)


@functools.lru_cache(maxsize=4096)
def compile_expression(source: str) -> ast.expr:
    if len(source) > MAX_LENGTH:
        raise ExpressionError(f"an expression may have at most {MAX_LENGTH:,} characters")
    try:
        tree = ast.parse(source.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = " (compare with ==)" if "=" in source and "==" not in source else ""
        raise ExpressionError(f"cannot read '{source}': {getattr(error, 'msg', error)}{hint}") from None
    for node in ast.walk(tree.body):
        _check(node, source)
    return tree.body


def _check(node: ast.AST, source: str) -> None:
    match node:
        case ast.Set():
            raise ExpressionError(f"write '{source}' without curly brackets")
        case ast.Lambda():
            raise ExpressionError(f"'{source}' uses lambda; name the key instead, as in key='price'")
        case ast.Call(func=ast.Name(id=name)):
            try:
                check_call(name, len(node.args), [str(keyword.arg) for keyword in node.keywords])
            except ExpressionError as error:
                raise ExpressionError(f"cannot read '{source}': {error}") from None
        case ast.Call():
            raise ExpressionError(f"'{source}' calls a method; use a function, as in get(x, 'key')")
        case ast.comprehension(target=target):
            if node.is_async or not all(
                isinstance(part, ast.Name) for part in getattr(target, "elts", [target])
            ):
                raise ExpressionError(f"'{source}' needs a plain name after 'for'")
        case ast.Constant(value=value) if not isinstance(value, str | int | float | None):
            raise ExpressionError(f"'{source}' has a value that is neither a text nor a number")
        case ast.Dict(keys=keys) if None in keys:
            raise ExpressionError(f"'{source}' uses **, which maps do not have")
        case _ if not isinstance(node, SYNTAX):
            raise ExpressionError(f"'{source}' uses {type(node).__name__}, which expressions do not have")


def loop_names(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


@functools.lru_cache(maxsize=4096)
def orders_or_computes(source: str) -> bool:
    """Whether an expression has an operator that needs a number, or anything else that can be ordered."""
    needing = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.BinOp, ast.USub, ast.UAdd)
    try:
        return any(isinstance(node, needing) for node in ast.walk(compile_expression(source)))
    except ExpressionError:  # evaluating it reports that
        return False


def names_in_expression(source: str) -> set[str]:
    """The names that the caller must supply: not a comprehension's variables, nor the functions called."""
    return {str(path[0]) for path in paths_in_expression(source)}


@functools.lru_cache(maxsize=4096)
def paths_in_expression(source: str) -> tuple[Path, ...]:
    """Each name that is read, with as many of its keys as are written out, also through `get`."""
    try:
        return tuple(dict.fromkeys(_paths(compile_expression(source), frozenset(CONSTANTS))))
    except RecursionError:
        raise ExpressionError(f"cannot read '{source}': it is nested too deeply") from None


def _paths(node: ast.AST, own: frozenset[str]) -> Iterator[Path]:
    if path := _path(node):
        if path[0] not in own:
            yield path
        for default in _defaults(node):
            yield from _paths(default, own)
    elif isinstance(node, ast.ListComp | ast.GeneratorExp):
        for loop in node.generators:
            yield from _paths(loop.iter, own)
            own = own.union(loop_names(loop.target))
            for condition in loop.ifs:
                yield from _paths(condition, own)
        yield from _paths(node.elt, own)
    else:
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "func", None):
                yield from _paths(child, own)


def _path(node: ast.AST) -> Path | None:
    key: str | int
    match node:
        case ast.Name(id=name):
            return (name,)
        case (
            ast.Attribute(value=container, attr=key)
            | ast.Subscript(value=container, slice=ast.Constant(value=str(key) | int(key)))
            | ast.Call(func=ast.Name(id="get"), args=[container, ast.Constant(value=str(key) | int(key)), *_])
        ):
            if start := _path(container):
                return (*start, key)
    return None


def _defaults(node: ast.AST) -> Iterator[ast.AST]:
    """The last arguments of the calls to `get` along a path."""
    if isinstance(node, ast.Call):
        yield from _defaults(node.args[0])
        yield from node.args[2:]
        yield from node.keywords
    elif isinstance(node, ast.Attribute | ast.Subscript):
        yield from _defaults(node.value)
