"""Similarity by shared words and letters, which works in any script with no model."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.matching import stopwords

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # scripts that put no spaces between words
WORD = re.compile(rf"[{UNSPACED}]+|(?:(?![{UNSPACED}])[^\W_])+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
LAST_LATIN = "\u024f"
ENGLISH = set(
    "the an is are was i you my your it to of in for and what how can do does with this that want need "
    "please have be at on when where not will would like".split()
)
# Common in Spanish, French, German, Italian, Portuguese or Dutch, and not English words.
FOREIGN = set(
    "el los las una que qué por para como cómo quiero está estoy dónde donde mi es del gracias hola le "
    "les une je est vous mon pas avec pour quel quelle où bonjour merci veux der das ich ist und nicht "
    "mein meine wie ein eine bitte möchte wo danke il che sono voglio vorrei della grazie ciao não quero "
    "meu minha você obrigado het een ik mijn niet hoe".split()
)


def normalise(text: str) -> str:
    """Lower case, with full-width and compatibility forms folded."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def words(text: str) -> list[str]:
    return WORD.findall(normalise(text).replace("'", ""))


CHINESE_FILLER = re.compile("|".join(stopwords.CHINESE))
ENDINGS = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")


def stem(word: str) -> str:
    """Roughly: "booking", "booked" and "books" are one word."""
    base = ENDINGS.sub("", word)
    ends_doubled = len(base) > 3 and base[-1] == base[-2] and base.isalpha()  # the "shipp" of "shipping"
    return base[:-1] if ends_doubled else base


def _telling(text: str) -> list[str]:
    found = words(CHINESE_FILLER.sub(" ", text[:2000]))
    return [stem(word) for word in found if word not in stopwords.ENGLISH]


def content_words(text: str) -> list[str]:
    """The stems of the words that say something; single characters in scripts without spaces."""
    found: list[str] = []
    for word in _telling(text):
        if IS_UNSPACED.match(word):
            found.extend(word)
        else:
            found.append(word)
    return found


def is_english(text: str) -> bool:
    """False for other scripts, and for Latin text whose small words belong to another language."""
    text = text[:400]
    if not text.isascii():
        letters = list(filter(str.isalpha, text))
        if sum(letter > LAST_LATIN for letter in letters) * 8 > len(letters):
            return False
    found = words(text)
    foreign = [word for word in found if word in FOREIGN or not word.isascii()]
    return not foreign or len(foreign) <= sum(word in ENGLISH for word in found)


def features(text: str) -> Counter[str]:
    found = []
    for word in _telling(text) or words(text[:2000]):
        if IS_UNSPACED.match(word):
            found += [*word, *[word[i : i + 2] for i in range(len(word) - 1)]]
        else:
            padded = f" {word} "
            found += [padded, *[padded[i : i + 4] for i in range(len(padded) - 3)]]
    return Counter(found)


class LexicalIndex:
    """TF-IDF cosine similarity between a text and each of a fixed list."""

    def __init__(self, texts: Sequence[str]) -> None:
        counted = [features(text) for text in texts]
        spread = Counter(feature for found in counted for feature in found)
        self.size = len(texts)
        self.rarity = {feature: 1 + math.log((1 + self.size) / (1 + n)) for feature, n in spread.items()}
        self.unseen = 1 + math.log((1 + self.size) / 2)  # as rare as the rarest that was seen
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, found in enumerate(counted):
            for feature, weight in self._weights(found).items():
                postings[feature].append((row, weight))
        self.postings = {
            feature: (
                np.array([row for row, _ in pairs], np.int32),
                np.array([w for _, w in pairs], np.float32),
            )
            for feature, pairs in postings.items()
        }

    def _weights(self, found: Counter[str]) -> dict[str, float]:
        raw = {
            feature: (1 + math.log(n)) * self.rarity.get(feature, self.unseen) for feature, n in found.items()
        }
        length = math.hypot(*raw.values()) or 1
        return {feature: weight / length for feature, weight in raw.items()}

    def scores(self, text: str) -> np.ndarray:
        total = np.zeros(self.size, np.float32)
        own = self._weights(features(text))
        if shared := [feature for feature in own if feature in self.postings]:
            rows, weights = zip(*[self.postings[feature] for feature in shared], strict=True)
            factors = np.array([own[feature] for feature in shared], np.float32).repeat(list(map(len, rows)))
            np.add.at(total, np.concatenate(rows), np.concatenate(weights) * factors)
        return total
