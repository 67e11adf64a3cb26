"""Splitting a text into words, numbers and signs, in any script."""

import functools
import unicodedata
from dataclasses import dataclass

import regex

from core.matching.lexical import UNSPACED

LETTER = rf"[^\P{{L}}{UNSPACED}]"
FIGURES = r"(?<![^\s\p{Sc}-])[.,]\d+|(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,'٫]\d+)*"
# An apostrophe, hyphen or underscore between two letters only divides them: it is no token.
TOKEN = regex.compile(rf"(?:(?<=\p{{L}})['_-](?=\p{{L}}))?({FIGURES}|{LETTER}(?:{LETTER}|\p{{M}})*|\S)")
PUNCTUATION = frozenset(".,;:!?¿¡。、")
QUOTES = frozenset("\"'“”„«»「」()")
INVISIBLE = regex.compile(
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe0f\p{Emoji_Modifier}]"
)
LOOKALIKES = str.maketrans("’‘´`−–—‐‑⁄", "''''-----/")


@dataclass(frozen=True, slots=True)
class Token:
    word: str  # folded
    start: int
    end: int


def normalise(text: str) -> str:
    """With ordinary widths, dashes and apostrophes. 8½ does not become 81/2, nor 10² 102."""
    text = regex.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", INVISIBLE.sub("", text).translate(LOOKALIKES))
    text = regex.sub(r"[^²³¹⁰-⁹]+", lambda part: unicodedata.normalize("NFKC", part[0]), text)
    return text.translate(LOOKALIKES)


@functools.lru_cache(maxsize=8192)
def _without_accent(letter: str) -> str:
    # Beyond Latin, Greek and Cyrillic, a mark makes another letter.
    return unicodedata.normalize("NFD", letter)[0] if letter < "\u0530" else letter


def fold(text: str) -> str:
    """Without case or accents."""
    return "".join(map(_without_accent, text.translate(LOOKALIKES))).casefold()


def tokens(text: str) -> list[Token]:
    """The tokens of a normalised text."""
    # "1 200" becomes "1'200", so that no token has a space in it.
    return [Token(fold(match[1]).replace(" ", "'"), *match.span(1)) for match in TOKEN.finditer(text)]


def words(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokens(normalise(text)))


def flat(text: str) -> str:
    """Without case or punctuation, but with the accents, emoji and signs that tell two texts apart."""
    text = normalise(text[:2000]).casefold().replace("'", "").replace(" - ", " ")
    return " ".join(word for word in TOKEN.findall(text) if word not in PUNCTUATION | QUOTES)
