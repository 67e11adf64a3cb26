"""Separating what a model says from what it thinks."""

import re

from core.llm.json_reading import read_json
from core.llm.schemas import closed_object, inline_references

__all__ = ["closed_object", "inline_references", "read_json", "visible"]

THINKING = re.compile(r"<think>.*?(</think>|$)\s*", re.DOTALL)
OPEN = "<think>"
CLOSE = "</think>"


def visible(text: str) -> str:
    """Text so far without its thinking, holding back what may turn out to be the start of that."""
    text = text.lstrip()
    if OPEN.startswith(text):
        return ""
    if text.startswith(OPEN):
        return THINKING.sub("", text, count=1)
    if has_lone_close(text):
        return text.partition(CLOSE)[2].lstrip()
    return text


def has_lone_close(text: str) -> bool:
    """Whether the text starts as thinking, whose opening tag was in the model's chat template."""
    before, tag, _ = text.partition(CLOSE)
    if not tag or OPEN in before or before.count("```") % 2:
        return False
    if before.endswith("\n"):
        return True
    line = before.rpartition("\n")[2]
    is_quoted = line.count("`") % 2 or line.count('"') % 2
    return not is_quoted
