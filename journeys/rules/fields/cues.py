"""What a field's name, description and question say about the answers that belong to it."""

import functools
import re

from journeys.rules.fields.grammar import in_figures, table
from journeys.rules.fields.message import CARRYING, DOUBTING, Message
from journeys.rules.fields.records import Locale, Slot

NOT_TELLING = CARRYING | DOUBTING | {"small", "function", "question", "asking", "and", "or"}


def word_forms(message: Message, index: int) -> set[str]:
    """A word with and without the endings of its plural."""
    word = message.words[index]
    endings = [ending for language in message.languages for ending in language.endings if len(word) > 2]
    return {word, *(word + each for each in endings), *(word.removesuffix(each) for each in endings)}


class Cues:
    def __init__(self, name: str, description: str, question: str, locale: Locale) -> None:
        name = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
        question = re.sub(r"\{[{%].*?[%}]\}", " ", question)
        asking = re.findall(r"[^.!?。！？]*[?？]", question) or [question]
        self.title = Message(f"{name}, {description}", locale)
        self.text = Message(f"{name}, {description}, {asking[-1]}", locale)
        self.names = self._telling(Message(name, locale))
        self.described = self._telling(self.title)
        self.words = self._telling(self.text)
        self.units = self._units(self.text) or self._units(Message(question, locale))
        ways = [way for text in (self.title, self.text) for way in ("from", "to") if text.mentions(way)]
        self.direction = ways[0] if ways else ""

    @staticmethod
    def _affirmed(text: Message) -> list[int]:
        """The tokens that no negation stands before, as it does in "adults, not counting children"."""
        denied = {at for index in text.find("negation") for at in range(index, text.clause(index).stop)}
        return [index for index in range(len(text)) if index not in denied]

    def _telling(self, text: Message) -> set[str]:
        telling = [index for index in self._affirmed(text) if not text.has(index, *NOT_TELLING)]
        return {form for index in telling if text.words[index].isalpha() for form in word_forms(text, index)}

    def _units(self, text: Message) -> set[str]:
        said = tuple(text.words[index] for index in self._affirmed(text))
        return {
            unit
            for language in text.languages
            for phrase, unit in table("unit", language, True).items()
            if f" {phrase}" in f" {in_figures(said, language, True)[0]}"
        }

    def closeness(self, word: str) -> int:
        """3 for a word of the name, 2 of the description, 1 of the question, and 0 for any other."""
        return (word in self.names) + (word in self.described) + (word in self.words)

    def has(self, word: str) -> bool:
        return word in self.words or self.describes(word)

    def describes(self, word: str) -> bool:
        """Whether a word is in the name or description, or ends one there, as "Adresse" ends "Lieferadresse"."""
        return word in self.described or (
            len(word) > 4 and any(each.endswith(word) for each in self.described)
        )


_cues = functools.lru_cache(maxsize=512)(Cues)


def cues_of(slot: Slot, locale: Locale) -> Cues:
    return _cues(slot.name, slot.field.description, slot.question, locale)
