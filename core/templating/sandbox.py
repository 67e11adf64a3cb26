"""The Jinja environment, and the hidden filters that `rewriting` routes a template's work through."""

from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment

from core.expressions import functions, operators
from core.expressions.errors import ExpressionError
from core.expressions.keys import MISSING, KeyLog, Path, missing_key, read_key, unknown_name
from core.expressions.limits import check_time
from core.expressions.numbers import as_number
from core.templating.filters import FILTERS, TESTS, as_text, bounded, keys_in, timed

LOOP_KEYS = {"index", "index0", "first", "last", "length", "revindex"}
NULLABLE = "(nullable)"  # a name that no template can spell, for the paths whose keys may be missing


class NullContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        if key == "now" and key not in self.vars and key not in self.parent:
            return functions.clock()
        return self.vars.get(key, self.parent.get(key))


class Sandbox(ImmutableSandboxedEnvironment):
    context_class = NullContext
    intercepted_binops = frozenset(operators.ARITHMETIC)
    intercepted_unops = frozenset("+-")

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        check_time()  # filters read keys, and call tests, once for each item
        if isinstance(obj, LoopContext):
            return getattr(obj, argument) if argument in LOOP_KEYS else None
        return read_key(obj, argument)

    def call_test(self, *args: Any, **kwargs: Any) -> Any:
        check_time()
        return super().call_test(*args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return bounded(operators.ARITHMETIC[operator](left, right))

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return -as_number(arg) if operator == "-" else as_number(arg)


def _compare(left: Any, strict: bool, *rest: Any) -> bool:
    for symbol, right in zip(rest[::2], rest[1::2], strict=True):
        if not operators.compare(symbol, left, right, strict):
            return False
        left = right
    return True


@pass_context
def _call(context: Context, name: str, strict: bool, /, *args: Any, **keywords: Any) -> Any:
    return functions.call(name, args, keywords, context.parent, strict)


@pass_context
def _known_name(context: Context, value: Any, name: str) -> Any:
    if value is None and name not in context.parent:
        raise unknown_name(name, {key: None for key in context.parent if key not in context.globals_keys})
    return value


@pass_context
def _known_key(context: Context, container: Any, key: Any, where: str, start: Path) -> Any:
    if isinstance(container, LoopContext):
        return context.environment.getitem(container, key)
    check_time()
    value = read_key(container, key, MISSING)
    if value is not MISSING:
        return value
    if start in context.parent.get(NULLABLE, ()):
        return None
    raise missing_key(where, container, key)


def _all_having(items: Any, attribute: Any, where: str) -> Any:
    for item in timed(items):
        if isinstance(item, dict) and attribute in item:
            continue
        for key in keys_in(attribute):
            inner = read_key(item, key, MISSING)
            if inner is MISSING:
                raise missing_key(f"an item of {where}", item, key)
            item = inner
    return items


def _not_misspelt(items: Any, attribute: Any) -> Any:
    """Items may lack the key by which they are picked, but if all do and it is nearly another, that is a slip."""
    log = KeyLog()
    for item in timed(items if isinstance(items, list) else []):
        log.note(item, attribute)
    log.check()
    return items


def _not_null(value: Any, where: str) -> Any:
    if value is None:
        raise ExpressionError(f"{where} is null")
    return value


environment = Sandbox(finalize=as_text, optimized=False, keep_trailing_newline=True)
environment.globals = {"range": environment.globals["range"]}
environment.tests.update(TESTS)
environment.filters = {
    **FILTERS,
    "_all_having": _all_having,
    "_not_misspelt": _not_misspelt,
    "_as_number": as_number,
    "_bounded": bounded,
    "_call": _call,
    "_compare": _compare,
    "_known_key": _known_key,
    "_known_name": _known_name,
    "_not_null": _not_null,
    "_on_quoted_text": lambda left, symbol, right: bounded(operators.ON_QUOTED_TEXT[symbol](left, right)),
    "_timed": timed,
}
