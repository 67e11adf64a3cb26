"""A message as tokens, each marked with the word lists that it is in."""

import bisect
import copy
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from core.matching.lexical import IS_UNSPACED
from journeys.rules.fields.records import Locale
from journeys.rules.language.files import LANGUAGES, Language, Phrase, runs_by_script
from journeys.rules.language.text import PUNCTUATION, QUOTES, normalise, tidy, tokens, words

# The rest of a longer message is not read, so it is never whole.
LONGEST_MESSAGE = 600  # characters
MOST_TOKENS = 100
LONGEST_PHRASE = 10  # tokens
POLITE = frozenset({"courtesy", "thanks", "pause", "quote"})
INTERJECTIONS = POLITE | {"no", "yes", "correcting", "meant", "closing", "refusal"}
CARRYING = POLITE | {"carrier", "article", "polite_request", "correcting", "meant"}
DESCRIPTIVE = frozenset(
    {"talk", "surname", "abbreviation", "place", "counter", "string_tail", "date_qualifier"}
)
DOUBTING = frozenset(
    {"negation", "rejecting", "hedge", "contrast", "cancel", "wrong", "non_answer", "refusal"}
)


def vocabulary(*texts: str) -> frozenset[str]:
    return frozenset(word for text in texts for word in words(text) if word[0].isalpha())


class Lexicon(NamedTuple):
    kinds: dict[Phrase, frozenset[str]]
    longest: dict[str, int]  # by a word: the length of the longest phrase that it begins


@functools.lru_cache(maxsize=32)
def _lexicon(codes: tuple[str, ...]) -> Lexicon:
    kinds: dict[Phrase, frozenset[str]] = defaultdict(frozenset)
    for code in codes:
        for phrase, names in LANGUAGES[code].kinds.items():
            kinds[phrase] |= names
    shared = {names: names for names in kinds.values()}  # thousands of phrases have a few dozen sets of kinds
    lengths = {each[0]: len(each) for each in sorted(kinds, key=len) if 1 < len(each) <= LONGEST_PHRASE}
    return Lexicon({phrase: shared[names] for phrase, names in kinds.items()}, lengths)


@functools.lru_cache(maxsize=32)
def _languages(tags: tuple[str, ...], scripts: tuple[str, ...]) -> tuple[list[str], list[Language], Lexicon]:
    """The codes of these tags, such as "pt" for "pt-BR", the languages to read a message in, and their words."""
    spoken = [re.split("[-_]", tag.lower())[0] for tag in tags if tag] or ["en"]
    codes = [code for code in dict.fromkeys([*spoken, *scripts, "en"]) if code in LANGUAGES]
    return spoken, [LANGUAGES[code] for code in codes], _lexicon(tuple(sorted(codes)))


class Message:
    def __init__(self, text: str, locale: Locale) -> None:
        self.locale = locale
        self.original = tidy(text[:LONGEST_MESSAGE]).strip()
        self.text = normalise(self.original)
        self.tokens = tokens(self.text)[:MOST_TOKENS]
        self.is_cut = len(text) > LONGEST_MESSAGE or len(self.tokens) == MOST_TOKENS
        self.words = tuple([token.word for token in self.tokens])
        scripts = tuple(runs_by_script(self.text, LANGUAGES))
        self.spoken, self.languages, lexicon = _languages(locale.languages, scripts)
        self.phrases: list[range] = []  # for each token, the tokens of its phrase
        self.kinds: list[frozenset[str]] = []
        self._mark(lexicon)
        self._tell_no_from_not()
        self.all_kinds: frozenset[str] = frozenset().union(*self.kinds)

    def _mark(self, lexicon: Lexicon) -> None:
        """The longest phrase wins, so that "no problem" holds no "no"."""
        words = self.words
        start = 0
        while start < len(words):
            stop = min(start + lexicon.longest.get(words[start], 1), len(words))
            while stop > start + 1 and words[start:stop] not in lexicon.kinds:
                stop -= 1
            kinds = lexicon.kinds.get(words[start:stop]) or self._kind_of_sign(start)
            self.phrases += [range(start, stop)] * (stop - start)
            self.kinds += [kinds] * (stop - start)
            start = stop

    def _tell_no_from_not(self) -> None:
        """A "no" on its own answers the question. In "no blue" and "blue no" it denies the colour."""
        for index, kinds in enumerate(self.kinds):
            if "no" not in kinds:
                continue
            phrase = self.phrases[index]
            opens = phrase.start == 0 or self.has(phrase.start - 1, *INTERJECTIONS)
            closes = phrase.stop == len(self) or self.has(phrase.stop, *INTERJECTIONS)
            if opens and closes:
                self.kinds[index] = kinds - {"negation"}
            elif len(phrase) > 1 or not opens:
                self.kinds[index] = kinds | {"negation"}

    def _kind_of_sign(self, index: int) -> frozenset[str]:
        token = self.tokens[index]
        if token.word.isalpha():
            return frozenset()
        is_dash = re.fullmatch(r" - \D", self.text[max(0, token.start - 1) : token.end + 2])
        if token.word in PUNCTUATION or is_dash:
            return frozenset({"pause"})
        if token.word in QUOTES:
            return frozenset({"quote"})
        return frozenset()

    def __len__(self) -> int:
        return len(self.tokens)

    def has(self, index: int, *kinds: str) -> bool:
        return 0 <= index < len(self.kinds) and not self.kinds[index].isdisjoint(kinds)

    def find(self, *kinds: str) -> list[int]:
        if self.all_kinds.isdisjoint(kinds):
            return []
        return [index for index, own in enumerate(self.kinds) if not own.isdisjoint(kinds)]

    def skip(self, index: int, kinds: Iterable[str], step: int = 1) -> int:
        """The first token from `index` on that is of none of these kinds. It may lie outside the message."""
        while 0 <= index < len(self.kinds) and not self.kinds[index].isdisjoint(kinds):
            index += step
        return index

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def written(self, part: range) -> str:
        if not 0 <= part.start < part.stop <= len(self.tokens):
            return ""
        return self.original[self.tokens[part.start].start : self.tokens[part.stop - 1].end]

    def written_apart(self, indexes: list[int]) -> str:
        """Some tokens as they are written, with a space for whatever stood between them."""
        starts = [index for index in indexes if index - 1 not in indexes]
        stops = [index + 1 for index in indexes if index + 1 not in indexes]
        return " ".join(map(self.written, map(range, starts, stops)))

    def is_capitalised(self, index: int) -> bool:
        return self.written(range(index, index + 1))[:1].isupper()

    def is_joined_to_figures(self, index: int) -> bool:
        """Whether a token is the "a" of "12a"."""
        return bool(re.fullmatch(r"\d+[a-zA-Z]+", self.written(range(index - 1, index + 1))))

    def is_listed(self, index: int) -> bool:
        """Whether a word has a meaning that the readers go by."""
        return bool(self.kinds[index] - DESCRIPTIVE)

    @property
    def is_correcting(self) -> bool:
        return bool(self.find("changing", "correcting", "meant", "no", "wrong"))

    def is_familiar(self, index: int, familiar: frozenset[str]) -> bool:
        return self.words[index] in familiar and not self.has(index, "no", "or", "qualifier", *DOUBTING)

    def is_denied(self, index: int) -> bool:
        before = range(self.clause(index).start, self.phrases[index].start)
        return any(self.has(at, "negation") for at in before)

    def with_values(self, parts: list[range]) -> "Message":
        """A copy in which these tokens are only values: the "not" of the choice "not wanted" denies nothing."""
        marked = copy.copy(self)
        marked.kinds = list(self.kinds)
        for index in itertools.chain(*parts):
            marked.kinds[index] = frozenset({"value"})
        marked.all_kinds = frozenset().union(*marked.kinds)
        return marked

    def is_unspaced(self, index: int) -> bool:
        return bool(IS_UNSPACED.match(self.word(index)))

    def clause(self, index: int) -> range:
        breaks = [-1, *self.find("pause", "contrast"), len(self)]
        before = breaks[bisect.bisect_left(breaks, index) - 1]
        after = breaks[bisect.bisect_right(breaks, index)]
        return range(before + 1, after)

    def mentions(self, topic: str) -> bool:
        spaced = f" {' '.join(self.words)} "
        return any(phrase in spaced for each in self.languages for phrase in each.topics.get(topic, ()))

    def tokens_at(self, first: int, last: int) -> range:
        """The tokens between two places in the text, or none if that cuts one in two."""
        inside = [index for index, token in enumerate(self.tokens) if first <= token.start < last]
        part = range(inside[0], inside[-1] + 1) if inside else range(0)
        is_exact = self.written(part) == self.original[first:last].strip()
        return part if is_exact else range(0)


@functools.lru_cache(maxsize=256)
def parse(text: str, locale: Locale) -> Message:
    """Several readers look at each message, and at each field's description on every turn."""
    return Message(text, locale)
