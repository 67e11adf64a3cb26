"""An agent's release, ready for use: its graphs, guidelines and the texts that messages are matched against."""

import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any

from core.matching.lexical import content_words
from core.templating import render
from journeys.rules import language
from journeys.rules.definition.graph import Graph, ToolFacts
from journeys.rules.definition.schema import Agent, Guideline, Journey
from journeys.rules.fields import Slot, flat

Groups = Mapping[str, list[str]]
SUBJECT = re.compile(r"^(when |if )?(the |a )?(customer|user|caller|client|they|someone) ", re.IGNORECASE)


def guideline_journey_slug(number: int) -> str:
    """The name of the hidden journey that runs a guideline's tools. No authored slug has a colon."""
    return f"guideline:{number}"


OWN_TOOLS = "agent:tools"  # the hidden journey in which an agent's own tools serve what no journey claims


def is_hidden_journey(slug: str) -> bool:
    return ":" in slug


def _guideline_journey(number: int, guideline: Guideline) -> Journey:
    names = [*dict.fromkeys(guideline.tools), "guideline:answer"]
    states: dict[str, Any] = {
        name: {"tool": name, "next": after} for name, after in itertools.pairwise(names)
    }
    say = guideline.action
    if not (say or guideline.reply):
        say = "Tell them what the tool found."
    states[names[-1]] = {"say": say, "reply": guideline.reply}
    journey = Journey.model_validate(
        {"slug": "aside", "title": (guideline.slug or names[0]), "states": states}
    )
    return journey.model_copy(update={"slug": guideline_journey_slug(number)})


def matching_texts(conditions: list[str], examples: list[str], *more: str) -> list[str]:
    """Conditions speak of the customer and messages do not, so the subject is dropped."""
    texts = [*examples, *(SUBJECT.sub("", each) for each in conditions), *more]
    return list(dict.fromkeys(text for text in texts if text.strip()))


class Release:
    def __init__(self, release: dict[str, Any]) -> None:
        self.agent = Agent.model_validate(release["agent"])
        self.tools = {name: ToolFacts(**facts) for name, facts in release["tools"].items()}
        self.guidelines = self.agent.guidelines
        self.variables = {each.name: each for each in self.agent.variables}
        self.default_variables = {
            each.name: each.default for each in self.agent.variables if each.default is not None
        }
        self.graphs: dict[str, Graph] = {}
        hidden = [
            _guideline_journey(number, each) for number, each in enumerate(self.guidelines) if each.tools
        ]
        if self.agent.tools:
            own = Journey.model_validate({"slug": "tools", "states": {"open": {"tools": self.agent.tools}}})
            hidden.append(own.model_copy(update={"slug": OWN_TOOLS}))
        for journey in [*self.agent.journeys, *hidden]:
            self.graphs[journey.slug] = Graph(journey, self.tools, self.graphs)
        self.indexes: dict[str, Any] = {}  # kept for whoever ranks messages against the groups below
        # By journey, for those whose slots are the same in every conversation. `Context` fills it.
        self.opening_slots: dict[str, dict[str, Slot]] = {}

    @functools.cached_property
    def has_open_states(self) -> bool:
        return any(state.kind == "open" for graph in self.graphs.values() for state in graph.states.values())

    @functools.cached_property
    def sensitive_fields(self) -> list[tuple[str, str]]:
        """Each as (journey, field)."""
        journeys = self.agent.journeys
        return [
            (each.slug, name) for each in journeys for name, field in each.fields.items() if field.sensitive
        ]

    @property
    def is_private(self) -> bool:
        return bool(self.agent.mask or self.sensitive_fields)

    @functools.cached_property
    def journey_texts(self) -> Groups:
        startable = [each for each in self.agent.journeys if each.when or each.examples]
        return {each.slug: matching_texts(each.when, each.examples, each.title) for each in startable}

    @functools.cached_property
    def examples(self) -> dict[str, list[str]]:
        """The journeys that have each example, by its flattened text."""
        found: dict[str, list[str]] = {}
        for slug, texts in self.journey_texts.items():
            for text in dict.fromkeys(map(flat, texts)):
                found.setdefault(text, []).append(slug)
        return found

    @functools.cached_property
    def telling_words(self) -> dict[str, list[frozenset[str]]]:
        """By journey: those of each of its texts that has any."""
        return {
            slug: [frozenset(words) for words in map(content_words, texts) if words]
            for slug, texts in self.journey_texts.items()
        }

    @functools.cached_property
    def guideline_texts(self) -> Groups:
        texts = {
            str(n): matching_texts([each.condition], each.examples) for n, each in enumerate(self.guidelines)
        }
        return {key: group for key, group in texts.items() if group}

    @functools.cached_property
    def capability_texts(self) -> Groups:
        return {
            str(n): matching_texts([], each.examples, each.title, each.description)
            for n, each in enumerate(self.agent.capabilities)
        }

    @functools.cached_property
    def standing(self) -> list[int]:
        """Guidelines with no condition. One that another entails applies only then."""
        entailed = {slug for each in self.guidelines for slug in each.entails}
        return [
            n
            for n, each in enumerate(self.guidelines)
            if str(n) not in self.guideline_texts and each.slug not in entailed
        ]

    @functools.cached_property
    def guideline_numbers(self) -> dict[str, int]:
        return {each.slug: number for number, each in enumerate(self.guidelines) if each.slug}

    def words(self, texts: str | dict[str, str], spoken: str) -> str:
        return language.pick(texts, spoken, self.agent.language)

    def phrase(self, name: str, spoken: str, /, **names: Any) -> str:
        own = self.agent.phrases.get(name)
        texts: str | dict[str, str] = own or language.PHRASES[name]
        if isinstance(own, dict):  # the author may have replaced it in some languages only
            texts = language.PHRASES[name] | own
        return render(self.words(texts, spoken), names).strip()
