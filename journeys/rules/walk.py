"""Walking the graph until a state waits. It can be stopped at a tool and taken up again."""

from core.templating import TemplateError
from journeys.rules import calling, edges, frames, speech, values
from journeys.rules.conversation import Frame
from journeys.rules.definition.graph import ABOUT_RESULTS
from journeys.rules.definition.schema import END
from journeys.rules.scene import Scene

MAX_ENTRIES = 10  # of one state in one turn
MAX_MOVES = 5000
MAX_NESTING = 10


def walk(scene: Scene) -> None:
    while (frame := scene.talk.frame) and frame.phase in ("enter", "leave") and not scene.talk.handoff:
        if frame.phase == "enter":
            _enter(scene, frame)
        else:
            _leave(scene, frame)


def follow(scene: Scene, frame: Frame, chosen: edges.Chosen | None) -> None:
    """Take a transition; with none, the journey ends."""
    state = scene.state(frame)
    if state.waits:
        frame.anchor = frame.state
    if chosen:
        frames.move(scene, frame, edges.target(state, chosen), *chosen[1:], transition=chosen[0])
    if edges.target(state, chosen) == END:
        return frames.finish(scene, frame)
    here = f"{frame.visit}/{frame.state}"
    count, progress = scene.turn.entries.get(here, (0, -1))
    scene.turn.entries[here] = count + 1, scene.turn.progress
    endless = count >= MAX_ENTRIES or progress == scene.turn.progress or len(scene.turn.reached) > MAX_MOVES
    if endless and scene.state(frame).waits and not scene.state(frame).handoff:
        frame.fields.pop(scene.state(frame).ask, None)  # skipping it led nowhere, so it is asked
    elif endless:
        scene.turn.sayings = list(
            {saying.model_dump_json(): saying for saying in scene.turn.sayings}.values()
        )
        frames.get_stuck(scene, frame, "a loop that never waits for the customer was cut off")


def _leave(scene: Scene, frame: Frame) -> None:
    state = scene.state(frame)
    if not assign(scene, frame):
        return
    chosen = edges.choose(scene, frame)
    if chosen or not state.next:
        follow(scene, frame, chosen)
    elif state.spoken and state.kind in ("fork", "chat") and not scene.world.has_model:
        frame.phase = "wait"  # only the customer can say which `when` holds
        scene.tell("choose")
    else:
        frames.get_stuck(
            scene, frame, f"no transition fits{f' after the error: {frame.error}' if frame.error else ''}"
        )


def assign(scene: Scene, frame: Frame) -> bool:
    """Apply a state's `set` as it is left: to a field of that name, or else to a variable."""
    fields = scene.graph(frame).fields
    try:
        for name, template in scene.state(frame).set_.items():
            value, before = scene.fill(template, frame), scene.names(frame)
            if name not in fields:
                scene.set_variable(name, value)
            elif (value := values.typed(fields[name], value)) is None:
                frame.fields.pop(name, None)
            else:
                frame.fields[name] = value
            scene.turn.progress += scene.names(frame) != before
    except TemplateError as error:
        frames.get_stuck(scene, frame, str(error))
        return False
    return True


def _enter(scene: Scene, frame: Frame) -> None:
    state, replayed = scene.state(frame), f"{frame.visit}/{frame.state}" in scene.turn.replay
    if state.kind == "tool":
        calling.enter(scene, frame)
    elif state.kind == "journey":
        _descend(scene, frame, replayed)
    elif state.kind == "handoff" and not replayed:
        speech.say_state(scene, frame) if state.say or state.reply else scene.tell("handoff")
        frame.phase = "leave"  # once the operator hands back
        scene.world.hand_off(state.handoff if isinstance(state.handoff, str) else scene.graph(frame).title)
    elif state.kind == "chat" and state.waits:
        _question(scene, frame, replayed)
    else:
        if state.kind == "chat" and (not replayed or _outdated(scene, frame)):
            speech.say_state(scene, frame)
        frame.phase = "leave"


def _outdated(scene: Scene, frame: Frame) -> bool:
    """Whether what a state said before a correction no longer holds."""
    state, uses = scene.state(frame), scene.graph(frame).uses(frame.state)
    called = any(each.startswith(f"{frame.visit}/") for each in scene.turn.called)
    return bool(uses & set(scene.turn.corrected) or (called and (uses & ABOUT_RESULTS or state.say)))


def _question(scene: Scene, frame: Frame, replayed: bool) -> None:
    """Skip a question whose answer is known, or ask it and wait."""
    state, graph = scene.state(frame), scene.graph(frame)
    earlier = scene.turn.replay.get(f"{frame.visit}/{frame.state}")
    if state.ask in graph.confirmations or (state.ask and not replayed and _leads_back(scene, frame)):
        frame.fields.pop(state.ask, None)
    confirms = not state.ask and any(graph.change_ahead(edge.to, frame.fields) for edge in state.next)
    still_holds = earlier is not None and not confirms and (state.ask or not _outdated(scene, frame))
    if frame.fields.get(state.ask) is not None or still_holds:
        said = (
            earlier
            if still_holds and earlier in state.spoken and state.ask not in scene.turn.corrected
            else None
        )
        if (chosen := edges.choose(scene, frame, said)) or not state.next:
            anchor = frame.anchor
            if assign(scene, frame):
                follow(scene, frame, chosen)
                frame.anchor = anchor
            return
    frame.phase = "wait"
    speech.say_state(scene, frame)


def _leads_back(scene: Scene, frame: Frame) -> bool:
    """Whether skipping would only return to where the conversation just was: then a new answer is wanted."""
    graph = scene.graph(frame)

    def skipped(name: str) -> bool:
        state = graph.states[name]
        return state.kind == "fork" or (
            frame.fields.get(state.ask) is not None and state.ask not in state.forget
        )

    if (
        graph.states[frame.state].ask in frame.given
        and graph.states.get(frame.anchor, graph.states[frame.state]).kind == "tool"
    ):
        return False
    ahead = graph.reachable([edge.to for edge in scene.state(frame).next if not edge.when], skipped)
    stops = [name for name in ahead if not skipped(name)]
    return frame.anchor in stops and not any(graph.states[name].ask for name in stops if name != frame.anchor)


def _descend(scene: Scene, frame: Frame, replayed: bool) -> None:
    state = scene.state(frame)
    inner = scene.script.graphs.get(state.journey)
    if inner is None or len(scene.talk.stack) >= MAX_NESTING:
        problem = (
            f"sub-journeys may go {MAX_NESTING} deep" if inner else f"'{state.journey}' is not published"
        )
        return frames.get_stuck(scene, frame, problem)
    touched = set(scene.turn.corrected) & (inner.fields.keys() | scene.graph(frame).uses(frame.state))
    earlier = frame.results.get(frame.state) if replayed else None
    if earlier is not None and not touched:
        frame.result, frame.phase = earlier, "leave"
        return None
    try:
        offered = {**(earlier or {}), **frame.carried, **frame.fields, **scene.fill(state.args or {}, frame)}
    except TemplateError as error:
        return frames.get_stuck(scene, frame, str(error))
    speech.say_state(scene, frame)
    frame.phase = "inside"
    frame.carried = {name: value for name, value in frame.carried.items() if name not in inner.fields}
    fitting = {name: values.typed(field, offered.get(name)) for name, field in inner.fields.items()}
    child = frames.begin(
        scene, inner.slug, {name: value for name, value in fitting.items() if value is not None}, inside=True
    )
    if earlier is not None:
        child.redo = [name for name, each in inner.states.items() if inner.changes_things(each)]
