"""Applying a message's commands, which leaves the frames ready to be walked."""

from dataclasses import replace

from journeys.rules import commands
from journeys.rules.commands import Command, Source, Understanding
from journeys.rules.context import AuthorsError, Context
from journeys.rules.definition.release import OWN_TOOLS, guideline_journey_slug, is_hidden_journey
from journeys.rules.flow import answers, asides, buttons, frames, replies, values
from journeys.rules.state import Frame

MOVES = (
    commands.SetField,
    commands.ClearField,
    commands.UnclearValue,
    commands.TakeTransition,
    commands.Agree,
    commands.Decline,
)


def apply(context: Context, understanding: Understanding) -> None:
    conversation = context.conversation
    for command in understanding.of(commands.TakeTransition):
        context.turn.holds[f"{command.journey}/{command.state}"] = command.index
    with_tools, spoken_to = asides.respond(context, understanding)
    if complaint := understanding.complaint:
        if complaint.limit is not None:
            context.tell("invalid")
        context.tell(complaint.phrase, limit=complaint.limit)
    for_this_journey = [each for each in understanding.commands if not _journey_of(each)]
    in_hand = replace(understanding, commands=for_this_journey)
    stops = understanding.has(commands.Cancel, commands.StartOver, commands.AskForPerson)
    if context.frame and context.frame.phase == "stuck" and not (stops or in_hand.has(*MOVES)):
        frames.cancel(context, resume=False)
    try:
        if not with_tools or in_hand.has(*MOVES, commands.StartJourney) or stops:
            _dispatch(context, understanding, in_hand, spoken_to)
    except AuthorsError as error:
        assert context.frame
        frames.get_stuck(context, context.frame, error)
    if spoken_to or understanding.commands:
        conversation.misses = 0
    else:
        conversation.misses += 1
    for number in reversed(with_tools):
        _start(context, guideline_journey_slug(number), Source.SIMILARITY, understanding)


def _journey_of(command: Command) -> str:
    """The journey that a value is for, if the same message starts it."""
    if isinstance(command, commands.SetField | commands.UnclearValue):
        return command.journey
    return ""


def _dispatch(
    context: Context, understanding: Understanding, in_hand: Understanding, spoken_to: bool
) -> None:
    starts = understanding.of(commands.StartJourney)
    frame = context.frame
    if understanding.has(commands.AskForPerson):
        context.tell("handoff")
        return context.services.hand_off("The customer asked for a person.")
    if understanding.has(commands.Undo):
        return _undo(context, understanding.of(commands.Undo)[0].source)
    unclear = understanding.of(commands.UnclearJourney)
    for_tools = not (starts or unclear or spoken_to) and _is_for_own_tools(context, understanding)
    if frame and understanding.has(commands.Cancel, commands.StartOver):
        _stop(context, understanding, resume=not (starts or unclear))
    elif frame and not (starts or unclear or for_tools):
        answers.answer(context, frame, in_hand, spoken_to)
    elif frame and in_hand.has(*MOVES):
        # The journey in hand takes its answer, and says nothing until it is resumed.
        said = list(context.turn.sayings)
        answers.answer(context, frame, in_hand, spoken_to)
        context.turn.sayings = said
        context.turn.choices = []
    elif not (starts or unclear or spoken_to or for_tools):
        asides.introduce(context, understanding)
    if unclear and not starts:
        buttons.ask_which(context, buttons.for_journeys(context, unclear[0].journeys, context.turn.text))
    for command in reversed(starts):  # the first that was asked for ends up in hand
        _start(context, command.journey, command.source, understanding)
    if for_tools:
        frames.begin(context, OWN_TOOLS, {}, {})


def _is_for_own_tools(context: Context, understanding: Understanding) -> bool:
    frame = context.frame
    if not context.leaves_questions_to_tools or (frame and context.state(frame).kind == "open"):
        return False
    if frame:
        return understanding.has(commands.AskQuestion)
    return not (understanding.complaint or understanding.has(commands.Repeat))


def _stop(context: Context, understanding: Understanding, resume: bool) -> None:
    stack = context.conversation.stack
    root = stack[0]
    acted = any(map(context.has_acted, stack))
    frames.keep_for_undo(context)
    if understanding.has(commands.StartOver) and not acted and not is_hidden_journey(root.journey):
        context.tell("afresh")
        frames.cancel(context, resume=False)
        restarted = frames.begin(context, root.journey, {}, {})
        restarted.guessed = not understanding.commands[0].source.verified
        return
    phrase = "too_late_to_stop" if acted else "cancelled"
    context.tell(phrase)
    if acted and resume and len(context.conversation.tasks) == 1:
        context.turn.choices = buttons.for_person(context)
    frames.cancel(context, resume)


def _undo(context: Context, source: Source) -> None:
    dropped = context.conversation.dropped
    assert dropped
    context.conversation.dropped = None
    context.tell("restored")
    restored: list[Command] = [
        commands.SetField(dropped.sources.get(name, Source.AUTHOR), name, value, dropped.journey)
        for name, value in dropped.fields.items()
    ]
    _start(context, dropped.journey, source, Understanding("rules", "", restored))
    assert context.frame
    context.frame.guessed = True  # whatever it goes on to do is put to the customer first


def _start(context: Context, slug: str, source: Source, understanding: Understanding) -> None:
    conversation = context.conversation
    graph = context.release.graphs[slug]
    slots = context.opening_slots(slug)
    own = [each for each in understanding.commands if _journey_of(each) == slug]
    frame = context.frame
    is_spent = frame and (
        conversation.stack[0].journey == slug or frame.phase == "stuck" or is_hidden_journey(frame.journey)
    )
    if is_spent and not is_hidden_journey(slug):
        frames.cancel(context, resume=False)
    if suspended := next((task for task in conversation.tasks if task[0].journey == slug), None):
        return _resume(context, suspended, own)
    given = values.gather([each for each in own if getattr(each, "name", "") in slots], slots, [graph])
    if frame and is_hidden_journey(slug):  # a guideline's tools take what the journey in hand knows
        given.values = {name: frame.fields[name] for name in slots if name in frame.fields} | given.values
        given.sources = dict.fromkeys(given.values, Source.PARTIAL) | given.sources
    fields = {name: value for name, value in given.values.items() if name in graph.fields}
    started = frames.begin(context, slug, fields, given.sources)
    started.guessed = not source.verified
    started.more = given.more
    started.carried = {name: value for name, value in given.values.items() if name not in fields}
    context.turn.unclear = given.unclear


def _resume(context: Context, task: list[Frame], own: list[Command]) -> None:
    context.conversation.tasks.remove(task)
    frames.suspend(context)
    context.conversation.tasks.append(task)
    frame = task[-1]
    slots = context.slots_in_play()
    given = [each for each in own if getattr(each, "name", "") in slots]
    if frame.phase == "wait" and not given:
        replies.wait(context, frame)
    else:
        frame.asked.reply = context.conversation.replies
        answers.answer(context, frame, Understanding("rules", "", given), spoken_to=True)
