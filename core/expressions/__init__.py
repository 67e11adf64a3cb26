"""Authors' expressions: comparisons, arithmetic, logic and a few functions over plain data."""

from core.expressions.errors import ExpressionError
from core.expressions.evaluator import evaluate, null_operands
from core.expressions.keys import Path, read_key
from core.expressions.syntax import (
    compile_expression,
    names_in_expression,
    orders_or_computes,
    paths_in_expression,
)

__all__ = [
    "ExpressionError",
    "Path",
    "compile_expression",
    "evaluate",
    "names_in_expression",
    "null_operands",
    "orders_or_computes",
    "paths_in_expression",
    "read_key",
]
