"""Texts that an author wrote once, or once for each language."""

import re


def _base(code: str) -> str:
    return re.split("[-_]", code.lower())[0]


def pick(texts: str | dict[str, str], *languages: str) -> str:
    """The text for the first of these languages that has one; else English, else the first."""
    if isinstance(texts, str):
        return texts
    for language in filter(None, (*languages, "en")):
        if language in texts:
            return texts[language]
        for code, text in texts.items():
            if _base(code) == _base(language):
                return text
    return next(iter(texts.values()), "")
