"""Finding a table's header among the titles and notes above it."""

import itertools
import re
from collections.abc import Collection, Sequence

from orchestration.tables.cells import is_missing, is_value, read_dates
from orchestration.tables.grid import Row, TableError

ROWS_SEARCHED = 40
ROWS_SAMPLED = 200
YEAR = re.compile(r"(19|20)\d\d")
TITLE = re.compile(
    r"^#|:$|\b(19|20)\d\d\b|\b(report|export|exported|statement|summary|overview|prepared|generated|bericht)\b|报表|报告"
    r"|\w (list|register|roster|inventory|directory)$",
    re.IGNORECASE,
)
# Only to choose between two rows that could both be the header.
COLUMN_WORDS = set(
    "amount balance category city code cost count country customer date description email id item name note number "
    "price product qty quantity region role sku status sum total type value betrag datum menge preis importe montant "
    "prix 金额 数量 价格 名称 日期".split()
)
# With those, the words that end the names of columns of text. Any of them can also be in a title or a cell.
TEXT_COLUMN_WORDS = COLUMN_WORDS | set(
    "action address answer assignee author brand class colour color comment company contact department director "
    "employee field forename function grade group guest job key kind label language location manager meaning member "
    "notes office owner person phone place position priority project pupil question room school section species "
    "staff state student subject supplier surname task teacher team term title topic town translation user username "
    "vendor what when where who word vorname nachname ort stadt abteilung nom prénom ville nombre apellido ciudad "
    "姓名 城市 部门 职位 状态".split()
)
COMPANY = re.compile(
    r"\w,? (ltd|limited|inc|llc|llp|plc|gmbh|corp|& co)\.?$|\bconfidential\b|有限公司", re.IGNORECASE
)


def find_header(rows: Sequence[Row], named: Collection[str]) -> int:
    """The header's place among the rows. `named` has the columns that the caller asks for."""
    top = rows[:ROWS_SEARCHED]
    if named:
        wanted = set(map(str.casefold, named))
        matching = [index for index, row in enumerate(top) if wanted <= set(map(str.casefold, row.cells))]
        if matching:
            return next((index for index in matching if _is_wide(top[index], rows)), matching[-1])
    typed = _typed_columns(rows)
    candidates = _above_the_values(top, typed) if typed else []
    if candidates:
        return _choose(candidates, top)
    wide = [index for index, row in enumerate(top) if _is_wide(row, rows)] or [0]
    # Only words, or a header of years: nothing sets the header apart but its place.
    first = next((a for a, b in itertools.pairwise(wide) if not _gives_way(top[a], top[b], rows)), wide[-1])
    if len(rows) > 1 and typed and any(map(is_value, top[first].filled)) and not _is_series(top[first]):
        raise TableError(
            f"The table has no header: {top[first]} holds values. Put the columns' names above it."
        )
    return first if typed else _past_a_title(first, top)


def _past_a_title(first: int, rows: Sequence[Row]) -> int:
    """In a table of words, the second row may be the header. One sign of that is a doubt, and two settle it."""
    if len(rows) < first + 3:
        return first
    row, below, *rest = rows[first:]
    if _naming_share(row) == 1 or (_column_words(row) and not _is_title(row, rows)):
        return first
    if len(below.filled) < len(row.filled) or "".join(row.filled).islower():  # a title has a capital
        return first
    names_columns = _naming_share(below) >= 0.5 and max(map(_naming_share, rest)) < 0.5
    signs = sum(
        [
            names_columns,
            names_columns and _naming_share(below) == 1 and len(below.filled) > 1,
            any(map(COMPANY.search, row.filled))
            and not any(COMPANY.search(cell) for cell in below.filled + rest[0].filled),
            len(row.filled) < len(below.filled) and bool(row.cells[0]),
            row.width < below.width,
            _is_written_unlike(below, rest) and not _is_written_unlike(row, rest),
        ]
    )
    # These two are common above plain data, so they count only beside another sign.
    if signs and (below.after_gap or _is_title(row, rows)):
        signs += 1
    if signs == 1:
        raise _two_headers(row, below)
    return first + 1 if signs else first


def _naming_share(row: Row) -> float:
    """The share of its cells that read as the name of a column."""
    last_words = [re.split(r"[\W_]+", cell.lower().rstrip(".:?"))[-1] for cell in row.filled]
    return sum(word in TEXT_COLUMN_WORDS for word in last_words) / len(last_words)


def _is_written_unlike(row: Row, rest: Sequence[Row]) -> bool:
    """Whether it is all in small letters or all in capitals, above several rows of capitalised names."""
    text = "".join(row.filled)
    cells = [cell for each in rest for cell in each.filled]
    is_one_case = text.islower() or (text.isupper() and all(len(cell) > 3 for cell in row.filled))
    return is_one_case and len(rest) > 1 and all(cell[0].isupper() and not cell.isupper() for cell in cells)


def _two_headers(first: Row, second: Row) -> TableError:
    return TableError(
        f"Either {first} or {second} could be the header. "
        "Remove what stands above the header, or name a column in the query."
    )


def _gives_way(row: Row, below: Row, rows: Sequence[Row]) -> bool:
    """Whether a row as wide as the table is a title all the same."""
    if len(row.filled) == 2 and row.filled[0].endswith(":") and not row.filled[1].endswith(":"):
        return True  # "Prepared by:" and a name
    if _column_words(row) and not any(map(is_value, row.filled)):
        return False
    if _is_title(row, rows):
        return bool(_column_words(below)) or below.after_gap or len(row.filled) < len(below.filled)
    return _column_words(below) == len(below.filled) > 1


def _typed_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold mostly numbers or dates, judged by the rows that are too far down to be titles."""
    sample = rows[:ROWS_SAMPLED]
    found = []
    for column in range(len(rows[0].cells)):
        texts = [row.cells[column] for row in sample if not is_missing(row.cells[column])]
        kinds = list(itertools.dropwhile(lambda typed: not typed, map(is_value, texts)))
        if kinds and 2 * sum(kinds) > len(kinds):
            found.append(column)
    return found


def _above_the_values(rows: Sequence[Row], typed: Sequence[int]) -> list[int]:
    """The first run of rows that have words where the rows below have values."""
    found: list[int] = []
    for index, row in enumerate(rows):
        cells = [row.cells[column] for column in typed]
        words = [cell for cell in cells if not is_missing(cell) and not is_value(cell)]
        has_values = any(map(is_value, cells))
        if words and 2 * len(words) >= len(cells) and (not has_values or _is_series(row)):
            found.append(index)
        elif has_values and (found or (len(row.filled) > 2 and not _is_title(row, rows))):
            break
    return found


def _choose(candidates: list[int], rows: Sequence[Row]) -> int:
    widest = max(len(rows[index].filled) for index in candidates)
    candidates = [
        index for index in candidates if _is_wide(rows[index], rows) or len(rows[index].filled) == widest
    ]
    candidates = [index for index in candidates if len(rows[index].filled) > 1 or widest == 1]
    if len(candidates) == 1 or len({tuple(rows[index].cells) for index in candidates}) == 1:
        return candidates[0]

    def likeness(index: int) -> tuple[bool, int, bool]:
        row = rows[index]
        return len(row.filled) == widest, _column_words(row) - _is_title(row, rows), row.after_gap

    best, second = sorted(candidates, key=likeness, reverse=True)[:2]
    if likeness(best) != likeness(second):
        return best
    if best == candidates[0] and not _is_title(rows[best], rows) and len(candidates) > 3:
        return best  # so many rows of words are data
    raise _two_headers(rows[best], rows[second])


def _is_wide(row: Row, rows: Sequence[Row]) -> bool:
    widths = sorted(len(each.filled) for each in rows[:ROWS_SAMPLED])
    usual = widths[len(widths) * 2 // 3]
    if row.cells[0] == "" and row.filled:  # the first column often has no name
        return 2 * (len(row.filled) + 1) > usual
    return 2 * len(row.filled) > usual


def _column_words(row: Row) -> int:
    return sum(bool(COLUMN_WORDS.intersection(re.findall(r"[^\W_]+", cell.lower()))) for cell in row.filled)


def _is_title(row: Row, rows: Sequence[Row]) -> bool:
    is_narrow = len(row.filled) <= 2 or len(row.filled) < max(
        len(each.filled) for each in rows[:ROWS_SAMPLED]
    )
    return is_narrow and not _is_series(row) and any(TITLE.search(cell) for cell in row.filled)


def _is_series(row: Row) -> bool:
    """Whether its values can be columns' names, as years, days or 1, 2, 3 can."""
    values = [cell for cell in row.filled if is_value(cell)]
    if len(values) == 1:
        return bool(YEAR.fullmatch(values[0])) and _column_words(row) > 0
    if not values or len(set(values)) < len(values):
        return False
    if all(YEAR.fullmatch(cell) or read_dates(cell) for cell in values):
        return True
    return values == [str(number + 1) for number in range(len(values))]
