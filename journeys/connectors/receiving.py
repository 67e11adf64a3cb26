"""Taking what a service has sent. A message's text goes to its session, and is kept nowhere else."""

import uuid
from dataclasses import replace

from django.conf import settings
from django.db import transaction

from core.runs.models import Run
from journeys import runs
from journeys.connectors import layout, queueing, sessions
from journeys.connectors.messages import Incoming, Undelivered
from journeys.connectors.models import Arrival, Connector, Contact, Reply
from journeys.connectors.sending import NOT_DELIVERED, message_of
from journeys.models import Session


@transaction.atomic
def take(connector: Connector, item: Incoming | Undelivered) -> None:
    """Act once, however often it is delivered."""
    if isinstance(item, Undelivered):
        return _report(connector, item)
    if item.overheard and not _talks_there(connector, item):
        return None
    arrival = _first_arrival(connector, item)
    if arrival is None:
        return None
    contact = sessions.locked_contact(connector, item.person)
    Arrival.objects.filter(id=arrival.id).update(contact=contact, place=item.place)
    return _hear(contact, item, arrival.id)


def _first_arrival(connector: Connector, item: Incoming | Undelivered) -> Arrival | None:
    # An app may number each person's messages from 1.
    name = repr((connector.pk, connector.slug, item.person, item.id))
    arrival, is_new = Arrival.objects.get_or_create(
        id=uuid.uuid5(uuid.NAMESPACE_URL, name), connector=connector
    )
    return arrival if is_new else None


def _talks_there(connector: Connector, item: Incoming) -> bool:
    return Arrival.objects.filter(
        contact__customer=connector.customer(item.person), place=item.place
    ).exists()


def _report(connector: Connector, item: Undelivered) -> None:
    last = Reply.objects.filter(contact__customer=connector.customer(item.person)).order_by("id").last()
    if last and _first_arrival(connector, item):
        sessions.alert(last.run_id, f"{NOT_DELIVERED}: {item.reason}")


def _hear(contact: Contact, item: Incoming, input_id: uuid.UUID) -> None:
    run = sessions.current(contact)
    # After a private message, what an operator or a tool says later is not for a channel that others read.
    stays_private = run and item.place.get("shared") and not contact.place.get("shared")
    if not stays_private:
        contact.place = item.place
    only_opts_in = contact.opted_out and item.command == "start"
    if item.command == "stop":
        contact.opted_out = True
    elif item.command == "start" or item.opts_in:
        contact.opted_out = False
    contact.save(update_fields=["place", "opted_out"])
    if only_opts_in:
        return
    run = run or sessions.begin(contact)
    if item.command == "greet":
        queueing.greet(contact, run, item)
    else:
        _pass_on(contact, run, item, input_id)


def _pass_on(contact: Contact, run: Run, item: Incoming, input_id: uuid.UUID) -> None:
    if len(item.text) > settings.REPERTORY_MAX_MESSAGE_CHARACTERS:
        item = replace(item, text="", attachment="text over the length limit")
    elif not (item.text.strip() or item.choices):
        item = replace(item, text="", attachment=item.attachment or "empty message")
    replies = Reply.objects.filter(contact=contact, run=run).exclude(event=None).order_by("-id")
    pressed = [each.removeprefix(layout.button_prefix(str(run.id))) for each in item.choices]
    # It takes a button to have seen it, but a list's number may have been meant for an earlier list.
    latest = replies.first()
    is_behind = not pressed and latest is not None and not latest.may_have_arrived
    if not (pressed or item.attachment) and latest and run.session.mode != Session.Mode.OPERATOR:
        pressed = _named_in(item.text, next((each for each in replies[:20] if each.may_have_arrived), None))
    if pressed:
        runs.send(
            run.id, choice=pressed if len(pressed) > 1 else pressed[0], id=input_id, is_behind=is_behind
        )
    else:
        runs.send(run.id, item.text, id=input_id, attachment=item.attachment, is_behind=is_behind)


def _named_in(text: str, shown: Reply | None) -> list[str]:
    """The ids of the choices that a text names: by their markers in the last list, or by an id itself."""
    if shown is None:
        return []
    choices = message_of(shown).choices
    named = layout.picked(text, choices, layout.Wording(**shown.wording).style)
    return [choice.id for choice in named or [each for each in choices if each.id == text]]
