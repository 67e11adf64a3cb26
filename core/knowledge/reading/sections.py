"""What a reader gives, and splitting Markdown at its headings."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from core.errors import Refusal
from core.jsonutil import clean_text, shorten

BOLD_LINE = re.compile(r"(\*\*|__)([^*_\n]{1,100}(?<![.!,;。！]))\1:?")
BOLD_LEVEL = 7  # a line in bold serves as a heading, below every real one
LEAD_IN_CHARACTERS = 100  # a date or a letterhead may come before the title
FRONT_MATTER = re.compile(r"\A---\n((?:[\w-]+:.*\n|[ \t].*\n|- .*\n|\n)+)---\n")
FRONT_TITLE = re.compile(r"^title:[ \t]*(.+)$", re.MULTILINE)
IMAGE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)")
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
SPACES = str.maketrans({"\xa0": " ", "\u202f": " ", "\f": "\n"} | dict.fromkeys("\xad\u200b\ufeff\x1a"))


class Unreadable(Refusal):
    """A file whose text cannot be had. The message names the cause."""

    code = "unreadable"


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]  # from the outermost inwards
    text: str  # Markdown, without the heading
    page: int | None = None  # only a PDF has pages; a section that spans several is split


@dataclass(frozen=True)
class Page:
    markdown: str
    number: int | None = None


@dataclass(frozen=True)
class Content:
    title: str  # empty if the file gives none
    sections: tuple[Section, ...]

    @property
    def text(self) -> str:
        """The whole document as Markdown."""
        parts: list[str] = []
        shown: tuple[str, ...] = ()
        for section in self.sections:
            for depth, heading in enumerate(section.headings, 1):
                if section.headings[:depth] != shown[:depth]:
                    parts.append(f"{'#' * min(depth, 6)} {heading}")
            shown = section.headings
            parts.append(section.text)
        return "\n\n".join(parts)


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


def split_sections(pages: list[Page], title: str = "") -> Content:
    """A heading that opens the document is its title; `title` serves where there is none."""
    sections: list[Section] = []
    path: list[Heading] = []
    waiting = False  # the last heading has no text under it yet
    for page in pages:
        for piece in _pieces(_tidied(page.markdown)):
            if isinstance(piece, str):
                sections.append(Section(tuple(heading.text for heading in path), piece, page.number))
                waiting = False
                continue
            opens = not path and sum(len(section.text) for section in sections) < LEAD_IN_CHARACTERS
            if opens and (piece.level == 1 or not (title or sections)):
                title = piece.text
            if waiting and piece == path[-1]:
                continue
            if waiting and piece.level <= path[-1].level:
                sections.append(_heading_as_text(path, page))
            path = [*(outer for outer in path if outer.level < piece.level), piece]
            waiting = True
    if waiting:
        sections.append(_heading_as_text(path, pages[-1]))
    return Content(shorten(" ".join(title.split()), 200), tuple(sections))


def _tidied(markdown: str) -> str:
    markdown = clean_text(markdown).replace("\r\n", "\n").replace("\r", "\n").translate(SPACES)
    front = FRONT_MATTER.match(markdown)
    if front and (named := FRONT_TITLE.search(front[1])):
        title = named[1].strip("\"' ")
        markdown = f"# {title}\n{markdown[front.end() :]}"
    return IMAGE.sub(r"\1", COMMENT.sub("", markdown))


def _heading_as_text(path: list[Heading], page: Page) -> Section:
    """A heading with nothing under it may be the very fact that is asked for, set in large letters."""
    return Section(tuple(heading.text for heading in path[:-1]), path[-1].text, page.number)


def _pieces(markdown: str) -> Iterator[Heading | str]:
    """Headings, and the text between them."""
    lines = markdown.split("\n")
    tokens = _parser().parse(markdown)
    start = 0
    for token, inner in itertools.pairwise(tokens):
        if token.map and (heading := _heading(token, inner.content)):
            if text := _joined(lines[start : token.map[0]]):
                yield text
            yield heading
            start = token.map[1]
    if text := _joined(lines[start:]):
        yield text


@functools.cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    parser.parse("x")  # it compiles its rules at first use, which two threads must not do at once
    return parser


def _heading(token: Any, content: str) -> Heading | None:
    if token.level:  # inside a list or a quotation
        return None
    if token.type == "heading_open" and 0 < len(content) <= 300:
        return Heading(int(token.tag[1]), _plain(content))
    if token.type == "paragraph_open" and (bold := BOLD_LINE.fullmatch(content)):
        return Heading(BOLD_LEVEL, _plain(bold[2]).rstrip(":"))
    return None


def _plain(heading: str) -> str:
    unlinked = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", heading)
    return " ".join(re.sub(r"\*\*|`|\{#[\w-]+\}$", "", unlinked).split())


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


def markdown_table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    width = max(map(len, rows))
    lines = []
    for row in [rows[0], ["---"] * width, *rows[1:]]:
        cells = [" ".join(cell.split()).replace("|", "\\|") for cell in row]
        lines.append(f"| {' | '.join(cells + [''] * (width - len(row)))} |")
    return "\n".join(lines)
