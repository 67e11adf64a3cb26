"""Telling the rows that sum up others from the data."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestration.tables.cells import is_value, read_dates
from orchestration.tables.grid import Row
from orchestration.tables.labels import (
    AVERAGE_LABEL,
    EVERYTHING,
    GROUP_LABEL,
    LOOSE_TOTAL,
    MENTION,
    PLAIN_LABEL,
    PRODUCT,
    STATISTICS,
    SUBTOTAL_LABEL,
    hints_at_a_total,
    is_set_off,
    words_of,
)
from orchestration.tables.subtotals import ENOUGH_EVIDENCE, evidence_of, possible_subtotals

MAX_LABEL = 80
ROWS_COMPARED = 20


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

    def evidence(self, numbers: dict[int, float]) -> int:
        """How strongly the numbers alone show a total."""
        return sum(
            evidence_of(number, sum(map(bool, self.numbers[column])))
            for column, number in numbers.items()
            if self.match({column: number})
        )


def find_totals(rows: Sequence[Row], values: Sequence[Sequence[Any]], wanted: Collection[str]) -> set[int]:
    """The places of the rows that are no data. A row that may be a total gets a `doubt` instead.

    One with a label in `wanted` counts as data.
    """
    texts = {value for each in values for value in each if isinstance(value, str) and len(value) <= MAX_LABEL}
    mentioning = {text for text in texts if MENTION.search(text)}
    has_gaps = any(row.after_gap or row.heading or "" in row.cells for row in rows)
    found = set()
    if mentioning or has_gaps or (rows and _ends_in_a_sum(values)):
        found = TotalFinder(rows, values, mentioning).find(wanted)
    _doubt_subtotals(rows, values, found)
    return found


def _doubt_subtotals(rows: Sequence[Row], values: Sequence[Sequence[Any]], totals: set[int]) -> None:
    places = [index for index in range(len(rows)) if index not in totals]
    data = [rows[index] for index in places]
    columns = {column for index in places[:ROWS_COMPARED] for column in _numbers(values[index])}
    for column in columns:
        numbers = [_number_or_0(values[index][column]) for index in places]
        whole = sum(numbers)
        if any(math.isclose(_number_or_0(values[index][column]), whole) for index in totals):
            continue  # the file's own total counts every row
        for found in possible_subtotals(numbers):
            # Every row of the table takes part, so less is needed than for one total, unless a pattern repeats.
            are_distinct = len({numbers[place] for place in found.places}) == len(found.places)
            needed = ENOUGH_EVIDENCE
            if are_distinct and len(data) >= 3 * len(found.places):
                needed -= 1
            if found.evidence < needed and not _share_a_mark(data, set(found.places)):
                continue
            for place in found.places:
                data[place].doubt = (
                    f"It is not clear whether {data[place]} is data or a subtotal: it is the sum of the rows "
                    "beside it. Remove the subtotals, or begin their names with 'Subtotal'."
                )
            return


def _share_a_mark(rows: Sequence[Row], places: set[int]) -> bool:
    """Whether these rows, and no others, leave some column empty or say "All" in it."""
    for cells in zip(*(row.cells for row in rows), strict=True):
        marked = {place for place, cell in enumerate(cells) if not cell or EVERYTHING.fullmatch(cell.lower())}
        if marked == places:
            return True
    return False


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
        self.heading = ""
        self.mentioning = mentioning
        for row, row_values in zip(rows, values, strict=True):
            if not any(PLAIN_LABEL.fullmatch(words_of(cell)) for cell in self._mentions(row)):
                self.everything.add(row_values)

    def find(self, wanted: Collection[str]) -> set[int]:
        found = set()
        for index, row in enumerate(self.rows):
            if row.heading:
                self.heading = words_of(row.heading)
                self.texts_above.add(self.heading)
                self.group = Sums()
            if not any(cell in wanted for cell in self._mentions(row)) and self._is_total(index):
                found.add(index)
                self.group = Sums()
            elif row.doubt:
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
        if not (mentions := self._mentions(row)):
            return self._is_unlabelled_total(index) or self._is_total_by_its_numbers(index)
        mentions.sort(key=len, reverse=True)  # in "N, Total" the N is a region, not a count
        label = words_of(mentions[0])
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
            return self._is_named_total(index, stands_out, has_other_words=bool(others))
        if PLAIN_LABEL.fullmatch(label) and self.group.match(
            numbers
        ):  # in a later column, as in "North, Total"
            return self.group.count > 1 or self.group.count < self.above.count
        group = GROUP_LABEL.fullmatch(label)
        if not (group or EVERYTHING.fullmatch(label)):
            return self._is_total_by_its_numbers(index)
        if not self._adds_up(index):
            return False
        names_a_group = group and (group[1] or group[2]) in self.texts_above
        if stands_out or names_a_group or SUBTOTAL_LABEL.search(label):
            return True
        is_one_of_several = sum(bool(GROUP_LABEL.fullmatch(words_of(text))) for text in self.mentioning) > 1
        if (self.group.count > 1 or is_one_of_several) and not PRODUCT.match(mentions[0]):
            self._doubt(row, "Remove the row, or rename it.")
        return False

    def _is_named_total(self, index: int, stands_out: bool, has_other_words: bool) -> bool:
        """For a row that is labelled "Total", which is also the name of a company."""
        row = self.rows[index]
        numbers = _numbers(self.values[index])
        if not numbers:
            return (index == len(self.rows) - 1 or stands_out) and not has_other_words
        is_zero = not any([*numbers.values(), *self.above.by_column.values()])
        if is_zero or self._adds_up(index) or self.everything.match(numbers):
            return True
        if self.everything.count and (stands_out or not has_other_words):
            row.doubt = (
                f"It is not clear whether {row} is a total: its numbers are not the sums of the other rows. "
                "Remove the row, or rename it if it is data."
            )
        return False

    def _doubt(self, row: Row, advice: str) -> None:
        row.doubt = (
            f"It is not clear whether {row} is data or a total: it is the sum of the rows above. {advice}"
        )

    def _is_statistic(self, index: int, statistic: str) -> bool:
        """Max may be a person with the highest score, so the row must also stand apart from the data."""
        row = self.rows[index]
        follows_a_total = self.above.count > 0 and self.group.count == 0
        beside = self.rows[index + 1 : index + 2]
        is_apart = follows_a_total or row.after_gap or row.filled[0].endswith(":")
        is_apart = is_apart or (not beside and self._is_sparser(index))
        is_apart = is_apart or any(self._mentions(each) for each in beside)
        return is_apart and self.above.count > 1 and self.above.have(statistic, _numbers(self.values[index]))

    def _is_total_by_its_numbers(self, index: int) -> bool:
        """For a name that is not known here. The fewer rows and digits agree, the more the row must stand out."""
        row = self.rows[index]
        numbers = _numbers(self.values[index])
        is_last = index == len(self.rows) - 1
        ends_a_block = is_last or self.rows[index + 1].after_gap or self.rows[index + 1].heading
        if self.heading and words_of(row.filled[0]) == self.heading and self.group.match(numbers):
            return True
        if not ends_a_block:
            return False
        evidence = max(self.group.evidence(numbers), self.above.evidence(numbers))
        labels = [cell for cell in row.filled if not is_value(cell)]
        if len(labels) != 1 or any(map(read_dates, row.filled)):
            return False
        blanks = self._blanks(index)
        if not evidence or (labels[0].lower() in self.texts_above and not blanks):
            return False
        if evidence >= ENOUGH_EVIDENCE and (row.after_gap or blanks):
            return True
        if evidence + blanks + 2 * self._signs_of_a_total(index, labels[0]) >= ENOUGH_EVIDENCE:
            self._doubt(row, "Remove the row, or move it up if it is data.")
        return False

    def _signs_of_a_total(self, index: int, label: str) -> int:
        row = self.rows[index]
        above = self.rows[max(0, index - ROWS_COMPARED) : index]
        column = row.cells.index(label)
        is_apart = row.after_gap and not all(each.after_gap for each in above[1:])
        others = [each.cells[column] for each in above]
        is_collective = hints_at_a_total(label) and not any(map(hints_at_a_total, others))  # Q3 follows Q2
        return sum([is_apart, is_collective, is_set_off(label, others)])

    def _is_sparser(self, index: int) -> bool:
        return self._blanks(index) > 0

    def _blanks(self, index: int) -> int:
        """How many columns it leaves empty that the rows around it fill."""
        neighbours = self.rows[max(0, index - 3) : index] or self.rows[index + 1 : index + 4]
        if not neighbours:
            return 0
        empty = [column for column, cell in enumerate(self.rows[index].cells) if not cell]
        return sum(all(other.cells[column] for other in neighbours) for column in empty)

    def _is_unlabelled_total(self, index: int) -> bool:
        row = self.rows[index]
        ends_a_block = index == len(self.rows) - 1 or self.rows[index + 1].after_gap
        if not (ends_a_block or not row.cells[0]) or self.above.count < 2:
            return False
        has_only_numbers = len(_numbers(self.values[index])) == len(row.filled)
        follows_a_subtotal = not row.cells[0] and self.group.count < self.above.count
        stands_out = row.after_gap or follows_a_subtotal or self._is_sparser(index)
        return has_only_numbers and stands_out and self._adds_up(index)
