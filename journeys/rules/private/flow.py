"""What sensitive fields change in a turn: code alone sets them, and asks again for those whose values are gone."""

from core.private.placeholders import found_in
from journeys.rules.commands import (
    Command,
    Refusal,
    SetField,
    Source,
    StartJourney,
    UnclearValue,
    Understanding,
)
from journeys.rules.context import Context
from journeys.rules.flow import values
from journeys.rules.questions import Question, open_question
from journeys.rules.understanding import local
from journeys.rules.understanding.opening_values import read_opening, values_in


def asks_for_a_sensitive_value(context: Context) -> bool:
    frame = context.frame
    if not (frame and context.release.sensitive_fields) or context.conversation.handoff:
        return False
    return (frame.journey, open_question(context).field) in context.release.sensitive_fields


def leave_to_code(context: Context, question: Question, understanding: Understanding) -> None:
    """Put what code reads for sensitive fields in place of whatever the model set them to."""
    names = {name for _, name in context.release.sensitive_fields}

    def is_sensitive(command: Command) -> bool:
        if not (isinstance(command, SetField | UnclearValue) and command.name in names):
            return False
        slots = context.opening_slots(command.journey) if command.journey else context.slots_in_play()
        return command.name in slots and slots[command.name].field.sensitive

    if names and understanding.rung == "model":
        others = [each for each in understanding.commands if not is_sensitive(each)]
        understanding.commands = others + list(filter(is_sensitive, _read(context, question, understanding)))
        # The third word of a refused command is the name of its field.
        understanding.refused = [
            each for each in understanding.refused if not names.intersection(each.command.split()[2:3])
        ]
    is_a_try = asks_for_a_sensitive_value(context) and found_in(context.turn.text)
    if is_a_try and not (understanding.commands or understanding.complaint):
        why = "the reply is not a value that the field takes"
        understanding.refused.append(Refusal(f"set {question.field}", why, "invalid"))


def _read(context: Context, question: Question, understanding: Understanding) -> list[Command]:
    found: list[Command] = []
    for start in understanding.of(StartJourney):
        found += read_opening(context, start.journey, context.turn.text).commands
    if frame := context.frame:
        found += values_in(local.Reader(context, frame, question).reading, Source.PARTIAL)
    return found


def ask_again_for_dropped(context: Context) -> None:
    """In a fork, after an undo or after a week, a field may hold a placeholder that stands for nothing."""
    conversation = context.conversation
    dropped = set(conversation.dropped_placeholders)
    if not (dropped and context.frame):
        return
    needed: set[str] = set()
    for frame in conversation.stack:
        graph = context.graph(frame)
        starts = [frame.state]
        if frame.phase == "leave":
            starts = [edge.to for edge in context.state(frame).next]
        for state in graph.reachable(starts, lambda name: True):
            needed |= graph.arguments_use(state) | graph.tests(state)
            if inner := graph.others.get(graph.states[state].journey):
                needed |= inner.fields.keys()
    gone = set()
    for frame in conversation.stack:
        for name in needed & frame.fields.keys():
            if dropped & found_in(frame.fields[name]):
                frame.forget(name)
                gone.add(name)
    if gone and values.go_back(context, sorted(gone)):
        context.turn.sayings = []
        context.turn.choices = []
        context.tell("not_kept")
