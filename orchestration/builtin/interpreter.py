"""JMESPath that is bounded, and that stops where the standard would quietly give a wrong number."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from jmespath import Options
from jmespath.functions import Functions, signature
from jmespath.visitor import TreeInterpreter

from core.expressions import functions, operators
from core.expressions.errors import describe
from core.expressions.keys import KeyLog
from core.expressions.numbers import as_number, is_number
from core.tools import ToolError
from orchestration.tables import Doubtful, Rewritten
from orchestration.tables.cells import is_missing, read_dates

Node = dict[str, Any]  # of the tree that jmespath parses a query into
WORDS = re.compile(r"[^\W\d_](?:[^\W\d_]|[ -]){1,60}\.?")
BUILDERS = {"multi_select_list", "multi_select_dict", "function_expression"}
MAX_WORK = 5_000_000
WORK_FOR_EACH_ROW = 100
ORDERINGS = {"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
ON_NUMBERS = {"sum", "avg", "abs", "ceil", "floor"}
TAKE_ANY_TEXT = {"length", "not_null", "type", "to_array", "to_string"}


def nodes_of(node: Any) -> Iterator[Node]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from nodes_of(child)


def fields_of(query: Node) -> list[str]:
    return [node["value"] for node in nodes_of(query) if node["type"] == "field"]


def _certain(value: Any) -> Any:
    if isinstance(value, Doubtful):
        raise ToolError(value.doubt)
    return value


def _refuse_doubtful_number(value: Any) -> None:
    """A doubtful date may be passed on as written; a number would be misread by whoever gets it."""
    if isinstance(value, Doubtful) and not value.is_date:
        raise ToolError(value.doubt)


def _parts(value: Any) -> Iterator[Any]:
    stack = [value]
    while stack:
        item = stack.pop()
        yield item
        if isinstance(item, dict):
            stack.extend(item.values())
        elif isinstance(item, list):
            stack.extend(item)


def _plain(value: Any) -> Any:
    """JMESPath tells types by their names, so it takes no subclass of `str`."""
    if isinstance(value, list):
        return [str(_certain(item)) if isinstance(item, str) else item for item in value]
    return str(_certain(value)) if isinstance(value, str) else value


def _as_numbers(value: Any) -> Any:
    if isinstance(value, list):
        return [as_number(item) for item in value]
    return as_number(value)


class StrictFunctions(Functions):
    def call_function(self, function_name: str, resolved_args: list[Any]) -> Any:
        if function_name in TAKE_ANY_TEXT:
            args = [str(arg) if isinstance(arg, str) else arg for arg in resolved_args]
        else:
            args = [_plain(arg) for arg in resolved_args]
        if function_name in ON_NUMBERS and len(args) == 1:
            args = [_as_numbers(args[0])]
        return super().call_function(function_name, args)

    @signature({"types": ["array-number"]})
    def _func_sum(self, items: list[Any]) -> Any:
        return functions.total(items)

    @signature({"types": []})
    def _func_to_number(self, value: Any) -> Any:
        """The standard gives null for "1,50", which a sum then leaves out."""
        if isinstance(value, str) and not is_missing(value.strip()):
            return as_number(value)
        return value if is_number(value) else None

    @signature({"types": ["array"]})
    def _func_sort(self, items: list[Any]) -> Any:
        return functions.in_order(items, _certain)

    @signature({"types": ["array"]})
    def _func_min(self, items: list[Any]) -> Any:
        return functions.extreme(items, _certain, largest=False)

    @signature({"types": ["array"]})
    def _func_max(self, items: list[Any]) -> Any:
        return functions.extreme(items, _certain, largest=True)

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_sort_by(self, items: list[Any], key: Any) -> Any:
        return functions.in_order(items, _reader(key))

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_min_by(self, items: list[Any], key: Any) -> Any:
        return functions.extreme(items, _reader(key), largest=False)

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_max_by(self, items: list[Any], key: Any) -> Any:
        return functions.extreme(items, _reader(key), largest=True)


def _reader(key: Any) -> Any:
    return lambda item: _certain(key.visit(key.expression, item))


class Interpreter(TreeInterpreter):
    def __init__(self, rows: int, typed_by_hand: bool) -> None:
        super().__init__(Options(custom_functions=StrictFunctions()))
        self.room = MAX_WORK + WORK_FOR_EACH_ROW * rows
        self.typed_by_hand = typed_by_hand
        self.log = KeyLog()

    def search(self, query: Node, data: Any) -> Any:
        result = self.visit(query, data)
        for item in _parts(result):
            _refuse_doubtful_number(item)
        calls = [node for node in nodes_of(query) if node["type"] == "function_expression"]
        self.log.check(
            needed={key for call in calls if call["value"] in ON_NUMBERS for key in fields_of(call)}
        )
        return result

    def visit(self, node: Node, *args: Any, **kwargs: Any) -> Any:
        result = super().visit(node, *args, **kwargs)
        # A short query can double its data at every pipe, so whatever one builds is weighed.
        if node["type"] not in BUILDERS:
            self._spend(1)
            return result
        for item in _parts(result):
            self._spend(1 + (len(item) // 8 if isinstance(item, str) else 0))
        return result

    def _spend(self, work: int) -> None:
        self.room -= work
        if self.room < 0:
            raise ToolError("The query builds too much data.")

    def visit_field(self, node: Node, value: Any) -> Any:
        self.log.note(value, node["value"])
        found = value.get(node["value"]) if isinstance(value, dict) else None
        _refuse_doubtful_number(found)
        return found

    def visit_comparator(self, node: Node, value: Any) -> Any:
        left, right = (self.visit(child, value) for child in node["children"])
        if node["value"] in ("eq", "ne"):
            if self.typed_by_hand:
                left, right = map(_folded, (left, right))
            return (_equal(left, right) or _equal(right, left)) == (node["value"] == "eq")
        if is_number(left) and is_number(right):
            return self.COMPARATOR_FUNC[node["value"]](left, right)
        if any(side is None or isinstance(side, bool | list | dict) for side in (left, right)):
            return None
        for side in (_certain(left), _certain(right)):
            if isinstance(side, str) and (dates := read_dates(side)) and side not in dates.values():
                raise ToolError(f"Dates are compared as YYYY-MM-DD, and {describe(side)} is not written so.")
        return operators.ORDERINGS[ORDERINGS[node["value"]]](left, right)


def _folded(value: Any) -> Any:
    """In a table, "Paid" and "paid." are one word. A code, which has digits or is one letter, keeps its case."""
    if isinstance(value, str) and WORDS.fullmatch(value):
        return unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
    return value


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, Rewritten) and left.written == right:
        return True
    if isinstance(left, Doubtful) and right in list(read_dates(left).values()):
        raise ToolError(left.doubt)
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right or (isinstance(left, str) and left.lower() == str(right).lower())
    return operators.equal(left, right)
