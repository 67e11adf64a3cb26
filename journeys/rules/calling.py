"""What happens at a tool state."""

from typing import Any

from core.templating import TemplateError
from journeys.rules import edges, frames, speech, values
from journeys.rules.conversation import Frame
from journeys.rules.definition.release import is_aside
from journeys.rules.scene import Scene

MAX_DETOUR = 20


def arguments(scene: Scene, frame: Frame) -> dict[str, Any]:
    state = scene.state(frame)
    if state.args is not None:
        return scene.fill(state.args, frame)
    return {
        name: frame.fields[name] for name in scene.graph(frame).supplied(frame.state) if name in frame.fields
    }


def missing(scene: Scene, frame: Frame, name: str) -> list[str]:
    """The required arguments of a tool state that no field holds yet."""
    graph = scene.graph(frame)
    state = graph.states[name]
    required = graph.tools[state.tool].required if state.tool in graph.tools else []
    if state.args is None:
        return [each for each in required if frame.fields.get(each) is None]
    lone = (
        state.args[each].strip("{} ")
        for each in required
        if isinstance(state.args.get(each), str) and state.args[each].startswith("{{")
    )
    return [each for each in lone if each in graph.fields and frame.fields.get(each) is None]


def _gather(scene: Scene, frame: Frame) -> None:
    """Before a tool without `args`: drop arguments that it has used already, and find others in known data."""
    graph = scene.graph(frame)
    supplied = graph.supplied(frame.state)
    implicit = supplied.keys() - graph.journey.fields.keys()
    again = frame.state in frame.arguments and frame.anchor != frame.state and frame.state not in frame.redo
    if again and not supplied.keys() & set(frame.given) and not scene.turn.corrected:
        for name in implicit:
            frame.fields.pop(name, None)
    others = [
        result for state, result in frame.results.items() if state != frame.state and isinstance(result, dict)
    ]
    for name in [each for each in supplied if each not in frame.fields]:
        found = next(
            (source[name] for source in [*reversed(others), scene.variables] if name in source), None
        )
        if isinstance(found, str | int | float):
            value = str(found) if supplied[name].type == "string" else values.typed(supplied[name], found)
            frame.fields |= {} if value is None else {name: value}


def enter(scene: Scene, frame: Frame) -> None:
    """Call the state's tool and leave, or wait for an argument or a confirmation."""
    _gather(scene, frame)
    if lacking := missing(scene, frame, frame.state):
        frame.needs, frame.phase = lacking[0], "wait"
        return speech.repeat_question(scene, frame)
    frame.needs = ""
    try:
        _serve_others(scene, frame)
        given = arguments(scene, frame)
    except TemplateError as error:
        return frames.get_stuck(scene, frame, str(error))
    here, graph = f"{frame.visit}/{frame.state}", scene.graph(frame)
    same = frame.arguments.get(frame.state) == given
    if same and (here in scene.turn.replay or frame.state in frame.redo):
        frame.result, frame.error = frame.results.get(frame.state), None
    elif graph.changes_things(scene.state(frame)) and here in scene.turn.called:
        return frames.get_stuck(scene, frame, "a loop would call this tool again without asking the customer")
    elif graph.changes_things(scene.state(frame)) and _needs_confirming(scene, frame, same):
        frame.confirming, frame.phase = True, "wait"
        return speech.repeat_question(scene, frame)
    else:
        _call(scene, frame, given, "")
    frame.redo = [name for name in frame.redo if name != frame.state]
    frame.anchor, frame.phase, frame.confirming = frame.state, "leave", False
    if frame.error and not graph.handles_errors(frame.state):
        frames.get_stuck(scene, frame, f"{scene.state(frame).tool} failed: {frame.error}")
    elif not frame.error:
        speech.say_state(scene, frame)


def _needs_confirming(scene: Scene, frame: Frame, same: bool) -> bool:
    if scene.turn.affirmed and not scene.turn.corrected:
        return False
    return same or scene.turn.shaky or frame.state in frame.redo or is_aside(frame.journey)


def _call(scene: Scene, frame: Frame, given: dict[str, Any], suffix: str) -> None:
    key = f"visit/{frame.visit}/{frame.length}{suffix}"
    frame.result, frame.error = scene.world.call(key, scene.state(frame).tool, given)
    frame.results[frame.state], frame.given = frame.result, []
    if frame.error:
        frame.arguments.pop(frame.state, None)
    else:
        frame.arguments[frame.state] = given
    scene.turn.called.append(f"{frame.visit}/{frame.state}")
    scene.turn.progress += 1


def _serve_others(scene: Scene, frame: Frame) -> None:
    """ "Beijing and Shanghai": each value but the last gets its call and its answer, off the path."""
    for name in sorted(scene.graph(frame).arguments_use(frame.state) & frame.more.keys()):
        while frame.more[name]:
            other = frame.model_copy(deep=True)
            other.fields[name] = frame.more[name][0]
            _call(scene, other, arguments(scene, other), f"/{name}/{len(frame.more[name])}")
            frame.more[name].pop(0)
            _detour(scene, other)
        del frame.more[name]


def _detour(scene: Scene, frame: Frame) -> None:
    """Say what a result leads to, up to the next question or tool."""
    graph = scene.graph(frame)
    if frame.error and not graph.handles_errors(frame.state):
        return scene.tell("stuck")
    speech.say_state(scene, frame)
    for _ in range(MAX_DETOUR):
        chosen = edges.choose(scene, frame)
        if not chosen or (name := scene.state(frame).next[chosen[0]].to) not in graph.states:
            return None
        frame.state, state = name, graph.states[name]
        if state.kind == "chat" and (not state.waits or graph.uses(name) & {"result", "error"} or state.say):
            speech.say_state(scene, frame)
        if state.waits or state.kind not in ("chat", "fork"):
            return None
