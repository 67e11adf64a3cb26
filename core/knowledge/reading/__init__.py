"""Reading a file's text as sections. Nothing here needs Django.

Every format is first turned into Markdown, so that one splitter finds the headings of all.
"""

from core.knowledge.reading.formats import SUFFIXES, check_size, detect_format, read_document
from core.knowledge.reading.sections import Content, Section, Unreadable

__all__ = ["SUFFIXES", "Content", "Section", "Unreadable", "check_size", "detect_format", "read_document"]
