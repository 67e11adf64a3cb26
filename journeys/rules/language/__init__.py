"""Which language a customer writes in, and the agent's built-in lines."""

import functools
import itertools
import re
from collections import defaultdict

from core.languages import pick
from journeys.rules.language.files import LANGUAGES, OTHERS, runs_by_script
from journeys.rules.language.text import normalise, tokens

__all__ = ["NAMES", "PHRASES", "detect", "every", "pick"]

KNOWN = OTHERS | LANGUAGES  # Japanese must come before Chinese, whose characters it also uses
NAMES = {code: language.name for code, language in KNOWN.items()}
PHRASES: dict[str, dict[str, str]] = {
    name: {code: language.lines[name] for code, language in LANGUAGES.items() if name in language.lines}
    for name in LANGUAGES["en"].lines
}
SPACED = [code for code, language in KNOWN.items() if not language.script]
EMAIL_ADDRESS = re.compile(r"\S+@\S+")


@functools.cache
def _weights() -> dict[str, dict[str, float]]:
    """How much each word speaks for each language. Articles and prepositions are in names too, so they say less."""
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for code in SPACED:
        kinds = KNOWN[code].kinds
        for word in filter(str.isalpha, itertools.chain(*kinds)):
            weights[word][code] = 1.0
        for phrase, names in kinds.items():
            if len(phrase) == 1 and "small" in names:
                weights[phrase[0]][code] = 0.5
    return dict(weights)


def _scores(words: list[str]) -> dict[str, float]:
    weights = _weights()
    scores = dict.fromkeys(SPACED, 0.0)
    for word in words:
        for code, weight in weights.get(word, {}).items():
            scores[code] += weight
    return scores


def detect(text: str, before: str = "") -> str:
    """The language of a message. A name, a number or a lone word leaves it as it was, but for a first greeting."""
    text = EMAIL_ADDRESS.sub(" ", normalise(text[:400]))
    found = [token for token in tokens(text) if token.word.isalpha()]
    # A capitalised word may be a name, which says nothing about the language.
    plain = [
        token.word for token in found if token is found[0] or not text[token.start : token.end].istitle()
    ]
    scores = _scores(plain)
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    for code, runs in runs_by_script(text, KNOWN).items():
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
