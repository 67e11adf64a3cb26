"""Finding a row whose cells stand in the wrong columns, for a delimiter too many or too few."""

import functools
import re
from collections import Counter
from collections.abc import Sequence

from orchestration.tables.cells import CURRENCY, is_missing, is_value, read_amount
from orchestration.tables.grid import QUOTED, Row, TableError

ROWS_SAMPLED = 200
REMARKS = re.compile(
    r"\b(notes?|comments?|remarks?|memo|description|details|info|reason|bemerkung(en)?|notiz(en)?|kommentar"
    r"|remarques?|commentaires?|notas?|observaciones)\W*$|备注",
    re.IGNORECASE,
)
SPLIT_NUMBER = re.compile(rf"[-+(]?({CURRENCY})? ?-?(\d{{1,3}},\d{{3}}(\.\d+)?|\d+,\d\d)( ?({CURRENCY})|\))?")
THOUSANDS = re.compile(r"\D{0,2}\d{1,3},\d{3}(\.\d+)?\D{0,4}")
SPLIT_TENTHS = re.compile(r"-?\d+,\d")
SPLIT_RATE = re.compile(r"\d{1,3},\d00 ?(/|per |a |p\.|each|\w+ly\b).*")  # "1,200 monthly", but not "5,100 g"


def check_splits(header: Row, rows: Sequence[Row], delimiter: str) -> None:
    advice = f"Put a value that holds '{delimiter}' in quotes, or name the column."
    for row in rows:
        if any(row.cells[header.width :]):
            raise TableError(f"There are more cells on {row} than the header's {header.width}. {advice}")
    _check_short_rows(header, rows)
    if delimiter != "," or not rows:
        return
    finder = SplitFinder(header, rows[:ROWS_SAMPLED])
    for row in rows:
        if number := finder.split_number(row):
            raise TableError(f"It is not clear whether {number} on {row} is one number or two. {advice}")
        if value := finder.spilt_value(row):
            raise TableError(f"It is not clear whether '{value}' on {row} is one value or two. {advice}")


def _check_short_rows(header: Row, rows: Sequence[Row]) -> None:
    """A short row usually lacks its last cell, unless it ends in a number that belongs in the last column."""
    last = header.width - 1
    whole = [row for row in rows[:ROWS_SAMPLED] if row.width == header.width]
    short = [row for row in rows if row.width == last > 1]
    if len(whole) < 2 or not short:
        return
    before = [number for row in whole for number in _sizes(row.cells[last - 1])]
    ends = [number for row in whole for number in _sizes(row.cells[last])]
    if len(ends) < len(whole):
        return
    for row in short:
        for number in _sizes(row.cells[last - 1]):
            is_out_of_place = number > 3 * max(before, default=0)
            if is_out_of_place and min(ends) / 3 <= number <= 3 * max(ends):
                raise TableError(
                    f"A cell is missing on {row}, and it is not clear which. Give it the header's {header.width} cells."
                )


def _sizes(cell: str) -> list[float]:
    """The cell's number without its sign, if it has one."""
    amount = read_amount(cell)
    return [abs(next(iter(amount.values.values())))] if amount else []


class SplitFinder:
    """Judges a row that has no more cells than the header by what the other rows hold in each column."""

    def __init__(self, header: Row, sample: Sequence[Row]) -> None:
        self.header = header
        self.sample = sample
        self.usual_width = min(width for width, _ in Counter(row.width for row in sample).most_common(2))
        self.remarks = {
            index for index, name in enumerate(header.cells) if REMARKS.search(name.replace("_", " "))
        }
        # Under no name, among remarks, or where shorter rows do not reach.
        self.doubtful_columns = [
            index
            for index in range(1, header.width)
            if not header.cells[index] or index >= self.usual_width or index in self.remarks
        ]
        self.last = header.width - 1
        self.values = [sum(is_value(row.cells[index]) for row in sample) for index in range(header.width)]
        self.filled = [
            sum(not is_missing(row.cells[index]) for row in sample) for index in range(header.width)
        ]
        self.is_value = functools.cache(is_value)  # a long table repeats its cells
        self.sampled = {row.line for row in sample}
        # A row can grow by a cell unnoticed only if its last one may be empty.
        self.has_room = self.last in self.remarks or self.filled[self.last] < len(sample)

    def split_number(self, row: Row) -> str:
        """A number whose second half stands where no number belongs."""
        suspects: Sequence[int] = self.doubtful_columns
        if row.width > max(self.header.width, self.usual_width):
            suspects = range(1, row.width)
        for index in suspects:
            if self._is_number(row, index) and not self._holds_its_own_numbers(index, row):
                return _joined(row, index)
        return ""

    def spilt_value(self, row: Row) -> str:
        """Two cells which, joined, put each later cell in a column of its own kind and leave the last one empty."""
        if not (self.has_room and row.cells[self.last]):
            return ""
        for index in range(1, self.header.width):
            if self._is_phrase(row, index):
                if self._fits_better_joined(row, index) or self._ends_like_the_column_before(row, index):
                    return _joined(row, index, ", ")
            elif self._is_number(row, index):
                # Any two small numbers could be euros and cents, so that needs a column of remarks.
                is_likely = self.last in self.remarks or THOUSANDS.fullmatch(_joined(row, index))
                if is_likely and self._fits_better_joined(row, index):
                    return _joined(row, index)
        return ""

    def _fits_better_joined(self, row: Row, index: int) -> bool:
        moved_back = row.cells[:index] + row.cells[index + 1 :]
        return not self._fits(row.cells, row) and self._fits(moved_back, row)

    def _is_number(self, row: Row, index: int) -> bool:
        if not row.cells[index][:1].isdigit():
            return False
        text = _joined(row, index)
        if index in self.remarks and (SPLIT_TENTHS.fullmatch(text) or SPLIT_RATE.fullmatch(text)):
            return True
        return bool(SPLIT_NUMBER.fullmatch(text))

    def _is_phrase(self, row: Row, index: int) -> bool:
        """Two cells with a comma and a space between them, in a file that has no spaces after its commas."""
        if ", " not in row.source or ", " in self.header.source or not all(row.cells[index - 1 : index + 1]):
            return False
        return _joined(row, index, ", ") in QUOTED.sub("", row.source)

    def _holds_its_own_numbers(self, column: int, suspect: Row) -> bool:
        others = [row for row in self.sample if row is not suspect and row.width >= suspect.width]
        numbered = [row for row in others if is_value(row.cells[column])]
        is_partly_numbers = len(numbered) < len(self.sample) - 1
        if (
            column in self.remarks
            and is_partly_numbers
            and all(THOUSANDS.fullmatch(_joined(row, column)) for row in [suspect, *numbered])
        ):
            return False  # those rows may be split too
        return 2 * len(numbered) >= max(len(self.sample) - 1, 1)

    def _fits(self, cells: Sequence[str], row: Row) -> bool:
        """Whether no cell is a word where the other rows have values, or a value where they have words."""
        for index, cell in enumerate(cells[: self.header.width]):
            values = self.values[index]
            filled = self.filled[index]
            if row.line in self.sampled:
                values -= is_value(row.cells[index])
                filled -= not is_missing(row.cells[index])
            if is_missing(cell):
                continue
            if self.is_value(cell):
                if not values and (filled or index in self.remarks):
                    return False
            elif 2 * values > filled:
                return False
        return True

    def _ends_like_the_column_before(self, row: Row, index: int) -> bool:
        """Whether its last cell is one that other rows have a column earlier, as with "Doe, John,Oslo"."""
        if index == self.last:
            return False
        before = {other.cells[self.last - 1] for other in self.sample if other is not row}
        return row.cells[self.last] in before and row.cells[self.last - 1] not in before


def _joined(row: Row, index: int, mark: str = ",") -> str:
    return f"{row.cells[index - 1]}{mark}{row.cells[index]}"
