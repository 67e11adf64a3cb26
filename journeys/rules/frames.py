"""Starting, moving and ending passes through journeys, and recording each move."""

from typing import Any

from journeys.rules import speech
from journeys.rules.conversation import Frame, Passed, Rung, Update
from journeys.rules.definition.release import is_aside
from journeys.rules.scene import Scene

MAX_SUSPENDED = 5


def update(scene: Scene, frame: Frame, status: str = "active") -> Update:
    """What this turn reports about a frame, brought up to date."""
    found = scene.turn.updates.setdefault(frame.visit, Update(journey=frame.journey))
    found.status, found.length, found.fields = status, frame.length, dict(frame.fields)
    return found


def begin(scene: Scene, slug: str, fields: dict[str, Any], inside: bool = False) -> Frame:
    """Start a journey: as a sub-journey of the one in hand, or suspending that."""
    talk, turn = scene.talk, scene.turn
    talk.visits += 1
    frame = Frame(visit=str(talk.visits), journey=slug, fields=fields, given=list(fields))
    if not inside:
        suspend(scene, quietly=is_aside(slug))
        talk.tasks.append([])
    talk.stack.append(frame)
    rung: Rung = "rules" if inside else turn.rung
    reason = "a sub-journey" if inside else turn.reason
    if not is_aside(slug):
        scene.world.emit("journey_start", {"journey": slug, "rung": rung, "reason": reason})
    move(scene, frame, scene.graph(frame).root, rung, reason)
    return frame


def suspend(scene: Scene, quietly: bool = False) -> None:
    for frame in [] if quietly else scene.talk.stack:
        update(scene, frame, "suspended")
    if len(scene.talk.tasks) > MAX_SUSPENDED:
        for frame in scene.talk.tasks.pop(0):
            close(scene, frame, "cancelled")


def move(scene: Scene, frame: Frame, to: str, rung: Rung, reason: str, **how: Any) -> None:
    step = {"from": frame.state or None, "to": to, "transition": None, "rung": rung, "reason": reason, **how}
    if frame.trail:
        frame.trail[-1].edge = step["transition"]
    report = update(scene, frame)
    report.steps.append(step)
    if to not in scene.graph(frame).states:
        return
    earlier = next(
        (index for index, passed in enumerate(frame.trail) if passed.state == to), len(frame.trail)
    )
    frame.trail[earlier:] = [Passed(state=to)]
    frame.state, frame.phase, frame.tries, frame.needs, frame.confirming = to, "enter", 0, "", False
    frame.length += 1
    report.passed.append(to)
    if f"{frame.visit}/{to}" not in scene.turn.replay:
        for name in scene.state(frame).forget:
            scene.turn.progress += frame.fields.pop(name, None) is not None
            frame.more.pop(name, None)
    scene.turn.reached.append((frame.journey, to))


def close(scene: Scene, frame: Frame, status: str) -> None:
    update(scene, frame, status)
    if not is_aside(frame.journey):
        scene.world.emit("journey_end", {"journey": frame.journey, "status": status})


def finish(scene: Scene, frame: Frame) -> None:
    """Complete the frame in hand, and return to its parent or to what it had suspended."""
    close(scene, scene.talk.stack.pop(), "completed")
    if not (parent := scene.talk.frame):
        return _next_task(scene, frame)
    shared = frame.fields.keys() & scene.graph(parent).fields.keys()
    parent.fields |= {name: frame.fields[name] for name in shared}
    parent.result = parent.results[parent.state] = {**frame.fields, "result": frame.result}
    parent.error, parent.phase = frame.error, "leave"


def cancel(scene: Scene, resume: bool = True) -> None:
    """Drop the journey in hand, with its sub-journeys. One that has done its deed counts as completed."""
    stack = scene.talk.stack
    for frame in reversed(stack):
        close(scene, frame, "completed" if frame.phase != "stuck" and scene.has_acted(frame) else "cancelled")
    _next_task(scene, stack[0]) if resume else scene.talk.tasks.pop()


def _next_task(scene: Scene, ended: Frame) -> None:
    scene.talk.tasks.pop()
    while scene.talk.frame and scene.talk.frame.phase == "stuck":
        cancel(scene, resume=False)
    if frame := scene.talk.frame:
        for each in scene.talk.stack:
            update(scene, each)
        if frame.phase == "wait":
            if not is_aside(ended.journey):
                scene.tell("resume", title=scene.graph(scene.talk.stack[0]).title)
            speech.repeat_question(scene, frame)


def get_stuck(scene: Scene, frame: Frame, problem: str) -> None:
    """Apologise, tell the operator and offer a person. Only a correction or a fresh start goes on from here."""
    frame.phase = "stuck"
    scene.world.alert(scene.place(frame) + problem)
    scene.tell("refused" if scene.turn.refused else "stuck")
    if scene.script.agent.handoff:
        scene.tell("offer_person")
