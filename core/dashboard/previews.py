"""A question on one line, for a list. An author or a model may have written it in Markdown."""

import functools

from markdown_it import MarkdownIt
from markdown_it.token import Token

from core.jsonutil import shorten

LENGTH = 200
CHARACTERS_READ = 1000  # enough to fill the line, however long the question is
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["escape", "entity", "reference"])
PARSER.parse("x")  # it compiles its rules at first use, which two threads must not do at once


def preview(text: str) -> str:
    return _plain_line(text[:CHARACTERS_READ])


@functools.lru_cache(maxsize=256)  # an open dashboard asks for the same ones every few seconds
def _plain_line(text: str) -> str:
    blocks = []
    for token in PARSER.parse(text):
        if token.children:
            blocks.append("".join(map(_shown, token.children)))
        elif token.content:
            blocks.append(token.content)
    return shorten(" ".join(" · ".join(blocks).split()), LENGTH)


def _shown(token: Token) -> str:
    """Of emphasis, only `**` is dropped: `2*3*4` and `__init__.py` must be read as they were written."""
    if token.type in ("softbreak", "hardbreak"):
        return " "
    if token.tag in ("em", "strong") and token.markup != "**":
        return token.markup
    return token.content
