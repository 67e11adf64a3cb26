"""Guidelines, glossary and capabilities: which of them a turn needs."""

import re
from collections.abc import Iterable

from journeys.rules import cues, values
from journeys.rules.decision import Decision
from journeys.rules.definition.schema import Capability, Term
from journeys.rules.scene import Scene

OFFERED = 6  # guidelines that the model is asked about
PLAUSIBLE = 0.3
MAX_STANDING = 30
DEFINING = re.compile(r"\b(what|whats|mean|means|meaning|define|explain)\b|什么|意思")


def _in_scope(scene: Scene, number: int, places: Iterable[tuple[str, str]]) -> bool:
    guideline = scene.script.guidelines[number]
    if number in scene.talk.applied:
        return False
    return not guideline.journey or any(
        slug == guideline.journey and (not guideline.states or state in guideline.states)
        for slug, state in places
    )


def places_now(scene: Scene) -> list[tuple[str, str]]:
    return [(frame.journey, frame.state) for frame in scene.talk.stack]


def match(scene: Scene, decision: Decision, places: list[tuple[str, str]]) -> tuple[list[int], list[int]]:
    """Guidelines in scope whose condition clearly holds, and those that a model should judge."""
    groups, text = scene.script.guideline_texts, scene.turn.text
    if not groups or not text:
        return [], []
    ranking = scene.world.rank("guidelines", groups, text, len(groups))
    found = (each for each in ranking.matches if _in_scope(scene, int(each.key), places))
    near = [each for each, _ in zip(found, range(OFFERED + 1), strict=False)]
    negated = cues.sense(text).no
    sure = [
        each
        for each in near[:3]
        if ranking.is_close(each)
        and each.score > near[0].score - 0.1
        and (not negated or any(cues.sense(example).no for example in groups[each.key]))
    ]

    def floor(key: str) -> float:
        """A weak model picks whatever it is offered. Examples show what a match looks like; a condition may not."""
        return (
            PLAUSIBLE * 0.8
            if scene.script.guidelines[int(key)].examples
            else PLAUSIBLE / 2
            if len(near) > OFFERED
            else -1
        )

    doubtful = [
        each
        for each in near[:OFFERED]
        if each not in sure and (not ranking.semantic or each.score >= floor(each.key))
    ]
    decision.sure &= not any(each.score >= PLAUSIBLE for each in doubtful)
    return [int(each.key) for each in sure], [int(each.key) for each in doubtful]


def resolve(scene: Scene, matched: Iterable[int], places: list[tuple[str, str]]) -> list[int]:
    """Add what always applies and what is entailed; drop what is outranked or lacks what it depends on."""
    script, numbers = scene.script, scene.script.guideline_numbers

    def allowed(number: int) -> bool:
        return _in_scope(scene, number, places) and scene.holds(
            script.guidelines[number].if_, scene.talk.frame
        )

    def related(number: int, relation: str) -> list[int]:
        return [numbers[slug] for slug in getattr(script.guidelines[number], relation) if slug in numbers]

    def with_entailed(roots: list[int], without: set[int]) -> list[int]:
        found = [number for number in roots if number not in without]
        for number in found:  # it grows as it is read
            found += [
                each
                for each in related(number, "entails")
                if each not in (*found, *without) and allowed(each)
            ]
        return found

    roots = [*filter(allowed, dict.fromkeys(matched)), *[*filter(allowed, script.standing)][:MAX_STANDING]]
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


def newly_scoped(scene: Scene, before: list[tuple[str, str]]) -> list[int]:
    """Guidelines with a condition whose journey or state was only reached in this turn."""
    scoped = (int(key) for key in scene.script.guideline_texts if scene.script.guidelines[int(key)].journey)
    return [n for n in scoped if _in_scope(scene, n, scene.turn.reached) and not _in_scope(scene, n, before)]


def terms_in(scene: Scene, *texts: str) -> list[Term]:
    folded = values.fold(" ".join(text[:2000] for text in texts))

    def occurs(spelling: str) -> bool:
        plain = values.fold(spelling).strip()
        return (
            bool(plain)
            and plain.split()[0] in folded
            and bool(re.search(f"{values.bounded(plain)}|{values.bounded(plain + 's')}", folded))
        )

    return [term for term in scene.script.agent.glossary if any(map(occurs, [term.name, *term.synonyms]))][:6]


def capabilities_for(scene: Scene, limit: int = 3) -> list[Capability]:
    ranking = scene.world.rank("capabilities", scene.script.capability_texts, scene.turn.text, limit)
    return [
        scene.script.agent.capabilities[int(each.key)]
        for each in ranking.matches
        if each.score >= PLAUSIBLE * 0.7
    ]


def known_answer(scene: Scene) -> str:
    """What the glossary or a capability says to this message, if it is plainly about one."""
    text = scene.turn.text
    if DEFINING.search(cues.flat(text)):
        for term in terms_in(scene, text):
            others = cues.sense(DEFINING.sub(" ", cues.flat(text))).rest - cues.vocabulary(
                term.name, *term.synonyms
            )
            if term.description and len(others) < 2:
                return f"{term.name}: {term.description}"
    best = scene.world.rank("capabilities", scene.script.capability_texts, text).sure
    capability = scene.script.agent.capabilities[int(best.key)] if best else None
    return (capability.description or capability.title) if capability else ""
