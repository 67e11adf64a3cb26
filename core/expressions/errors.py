"""The error that expressions raise, and how it quotes a value."""

from typing import Any

from core.jsonutil import shorten


class ExpressionError(ValueError):
    pass


def describe(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return f"the text '{shorten(value, 40)}'"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, bool | int | float):
        return shorten(str(value).lower(), 40)
    return "a map"
