"""Which language a customer writes in, and the agent's built-in lines."""

import functools
import re

from core.languages import pick
from journeys.rules.language.files import LANGUAGES, OTHERS
from journeys.rules.language.text import normalise, tokens

__all__ = ["NAMES", "PHRASES", "detect", "every", "pick"]

KNOWN = OTHERS | LANGUAGES  # Japanese must come before Chinese, whose characters it also uses
NAMES = {code: language.name for code, language in KNOWN.items()}
PHRASES: dict[str, dict[str, str]] = {
    name: {code: language.lines[name] for code, language in LANGUAGES.items() if name in language.lines}
    for name in LANGUAGES["en"].lines
}


@functools.cache
def _weights(code: str) -> dict[str, float]:
    """How much each word speaks for a language. Articles and prepositions are in names too, so they say less."""
    kinds = KNOWN[code].kinds
    weights = {word: 1.0 for phrase in kinds for word in phrase if word.isalpha()}
    return weights | {phrase[0]: 0.5 for phrase in kinds if len(phrase) == 1 and "small" in kinds[phrase]}


def detect(text: str, before: str = "") -> str:
    """The language of a message. A name, a number or a lone word leaves it as it was, but for a first greeting."""
    text = re.sub(r"\S+@\S+", " ", normalise(text[:400]))
    found = [token for token in tokens(text) if token.word.isalpha()]
    # A capitalised word may be a name, which says nothing about the language.
    plain = [
        token.word for token in found if token is found[0] or not text[token.start : token.end].istitle()
    ]
    spaced = [code for code, language in KNOWN.items() if not language.script]
    scores = {code: sum(_weights(code).get(word, 0) for word in plain) for code in spaced}
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    for code, language in KNOWN.items():
        if runs := language.runs_in(text):
            size = len("".join(runs))
            is_name = before and size < 4 and len(runs) == 1 and size >= len(found)
            if not is_name and size > scores[best] and not (code == "zh" and before == "ja"):
                return code
    if len(found) == 1 and (before or "courtesy" not in KNOWN[best].kinds.get((plain[0],), ())):
        return before
    enough = 1.5 if before else 1
    is_clear = scores[best] >= enough and scores[best] > scores[second]
    return best if is_clear else before


def every(texts: str | dict[str, str]) -> list[str]:
    """An author's words in each language that they are given in."""
    if isinstance(texts, dict):
        return [text for text in texts.values() if text]
    return [texts] if texts else []
