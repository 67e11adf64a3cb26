"""Refusing the commands that are not legal now, and the values that their fields do not take."""

from journeys.rules import commands
from journeys.rules.commands import Command, Refusal, Understanding
from journeys.rules.context import Context
from journeys.rules.fields import never_a_yes, problem_with
from journeys.rules.questions import Question

UNDO_WITHIN = 3  # replies


def why_illegal(context: Context, question: Question, kind: type[Command]) -> str:
    conversation = context.conversation
    dropped = conversation.dropped
    if kind in (commands.Agree, commands.Decline) and not question.yes_or_no:
        return "no yes-or-no question is open"
    if kind is commands.AskForChange and not question.confirms:
        return "nothing is being confirmed"
    if kind in (commands.Cancel, commands.StartOver) and not context.frame:
        return "no journey is open"
    if kind is commands.AskForPerson and not context.release.agent.handoff:
        return "this agent does not hand off"
    if kind is commands.Undo and not (dropped and conversation.replies - dropped.reply <= UNDO_WITHIN):
        return "nothing has just been dropped"
    if kind is commands.Repeat and not conversation.history:
        return "nothing has been said yet"
    return ""


def check(context: Context, question: Question, understanding: Understanding) -> None:
    """Move each command that cannot stand to `refused`, with the reason."""
    legal: list[Command] = []
    for command in understanding.commands:
        if refusal := _refusal(context, question, command):
            understanding.refused.append(refusal)
        elif command not in legal:
            legal.append(command)
    understanding.commands = legal


def _refusal(context: Context, question: Question, command: Command) -> Refusal | None:
    if why := why_illegal(context, question, type(command)):
        return Refusal(str(command), why)
    is_a_guessed_yes = question.confirms and _is_agreement(question, command) and not command.source.verified
    if is_a_guessed_yes and never_a_yes(context.turn.text, context.locale):
        return Refusal(str(command), "a question or a polite refusal is never a yes")
    if not isinstance(command, commands.SetField | commands.UnclearValue | commands.ClearField):
        return None
    journey = getattr(command, "journey", "")
    slots = context.opening_slots(journey) if journey else context.slots_in_play()
    slot = slots.get(command.name)
    if slot is None:
        return Refusal(str(command), "there is no such field to set now")
    if isinstance(command, commands.ClearField):
        if slot.value is None:
            return Refusal(str(command), "the field is not set")
        return None
    values = [command.value] if isinstance(command, commands.SetField) else command.values
    problems = [problem_with(slot, value, context.today) for value in values]
    if all(problems) and (problem := problems[0]):
        return Refusal(str(command), str(problem), problem.phrase, problem.limit)
    return None


def _is_agreement(question: Question, command: Command) -> bool:
    is_true = (
        isinstance(command, commands.SetField) and command.name == question.field and command.value is True
    )
    return is_true or isinstance(command, commands.Agree)
