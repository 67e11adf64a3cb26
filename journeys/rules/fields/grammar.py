"""Matching the forms of a language file's `[grammar]` against a message whose numbers are put in figures."""

import functools
import re
import threading
from collections.abc import Iterator, Sequence

import regex

from journeys.rules.fields.message import Message
from journeys.rules.fields.numerals import is_number_word, numeral_at
from journeys.rules.language.files import SHARED, Language
from journeys.rules.language.text import words

Parts = dict[str, str]  # by the names in a form: the figures, or what a table's phrase stands for

_COMPILE_LOCK = threading.Lock()


@functools.lru_cache(maxsize=512)
def in_figures(said: Sequence[str], language: Language, fractions: bool) -> tuple[str, dict[int, int]]:
    """The words with a space after each, and for each place between two of them the index of the next token."""
    text = ""
    places = {0: 0}
    index = 0
    while index < len(said):
        word = said[index]
        if is_number_word(word, language):
            word, index = numeral_at(said, index, language, fractions)
        else:
            index += 1
        text += f"{word} "
        places[len(text)] = index
    return text, places


def _literal(phrase: str, language: Language, fractions: bool) -> str:
    return in_figures.__wrapped__(words(phrase), language, fractions)[0]


@functools.cache
def table(name: str, language: Language, fractions: bool) -> dict[str, str]:
    return {_literal(phrase, language, fractions): each for phrase, each in language.tables[name].items()}


def _expression(piece: str, language: Language, fractions: bool) -> str:
    """The regular expression for one piece of a form."""
    name = piece.strip("{}")
    if piece in "()|?":
        return piece.replace("(", "(?:")
    if piece == name:
        return f"(?:{re.escape(_literal(piece, language, fractions))})"
    if name in language.grammar:
        pieces = re.findall(r"\{\w+\}|[()|?]|[^\s()|?{]+", "|".join(language.grammar[name]))
        return f"(?:{''.join(_expression(each, language, fractions) for each in pieces)})"
    if name in language.tables:
        return f"(?P<{name}>{'|'.join(map(re.escape, table(name, language, fractions)))})"
    return f"(?:{SHARED['parts'][name]})"


@functools.cache
def _pattern(rule: str, language: Language, fractions: bool) -> regex.Pattern[str]:
    # Compiling can take a second, and `cache` lets in every thread that misses meanwhile.
    # They wait here and then find the pattern in `_compile`'s cache. A hit takes no lock.
    with _COMPILE_LOCK:
        return _compile(rule, language, fractions)


@functools.cache
def _compile(rule: str, language: Language, fractions: bool) -> regex.Pattern[str]:
    expression = _expression(f"{{{rule}}}", language, fractions)
    return regex.compile(f"(?<![^ ]){expression}(?<= )", regex.POSIX)  # POSIX: the longest match


def matches(message: Message, rule: str, fractions: bool = False) -> Iterator[tuple[range, Parts]]:
    """Where a rule matches, in each of the message's languages in turn."""
    for language in message.languages:
        text, places = in_figures(message.words, language, fractions)
        for match in _pattern(rule, language, fractions).finditer(text):
            if match.start() in places and match.end() in places:
                parts = {name: part for name, part in match.groupdict().items() if part is not None}
                for name in parts.keys() & language.tables.keys():
                    parts[name] = table(name, language, fractions)[parts[name]]
                yield range(places[match.start()], places[match.end()]), parts
