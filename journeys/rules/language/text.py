"""Splitting a text into words, numbers and signs, in any script."""

import functools
import unicodedata
from typing import NamedTuple

import regex

from core.matching.lexical import UNSPACED
from core.private.placeholders import PLACEHOLDER

LETTER = rf"[^\P{{L}}{UNSPACED}]"
FIGURES = r"(?<![^\s\p{Sc}-])[.,]\d+|(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,'٫]\d+)*"
# An apostrophe, hyphen or underscore between two letters only divides them: it is no token.
TOKEN = regex.compile(
    rf"(?:(?<=\p{{L}})['_-](?=\p{{L}}))?({PLACEHOLDER.pattern}|{FIGURES}|{LETTER}(?:{LETTER}|\p{{M}})*|\S)"
)
PUNCTUATION = frozenset(".,;:!?¿¡。、")
QUOTES = frozenset("\"'“”„«»「」()")
MARKS = PUNCTUATION | QUOTES
INVISIBLE = regex.compile(
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe0f\p{Emoji_Modifier}]"
)
BEFORE_FRACTION = regex.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
COMPOUND_SIGN = regex.compile("[¼-¾⅐-⅞…℃℉]")
LOOKALIKES = str.maketrans("’‘´`−–—‐‑⁄", "''''-----/")


class Token(NamedTuple):
    word: str  # folded
    start: int
    end: int


def tidy(text: str) -> str:
    """Without invisible characters, and with signs such as ½ spelled out: 8½ becomes 8 1/2."""
    if text.isascii():
        return text
    text = BEFORE_FRACTION.sub(" ", unicodedata.normalize("NFC", INVISIBLE.sub("", text)))
    return COMPOUND_SIGN.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)


@functools.lru_cache(maxsize=8192)
def _ordinary(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character.translate(LOOKALIKES))
    is_power = plain.isdecimal() and not character.isdecimal()  # 10² is not 102
    return character if len(plain) != 1 or is_power else plain


def normalise(text: str) -> str:
    """Tidy, with ordinary widths, dashes and apostrophes. A tidy text keeps its length."""
    if text.isascii():
        return text.replace("`", "'")
    return "".join(map(_ordinary, tidy(text)))


@functools.lru_cache(maxsize=8192)
def _without_accent(letter: str) -> str:
    # Beyond Latin, Greek and Cyrillic, a mark makes another letter.
    return unicodedata.normalize("NFD", letter)[0] if letter < "\u0530" else letter


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.replace("`", "'").lower()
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
    return " ".join([word for word in TOKEN.findall(text) if word not in MARKS])
