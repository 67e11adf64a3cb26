"""One turn: understand the message, check the commands, apply them, and walk until something waits."""

from journeys.rules import commands, history, language, transcript
from journeys.rules.commands import Refusal, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.flow import (
    apply,
    asides,
    batches,
    buttons,
    frames,
    handoffs,
    relays,
    replies,
    timers,
    walk,
)
from journeys.rules.private import flow as private
from journeys.rules.questions import open_question
from journeys.rules.state import Line
from journeys.rules.understanding import checks, router


def hear(context: Context, pressed: list[str]) -> None:
    """Act on this turn's message, or on a press of the buttons with these ids. `reply` ends the turn."""
    act(context, understand(context, pressed))


def understand(context: Context, pressed: list[str]) -> Understanding:
    """The legal commands in this turn's message, or in the buttons with these ids."""
    conversation = context.conversation
    question = open_question(context)
    choices = [choice for choice in conversation.choices if choice.id in pressed]
    if len(choices) < len(pressed):
        understanding = Understanding(
            "rules", "a button", refused=[Refusal("press", "it is not on offer", "stale")]
        )
    elif choices:
        understanding = router.understand_buttons(context, question, choices)
    else:
        conversation.language = language.detect(context.turn.text, conversation.language)
        understanding = router.understand(context, question)
    private.leave_to_code(context, question, understanding)
    checks.check(context, question, understanding)
    context.turn.rung = understanding.rung
    context.turn.reason = understanding.reason
    return understanding


def act(context: Context, understanding: Understanding) -> None:
    context.services.record(understanding)
    apply.apply(context, understanding)
    carry_on(context)


def carry_on(context: Context) -> None:
    """Walk. A turn whose tool had to wait comes back here."""
    private.ask_again_for_dropped(context)
    walk.walk(context)
    question = open_question(context)
    turn = context.turn
    if question.field in turn.unclear and turn.sayings and not turn.choices:
        turn.sayings.pop()
        slot = context.slots_in_play()[question.field]
        buttons.ask_which(context, buttons.for_values(context, slot, turn.unclear[question.field]))
    asides.after_the_walk(context)
    if not (turn.sayings or turn.cue or context.conversation.handoff):
        context.tell("done")


def fire_timer(context: Context, marks: list[float]) -> bool:
    """Act on the first of these lengths of silence at which something happens. False if nothing does."""
    context.turn.cue = "They have not written for a while."
    return any(timers.expire(context, mark) for mark in marks)


def withdraws(context: Context, understanding: Understanding) -> bool:
    """Take back the call that waits for an operator, if the customer now objects to it."""
    conversation = context.conversation
    frame = context.frame
    slots = context.slots_in_play()
    changes = any(
        not each.journey and slots[each.name].value != each.value
        for each in understanding.of(commands.SetField)
    )
    if not (frame and conversation.pending and (changes or understanding.has(*relays.OBJECTIONS))):
        return False
    if not context.services.withdraw():
        return False
    conversation.pending = None
    conversation.answered = False
    frame.phase = "wait"
    frame.confirming = True
    if frame.batch:
        batches.reopen(frame.batch)
    return True


def hand_back(context: Context) -> None:
    """An operator has left: ask the open question afresh, or go on from the handoff."""
    if frame := context.frame:
        frame.tries = 0
        if frame.phase == "wait":
            replies.take_up(context, frame)
    carry_on(context)


def go_on_without_a_person(context: Context) -> None:
    handoffs.go_on_without(context)
    walk.walk(context)
    if not context.turn.sayings:
        context.tell("done")


def reply(context: Context) -> str:
    """End the turn with one reply for all that it has to say."""
    text = context.services.write_reply()
    _close(context, text)
    return text


def _close(context: Context, reply: str) -> None:
    """Remember the turn, and settle the buttons under its reply."""
    conversation = context.conversation
    turn = context.turn
    conversation.choices = buttons.current(context)
    for frame in conversation.stack:
        frames.update(context, frame)
    lines = [] if turn.replies else [Line(role="customer", text=turn.text)]
    lines += [Line(role="tool", text=result.text) for result in turn.results]
    for line in [*lines, Line(role="agent", text=reply)]:
        history.remember(conversation, line, context.history_tokens)
    for update in turn.updates.values():
        if update.status == "completed" and not is_hidden_journey(update.journey):
            history.note_finished(conversation, context.release.graphs[update.journey].title, update.fields)
    transcript.add_reply(context, reply)
    # A goodbye that a timer says does not finish what the customer left.
    conversation.unfinished = (conversation.unfinished and bool(turn.cue)) or _is_unfinished(context)
    conversation.replies += 1
    turn.results = []
    turn.results_transcribed = 0


def _is_unfinished(context: Context) -> bool:
    """A last "Anything else?" after a tool's answer leaves a journey open, but nothing undone."""
    stack = context.conversation.stack
    frame = context.frame
    if frame is None:
        return context.conversation.misses > 0
    question = open_question(context)
    if frame.phase == "stuck" or question.confirms:
        return True
    if not question.is_open or any(map(context.has_acted, stack)):
        return False
    state = context.state(frame)
    return bool(frame.needs or state.ask or state.fills) or not any(each.results for each in stack)
