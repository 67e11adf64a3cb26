"""Starting, moving and ending passes through journeys, and recording each move."""

from typing import Any

from journeys.rules.commands import Rung, Source
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import is_yes_or_no
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.flow import doubts, replies
from journeys.rules.state import Dropped, Frame, PassedState, Update

MAX_SUSPENDED = 5


def update(context: Context, frame: Frame, status: str = "active") -> Update:
    """What this turn reports about a frame, brought up to date."""
    updates = context.turn.updates
    if frame.visit not in updates:
        updates[frame.visit] = Update(journey=frame.journey)
    report = updates[frame.visit]
    report.status = status
    report.length = frame.length
    report.fields = dict(frame.fields)
    report.sources = {name: source for name, source in frame.sources.items() if name in frame.fields}
    return report


def begin(
    context: Context, slug: str, fields: dict[str, Any], sources: dict[str, Source], inside: bool = False
) -> Frame:
    """Start a journey: as a sub-journey of the one in hand, or suspending that."""
    conversation = context.conversation
    conversation.visits += 1
    frame = Frame(
        visit=str(conversation.visits), journey=slug, fields=fields, sources=sources, given=list(fields)
    )
    rung: Rung = "rules"
    reason = "a sub-journey"
    if not inside:
        suspend(context, quietly=is_hidden_journey(slug))
        conversation.tasks.append([])
        rung = context.turn.rung
        reason = context.turn.reason
    conversation.stack.append(frame)
    if not is_hidden_journey(slug):
        context.services.emit("journey_start", {"journey": slug, "rung": rung, "reason": reason})
    move(context, frame, context.graph(frame).root, rung, reason)
    return frame


def suspend(context: Context, quietly: bool = False) -> None:
    if not quietly:
        for frame in context.conversation.stack:
            update(context, frame, "suspended")
    if len(context.conversation.tasks) > MAX_SUSPENDED:
        for frame in context.conversation.tasks.pop(0):
            close(context, frame, "cancelled")


def move(context: Context, frame: Frame, to: str, rung: Rung, reason: str, **how: Any) -> None:
    step = {"from": frame.state or None, "to": to, "transition": None, "rung": rung, "reason": reason, **how}
    if frame.trail:
        frame.trail[-1].edge = step["transition"]
    report = update(context, frame)
    report.steps.append(step)
    if to not in context.graph(frame).states:
        return
    for index, passed in enumerate(frame.trail):
        if passed.state == to:  # the trail keeps no loops
            del frame.trail[index:]
            break
    frame.trail.append(PassedState(state=to))
    frame.arrive(to)
    report.passed.append(to)
    if frame.here not in context.turn.replay:
        for name in context.state(frame).forget:
            if name in frame.fields:
                context.turn.progress += 1
            frame.forget(name)
    context.turn.reached.append((frame.journey, to))


def close(context: Context, frame: Frame, status: str) -> None:
    update(context, frame, status)
    if not is_hidden_journey(frame.journey):
        context.services.emit("journey_end", {"journey": frame.journey, "status": status})


def finish(context: Context, frame: Frame) -> None:
    """Complete the frame in hand, and return to its parent or to what it had suspended."""
    close(context, context.conversation.stack.pop(), "completed")
    parent = context.frame
    if parent is None:
        return _resume(context, frame)
    result = {**frame.fields, "result": frame.result}
    unverified = doubts.behind(context, frame, [*frame.fields, "result"])
    here = parent.trail[-1]
    for passed in frame.trail:
        here.guessed |= passed.guessed
        here.doubts |= passed.doubts
        was_left = passed.timed_out and is_yes_or_no(context.graph(frame), passed.state)
        here.lacks_a_yes |= was_left or passed.lacks_a_yes
    if parent.looped is not None:
        parent.looped.append(result)
        parent.doubts.setdefault(f"results.{parent.state}", {}).update(unverified)
        parent.phase = "enter"
        return None
    for name in frame.fields.keys() & context.graph(parent).fields.keys():
        parent.set(name, frame.fields[name], frame.sources.get(name, Source.AUTHOR))
        doubts.record(parent.doubts, name, frame.doubts.get(name, {}))
    parent.keep_result(result, frame.error, unverified)
    parent.phase = "leave"


def keep_for_undo(context: Context) -> None:
    """Remember the values of the journey in hand, unless it has already changed something."""
    conversation = context.conversation
    root = conversation.stack[0]
    if is_hidden_journey(root.journey) or any(map(context.has_acted, conversation.stack)):
        return
    dropped = Dropped(journey=root.journey, fields={}, reply=conversation.replies)
    for frame in conversation.stack:
        derived = {name: Source.PARTIAL for name in frame.fields if frame.doubts.get(name)}
        dropped.fields |= frame.fields
        dropped.sources |= frame.sources | derived
    conversation.dropped = dropped


def cancel(context: Context, resume: bool = True) -> None:
    """Drop the journey in hand, with its sub-journeys. One that has changed something counts as completed."""
    stack = context.conversation.stack
    for frame in reversed(stack):
        done = frame.phase != "stuck" and context.has_acted(frame)
        outcome = "completed" if done else "cancelled"
        close(context, frame, outcome)
    if resume:
        _resume(context, stack[0])
    else:
        context.conversation.tasks.pop()


def _resume(context: Context, ended: Frame) -> None:
    conversation = context.conversation
    conversation.tasks.pop()
    context.turn.affirmed = False  # a yes in one journey is none in the next
    while context.frame and context.frame.phase == "stuck":
        cancel(context, resume=False)
    if (frame := context.frame) is None:
        return
    for each in conversation.stack:
        update(context, each)
    if frame.phase == "wait" and context.state(frame).waits_for_time:
        return
    if not is_hidden_journey(ended.journey) and (frame.phase == "wait" or frame.length > 1):
        context.tell("resume", title=context.graph(conversation.stack[0]).title)
    if frame.phase == "wait":
        replies.wait(context, frame)


def get_stuck(context: Context, frame: Frame, problem: object) -> None:
    """Apologise, tell the operator and offer a person. Only a correction or a fresh start goes on from here."""
    frame.phase = "stuck"
    frame.confirming = False
    context.report(frame, problem)
    phrase = "refused" if context.turn.refused else "stuck"
    context.tell(phrase)
    if context.release.agent.handoff:
        context.tell("offer_person")
