"""Text as search terms. Both databases are given the same ones, so both rank alike."""

import functools
import re
import unicodedata
from typing import Any

from core.matching import lexical, stopwords

MAX_WORD_CHARACTERS = 40
MARKUP = re.compile(r"\]\([^()\s]*\)|https?://\S+|</?\w+ ?/?>|-{3,}|[\[\]|#*`]")
ACCENTS = re.compile("[\u0300-\u036f]")
# They shape a question without naming its subject.
ASKING = set(
    "when where who whom whose why much many long often happen happens possible way no not yes".split()
)
CHINESE_ASKING = re.compile(
    "有没有|能不能|是不是|多长时间|时候|多少|多久|哪里|哪儿|哪些|是否|[几哪谁能有会们]"
)


def prose(markdown: str) -> str:
    """Without addresses and markup, which say nothing of what a text is about."""
    return " ".join(MARKUP.sub(" ", markdown).split())


def terms(text: str) -> list[str]:
    """Stems; in scripts without spaces, such as Chinese, each character and each pair of them."""
    found = []
    for word in lexical.words(text):
        if lexical.IS_UNSPACED.match(word):
            found += [*word, *pairs(word)]
        elif word not in stopwords.ENGLISH:
            found.append(stem(word))
    return found


def query_terms(text: str) -> list[str]:
    """Each once. A query of nothing but small words has none."""
    return list(dict.fromkeys(terms(lexical.CHINESE_FILLER.sub(" ", text))))


def subject_words(text: str) -> list[str]:
    """What a question is about: stems, and whole runs of characters in scripts without spaces."""
    found = lexical.words(CHINESE_ASKING.sub(" ", lexical.CHINESE_FILLER.sub(" ", text)))
    telling = (word for word in found if word not in stopwords.ENGLISH and word not in ASKING)
    return list(dict.fromkeys(word if lexical.IS_UNSPACED.match(word) else stem(word) for word in telling))


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


@functools.lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    bare = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    return _stemmer().stem_word(bare)[:MAX_WORD_CHARACTERS]


@functools.cache
def _stemmer() -> Any:
    from py_rust_stemmers import SnowballStemmer

    return SnowballStemmer("english")
