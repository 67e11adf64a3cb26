"""What a field's name, description and question say about the answers that belong to it."""

import functools
import re

from journeys.rules.fields.grammar import in_figures, table
from journeys.rules.fields.message import CARRYING, DOUBTING, Message
from journeys.rules.fields.records import Locale, Slot

NOT_TELLING = CARRYING | DOUBTING | {"small", "function", "question", "asking", "and", "or"}


def word_forms(word: str, message: Message) -> set[str]:
    """A word with and without the endings of its plural."""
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
        self.topics = {
            topic for each in self.text.languages for topic in each.topics if self.text.mentions(topic)
        }
        self.direction = next((way for way in ("from", "to") if self.title.mentions(way)), "")
        self.direction = self.direction or next((way for way in ("from", "to") if way in self.topics), "")

    @staticmethod
    def _affirmed(text: Message) -> list[int]:
        """The tokens that no negation stands before, as it does in "adults, not counting children"."""
        denied = {at for index in text.find("negation") for at in range(index, text.clause(index).stop)}
        return [index for index in range(len(text)) if index not in denied]

    def _telling(self, text: Message) -> set[str]:
        telling = [text.words[index] for index in self._affirmed(text) if not text.has(index, *NOT_TELLING)]
        return {form for word in telling if word.isalpha() for form in word_forms(word, text)}

    def _units(self, text: Message) -> set[str]:
        said = tuple(text.words[index] for index in self._affirmed(text))
        return {
            unit
            for language in text.languages
            for phrase, unit in table("unit", language, True).items()
            if f" {phrase}" in f" {in_figures(said, language, True)[0]}"
        }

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
