"""Acting on an answer inside a journey: values, corrections, confirmations and the way on."""

from typing import Any

from journeys.rules import cues, edges, frames, speech, walk
from journeys.rules.conversation import Frame
from journeys.rules.decision import Decision
from journeys.rules.definition.graph import Graph
from journeys.rules.scene import Scene
from journeys.rules.spotting import Reading


def usable(
    scene: Scene, graphs: list[Graph], reading: Reading
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """A reading's values, and the further values that are each owed a call. Others become unclear."""
    given, more = dict(reading.values), {}
    for name, several in reading.several.items():
        if any(name in graph.fields and graph.takes_several(name) for graph in graphs):
            given[name], more[name] = several[-1], several[:-1]
        else:
            reading.unclear[name] = several
    return given, more


def query(scene: Scene, reading: Reading) -> bool:
    """Ask which value was meant, in place of the open question."""
    for name, options in reading.unclear.items():
        scene.turn.choices = speech.value_choices(scene, name, options)
        scene.tell("which", items=[choice.label for choice in scene.turn.choices])
        return True
    return False


def complain(scene: Scene, reading: Reading) -> None:
    for phrase, limit in list(reading.invalid.values())[:1]:
        scene.tell("invalid")
        if phrase != "invalid":
            scene.tell(phrase, limit=limit)


def _store(scene: Scene, given: dict[str, Any], more: dict[str, list[Any]], asked: str) -> list[str]:
    """Give each frame its values. Returns the fields whose earlier value was replaced."""
    changed = []
    for frame in scene.talk.stack:
        for name in given.keys() & scene.graph(frame).fields.keys():
            if name != asked and (
                frame.fields.get(name) not in (None, given[name]) or (name in more and name in frame.fields)
            ):
                changed.append(name)
            frame.fields[name], frame.given = given[name], list({*frame.given, name})
            frame.more = {key: each for key, each in {**frame.more, name: more.get(name)}.items() if each}
    return sorted(set(changed))


def _depends_on(frame: Frame, graph: Graph, name: str) -> set[str]:
    """What a state used, and the fields of a sub-journey that it has finished."""
    inner = graph.others.get(graph.states[name].journey) if name != frame.state else None
    return graph.uses(name) | set(inner.fields if inner else ())


def _reopen(scene: Scene, names: set[str]) -> list[str]:
    """Forget values that the customer called wrong, where a state on the way can ask for them again."""
    cleared = []
    for frame in scene.talk.stack:
        for name in names & {scene.graph(frame).states[passed.state].ask for passed in frame.trail}:
            cleared += [name] if frame.fields.pop(name, None) is not None else []
    return cleared


def _go_back(scene: Scene, changed: list[str]) -> bool:
    """Return to the first state that used a corrected value. Those after it are passed again."""
    for depth, frame in enumerate(scene.talk.stack):
        graph = scene.graph(frame)
        users = (
            n
            for n, passed in enumerate(frame.trail)
            if set(changed) & _depends_on(frame, graph, passed.state)
        )
        if (first := next(users, None)) is None:
            continue
        if scene.has_acted(frame):
            scene.tell("done_before")
        while len(scene.talk.stack) > depth + 1:
            dropped = scene.talk.stack.pop()
            frame.results[frame.state] = None
            frame.carried = {**dropped.fields, **frame.carried}
            frames.close(scene, dropped, "cancelled")
        scene.turn.corrected = changed
        scene.turn.replay = {f"{frame.visit}/{passed.state}": passed.edge for passed in frame.trail[first:]}
        scene.turn.replay[f"{frame.visit}/{frame.state}"] = None
        done = [passed.state for passed in frame.trail[first:] if passed.state in frame.results]
        frame.redo = sorted(
            {*frame.redo, *(name for name in done if graph.changes_things(graph.states[name]))}
        )
        frames.move(
            scene,
            frame,
            frame.trail[first].state,
            scene.turn.rung,
            f"a correction of {', '.join(changed)}",
            correction=True,
        )
        return True
    return False


def is_unmistakable(scene: Scene, frame: Frame, decision: Decision, index: int, tool: str) -> bool:
    """Whether an answer may take a transition that leads to a tool that changes things."""
    state, graph, heard = scene.state(frame), scene.graph(frame), cues.sense(scene.turn.text)
    edge = state.next[index]
    own = [edge.when, *edges.sayings_of(edge)]
    confirms = state.ask in graph.confirmations
    if decision.affirmed or (state.ask and not confirms and index not in state.spoken):
        return True
    if not state.ask and not state.spoken:  # no question was put, so only a protest holds it back
        return bool(decision.reading.values) or not (
            heard.hesitant or cues.beside_stopping(scene.turn.text) is not None
        )
    leaning = (
        True if confirms or index not in state.spoken else cues.leaning(edge.when, edges.sayings_of(edge))
    )
    if heard.doubt or (heard.no and leaning is not False):
        return False
    theirs = cues.vocabulary(
        *(
            text
            for other in state.next
            if other is not edge
            for text in [other.when, *edges.sayings_of(other)]
        )
    )
    known = cues.vocabulary(*own, tool, graph.title) | (
        cues.vocabulary(scene.words(state.reply, frame)) - theirs - {"cancel", "stop", "chang"}
    )
    if leaning is True:
        return heard.yes and heard.rest <= known
    return heard.rest <= known or (decision.rung == "model" and decision.edge == index)


def again(scene: Scene, frame: Frame, apology: str = "", counts: bool = True) -> None:
    frame.tries += counts
    if apology:
        scene.tell(apology)
    speech.repeat_question(scene, frame)
    if frame.tries >= speech.PATIENCE and counts and scene.script.agent.handoff:
        scene.tell("offer_person")


def answer(scene: Scene, frame: Frame, decision: Decision) -> None:
    reading, asked = decision.reading, speech.asked_field(scene, frame)
    for name in scene.graph(frame).confirmations - {asked}:
        reading.drop(name)
    given, more = usable(scene, [scene.graph(each) for each in scene.talk.stack], reading)
    changed = _store(scene, given, more, asked) + _reopen(scene, reading.reopened)
    complain(scene, reading)
    if changed and _go_back(scene, changed):
        return None
    if query(scene, reading):
        return None
    if frame.phase == "stuck":
        return frames.cancel(scene)
    if reading.invalid and asked not in given:
        return again(scene, frame)
    if frame.needs or frame.confirming:
        return _answer_tool(scene, frame, decision)
    _move_on(scene, frame, decision, bool(changed))


def _answer_tool(scene: Scene, frame: Frame, decision: Decision) -> None:
    if decision.proceed is False:
        scene.tell("cancelled")
        frames.cancel(scene)
    elif decision.proceed or frame.needs in frame.fields:
        frame.phase, frame.anchor = "enter", frame.state
    else:
        again(
            scene,
            frame,
            "" if decision.understood else "be_sure" if frame.confirming else "not_understood",
            not decision.understood,
        )


def _move_on(scene: Scene, frame: Frame, decision: Decision, changed: bool) -> None:
    state, graph = scene.state(frame), scene.graph(frame)
    beside = (decision.aside or decision.answer or decision.spoke) and not decision.moves
    said = decision.edge
    if (
        said is None and decision.reading.values and not state.ask
    ):  # "Shanghai", to "which city?" with a `when`
        tools = [
            n
            for n in state.spoken
            if graph.supplied(state.next[n].to).keys() & decision.reading.values.keys()
        ]
        said = tools[0] if len(tools) == 1 else None
    chosen = None if beside else edges.choose(scene, frame, said)
    if chosen is None and (state.next or beside or state.ask not in frame.fields):
        if state.ask in frame.fields and not beside:  # a valid value that no transition takes
            del frame.fields[state.ask]
            return again(scene, frame, "not_understood")
        return again(scene, frame, "" if decision.understood else "not_understood", not decision.understood)
    declined = state.ask in graph.confirmations and frame.fields.get(state.ask) is False
    if chosen and not declined and (tool := graph.change_ahead(state.next[chosen[0]].to, frame.fields)):
        if (changed and not state.ask) or not is_unmistakable(scene, frame, decision, chosen[0], tool):
            frame.fields.pop(state.ask if state.ask in graph.confirmations else "", None)
            return again(scene, frame, "be_sure")
        scene.turn.affirmed = (
            scene.turn.affirmed or bool(state.spoken and not state.ask) or state.ask in graph.confirmations
        )
    if not state.waits or walk.assign(scene, frame):
        walk.follow(scene, frame, chosen)
