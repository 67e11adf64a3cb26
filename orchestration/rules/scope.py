"""What a step's templates and expressions can read, and working out its `if` and `for_each`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.expressions import ExpressionError, Path, evaluate, paths_in_expression, read_key
from core.expressions.errors import describe
from core.expressions.keys import MISSING, KeyLog, missing_key, write_path
from orchestration.rules.files import File
from orchestration.rules.needed_keys import needed_keys
from orchestration.rules.nodes import Node

MAX_ITEMS = 1000


@dataclass(frozen=True)
class Scope:
    names: dict[str, Any]
    nullable: frozenset[Path]  # steps that were passed over, and inputs that were left out
    items: Sequence[Any] = ()  # the list that `item` is from

    def with_item(self, items: Sequence[Any], index: int) -> "Scope":
        return replace(self, names=self.names | {"item": items[index]}, items=items)

    def evaluate(self, source: str) -> Any:
        """A key that is not there is null where it is only tested for, unless it was plainly misspelt."""
        log = KeyLog()
        try:
            value = evaluate(source, self.names, log=log)
        except ExpressionError:
            self._check_keys(source, log)  # a missing key is the likelier cause
            raise
        self._check_keys(source, log)
        return value

    def _check_keys(self, source: str, log: KeyLog) -> None:
        try:
            log.check(needed_keys(source))
        except ExpressionError:
            # A key that other items have is not misspelt.
            for path in paths_in_expression(source):
                if path[0] == "item":
                    for item in self.items:
                        _note_path(log, item, path[1:])
            log.check(needed_keys(source))

    def read(self, path: Path) -> Any:
        """Raises if a key is missing."""
        value = self.names.get(str(path[0]))
        if path[:2] in self.nullable:
            return None
        for depth, key in enumerate(path[1:], start=1):
            container = value
            if (value := read_key(container, key, MISSING)) is MISSING:
                raise missing_key(write_path(path[:depth]), container, key)
        return value

    def missing(self, paths: Iterable[Path]) -> str:
        """What is said of the first path that leads nowhere, if any does."""
        try:
            for path in paths:
                self.read(path)
        except ExpressionError as error:
            return str(error)
        return ""


def _note_path(log: KeyLog, value: Any, keys: Path) -> None:
    for key in keys:
        value = read_key(value, key, MISSING)
        if value is MISSING:
            return
        log.found.add(str(key))


def holds(node: Node, scope: Scope) -> bool:
    """An author may test for a key that is not there. A planner that names one has guessed wrongly."""
    source = node.step.condition
    if node.guessed and "get(" not in source and (missing := scope.missing(paths_in_expression(source))):
        raise ExpressionError(missing)
    return bool(scope.evaluate(source))


def items_of(node: Node, scope: Scope) -> list[Any]:
    source = node.step.for_each
    missing = "get(" not in source and scope.missing(paths_in_expression(source))
    try:
        items = scope.evaluate(source)
    except ExpressionError as error:
        raise ExpressionError(missing or str(error)) from None
    if isinstance(items, File):
        items = items.get("data") if "data" in items.content() else items.get("rows")
        if items is None:
            raise ExpressionError(f"'{source}' is a file that holds neither a table nor JSON")
    if missing and not items:  # null or nothing must not stand for a key that was misspelt
        raise ExpressionError(missing)
    if items is None:
        return []
    if isinstance(items, dict):
        raise ExpressionError(f"'{source}' is a map, not a list; its keys are: {', '.join(items)[:300]}")
    if not isinstance(items, list):
        raise ExpressionError(f"'{source}' is {describe(items)}, not a list")
    if len(items) > MAX_ITEMS:
        raise ExpressionError(f"'{source}' has {len(items):,} items, and the limit is {MAX_ITEMS:,}")
    return items


def only_list(node: Node, scope: Scope) -> str | None:
    """For a planner's wrong guess at where a list is: the one list in that step's output."""
    paths = paths_in_expression(node.step.for_each)
    if len(paths) != 1 or paths[0][0] != "steps" or write_path(paths[0]) != node.step.for_each.strip():
        return None
    output = scope.read(paths[0][:2])
    if isinstance(output, list):
        return write_path(paths[0][:2])
    if not isinstance(output, dict):
        return None
    lists = [key for key, value in output.items() if isinstance(value, list)]
    # An empty one may well be a list of errors.
    if len(lists) == 1 and output[lists[0]]:
        return write_path((*paths[0][:2], lists[0]))
    return None
