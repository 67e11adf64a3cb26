"""Python tools: typed functions under `@tool`."""

import concurrent.futures
import contextvars
import inspect
import time
import typing
from collections.abc import Callable
from typing import Any, TypeVar, overload

import pydantic
from pydantic_core import to_jsonable_python

from core.errors import Invalid
from core.jsonutil import JsonObject, Schema
from core.schema import parse
from core.threads import Threads
from core.tools.rules import Rules, problems_in
from core.tools.specs import BUILT_IN, ToolContext, ToolError, ToolKind, ToolSpec, register_kind

F = TypeVar("F", bound=Callable[..., Any])
_threads = Threads("repertory-tool")


class Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        self.function = function
        self.is_async = inspect.iscoroutinefunction(function)
        self.context_name = next((name for name in parameters if hints.get(name) is ToolContext), None)
        fields: dict[str, Any] = {
            name: (hints.get(name, Any), ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in parameters.items()
            if name != self.context_name
        }
        self.arguments = pydantic.create_model("Arguments", __config__={"extra": "forbid"}, **fields)

    def schema(self) -> Schema:
        schema = self.arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return schema


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *, name: str = "", idempotent: bool = False, approval: bool | str = False, **rules: Any
) -> Callable[[F], F]: ...
def tool(
    function: Any = None,
    /,
    *,
    name: str = "",
    idempotent: bool = False,
    approval: bool | str = False,
    **rules: Any,
) -> Any:
    """Offer a function to agents. Its docstring describes it, and its type hints check the arguments.

    `rules` are the gate's keys: `bind`, `lookups`, `requires`, `confirm`, `sets` and `reveal`.
    """
    checked = parse(Rules, rules).plain() if rules else {}

    def register(function: F) -> F:
        wrapped = Function(function)
        known_as = name or function.__name__
        description = " ".join((inspect.getdoc(function) or known_as).split())
        spec = ToolSpec(
            known_as, description, wrapped.schema(), "python", wrapped, idempotent, approval, checked
        )
        # A look-up may name a tool that is authored or defined later, so the gate checks those.
        if problems := [each for each in problems_in(spec, BUILT_IN.get) if each.path[2:] != ("tool",)]:
            raise Invalid(problem.under(known_as) for problem in problems)
        BUILT_IN[known_as] = spec
        return function

    return register(function) if function else register


def _call(spec: ToolSpec, arguments: JsonObject, context: ToolContext) -> Any:
    from django.conf import settings

    from core import background

    wrapped: Function = spec.config
    try:
        values = dict(wrapped.arguments.model_validate(arguments))
    except pydantic.ValidationError as error:
        raise ToolError("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())) from None
    if wrapped.context_name:
        values[wrapped.context_name] = context
    deadline = time.monotonic() + settings.REPERTORY_TOOL_SECONDS

    def check() -> None:
        context.check()
        if time.monotonic() > deadline:
            raise ToolError(
                f"A tool call may take at most {settings.REPERTORY_TOOL_SECONDS:g} s.", unknown=True
            )

    try:
        return to_jsonable_python(background.wait(_started(wrapped, values), check), fallback=str)
    except ToolError:
        raise
    except Exception as error:
        unsure = isinstance(error, TimeoutError | ConnectionError)
        raise ToolError(f"{type(error).__name__}: {error}", unknown=unsure) from error


def _started(wrapped: Function, values: dict[str, Any]) -> concurrent.futures.Future[Any]:
    """Run it in a thread of its own: a function cannot be stopped, but the step can stop waiting."""
    from core import background, waits
    from core.db import release_connection

    if wrapped.is_async:
        return background.submit(wrapped.function(**values))
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()
    place = waits.place.get()

    def work() -> Any:
        waits.place.set(place)
        try:
            return wrapped.function(**values)
        finally:
            release_connection()

    def finish(result: Any, error: BaseException | None) -> None:
        if error is None:
            future.set_result(result)
        elif isinstance(error, Exception):
            future.set_exception(error)
        else:  # such as SystemExit, which must not end the step's thread
            future.set_exception(RuntimeError(repr(error)))

    # An empty context, so that nothing that one call sets is seen by the thread's next.
    _threads.start(lambda: contextvars.Context().run(work), finish)
    return future


register_kind(ToolKind("python", "Python", config=None, call=_call))
