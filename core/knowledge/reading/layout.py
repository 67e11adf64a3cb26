"""Finding paragraphs, headings, tables and columns among the lines of a PDF.

Word processors, browsers and TeX draw text in reading order, so that order is trusted. Positions only
say where a paragraph ends, which cells share a row, and whether two columns were drawn line by line.
"""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from core.knowledge.reading.sections import Page, markdown_table

MARKER = re.compile(r"[•◦▪‣●○■–*-]|\(?\d{1,2}(?:\.\d{1,2})*[.)]")
SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*")
BULLET = re.compile(r"^(?:[•◦▪‣●○■]\s*|[–*-] )")
LIST_ITEM = re.compile(rf"{BULLET.pattern}|\d{{1,2}}[.)] ")
PAGE_NUMBER = re.compile(
    r"\W*(?:page|seite|página|第)?\s*(\d{1,4})\s*(?:(?:/|of|von|de|sur)\s*\d+|页)?\W*", re.I
)
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
SENTENCE_ENDS = tuple(".!?:。！？：")
Style = tuple[float, bool]  # the size, and whether it is bold


@dataclass
class Line:
    """Letters on one baseline with no wide gap: a line of a paragraph, or of one cell."""

    text: str
    left: float
    right: float
    baseline: float  # grows down the page
    size: float
    bold: bool

    @property
    def style(self) -> Style:
        return self.size, self.bold

    def is_beside(self, other: "Line") -> bool:
        return abs(self.baseline - other.baseline) < self.size * 0.6 and self.left >= other.right - 1


Block = list[Line]  # a paragraph, a heading or a cell
Row = list[Block]  # blocks side by side


def to_markdown(pages: list[list[Line]]) -> list[Page]:
    pages = [_columns_in_order(_with_markers_joined(lines)) for lines in _without_margins(pages)]
    writer = Writer(pages)
    rows = [_rows(_blocks(lines, writer.pitch)) for lines in pages]
    writer.rank_headings([row[0] for page in rows for row in page])
    written = [writer.paragraphs(page) for page in rows]
    for before, after in itertools.pairwise(written):
        if before and after and _is_cut(before[-1], after[0]):
            before[-1] = writer.join([before[-1], after.pop(0)])
    return [Page("\n\n".join(paragraphs), number) for number, paragraphs in enumerate(written, 1)]


# Running headers and footers


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and lines that stand alone at the top or the bottom of several pages."""
    margins = [_margin_lines(lines) for lines in pages]
    seen = Counter(
        mark for number, lines in enumerate(margins, 1) for line in lines for mark in _marks(line, number)
    )
    often = 2 if len(pages) <= 5 else 3
    kept = []
    for number, lines in enumerate(pages, 1):
        running = set()
        for line in margins[number - 1]:
            numbered = PAGE_NUMBER.fullmatch(line.text)
            if (numbered and int(numbered[1]) == number) or any(
                seen[m] >= often for m in _marks(line, number)
            ):
                running.add(id(line))
        kept.append([line for line in lines if id(line) not in running])
    return kept


def _margin_lines(lines: list[Line]) -> list[Line]:
    """The topmost and the lowest line, if they stand apart from the rest and are no headings."""
    found = []
    for outermost in (min, max):
        edge = outermost((line.baseline for line in lines), default=0)
        outer = [line for line in lines if abs(line.baseline - edge) < 2]
        inner = [line for line in lines if abs(line.baseline - edge) >= 2]
        if inner and min(abs(line.baseline - edge) for line in inner) > outer[0].size * 1.9:
            found += [line for line in outer if line.size <= max(other.size for other in inner)]
    return found


def _marks(line: Line, page: int) -> set[tuple[str, int]]:
    """What stays the same from page to page: the text, but for a number that counts the pages."""
    texts = {line.text}
    for number in re.finditer(r"\d{1,4}", line.text):
        if abs(int(number[0]) - page) < 30:
            texts.add(f"{line.text[: number.start()]}<{int(number[0]) - page}>{line.text[number.end() :]}")
    return {(text, round(line.baseline / 4)) for text in texts}


# Reading order


def _with_markers_joined(lines: list[Line]) -> list[Line]:
    joined: list[Line] = []
    for line in lines:
        if joined and line.is_beside(joined[-1]) and line.left - joined[-1].right < line.size * 3:
            marker = joined[-1]
            numbers_a_heading = marker.bold and line.bold and SECTION_NUMBER.fullmatch(marker.text)
            if MARKER.fullmatch(marker.text) or (numbers_a_heading and line.text[0].isalpha()):
                line.text = f"{marker.text} {line.text}"
                line.left = marker.left
                joined.pop()
        joined.append(line)
    return joined


def _columns_in_order(lines: list[Line]) -> list[Line]:
    """Where prose in columns was drawn straight across the page, put one column after the other."""
    starts = Counter(round(line.left) for before, line in itertools.pairwise(lines) if line.is_beside(before))
    for gutter in sorted(start - 2 for start, count in starts.most_common(4) if count > 1):
        ordered: list[Line] = []
        for _, group in itertools.groupby(lines, key=lambda line, x=gutter: line.left < x < line.right):  # type: ignore[misc]
            stretch = list(group)
            left = [line for line in stretch if line.left < gutter]
            right = [line for line in stretch if line.left >= gutter]
            across = sum(line.is_beside(before) for before, line in itertools.pairwise(stretch))
            if across * 2 >= min(len(left), len(right)) and _is_prose(left) and _is_prose(right):
                stretch = left + right
            ordered += stretch
        lines = ordered
    return lines


def _is_prose(lines: list[Line]) -> bool:
    """Whether sentences run on from line to line, as they do not from row to row of a table."""
    running = sum(
        len(before.text.encode()) >= 20 and _is_cut(before.text, line.text)
        for before, line in itertools.pairwise(lines)
    )
    return running > 0 and running * 4 >= len(lines)


def _is_cut(before: str, after: str) -> bool:
    if before.endswith((*SENTENCE_ENDS, "|")) or before.startswith("#"):
        return False
    return after[0].islower() or bool(
        UNSPACED.match(after) and UNSPACED.match(before[-1]) and len(before) > 12
    )


# Paragraphs and tables


def _blocks(lines: list[Line], pitch: float) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        if blocks and _is_next_line(blocks[-1][-1], line, pitch):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    # A table's first cell may sit right under the paragraph before it.
    parted: list[Block] = []
    for block, following in itertools.zip_longest(blocks, blocks[1:]):
        cut = next((n for n, line in enumerate(block) if following and following[0].is_beside(line)), 0)
        if cut and block[cut - 1].right > following[0].left:
            parted += [block[:cut], block[cut:]]
        else:
            parted.append(block)
    return parted


def _is_next_line(before: Line, line: Line, pitch: float) -> bool:
    below = 0 < line.baseline - before.baseline < line.size * pitch * 1.2
    overlaps = line.left < before.right and before.left < line.right
    same_style = line.size == before.size and (line.bold == before.bold or _is_cut(before.text, line.text))
    return below and overlaps and same_style and not LIST_ITEM.match(line.text)


def _rows(blocks: list[Block]) -> list[Row]:
    rows: list[Row] = []
    for block in blocks:
        if rows and _shares_row(rows[-1][-1], block):
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


def _shares_row(before: Block, block: Block) -> bool:
    slack = block[0].size * 0.6
    level = (
        block[0].baseline < before[-1].baseline + slack and before[0].baseline < block[-1].baseline + slack
    )
    return level and block[0].left >= max(line.right for line in before) - 1


class Writer:
    """Writes rows as Markdown, by the habits of the whole document."""

    def __init__(self, pages: list[list[Line]]) -> None:
        lines = [line for page in pages for line in page]
        styles: Counter[Style] = Counter()
        for line in lines:
            styles[line.style] += len(line.text)
        self.body = max(styles, key=lambda style: styles[style], default=(10.0, False))
        self.headings: list[Style] = []
        cut = [
            (before, line) for before, line in itertools.pairwise(lines) if _is_cut(before.text, line.text)
        ]
        pitches = Counter(
            round((line.baseline - before.baseline) / (line.size or 1), 1) for before, line in cut
        )
        self.pitch = next((pitch for pitch, _ in pitches.most_common() if 0.9 < pitch < 2.6), 1.25)
        # A hyphen that ends a line belongs to its word, unless the document is seen to break words.
        self.words = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))
        self.breaks_words = any(
            self._broken_word(before.text, line.text).replace("-", "") in self.words
            for before, line in cut
            if before.text.endswith("-")
        )

    def rank_headings(self, blocks: list[Block]) -> None:
        self.headings = sorted({block[0].style for block in blocks if self._is_heading(block)}, reverse=True)

    def _is_heading(self, block: Block) -> bool:
        text = self._text(block)
        if len(text) > 150 or BULLET.match(text) or not any(letter.isalpha() for letter in text):
            return False
        size, bold = self.body
        if block[0].size > size * 1.08:
            return True
        stands_out = all(line.bold for line in block) and not bold and block[0].size >= size
        return stands_out and not text.endswith((".", ",", "。"))

    def paragraphs(self, rows: list[Row]) -> list[str]:
        written: list[str] = []
        for side_by_side, group in itertools.groupby(rows, key=lambda row: len(row) > 1):
            stretch = list(group)
            if side_by_side and len(stretch) > 1:
                written.append(self._table(stretch))
                continue
            for block in itertools.chain(*stretch):
                text = self._paragraph(block)
                if written and _is_cut(written[-1], text):
                    text = self.join([written.pop(), text])
                written.append(text)
        return written

    def _paragraph(self, block: Block) -> str:
        text = self._text(block)
        if block[0].style in self.headings and self._is_heading(block):
            return f"{'#' * min(self.headings.index(block[0].style) + 1, 6)} {text}"
        return BULLET.sub("- ", text)

    def _table(self, rows: list[Row]) -> str:
        """A row with empty cells puts each of the others under the nearest cell of a full row."""
        full = max(rows, key=len)
        table = []
        for row in rows:
            cells = [""] * len(full)
            for number, block in enumerate(row):
                column = number
                if len(row) < len(full):
                    column = min(range(len(full)), key=lambda n: _distance(block[0], full[n][0]))
                cells[column] += f" {self._text(block)}"
            table.append(cells)
        return markdown_table(table)

    def _text(self, block: Block) -> str:
        return self.join([line.text for line in block])

    def join(self, lines: list[str]) -> str:
        parts = [lines[0]]
        for line in lines[1:]:
            before = parts[-1]
            if before.endswith("-") and before[-2:-1].isalnum():
                if (
                    self.breaks_words
                    and line[0].islower()
                    and self._broken_word(before, line) not in self.words
                ):
                    parts[-1] = before[:-1]
            elif not (UNSPACED.match(before[-1]) and UNSPACED.match(line)):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    @staticmethod
    def _broken_word(before: str, after: str) -> str:
        return re.sub(r"[^\w-]", "", before.rpartition(" ")[2] + after.partition(" ")[0]).lower()


def _distance(cell: Line, other: Line) -> float:
    return min(abs(cell.left - other.left), abs(cell.right - other.right))
