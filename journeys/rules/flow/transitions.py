"""Choosing the transition that leaves a state, and taking it."""

from dataclasses import dataclass

from core.templating import TemplateError
from journeys.rules.commands import Rung, Source
from journeys.rules.context import Context
from journeys.rules.definition.graph import references
from journeys.rules.definition.schema import END
from journeys.rules.fields import coerce
from journeys.rules.flow import doubts, frames, missing_numbers
from journeys.rules.state import Asked, Frame
from journeys.rules.understanding import forks

MAX_ENTRIES = 10  # of one state in one turn
MAX_MOVES = 5000


@dataclass(slots=True)
class Chosen:
    index: int
    rung: Rung
    reason: str
    verified: bool = True


def earlier_choice(context: Context, frame: Frame) -> Chosen | None:
    """How this state was left before the correction that is being walked through."""
    index = context.turn.replay.get(frame.here)
    if index is None or index not in context.state(frame).spoken:
        return None
    return Chosen(index, "rules", "the earlier answer still holds", frame.here not in context.turn.guesses)


def _judged(context: Context, frame: Frame) -> Chosen | None:
    """Which `when` holds at a state that does not wait for the customer."""
    called = context.turn.has_called_in(frame)
    if not called and (earlier := earlier_choice(context, frame)):
        return earlier
    command = forks.judge(context, frame, after_a_call=called)
    if command is None or command.index is None:
        return None
    if command.source == Source.MODEL:
        return Chosen(command.index, "model", "the model judged it", verified=False)
    return Chosen(
        command.index, "matching", "the message is like the transition's examples", command.source.verified
    )


def choose(context: Context, frame: Frame, meant: Chosen | None = None) -> Chosen | None:
    """The first transition that fits, else the default. `meant` is the one that the customer's answer means."""
    chosen = _first_that_fits(context, frame, meant)
    if chosen:
        missing_numbers.check(context, frame, chosen.index)
    return chosen


def _first_that_fits(context: Context, frame: Frame, meant: Chosen | None) -> Chosen | None:
    state = context.state(frame)
    ready = not state.ask or frame.fields.get(state.ask) is not None
    spoken = state.spoken
    unjudged = not state.waits or bool(state.fills and not meant and state.default is None)
    passed_over = False  # a `when` was taken not to hold, and nobody has verified that
    for index, edge in state.untimed.items():
        if index in spoken or (meant and meant.index == index):
            if unjudged:
                meant = _judged(context, frame)
                unjudged = False
            if meant and meant.index == index and context.holds(edge.if_, frame):
                return meant
            passed_over |= not state.waits
        elif edge.if_ and ready and context.holds(edge.if_, frame):
            return Chosen(index, "rules", f"if {edge.if_}", not passed_over)
    if not ready or state.default is None:
        return None
    reason = "the only way on" if len(state.untimed) == 1 else "the default"
    return Chosen(state.default, "rules", reason, not passed_over)


def follow(context: Context, frame: Frame, chosen: Chosen | None) -> None:
    """Take a transition; with none, the journey ends."""
    state = context.state(frame)
    passed = frame.trail[-1]
    if (chosen and not chosen.verified) or doubts.behind(context, frame, [state.ask, *state.fills]):
        passed.guessed = True
    passed.doubts |= doubts.behind(context, frame, context.graph(frame).tests(frame.state))
    if frame.phase == "wait":
        frame.anchor = frame.state
        frame.asked = Asked()
        frame.shown = {}
    target = state.next[chosen.index].to if chosen else END
    if chosen:
        frames.move(context, frame, target, chosen.rung, chosen.reason, transition=chosen.index)
    if target == END:
        frames.finish(context, frame)
    else:
        _cut_off_a_loop(context, frame)


def _cut_off_a_loop(context: Context, frame: Frame) -> None:
    turn = context.turn
    here = frame.here
    count, progress = turn.entries.get(here, (0, -1))
    turn.entries[here] = (count + 1, turn.progress)
    if count < MAX_ENTRIES and progress != turn.progress and len(turn.reached) <= MAX_MOVES:
        return
    state = context.state(frame)
    if state.waits and not state.handoff:
        for name in [state.ask, *state.fills]:  # skipping it led nowhere, so it is asked
            frame.forget(name)
    else:
        turn.sayings = list({saying.model_dump_json(): saying for saying in turn.sayings}.values())
        frames.get_stuck(context, frame, "a loop that never waits for the customer was cut off")


def assign(context: Context, frame: Frame) -> None:
    """Apply a state's `set` as it is left: to a field of that name, or else to a variable."""
    for name, template in context.state(frame).set_.items():
        fields = context.graph(frame).fields
        before = context.names(frame)
        value = context.fill(template, frame)
        unverified = doubts.behind(context, frame, references(template)) | doubts.behind_the_way(context)
        if doubts.took_a_guessed_branch(context):
            unverified[name] = value
        if name not in fields:
            if name in context.fixed_variables and context.variables.get(name) not in (None, value):
                raise TemplateError(f"the variable '{name}' is set, and cannot be changed")
            context.set_variable(name, value)
            doubts.record(context.conversation.doubts, f"variables.{name}", unverified)
        elif (value := coerce(fields[name], value)) is None:
            frame.forget(name)
        else:
            frame.set(name, value, Source.AUTHOR)
            doubts.record(frame.doubts, name, unverified)
        if context.names(frame) != before:
            context.turn.progress += 1
