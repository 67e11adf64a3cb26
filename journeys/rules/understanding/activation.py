"""Which journey a message asks for, by its examples."""

import re
from dataclasses import dataclass

from core.matching.lexical import content_words
from core.matching.ranking import Ranking
from journeys.rules.commands import Source
from journeys.rules.context import Context
from journeys.rules.fields import Reading, flat, negates, read_message
from journeys.rules.understanding.opening_values import OpeningValues, read_opening

SHORTLIST = 10
MAX_LIKELY = 4
NEAR_BY_LETTERS = 0.3  # a second journey that scores this much makes it a matter of meaning
IS_AN_EXAMPLE = "the message is one of the journey's examples"
IS_ALIKE = "the message is like the journey's examples"
IS_ALIKE_WITHOUT_VALUES = "without its values, the message is like the journey's examples"
CLAUSES = re.compile(r"[.!?;,](?:\s+|$)|[。！？；，]")


@dataclass(frozen=True)
class Activation:
    ranking: Ranking
    likely: tuple[str, ...] = ()  # one: it is sure. More: the customer must say which.
    reason: str = ""
    source: Source = Source.SIMILARITY
    values: OpeningValues | None = None  # the sure journey's, if the message has been read whole for them

    @classmethod
    def none(cls) -> "Activation":
        return cls(Ranking([], False))

    @property
    def sure(self) -> str:
        return self.likely[0] if len(self.likely) == 1 else ""

    @property
    def scores(self) -> dict[str, float]:
        return {match.key: round(match.score, 3) for match in self.ranking.matches}


def activate(context: Context, text: str) -> Activation:
    # Inside a journey the scores decide what a model is offered, and guidelines need the embedding anyway.
    may_spare_embedding = not (context.frame or context.release.guideline_texts)
    if exact := _having_the_example(context, text):
        ranking = _rank(context, text, embed=not may_spare_embedding)
        return _by_priority(context, ranking, exact, IS_AN_EXAMPLE, Source.EXAMPLE)
    if may_spare_embedding and (plain := _plain_by_its_words(context, text)):
        return plain
    ranking = _rank(context, text)
    likely = [match.key for match in ranking.likely]
    likely = [slug for slug in likely if ranking.semantic or not _alike_only_by_a_value(context, slug, text)]
    likely = [slug for slug in likely if not _is_refused(context, slug, text)]
    reason = IS_ALIKE
    if not likely:
        likely = _alike_without_values(context, ranking, text)
        reason = IS_ALIKE_WITHOUT_VALUES
    if not likely:
        likely = _alike_in_one_clause(context, text)
        reason = "part of the message is like the journey's examples"
    return _by_priority(context, ranking, likely, reason, Source.SIMILARITY)


def _rank(context: Context, text: str, embed: bool = True) -> Ranking:
    return context.services.rank("journeys", context.release.journey_texts, text, SHORTLIST, embed)


def _plain_by_its_words(context: Context, text: str) -> Activation | None:
    """The journey that a message asks for so plainly that it need not be embedded.

    It has all the telling words of an example, nothing but values and the journey's own words besides,
    and little in common with any other journey.
    """
    ranking = _rank(context, text, embed=False)
    if ranking.semantic or not ranking.matches:
        return None
    slug, *others = ranking.keys
    if others and ranking.matches[1].score >= NEAR_BY_LETTERS:
        return None
    if not _has_an_examples_words(context, slug, text) or negates(text, context.locale):
        return None
    values = read_opening(context, slug, text)
    rest = _without(values.reading, text)
    if not (values.whole and _has_an_examples_words(context, slug, rest)):
        return None
    if ranking.sure:
        return Activation(ranking, (slug,), IS_ALIKE, values=values)
    bare = _rank(context, rest, embed=False).sure
    if bare and bare.key == slug:
        return Activation(ranking, (slug,), IS_ALIKE_WITHOUT_VALUES, values=values)
    return None


def _has_an_examples_words(context: Context, slug: str, text: str) -> bool:
    said = set(content_words(text))
    return any(map(said.issuperset, context.release.telling_words[slug]))


def _having_the_example(context: Context, text: str) -> list[str]:
    """One that has the very characters comes before those that differ in case or punctuation."""
    flattened = flat(text)
    alike = context.release.examples.get(flattened, [])
    same = [slug for slug in alike if text.strip() in context.release.journey_texts[slug]]
    if same:
        return same
    return alike if flattened else []


def _by_priority(
    context: Context, ranking: Ranking, slugs: list[str], reason: str, source: Source
) -> Activation:
    priorities = {slug: context.release.graphs[slug].journey.priority for slug in slugs}
    first = [slug for slug in slugs if priorities[slug] == max(priorities.values())]
    if first != slugs:
        reason += ", and has the higher priority"
    return Activation(ranking, tuple(first[:MAX_LIKELY]), reason, source)


def _is_refused(context: Context, slug: str, text: str) -> bool:
    """To similarity, "I don't want to book" is as like a booking as can be."""
    examples = context.release.journey_texts[slug]
    return negates(text, context.locale) and not any(negates(each, context.locale) for each in examples)


def _without_values(context: Context, slug: str, text: str) -> str:
    slots = context.opening_slots(slug)
    if not slots:
        return text
    return _without(read_message(text, list(slots.values()), context.locale), text)


def _without(reading: Reading, text: str) -> str:
    for found in reading.found:
        text = text.replace(found.words, " ")
    return text


def _alike_only_by_a_value(context: Context, slug: str, text: str) -> bool:
    """A flight to Tokyo is not like the weather in Tokyo."""
    rest = _without_values(context, slug, text)
    if rest == text or not content_words(rest):
        return False
    return not any(match.key == slug and match.score > 0.1 for match in _rank(context, rest).matches)


def _alike_without_values(context: Context, ranking: Ranking, text: str) -> list[str]:
    """Rank a request again without its values, which lower its score."""
    for match in ranking.matches[:3]:
        rest = _without_values(context, match.key, text)
        if rest == text:
            continue
        bare = _rank(context, rest).sure
        if bare and bare.key == match.key and not _is_refused(context, match.key, text):
            return [match.key]
    return []


def _alike_in_one_clause(context: Context, text: str) -> list[str]:
    clauses = [
        each for each in CLAUSES.split(text[:1000]) if content_words(each) and len(each) < len(text) - 2
    ]
    found = []
    for clause in clauses[:4]:
        best = _rank(context, clause).certain
        slugs = _having_the_example(context, clause)
        if not slugs and best and len(content_words(clause)) > 1:
            slugs = [best.key]
        found += [slug for slug in slugs if slug not in found and not _is_refused(context, slug, clause)]
    return found
