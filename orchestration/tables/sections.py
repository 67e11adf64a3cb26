"""Rows with one filled cell, which may be a section's heading, a footer, or data that lacks its values."""

from collections.abc import Sequence

from orchestration.tables.cells import is_missing, is_value
from orchestration.tables.grid import Row
from orchestration.tables.labels import (
    FOOTER,
    FOOTER_OR_DATA,
    GROUP_LABEL,
    PLAIN_LABEL,
    has_digit,
    is_set_off,
    words_of,
)
from orchestration.tables.splits import REMARKS

ROWS_SAMPLED = 200


def without_footer(header: Row, rows: list[Row]) -> list[Row]:
    """One sign of a footer puts the last row in doubt, and two remove it."""
    while len(rows) > 1 and len(rows[-1].filled) == 1 and not is_value(rows[-1].filled[0]):
        last = rows[-1]
        signs = _footer_signs(header, last, rows[-ROWS_SAMPLED:-1])
        if signs == 1:
            last.doubt = (
                f"It is not clear whether {last} is data or a footer. Remove it, or fill in its other cells."
            )
        if signs < 2:
            break
        rows = rows[:-1]
    return rows


def _footer_signs(header: Row, row: Row, above: Sequence[Row]) -> int:
    text = row.filled[0]
    is_footer_word = bool(FOOTER.fullmatch(words_of(text)))
    may_be_footer_word = bool(FOOTER_OR_DATA.fullmatch(words_of(text)))
    is_apart = row.after_gap and not any(each.after_gap for each in above[1:])
    if len(row.cells) == 1:  # in a list, an empty line is a missing value and any word can be an item
        return 2 if (is_footer_word or may_be_footer_word) and is_apart else 0
    data = [each for each in above if len(each.filled) > 1]
    if not data:
        return 0
    column = row.cells.index(text)
    # People who type a table leave out the comma before an empty note.
    needs_more_cells = _has_values(data) or not REMARKS.search(header.cells[1])
    is_short = row.width == 1 and needs_more_cells and all(each.width > 1 for each in above)
    looks_different = is_set_off(text, [each.cells[column] for each in data])
    signs = sum([is_footer_word, is_apart, is_short, looks_different])
    if may_be_footer_word and (signs or text.isupper()):
        signs += 1
    return signs


def without_headings(rows: list[Row]) -> list[Row]:
    """Headings that show what they are go. Those that only stand where headings would are put in doubt."""
    places = [index for index in range(len(rows) - 1) if _could_head(rows[index], rows[index + 1])]
    data = [row for row in rows[:ROWS_SAMPLED] if len(row.filled) > 1] if places else []
    if not data:
        return rows
    headings = [rows[index] for index in places]
    starts_with_one = places[0] == 0
    if starts_with_one and not any(row.cells[0] for row in data if not _is_total_label(row.cells[0])):
        return _with_labels_filled_down(rows, places)
    labels = [row.cells[0] for row in data if not _is_total_label(row.cells[0])]
    totalled = _groups_with_a_total(rows)
    are_spaced = starts_with_one and _are_spaced(headings, data)
    are_regular = starts_with_one and _are_regular(headings, rows, data)
    removed = set()
    for index, row in zip(places, headings, strict=True):
        label = row.cells[0]
        looks_different = is_set_off(label, labels)
        if words_of(label) in totalled or are_spaced or (looks_different and starts_with_one):
            removed.add(index)
        elif are_regular or looks_different:
            row.doubt = (
                f"It is not clear whether {row} is data or a section's heading. "
                "Remove the headings, or give them a column of their own."
            )
        else:
            continue
        rows[index + 1].heading = label
    return [row for index, row in enumerate(rows) if index not in removed]


def _could_head(row: Row, below: Row) -> bool:
    label = row.cells[0]
    if not label or any(row.cells[1:]) or len(below.filled) < 2:
        return False
    return not is_value(label) and not _is_total_label(label)


def _is_total_label(label: str) -> bool:
    words = words_of(label)
    return bool(PLAIN_LABEL.fullmatch(words) or GROUP_LABEL.fullmatch(words))


def _groups_with_a_total(rows: Sequence[Row]) -> set[str]:
    """The "drinks" of each "Total drinks"."""
    matches = (GROUP_LABEL.fullmatch(words_of(label)) for label in {row.cells[0] for row in rows})
    return {match[1] or match[2] for match in matches if match}


def _are_spaced(headings: Sequence[Row], data: Sequence[Row]) -> bool:
    """Whether an empty line stands before each heading but the first, and not before every row."""
    later = headings[1:]
    return bool(later) and all(row.after_gap for row in later) and not all(row.after_gap for row in data[1:])


def _are_regular(headings: Sequence[Row], rows: Sequence[Row], data: Sequence[Row]) -> bool:
    """Whether they divide a table of values into sections, and are not just rows whose values are missing."""
    bare = sum(len(row.filled) == 1 for row in rows)
    if bare != len(headings) or not _has_values(data):
        return False
    if all(row.width == 1 for row in headings):
        return True
    lacks_several = min(len(row.filled) for row in data) > 2
    labels = {row.cells[0] for row in headings}
    are_distinct = len(labels) == bare and not all(map(has_digit, labels))
    return bare > 1 and are_distinct and (lacks_several or len(rows) - bare >= 2 * bare)


def _has_values(rows: Sequence[Row]) -> bool:
    """Whether some column holds a number or a date, or a placeholder for one, in every row."""
    columns = zip(*(row.cells for row in rows), strict=True)
    return any(all(is_value(cell) or (cell and is_missing(cell)) for cell in column) for column in columns)


def _with_labels_filled_down(rows: list[Row], places: Sequence[int]) -> list[Row]:
    """For an outline, whose first column holds nothing but the headings."""
    headings = set(places)
    kept = []
    label = ""
    for index, row in enumerate(rows):
        if index in headings:
            label = rows[index + 1].heading = row.cells[0]
            continue
        if not row.cells[0] and len(row.filled) > 1:
            row.cells[0] = label
        kept.append(row)
    return kept
