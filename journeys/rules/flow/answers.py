"""Applying commands to the journey in hand: its values, and the answer to its open question."""

from dataclasses import dataclass, replace

from journeys.rules import commands
from journeys.rules.commands import Command, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import edge_for
from journeys.rules.flow import (
    asides,
    buttons,
    consent,
    doubts,
    frames,
    open_states,
    replies,
    transitions,
    values,
)
from journeys.rules.questions import Question, open_question
from journeys.rules.state import Frame

BESIDE_THE_QUESTION = (commands.AskQuestion, commands.Repeat)


@dataclass(frozen=True)
class Reply:
    """The answer to the open question, whichever command carried it."""

    command: Command
    answer: bool | None = None  # to a yes-or-no question
    edge: int | None = None


def reply_in(
    context: Context, frame: Frame, question: Question, understanding: Understanding
) -> Reply | None:
    state = context.state(frame)
    for command in understanding.commands:
        if isinstance(command, commands.TakeTransition):
            if (command.journey, command.state) == (frame.journey, frame.state) and command.index is not None:
                is_yes_or_no = question.yes_or_no and not state.ask
                answers = [
                    each for each in (True, False) if is_yes_or_no and edge_for(state, each) == command.index
                ]
                yes_or_no = answers[0] if answers else None
                return Reply(command, yes_or_no, command.index)
        elif isinstance(command, commands.Agree | commands.Decline):
            answer = isinstance(command, commands.Agree)
            if frame.confirming or frame.needs:  # the question is code's own, so it has no transitions
                return Reply(command, answer)
            return Reply(command, answer, edge_for(state, answer))
        elif isinstance(command, commands.SetField) and question.yes_or_no and command.name == question.field:
            return Reply(command, bool(command.value))
    return None


def answer(context: Context, frame: Frame, understanding: Understanding, spoken_to: bool) -> None:
    """With `spoken_to`, something beside the journey, such as a guideline, has answered the message."""
    question = open_question(context)
    reply = reply_in(context, frame, question, understanding)
    slots = context.slots_in_play()
    graphs = [context.graph(each) for each in context.conversation.stack]
    given = values.gather(
        [each for each in understanding.commands if not reply or each != reply.command], slots, graphs
    )
    is_news = any(slots[name].value != value for name, value in given.values.items())
    if any(source.verified for source in given.sources.values()) or (reply and reply.command.source.verified):
        doubts.settle_the_journey(context)
    values.doubt(context, understanding.overlooked)
    corrected = values.store(context, given, question.field)
    corrected += values.clear(context, understanding.of(commands.ClearField))
    context.turn.amended = question.confirms and (is_news or bool(corrected))
    context.turn.unclear = given.unclear

    if corrected and values.go_back(context, corrected):
        return None
    if given.unclear and context.state(frame).kind != "open":
        name, options = next(iter(given.unclear.items()))
        return buttons.ask_which(context, buttons.for_values(context, slots[name], options))
    if frame.phase == "stuck":  # only a correction could have saved it
        return frames.cancel(context)
    if frame.phase != "wait":  # it was suspended on its way, and goes on from there
        return None
    if context.state(frame).waits_for_time:  # no question is open, and the timer starts again
        is_answered = spoken_to or given.values or understanding.complaint
        if is_answered:
            return None
        return asides.introduce(context, understanding)
    if context.state(frame).kind == "open" and not _is_for_code(reply, frame, is_news):
        return _pass_to_the_model(context, frame, reply)
    if understanding.complaint and question.field not in given.values:
        return replies.ask_again(context, frame)
    if understanding.has(commands.AskForChange) and not is_news:
        return context.tell("what_to_change")
    if context.turn.amended:  # the confirmation is asked again, with the new values
        frame.phase = "enter"
        return None
    if reply and reply.answer is not None:
        return _take_yes_or_no(context, frame, question, reply, understanding)
    understood = spoken_to or bool(understanding.commands)
    beside = (spoken_to or understanding.has(*BESIDE_THE_QUESTION)) and not (reply or given.values)
    if frame.needs and frame.needs in frame.fields:
        return _go_on_to_the_tool(frame)
    if frame.needs or frame.confirming or beside or not _move_on(context, frame, question, reply, given):
        apology = "be_sure" if question.confirms else "not_understood"
        if understood:
            apology = ""
        replies.ask_again(context, frame, apology, counts=not (beside or given.values))


def _is_for_code(reply: Reply | None, frame: Frame, is_news: bool) -> bool:
    """At an open state code acts on a yes to its own question, and on a transition. The rest is the model's."""
    if reply is None:
        return False
    if frame.confirming:
        return bool(reply.answer) and not is_news
    return reply.edge is not None


def _pass_to_the_model(context: Context, frame: Frame, reply: Reply | None) -> None:
    if frame.confirming and consent.came_before_the_question(context, frame) and reply:
        return replies.ask_again(context, frame, counts=False)
    open_states.drop_calls(context, frame, is_a_no=bool(reply and reply.answer is False))
    if consent.came_before_the_question(context, frame):
        context.turn.dropped = []
    return None


def _go_on_to_the_tool(frame: Frame) -> None:
    frame.phase = "enter"
    frame.anchor = frame.state


def _take_yes_or_no(
    context: Context, frame: Frame, question: Question, reply: Reply, understanding: Understanding
) -> None:
    source = reply.command.source
    if consent.came_before_the_question(context, frame):
        return replies.ask_again(context, frame, counts=False)
    if reply.answer and question.confirms:
        if not consent.is_a_yes(context, reply.command, understanding):
            return _ask_for_a_plain_yes(context, frame, understanding)
        if consent.question_has_changed(context, frame):
            return replies.wait(context, frame)
        if not source.verified:
            source = Source.AGREED
    if frame.confirming and not reply.answer:
        return _decline_the_call(context, frame)
    if frame.confirming:
        consent.accept_read_back(context, frame)
        return _go_on_to_the_tool(frame)
    if question.confirms and reply.answer:
        consent.accept_confirmation(context, frame)
    elif question.confirms and not source.verified:
        frames.keep_for_undo(context)
    if question.field:
        frame.set(question.field, reply.answer, source)
    if frame.needs:
        return _go_on_to_the_tool(frame)
    reply = replace(reply, command=replace(reply.command, source=source))
    can_move = question.field or reply.edge is not None
    if can_move and _move_on(context, frame, question, reply, values.Given()):
        return None
    if question.confirms and not reply.answer:  # the author drew no way to decline
        context.tell("cancelled")
        return frames.cancel(context)
    replies.ask_again(context, frame, "not_understood")


def _ask_for_a_plain_yes(context: Context, frame: Frame, understanding: Understanding) -> None:
    if understanding.has(*BESIDE_THE_QUESTION):
        replies.repeat_question(context, frame)
    else:
        context.tell("check_yes")
    context.turn.choices = buttons.yes_and_no(context)


def _decline_the_call(context: Context, frame: Frame) -> None:
    """After a no to a read-back: ask again for whatever was a guess. If nothing was, drop the journey."""
    unverified = consent.to_read_back(context, frame)
    askable = set(context.graph(frame).supplied(frame.state))
    for each in context.conversation.stack:
        askable |= {context.graph(each).states[passed.state].ask for passed in each.trail}
    names = [name for name in unverified if name in askable]
    cleared = values.clear(context, [commands.ClearField(Source.PARTIAL, name) for name in names])
    if cleared and values.go_back(context, cleared):
        return
    for each in context.conversation.stack:
        for position, passed in enumerate(each.trail):
            if passed.guessed and context.graph(each).states[passed.state].waits and not each.guessed:
                values.rewind(context, each, position, "the customer declined the call")
                context.turn.replay[each.here] = None
                return
    frames.keep_for_undo(context)
    context.tell("cancelled")
    frames.cancel(context)


def _move_on(
    context: Context, frame: Frame, question: Question, reply: Reply | None, given: values.Given
) -> bool:
    """Leave the state that waits, if the answer takes a transition."""
    state = context.state(frame)
    turn = context.turn
    meant = None
    if reply and reply.edge is not None:
        meant = transitions.Chosen(reply.edge, turn.rung, turn.reason, reply.command.source.verified)
    elif not state.ask:
        # "Shanghai" takes the `when` that leads to the tool which wants a city.
        graph = context.graph(frame)
        fed = [n for n in state.spoken if graph.supplied(state.next[n].to).keys() & given.values.keys()]
        if len(fed) == 1:
            meant = transitions.Chosen(fed[0], turn.rung, turn.reason, verified=False)
    if question.confirms and reply is None:
        return False
    chosen = transitions.choose(context, frame, meant)
    if chosen is None and (state.untimed or state.ask not in frame.fields):
        frame.forget(state.ask)  # a valid value that no transition takes
        return False
    answers = list(given.sources.values())
    if reply:
        answers.append(reply.command.source)
    frame.trail[-1].guessed = not any(source.verified for source in answers)
    transitions.assign(context, frame)
    transitions.follow(context, frame, chosen)
    return True
