"""Which guidelines apply to a turn."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from core.matching.lexical import content_words
from core.matching.ranking import CERTAIN, CLOSE_BY_MEANING, Match, Ranking
from journeys.rules.context import Context
from journeys.rules.fields import negates, question_words

OFFERED = 6  # guidelines that the model is asked about
PLAUSIBLE = 0.3
MAX_STANDING = 30


@dataclass(frozen=True)
class Matches:
    sure: list[int]  # their condition clearly holds
    doubtful: list[int]  # a model should judge them
    worth_a_call: bool  # even if code has read the whole message


def _in_scope(context: Context, number: int, places: Iterable[tuple[str, str]]) -> bool:
    guideline = context.release.guidelines[number]
    if number in context.conversation.applied:
        return False
    return not guideline.journey or any(
        slug == guideline.journey and (not guideline.states or state in guideline.states)
        for slug, state in places
    )


def places_now(context: Context) -> list[tuple[str, str]]:
    return [(frame.journey, frame.state) for frame in context.conversation.stack]


def _shares_only_a_question_word(context: Context, ranking: Ranking, found: Match) -> bool:
    """By its letters, "When will my parcel arrive?" is much like "When are you open?"."""
    enough = CLOSE_BY_MEANING if ranking.semantic else CERTAIN
    if found.score >= enough:
        return False
    text = context.turn.text
    examples = context.release.guideline_texts[found.key]
    shared = set(content_words(text)).intersection(word for each in examples for word in content_words(each))
    return bool(shared) and shared <= set(content_words(question_words(text, context.locale)))


def match(context: Context, places: list[tuple[str, str]]) -> Matches:
    groups = context.release.guideline_texts
    text = context.turn.text
    if not groups or not text:
        return Matches([], [], False)
    ranking = context.services.rank("guidelines", groups, text, len(groups))
    in_scope = (each for each in ranking.matches if _in_scope(context, int(each.key), places))
    near = list(itertools.islice(in_scope, OFFERED + 1))
    negated = negates(text, context.locale)
    sure = [
        each
        for each in near[:3]
        if ranking.is_close(each)
        and each.score > near[0].score - 0.1
        and not _shares_only_a_question_word(context, ranking, each)
        and (not negated or any(negates(example, context.locale) for example in groups[each.key]))
    ]

    def floor(key: str) -> float:
        """Examples show what a match looks like. A condition alone may share nothing with its message."""
        if context.release.guidelines[int(key)].examples:
            return PLAUSIBLE * 0.8
        if len(near) > OFFERED:
            return PLAUSIBLE / 2
        return -1  # few enough to offer whatever their scores

    doubtful = [
        each
        for each in near[:OFFERED]
        if each not in sure and (not ranking.semantic or each.score >= floor(each.key))
    ]
    return Matches(
        sure=[int(each.key) for each in sure],
        doubtful=[int(each.key) for each in doubtful],
        worth_a_call=any(each.score >= PLAUSIBLE for each in doubtful),
    )


def resolve(context: Context, matched: Iterable[int], places: list[tuple[str, str]]) -> list[int]:
    """Add what always applies and what is entailed; drop what is outranked or lacks what it depends on."""
    release = context.release
    if not release.guidelines:
        return []
    numbers = release.guideline_numbers

    def allowed(number: int) -> bool:
        return _in_scope(context, number, places) and context.allows(
            release.guidelines[number].if_, context.frame
        )

    def related(number: int, relation: str) -> list[int]:
        return [numbers[slug] for slug in getattr(release.guidelines[number], relation) if slug in numbers]

    def with_entailed(roots: list[int], without: set[int]) -> list[int]:
        found = [number for number in roots if number not in without]
        for number in found:  # it grows as it is read
            found += [
                each
                for each in related(number, "entails")
                if each not in (*found, *without) and allowed(each)
            ]
        return found

    roots = [*filter(allowed, dict.fromkeys(matched)), *[*filter(allowed, release.standing)][:MAX_STANDING]]
    dropped: set[int] = set()
    while True:
        active = with_entailed(roots, dropped)
        unmet = [number for number in active if not set(related(number, "depends_on")) <= set(active)]
        beaten = {
            loser for number in active for loser in related(number, "outranks") if loser != number
        } & set(active)
        # One that is itself outranked outranks nothing; in a circle, the last written gives way.
        by_winners = {
            loser for number in set(active) - beaten for loser in related(number, "outranks")
        } & beaten
        if not (losing := unmet or by_winners or sorted(beaten)[-1:]):
            return sorted(active)
        dropped |= set(losing)


def newly_scoped(context: Context, before: list[tuple[str, str]]) -> list[int]:
    """Guidelines with a condition whose journey or state was only reached in this turn."""
    scoped = (
        int(key) for key in context.release.guideline_texts if context.release.guidelines[int(key)].journey
    )
    return [
        n for n in scoped if _in_scope(context, n, context.turn.reached) and not _in_scope(context, n, before)
    ]
