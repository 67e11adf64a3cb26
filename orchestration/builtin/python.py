"""Computing over earlier results in Monty, a Python with no files, network or processes."""

import ast
import datetime
import math
import os
import threading
from decimal import Decimal
from typing import Annotated, Any

from django.conf import settings
from pydantic import Field

from core import waits
from core.jsonutil import JsonObject, shorten
from core.tools import ToolContext, ToolError, tool

MAX_SECONDS = 10
MAX_MEMORY = 256 * 2**20
MAX_DEPTH = 100
# Each call is a process that may fill a core and its memory, and a loop can start many at once.
_slots = threading.BoundedSemaphore(max(2, os.cpu_count() or 2))


@tool(idempotent=True)
def run_python(
    code: Annotated[str, Field(max_length=50_000)],
    context: ToolContext,
    inputs: JsonObject = {},  # noqa: B006
) -> Any:
    """Compute with Python: total, join, group or sort earlier results. Each key of inputs is a variable.
    Returns the value of the last expression. It can import math, json, re, datetime, collections and itertools.
    """
    for name in inputs:
        if not name.isidentifier():
            raise ToolError(f"'{name[:60]}' cannot be the name of a variable. Use letters, digits and _.")
    _check_ending(code)
    with waits.holding(_slots, context.check):
        return _plain(_run(code, inputs))


def _check_ending(code: str) -> None:
    """Code that ends by assigning or printing its answer would succeed with null."""
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Monty has the better message
    match statements[-1:]:
        case [ast.Expr(value=ast.Call(func=ast.Name(id="print")))]:
            raise ToolError("What is printed is not kept. End the code with the value itself.")
        case [ast.Expr()]:
            return
    raise ToolError("The code must end with an expression, whose value is the result.")


def _run(code: str, inputs: JsonObject) -> Any:
    import pydantic_monty as monty

    limits = monty.ResourceLimits(
        max_feed_duration_secs=MAX_SECONDS, max_memory=MAX_MEMORY, max_total_sleep_secs=1
    )
    try:
        with (
            monty.Monty(max_processes=1, request_timeout=2 * MAX_SECONDS) as pool,
            pool.checkout(limits=limits, os_policy={"timezone": settings.TIME_ZONE}) as session,
        ):
            return session.feed_run(code, inputs=inputs, print_callback=lambda stream, text: None)
    except monty.MontyCrashedError:
        raise ToolError(
            f"The code was stopped: it may use {MAX_SECONDS} s and {MAX_MEMORY // 2**20} MB."
        ) from None
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        where = error.display().partition("\n")[2].rpartition("\n")[0].strip()
        raise ToolError(f"{shorten(error.display('type-msg'), 400)}\n{where[-400:]}") from None
    except monty.MontyError as error:
        raise ToolError(shorten(str(error), 400)) from None


def _plain(value: Any, depth: int = 0) -> Any:
    """As JSON has it. What JSON lacks would otherwise turn into null or into a text."""
    if depth > MAX_DEPTH:
        raise ToolError("The result is nested too deeply, or holds itself.")
    if isinstance(value, dict):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            raise ToolError(f"The result holds {value}, which is not a finite number.")
        return float(f"{value:.15g}")  # without the noise of binary fractions
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if value is None or isinstance(value, str | int):
        return value
    raise ToolError(f"The result holds {shorten(repr(value), 60)}. Give numbers, texts, lists and dicts.")
