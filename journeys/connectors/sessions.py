"""A person's one open session at a connector. Locks are taken on the contact, and then on the run."""

import contextlib
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from core.errors import Conflict, NotFound, Refusal
from core.runs import status
from core.runs.models import UNFINISHED, Run, Status
from journeys import runs
from journeys.connectors.kinds import kind_of
from journeys.connectors.models import Connector, Contact, ContactSession
from journeys.models import Session
from journeys.rules.state import Conversation
from journeys.signals import refresh_inbox

MAX_NAME = 200
# A session keeps the version of the agent that it began with, and its budget, so it must not last for ever.
SILENCE = timedelta(days=1)
SILENCE_IN_A_JOURNEY = timedelta(days=7)


def locked_contact(connector: Connector, person: str) -> Contact:
    customer = connector.customer(person)
    if len(customer) > MAX_NAME:
        raise Refusal(f"A person's id may have at most {MAX_NAME - len(connector.slug) - 1} characters here.")
    contacts = Contact.objects.select_for_update(no_key=True)
    return contacts.get_or_create(customer=customer, defaults={"connector": connector, "person": person})[0]


def open_runs(**whose: Any) -> list[UUID]:
    unfinished = ContactSession.objects.filter(run__status__in=UNFINISHED, **whose)
    return list(unfinished.values_list("run", flat=True))


def current(contact: Contact) -> Run | None:
    """Their open session, locked. One that has been idle for too long is ended."""
    for run_id in open_runs(contact=contact):
        with contextlib.suppress(NotFound):  # it is being erased
            run = status.lock(run_id)
            if run.finished:
                continue
            if run.subject == contact.connector.agent.slug and not _has_lapsed(run):
                return run
            status.set_finished(run, Status.CANCELLED)
    return None


def _has_lapsed(run: Run) -> bool:
    silence = timezone.now() - run.updated_at
    if silence < SILENCE:
        return False
    conversation = Conversation.model_validate(run.state)
    if _is_at_work(run, conversation):
        return False
    return silence > SILENCE_IN_A_JOURNEY or not conversation.tasks


def _is_at_work(run: Run, conversation: Conversation) -> bool:
    """Whether something is still to come from our side: a turn, a timer, a tool's result or an operator."""
    return bool(run.status != Status.WAITING or run.wake_at or conversation.pending or conversation.handoff)


def begin(contact: Contact, owner: str = "", **arguments: Any) -> Run:
    connector = contact.connector
    owner = owner or f"connector:{connector.slug}"
    run = runs.start(connector.agent.slug, owner=owner, customer=contact.customer, **arguments)
    ContactSession.objects.create(run=run, contact=contact)
    return run


@transaction.atomic
def open_for(connector: Connector, person: str, owner: str, **arguments: Any) -> Run:
    """Open a session for someone who has not asked for one. It takes the place of one that is idle."""
    contact = locked_contact(connector, person)
    if contact.opted_out:
        raise Conflict("They have opted out of messages.")
    contact.place = kind_of(connector).default_place(person, contact.place)
    contact.save(update_fields=["place"])
    if run := current(contact):
        conversation = Conversation.model_validate(run.state)
        if conversation.tasks or _is_at_work(run, conversation):
            message = "They are in the middle of a conversation. Write in that session, or cancel it first."
            raise Conflict(message, {"session": str(run.id)})
        status.set_finished(run, Status.CANCELLED)
    return begin(contact, owner, **arguments)


def cancel(run_ids: Iterable[UUID]) -> None:
    """End sessions whose replies can no longer be delivered, so that no operator writes to nobody."""
    for run_id in run_ids:
        with contextlib.suppress(NotFound), transaction.atomic():
            if not (run := status.lock(run_id)).finished:
                status.set_finished(run, Status.CANCELLED)


def alert(run_id: UUID, problem: str) -> None:
    """Tell operators: in the conversation, in the inbox's list and by the webhook `run.attention`."""
    with contextlib.suppress(NotFound), transaction.atomic():
        run = status.lock(run_id)
        if not run.finished:
            status.note(run, status="error", error=problem)
            status.save(run)
        Session.objects.filter(pk=run_id).update(attention=problem)
        status.needs_person.send(Run, run=run, reason=problem)
        transaction.on_commit(refresh_inbox)


def withdraw_alert(run_id: UUID, beginning: str) -> None:
    if Session.objects.filter(pk=run_id, attention__startswith=beginning).update(attention=""):
        refresh_inbox()
