"""While a customer waits for a person: they may take the request back, or leave an address."""

import re

from journeys.rules import fields
from journeys.rules.context import Context
from journeys.rules.definition.schema import Field
from journeys.rules.flow import frames, replies
from journeys.rules.state import TAKEN, Conversation

ADDRESSES = [fields.Slot("email", Field(type="email")), fields.Slot("phone", Field(type="phone"))]
# An agent with no region cannot check a national number, but a person can dial it.
DIALLED = re.compile(r"\(?\d(?:[ ().-]{0,2}\d){6,14}")


def is_waiting(conversation: Conversation) -> bool:
    return conversation.handoff not in ("", TAKEN)


def takes_it_back(context: Context, pressed: list[str]) -> bool:
    """Only a button or a message that says nothing else. "Cancel my order" is for the operator to read."""
    offered = [choice for choice in context.conversation.choices if "withdraw" in choice.action]
    text = context.turn.text
    if pressed:
        return any(choice.id in pressed for choice in offered)
    if any(fields.flat(choice.label) == fields.flat(text) for choice in offered):
        return True
    return fields.read_request(text, context.locale) == fields.Request("cancel", whole=True)


def go_on_without(context: Context) -> None:
    """A journey that sent for a person stops: what comes after its handoff is for an operator to let happen."""
    if not context.conversation.gave_address:  # else someone is still to get back to them
        context.tell("no_person")
    frame = context.frame
    if frame is None:
        return
    if frame.phase == "stuck" or context.state(frame).kind == "handoff":
        context.tell("cancelled")
        frames.cancel(context)
    elif frame.phase == "wait" and (frame.confirming or context.state(frame).kind != "open"):
        frame.tries = 0
        replies.take_up(context, frame)


def ask_for_an_address(context: Context) -> None:
    """But not for one that the agent masks, since no operator could read it."""
    context.conversation.asked_for_address = True
    context.tell("nobody_free")
    if usable := [slot.name for slot in ADDRESSES if slot.name not in context.release.agent.mask]:
        context.tell("leave_address", ways=[context.phrase(f"way_{name}") for name in usable])


def address_in(context: Context) -> str:
    text = context.turn.text.strip()
    reading = fields.read_message(text, ADDRESSES, context.locale)
    found = [str(value) for each in reading.found for value in each.values]
    if not found and DIALLED.fullmatch(text):
        return text
    return ", ".join(found[:3])
