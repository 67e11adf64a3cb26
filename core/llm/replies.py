"""Separating what a model says from what it thinks."""

from core.llm.json_reading import read_json
from core.llm.schemas import closed_object, inline_references

__all__ = ["closed_object", "inline_references", "read_json", "visible"]

TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}


def visible(text: str) -> str:
    """Text so far without its thinking, holding back what may turn out to be the start of that."""
    text = text.lstrip()
    for opening, closing in TAGS.items():
        if opening.startswith(text):
            return ""
        if text.startswith(opening):
            return text.partition(closing)[2].lstrip()
    if closing := lone_close(text):
        return text.partition(closing)[2].lstrip()
    return text


def opens_thinking(text: str) -> bool:
    return text.lstrip().startswith(tuple(TAGS))


def has_closed_thinking(text: str) -> bool:
    return any(closing in text for closing in TAGS.values())


def lone_close(text: str) -> str:
    """The tag that ends thinking whose opening tag was in the model's chat template, or ""."""
    for opening, closing in TAGS.items():
        if closing not in text:
            continue
        before = text.partition(closing)[0]
        if opening in before or before.count("```") % 2:
            continue
        line = before.rpartition("\n")[2]
        is_quoted = line.count("`") % 2 or line.count('"') % 2
        if not is_quoted:
            return closing
    return ""
