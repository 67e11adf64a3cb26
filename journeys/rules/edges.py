"""Choosing the transition that leaves a state."""

from core.jsonutil import digest
from core.matching.ranking import Ranking
from journeys.rules import cues, language, speech
from journeys.rules.conversation import Frame, Rung
from journeys.rules.definition.release import matching_texts
from journeys.rules.definition.schema import END, State, Transition
from journeys.rules.scene import Scene

Chosen = tuple[int, Rung, str]


def sayings_of(edge: Transition) -> list[str]:
    return [*language.every(edge.label), *edge.examples]


def names_of(state: State) -> dict[str, int]:
    """What the model calls each spoken transition: where it leads, numbered if that is not enough."""
    names: dict[str, int] = {}
    for index in state.spoken:
        name = (
            cues.flat(language.pick(state.next[index].label)).replace(" ", "_")[:30] or state.next[index].to
        )
        names[
            f"{name}_{index + 1}" if name in (*names, "none", "other", "answer", "cancel", "person") else name
        ] = index
    return names


def meaning_of(edge: Transition) -> str:
    return edge.when or f"they say: {', '.join(sayings_of(edge)[:3])}"


def exact(state: State, text: str) -> int | None:
    said = cues.flat(text)
    fits = (
        index
        for index, edge in enumerate(state.next)
        if said in map(cues.flat, [*sayings_of(edge), edge.when])
    )
    return next((index for index in fits if index in state.spoken or not state.ask), None) if said else None


def by_polarity(state: State, polarity: bool | None) -> int | None:
    """The transition that a plain yes or no takes."""
    leanings = {
        index: cues.leaning(state.next[index].when, sayings_of(state.next[index])) for index in state.spoken
    }
    same = [index for index, leaning in leanings.items() if leaning == polarity]
    if polarity is None or same:
        return same[0] if polarity is not None and len(same) == 1 else None
    others = [index for index, leaning in leanings.items() if leaning is None]
    if state.ask or len(others) == len(leanings):
        return None
    return others[0] if len(others) == 1 else state.default if not others else None


def by_similarity(scene: Scene, slug: str, name: str, text: str) -> int | None:
    state = scene.script.graphs[slug].states[name]
    groups = {
        str(index): matching_texts([state.next[index].when], sayings_of(state.next[index]))
        for index in state.spoken
    }
    ranking: Ranking = scene.world.rank(f"edges/{slug}/{name}", groups, text)
    if not (best := ranking.sure or ranking.sure_by_words):
        return None
    index, heard = int(best.key), cues.sense(text)
    leaning = cues.leaning(state.next[index].when, sayings_of(state.next[index]))
    negative = leaning is False or any(cues.sense(each).no for each in groups[best.key])
    contradicts = (heard.no and not negative) or (heard.polarity is True and leaning is False)
    return None if contradicts else index


def match(scene: Scene, slug: str, name: str, text: str) -> int | None:
    """The spoken transition that a message clearly means, with no model."""
    state = scene.script.graphs[slug].states[name]
    if not state.spoken:
        return None
    found = exact(state, text)
    found = by_similarity(scene, slug, name, text) if found is None and cues.sense(text).rest else found
    opening = cues.sense(" ".join(cues.flat(text).split()[:1]))  # the "don't" of "don't cancel" is no answer
    is_answer = not cues.sense(text).rest or (
        opening.polarity is not None and not cues.flat(text).startswith(("dont", "not "))
    )
    return by_polarity(state, cues.sense(text).polarity) if found is None and is_answer else found


def _judge(scene: Scene, frame: Frame) -> Chosen | None:
    """Which `when` holds at a state that does not wait for the customer."""
    state, turn = scene.state(frame), scene.turn
    if (here := f"{frame.journey}/{frame.state}") in turn.holds:
        return None if (held := turn.holds[here]) is None else (held, turn.rung, turn.reason)
    called = any(each.startswith(f"{frame.visit}/") for each in turn.called)
    if not called and (earlier := turn.replay.get(f"{frame.visit}/{frame.state}")) is not None:
        return earlier, "rules", "the earlier answer still holds"
    if (called or state.kind == "journey") and scene.world.has_model:
        names = names_of(state)
        schema = {"holds": {"type": "string", "enum": [*names, "none"]}}
        options = {name: meaning_of(state.next[index]) for name, index in names.items()}
        facts = speech.facts_of(frame)
        key = f"judge/{frame.visit}/{frame.length}/{digest(facts)[:8]}"
        answer = scene.world.ask(key, "judge", schema, options=options, facts=facts, message=turn.text) or {}
        chosen = names.get(str(answer.get("holds")))
        return None if chosen is None else (chosen, "model", "the model judged the tool's result")
    found = None if state.kind == "tool" or called else match(scene, frame.journey, frame.state, turn.text)
    return None if found is None else (found, "matching", "the message is like the transition's examples")


def choose(scene: Scene, frame: Frame, said: int | None = None) -> Chosen | None:
    """The first transition that fits, else the default. `said` is the one that the customer's answer means."""
    state, turn = scene.state(frame), scene.turn
    ready = not state.ask or frame.fields.get(state.ask) is not None
    spoken, judged = state.spoken, None if said is None else (said, turn.rung, turn.reason)
    undecided = not state.waits
    for index, edge in enumerate(state.next):
        if index in spoken or index == said:
            if undecided:
                judged, undecided = _judge(scene, frame), False
            if judged and judged[0] == index and scene.holds(edge.if_, frame):
                return judged
        elif edge.if_ and ready and scene.holds(edge.if_, frame):
            return index, "rules", f"if {edge.if_}"
    if ready and state.default is not None:
        return state.default, "rules", "the only way on" if len(state.next) == 1 else "the default"
    return None


def target(state: State, chosen: Chosen | None) -> str:
    return state.next[chosen[0]].to if chosen else END
