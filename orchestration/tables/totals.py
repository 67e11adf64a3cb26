"""Telling the rows that sum up others from the data."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestration.tables.cells import is_value, read_dates
from orchestration.tables.grid import Row, TableError

TOTAL = (
    r"(?:grand |sub[ -]?|net |gross |overall )?totals?|sum|(?:gesamt|zwischen)?summe|gesamt(?:betrag)?|insgesamt"
    r"|(?:sous-)?total(?: général| general|e)?|totaal|totalt|sum?ma|soma|somme|razem|celkem|toplam|yhteensä"
    r"|合计|总计|小计|共计|总和|總計|合計|小計|総計|总额|합계|총계|итого?|всего"
)
# These name a total only where the numbers agree.
LOOSE_TOTAL = re.compile(
    r"(?:amount|balance) (?:due|owed|owing|payable|outstanding)|balance|to pay|altogether|in all|tot|ttl|σ"
    r"|net|gross|result|(?:gesamt)?ergebnis|saldo|(?:carried|brought) forward|übertrag"
    r"|\d+ (?:items|rows|records|lines|entries|orders)"
)
STATISTICS = {
    "count": re.compile(r"count|n|anzahl|(?:(?:total|number of|no of) )?(?:rows|records|items|entries)"),
    "highest": re.compile(r"max(?:imum)?|highest|largest"),
    "lowest": re.compile(r"min(?:imum)?|lowest|smallest"),
    "median": re.compile(r"median"),
}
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
WHOLE_LABELS = "|".join(each.pattern for each in (EVERYTHING, LOOSE_TOTAL, *STATISTICS.values()))
MENTION = re.compile(rf"{TOTAL}|{AVERAGE}|^\W*(?:{WHOLE_LABELS})\W*$", re.IGNORECASE)
MAX_LABEL = 80


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+(?:-\w+)?", re.sub(r"\(.*?\)", "", text.lower())))


def _numbers(values: Sequence[Any]) -> dict[int, float]:
    return {column: value for column, value in enumerate(values) if isinstance(value, int | float)}


@dataclass
class Sums:
    by_column: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    numbers: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    count: int = 0

    def add(self, values: Sequence[Any]) -> None:
        self.count += 1
        for column, number in _numbers(values).items():
            self.by_column[column] += number
            self.numbers[column].append(number)

    def match(self, numbers: dict[int, float], divisor: int = 1) -> bool:
        """Whether some number is its column's sum, give or take the rounding of each row."""
        slack = min(0.005 * self.count, 0.05) + 1e-9
        return any(
            number and math.isclose(number, self.by_column[column] / divisor, abs_tol=slack)
            for column, number in numbers.items()
        )

    def have(self, statistic: str, numbers: dict[int, float]) -> bool:
        """Whether each number is that statistic of its column."""
        compute: Any = {"count": len, "highest": max, "lowest": min, "median": statistics.median}[statistic]
        return bool(numbers) and all(
            self.numbers[column] and math.isclose(number, compute(self.numbers[column]))
            for column, number in numbers.items()
        )

    def match_beyond_chance(self, numbers: dict[int, float]) -> bool:
        """Whether the numbers alone show a total. That 30 follows 10 and 20 shows nothing."""
        evidence = 0
        for column, number in numbers.items():
            added = sum(map(bool, self.numbers[column]))
            if added > 1 and self.match({column: number}):
                digits = len(f"{abs(number):.2f}".replace(".", "").strip("0"))
                evidence += digits + min(added - 2, 2)
        return evidence >= 3


def find_totals(rows: Sequence[Row], values: Sequence[Sequence[Any]], wanted: Collection[str]) -> set[int]:
    """The places of the rows that are no data. One with a label in `wanted` counts as data."""
    texts = {value for each in values for value in each if isinstance(value, str) and len(value) <= MAX_LABEL}
    mentioning = {text for text in texts if MENTION.search(text)}
    has_gaps = any(row.after_gap or "" in row.cells for row in rows)
    if not (mentioning or has_gaps or (rows and _ends_in_a_sum(values))):
        return set()
    return TotalFinder(rows, values, mentioning).find(wanted)


def _ends_in_a_sum(values: Sequence[Sequence[Any]]) -> bool:
    """A quick test that spares most large tables the full search."""
    return any(
        math.isclose(2 * number, sum(_number_or_0(each[column]) for each in values), abs_tol=0.06)
        for column, number in _numbers(values[-1]).items()
    )


def _number_or_0(value: Any) -> float:
    return value if isinstance(value, int | float) else 0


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
            return self._is_unlabelled_total(index) or self._is_total_by_its_numbers(index)
        label = _words(mentions[0])
        others = [
            cell for cell in row.filled if cell not in mentions and not is_value(cell) and cell[0] != "#"
        ]
        stands_out = row.after_gap or self._is_sparser(index)
        is_label = row.filled[0] == mentions[0] or stands_out
        if AVERAGE_LABEL.fullmatch(label):
            return is_label and self.above.count > 1 and self.above.match(numbers, self.above.count)
        for statistic, pattern in STATISTICS.items():
            if pattern.fullmatch(label) and not others and self._is_statistic(index, statistic):
                return True
        if LOOSE_TOTAL.fullmatch(label):
            return is_label and self.above.count > 1 and self._adds_up(index)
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
        if not (group or EVERYTHING.fullmatch(label)):
            return self._is_total_by_its_numbers(index)
        if not self._adds_up(index):
            return False
        if stands_out or (group and (group[1] or group[2]) in self.texts_above):
            return True
        if self.group.count > 1 and not PRODUCT.match(mentions[0]):
            raise TableError(
                f"It is not clear whether {row} is data or a total: it is the sum of the rows above. "
                "Remove the row, or rename it."
            )
        return False

    def _is_statistic(self, index: int, statistic: str) -> bool:
        """Max may be a person with the highest score, so the row must also stand apart from the data."""
        row = self.rows[index]
        follows_a_total = self.above.count > 0 and self.group.count == 0
        beside = self.rows[index + 1 : index + 2]
        is_apart = follows_a_total or row.after_gap or row.filled[0].endswith(":") or self._is_sparser(index)
        is_apart = is_apart or any(self._mentions(each) for each in beside)
        return is_apart and self.above.count > 1 and self.above.have(statistic, _numbers(self.values[index]))

    def _is_total_by_its_numbers(self, index: int) -> bool:
        """A last row under a name that is not known here, in any language."""
        row = self.rows[index]
        numbers = _numbers(self.values[index])
        if index < len(self.rows) - 1 or not self.above.match_beyond_chance(numbers):
            return False
        labels = [cell for cell in row.filled if not is_value(cell)]
        is_like_the_rest = len(labels) != 1 or any(map(read_dates, row.filled))
        if is_like_the_rest or labels[0].lower() in self.texts_above:
            return False
        if row.after_gap or self._is_sparser(index):
            return True
        raise TableError(
            f"It is not clear whether {row} is data or a total: it is the sum of the rows above. "
            "Remove the row, or move it up if it is data."
        )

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
