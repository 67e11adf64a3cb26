"""Reading a file's text as sections. Nothing here needs Django.

Every format is first turned into Markdown, so that one splitter finds the headings of all.
"""

from core.knowledge.reading.formats import (
    SUFFIXES,
    archive_names,
    check_size,
    detect_format,
    read_document,
    read_text,
)
from core.knowledge.reading.plain import decode_text
from core.knowledge.reading.sections import Content, Section, Unreadable

__all__ = [
    "SUFFIXES",
    "Content",
    "Section",
    "Unreadable",
    "archive_names",
    "check_size",
    "decode_text",
    "detect_format",
    "read_document",
    "read_text",
]
