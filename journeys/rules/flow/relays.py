"""Putting a child run's call to the customer, while the conversation waits for that run."""

from journeys.rules import commands
from journeys.rules.commands import Understanding
from journeys.rules.context import Context
from journeys.rules.flow import buttons, consent, replies
from journeys.rules.state import Saying

OBJECTIONS = (
    commands.Decline,
    commands.AskForChange,
    commands.ClearField,
    commands.Cancel,
    commands.StartOver,
    commands.AskForPerson,
)


def ask(context: Context) -> None:
    relay = context.conversation.relays[0]
    if relay.asked_in is None:
        relay.asked_in = context.conversation.replies
    if relay.question:
        context.turn.sayings.append(Saying(text=relay.question))
    else:
        context.tell(
            "go_ahead", what=replies.with_details(context, relay.tool.replace("_", " "), relay.arguments)
        )
    context.turn.choices = buttons.yes_and_no(context)


def answer(context: Context, understanding: Understanding) -> bool:
    """Pass the customer's yes or no on to the run that asked. If it was neither, ask again and return False."""
    relay = context.conversation.relays[0]
    seen = context.turn.seen
    yes = next(iter(understanding.of(commands.Agree)), None)
    objects = understanding.has(commands.SetField, *OBJECTIONS)
    if (seen is not None and seen <= (relay.asked_in or 0)) or not (yes or objects):
        ask(context)
        return False
    if yes and not objects and not consent.is_a_yes(context, yes, understanding):
        context.tell("check_yes")
        context.turn.choices = buttons.yes_and_no(context)
        return False
    context.services.answer_child(context.conversation.relays.pop(0), agreed=not objects)
    return True
