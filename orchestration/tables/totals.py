"""Telling the rows that sum up others from the data."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestration.tables.cells import is_value
from orchestration.tables.grid import Row, TableError

TOTAL = (
    r"(?:grand |sub[ -]?|net |gross |overall )?totals?|sum|(?:gesamt|zwischen)?summe|gesamt(?:betrag)?|insgesamt"
    r"|(?:sous-)?total(?: général| general|e)?|totaal|suma|somme|合计|总计|小计|總計|合計|小計|总额|итого"
)
AVERAGE = r"average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均值?"
MEASURES = (
    r"all|amounts?|assets|balance|charges|costs?|due|expenses?|hours|income|items|liabilities|net|gross|orders|overall"
    r"|paid|payable|price|revenues?|sales|spend|spent|units|value|year|ytd|q[1-4]|eur|usd|gbp|vat|tax|\d{4}"
)
PLAIN_LABEL = re.compile(rf"(?:{TOTAL})(?: (?:(?:for|of|incl|excl) .*|(?:\w+ )*(?:{MEASURES})))?")
AVERAGE_LABEL = re.compile(rf"(?:{AVERAGE})(?: (?:{MEASURES}))?")
GROUP_LABEL = re.compile(rf"(?:{TOTAL}) (.+)|(.+?) ?(?<![a-z])(?:{TOTAL})")
EVERYTHING = re.compile(r"(?:all|overall|combined|everything)(?: \w+)?")
PRODUCT = re.compile(r"\w+ [A-Z][a-z]+ .*\b[a-z]")  # "Total Care toothpaste", whatever it costs
MENTION = re.compile(rf"{TOTAL}|{AVERAGE}|^{EVERYTHING.pattern}$", re.IGNORECASE)
MAX_LABEL = 80


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+(?:-\w+)?", re.sub(r"\(.*?\)", "", text.lower())))


def _numbers(values: Sequence[Any]) -> dict[int, float]:
    return {column: value for column, value in enumerate(values) if isinstance(value, int | float)}


@dataclass
class Sums:
    by_column: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    count: int = 0

    def add(self, values: Sequence[Any]) -> None:
        self.count += 1
        for column, number in _numbers(values).items():
            self.by_column[column] += number

    def match(self, numbers: dict[int, float], divisor: int = 1) -> bool:
        """Whether some number is its column's sum, give or take the rounding of each row."""
        slack = min(0.005 * self.count, 0.05) + 1e-9
        return any(
            number and math.isclose(number, self.by_column[column] / divisor, abs_tol=slack)
            for column, number in numbers.items()
        )


def find_totals(rows: Sequence[Row], values: Sequence[Sequence[Any]], wanted: Collection[str]) -> set[int]:
    """The places of the rows that are no data. One with a label in `wanted` counts as data."""
    texts = {value for each in values for value in each if isinstance(value, str) and len(value) <= MAX_LABEL}
    mentioning = {text for text in texts if MENTION.search(text)}
    if not mentioning and not any(row.after_gap or "" in row.cells for row in rows):
        return set()
    return TotalFinder(rows, values, mentioning).find(wanted)


class TotalFinder:
    """Goes down the rows once, keeping the sums that a row could be stating."""

    def __init__(self, rows: Sequence[Row], values: Sequence[Sequence[Any]], mentioning: set[str]) -> None:
        self.rows = rows
        self.values = values
        self.above = Sums()
        self.group = Sums()  # since the last total
        self.everything = Sums()
        self.texts_above: set[str] = set()
        self.mentioning = mentioning
        for row, row_values in zip(rows, values, strict=True):
            if not any(PLAIN_LABEL.fullmatch(_words(cell)) for cell in self._mentions(row)):
                self.everything.add(row_values)

    def find(self, wanted: Collection[str]) -> set[int]:
        found = set()
        for index, row in enumerate(self.rows):
            if not any(cell in wanted for cell in self._mentions(row)) and self._is_total(index):
                found.add(index)
                self.group = Sums()
            else:
                self.above.add(self.values[index])
                self.group.add(self.values[index])
                self.texts_above.update(cell.lower() for cell in row.cells)
        return found

    def _mentions(self, row: Row) -> list[str]:
        return [cell for cell in row.cells if cell in self.mentioning]

    def _adds_up(self, index: int) -> bool:
        numbers = _numbers(self.values[index])
        return self.above.match(numbers) or self.group.match(numbers)

    def _is_total(self, index: int) -> bool:
        row = self.rows[index]
        numbers = _numbers(self.values[index])
        is_last = index == len(self.rows) - 1
        if not (mentions := self._mentions(row)):
            return self._is_unlabelled_total(index)
        label = _words(mentions[0])
        others = [
            cell for cell in row.filled if cell not in mentions and not is_value(cell) and cell[0] != "#"
        ]
        stands_out = row.after_gap or self._is_sparser(index)
        is_label = row.filled[0] == mentions[0] or stands_out
        if AVERAGE_LABEL.fullmatch(label):
            return is_label and self.above.count > 1 and self.above.match(numbers, self.above.count)
        if PLAIN_LABEL.fullmatch(label) and is_label:
            is_zero = bool(numbers) and not any([*numbers.values(), *self.above.by_column.values()])
            if is_zero or self._adds_up(index) or self.everything.match(numbers):
                return True
            if not numbers and (is_last or stands_out) and not others:
                return True
            if (others and not stands_out) or not numbers or not self.everything.count:
                return False
            raise TableError(
                f"It is not clear whether {row} is a total: its numbers are not the sums of the other rows. "
                "Remove the row, or rename it if it is data."
            )
        group = GROUP_LABEL.fullmatch(label)
        if not ((group or EVERYTHING.fullmatch(label)) and self._adds_up(index)):
            return False
        if stands_out or (group and (group[1] or group[2]) in self.texts_above):
            return True
        if self.group.count > 1 and not PRODUCT.match(mentions[0]):
            raise TableError(
                f"It is not clear whether {row} is data or a total: it is the sum of the rows above. "
                "Remove the row, or rename it."
            )
        return False

    def _is_sparser(self, index: int) -> bool:
        """Whether it leaves empty a column that the rows around it fill."""
        neighbours = self.rows[max(0, index - 3) : index] or self.rows[index + 1 : index + 4]
        cells = self.rows[index].cells
        return bool(neighbours) and any(
            not cell and all(other.cells[column] for other in neighbours) for column, cell in enumerate(cells)
        )

    def _is_unlabelled_total(self, index: int) -> bool:
        row = self.rows[index]
        ends_a_block = index == len(self.rows) - 1 or self.rows[index + 1].after_gap
        if not (ends_a_block or not row.cells[0]) or self.above.count < 2:
            return False
        has_only_numbers = len(_numbers(self.values[index])) == len(row.filled)
        return has_only_numbers and (row.after_gap or self._is_sparser(index)) and self._adds_up(index)
