"""Arithmetic and units."""

import ast
import contextlib
import functools
import math
import re
import threading
from typing import Annotated, Any

import simpleeval
from pydantic import Field

from core.expressions.operators import ARITHMETIC
from core.expressions.syntax import SYMBOLS
from core.tools import ToolError, tool

FUNCTIONS: dict[str, Any] = {
    **{
        name: getattr(math, name)
        for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil")
    },
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, digits=None: round(value, None if digits is None else max(-20, min(digits, 20))),
}
OPERATORS = simpleeval.DEFAULT_OPERATORS | {
    node: ARITHMETIC[symbol] for node, symbol in SYMBOLS.items() if symbol in ARITHMETIC
}
SIGNS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})
SYNTAX = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.Constant, ast.UAdd, ast.USub,
          ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)  # fmt: skip
# Python would take the second sign for the next number's own: "100 +  + 5" is 105.
GAP = re.compile(r"(^|[-+*/(])\s+[-+]\s|[-+*/]\s*\+|,\s*[,)]")
# Python would subtract a date's parts, and take a percentage before a sign for a remainder.
DATE = re.compile(r"(?<![\d.])(19|20)\d\d-[01]\d-[0-3]\d(?![\d.])")
PERCENTAGE = re.compile(r"[\d.]+% +[-+] ")
GROUPED = re.compile(r"(?<![\d.])\d{1,3}(,\d{3})+(?!\d)")
UNIT = re.compile(r"(?:[^\W\d]|[° /*]|(?<=[^\W\d])(?:\^|\*\*)-?\d(?![\d^]|\*\*))+")
TEMPERATURES = {"c": "degC", "f": "degF", "celsius": "degC", "fahrenheit": "degF"}
_loading = threading.Lock()


def _tidy(number: float) -> float:
    """Without the noise of binary fractions: 0.1 + 0.2 is 0.3."""
    if isinstance(number, int):
        return number
    if not isinstance(number, float) or not math.isfinite(number):
        raise ToolError("The result is not a real, finite number.")
    number = float(f"{number:.15g}")
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


@tool(idempotent=True)
def calculate(expression: Annotated[str, Field(max_length=2000)]) -> float:
    """Do arithmetic on numbers, with sqrt, round, min and max. Returns the number."""
    if GAP.search(expression):
        raise ToolError(
            f"A number is missing in '{expression[:200]}'. Was it filled in from a value that is null?"
        )
    if ", " in expression and (grouped := GROUPED.search(expression)):
        raise ToolError(
            f"It is not clear whether {grouped[0]} is one number or two. Write numbers without commas."
        )
    if date := DATE.search(expression):
        raise ToolError(f"{date[0]} looks like a date. Use days_between or add_to_date.")
    if PERCENTAGE.search(expression):
        raise ToolError("Here % means a remainder. Write a percentage as a fraction, such as 0.2 for 20%.")
    source = expression.translate(SIGNS).strip().strip("\"'`= ")
    # Only at the start: after a division it would bind wrongly.
    source = re.sub(r"^([\d.]+)% of ", r"\1/100*", source)
    try:
        tree = ast.parse(source, mode="eval")
        for node in ast.walk(tree):
            if not isinstance(node, SYNTAX) or not isinstance(getattr(node, "value", 0), int | float):
                raise SyntaxError("use only numbers, + - * / % ** and brackets")
        evaluator = simpleeval.SimpleEval(OPERATORS, FUNCTIONS, {"pi": math.pi, "e": math.e})
        return _tidy(evaluator.eval(source, tree.body))
    except simpleeval.NameNotDefined as error:
        raise ToolError(f"'{error.name}' is not a number; write its value.") from None
    except (
        SyntaxError,
        ValueError,
        TypeError,
        ArithmeticError,
        RecursionError,
        simpleeval.InvalidExpression,
    ) as error:
        raise ToolError(f"Cannot work out '{expression[:200]}': {getattr(error, 'msg', error)}") from None


@functools.cache
def _registry() -> Any:
    import pint  # takes most of a second, which a start should not pay

    return pint.UnitRegistry()


def _unit(name: str) -> Any:
    name = TEMPERATURES.get(name.strip().lower(), name.strip())
    with _loading:
        registry = _registry()
    if len(name) < 60 and UNIT.fullmatch(name):  # pint would evaluate any arithmetic in a name
        for spelling in (name, name.lower().replace(" ", "_")):
            with contextlib.suppress(Exception):  # its parser raises many types
                return registry.parse_units(spelling)
    raise ToolError(f"'{name[:60]}' is not a known unit. Write it like km, lb, degC or m/s.")


@tool(idempotent=True)
def convert_units(value: float, from_unit: str, to_unit: str) -> float:
    """Convert a length, weight, volume, temperature, speed, time or energy to another unit. Returns the number."""
    source = _unit(from_unit)
    target = _unit(to_unit)
    if not source.is_compatible_with(target):
        raise ToolError(f"{source} cannot be converted to {target}.")
    return _tidy(float(f"{_registry().Quantity(value, source).to(target).magnitude:.12g}"))
