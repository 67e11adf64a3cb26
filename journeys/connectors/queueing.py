"""Putting what a connector's session says in the outbox, in the transaction that stores it."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from uuid import UUID

from core.runs.context import Step
from core.runs.models import Event, Run
from core.templating import TemplateError
from journeys import runs
from journeys.connectors import layout
from journeys.connectors.kinds import KINDS
from journeys.connectors.messages import Choice, Incoming, Place, choices_in
from journeys.connectors.models import Arrival, Connector, Contact, ContactSession, Reply
from journeys.connectors.sending import OUTBOX
from journeys.publishing import load_release
from journeys.rules.definition.release import Release
from journeys.rules.state import Conversation


def on_step(step: Step, **_: Any) -> None:
    if step.run.kind != runs.KIND or ":" not in step.state.get("customer", ""):
        return
    said = [each for each in step.events if each.kind == "message" and each.source in ("agent", "operator")]
    if said:
        step.write(lambda: _queue(step, said))


def _queue(step: Step, events: list[Event]) -> None:
    session = ContactSession.objects.filter(run=step.run.id).select_related("contact__connector").first()
    if session is None:
        return
    contact = session.contact
    release = load_release(step.run.definition_id)
    conversation = Conversation.model_validate(step.state)
    for event in events:
        wording = _wording(contact.connector, event, release, conversation)
        _store(contact, step.run, wording, event=event.id, place=_place_for(event, contact))


def _place_for(event: Event, contact: Contact) -> Place:
    """An answer goes where the question was asked."""
    with contextlib.suppress(ValueError, Arrival.DoesNotExist):  # no message of theirs began this turn
        return Arrival.objects.get(id=UUID(event.correlation_id), contact=contact).place
    return contact.place


def greet(contact: Contact, run: Run, item: Incoming) -> None:
    """As on a chat page, the greeting comes before the conversation and is no part of it."""
    release = load_release(run.definition_id)
    agent = release.agent
    greeting = runs.greeting(run, item.language).strip() or _phrase(
        release, item.language, "introduction", name=agent.name or agent.slug, description=agent.description
    )
    _store(contact, run, layout.Wording(greeting=greeting), place=item.place)


def _store(contact: Contact, run: Run, wording: layout.Wording, **values: Any) -> None:
    Reply.objects.create(
        connector=contact.connector, contact=contact, run_id=run.id, wording=asdict(wording), **values
    )
    OUTBOX.wake()


def _wording(
    connector: Connector, event: Event, release: Release, conversation: Conversation
) -> layout.Wording:
    phrase = functools.partial(_phrase, release, conversation.language)
    choices = choices_in(event.data)
    style: layout.Style = "buttons"
    if choices and connector.kind in KINDS and not KINDS[connector.kind](connector).has_buttons_for(choices):
        style = layout.list_style(choices, _takes_a_number(release, conversation))
    return layout.Wording(
        style=style,
        hint=_hint(phrase, choices, style),
        done_label=phrase("continue") if any(choice.many for choice in choices) else "",
        sources_label=phrase("sources") if event.data.get("sources") else "",
    )


def _takes_a_number(release: Release, conversation: Conversation) -> bool:
    """Whether the choices are only ways around a question whose answer is typed, such as "How many?"."""
    frame = conversation.frame
    actions = {name for choice in conversation.choices for name in choice.action}
    if "withdraw" in actions:  # a number is then more likely meant for the operator
        return True
    if frame is None or actions & {"field", "proceed", "journey"}:
        return False
    state = release.graphs[frame.journey].states.get(frame.state)
    return bool(frame.needs or (state and state.ask)) or "edge" not in actions


def _hint(phrase: Callable[..., str], choices: list[Choice], style: layout.Style) -> str:
    if not (markers := layout.markers(style, len(choices))):
        return ""
    hint = phrase("pick_number" if style == "numbers" else "pick_letter")
    ticked = [marker for marker, choice in zip(markers, choices, strict=True) if choice.many]
    if len(ticked) > 1:
        hint += " " + phrase("pick_several", example=", ".join(ticked[:2]))
    return hint


def _phrase(release: Release, language: str, name: str, /, **names: Any) -> str:
    with contextlib.suppress(TemplateError):  # an author's broken line must not cost the reply
        return release.phrase(name, language, **names)
    return ""
