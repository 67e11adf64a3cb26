"""What programs, pages and operators do with a session."""

import uuid
from datetime import date
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from core import fast_sql
from core.errors import Conflict, Invalid, NotFound, Refusal
from core.runs import control, events
from core.runs.kinds import Budget, Launch, Offer
from core.runs.models import Event, Input, Question, Run, Status
from core.schema import as_list, suggest
from journeys.models import Agent, Session, Visit
from journeys.publishing import load_release, release_of
from journeys.rules.flow import openings
from journeys.rules.state import Conversation, Relay
from journeys.turn_events import VisitUpdate, closing_event, turn_of

KIND = "session"


def find_agent(slug: str) -> Agent:
    if agent := Agent.objects.filter(slug=slug).first():
        return agent
    raise NotFound(
        f"There is no agent '{slug}'{suggest(slug, Agent.objects.values_list('slug', flat=True)) or '.'}"
    )


def launch(slug: str, arguments: dict[str, Any]) -> Launch:
    """`arguments` are those of `start`."""
    agent = find_agent(slug)
    trial = bool(arguments.get("trial") or arguments.get("drafts"))
    conversation = Conversation(
        customer=str(arguments.get("customer") or "")[:200],
        variables=arguments.get("variables") or {},
        trial=trial,
    )
    if arguments.get("is_signed"):
        conversation.signed = list(conversation.variables)
    if trial:
        conversation.stubs = dict(arguments.get("stubs") or {})
    return Launch(
        KIND,
        subject=slug,
        title=f"{agent} · {conversation.customer}" if conversation.customer else str(agent),
        definition=release_of(agent, arguments.get("drafts")),
        state=conversation.model_dump(mode="json", exclude_defaults=True),
        budget=arguments.get("budget") or Budget(**agent.budget),
        idle=True,
        created=lambda run: Session.objects.create(
            run=run, agent=slug, customer=conversation.customer, trial=trial
        ),
    )


def offers() -> list[Offer]:
    parameters = {
        "type": "object",
        "properties": {"customer": {"type": "string"}, "variables": {"type": "object"}},
    }
    return [Offer(agent.slug, agent.description or str(agent), parameters) for agent in Agent.objects.all()]


def start(agent: str, *, owner: str = "", **arguments: Any) -> Run:
    """Open a session, with any of `customer`, `variables` and `budget`.

    With `is_signed`, nothing can change those variables.

    With a `journey`, and any of its `fields`, the agent speaks first.

    An author's `trial` may also have `drafts`, which maps slugs to journey documents that stand in for the
    published ones, and `stubs`, which maps tools' names to their results.
    """
    prepared = launch(agent, arguments)
    if not arguments.get("journey"):
        return control.start(prepared, owner=owner)
    with transaction.atomic():
        run = control.start(prepared, owner=owner)
        begin_journey(run, arguments["journey"], arguments.get("fields") or {}, opening_id(run.id))
    return run


def opening_id(run_id: UUID) -> UUID:
    """The id of the turn in which the agent speaks first."""
    return uuid.uuid5(run_id, "opening")


def begin_journey(run: Run, journey: str, fields: dict[str, Any], id: UUID | None = None) -> Input:
    day = Conversation.model_validate(run.state).pretended_day
    today = date.fromisoformat(day) if day else timezone.localdate()
    release = load_release(run.definition_id)
    if problems := list(openings.problems(release, journey, fields, today)):
        raise Invalid(problems)
    typed = openings.as_typed(release, journey, fields, today)
    return control.submit(run.id, "open", {"journey": journey, "fields": typed}, id=id)


def let_time_pass(run_id: UUID | str, seconds: float) -> Input:
    """In a trial: act as if the customer had been silent for so long."""
    return control.submit(run_id, "silence", {"seconds": seconds})


def greeting(run: Run, language: str = "") -> str:
    release = load_release(run.definition_id)
    return release.words(release.agent.greeting, language)


def send(
    run_id: UUID | str,
    text: str | None = None,
    choice: str | list[str] | None = None,
    id: UUID | None = None,
    *,
    attachment: str = "",
    is_behind: bool = False,
) -> Input:
    """Store a customer's message, with how many replies they could have seen when they wrote it.

    `attachment` says what came that is not text, such as "photo". `is_behind` says that a reply has not
    reached the customer, so that their message cannot be a yes to it.
    """
    data: dict[str, Any] = {"text": text} if choice is None else {"choice": choice}
    if attachment:
        data["attachment"] = attachment
    if is_behind:
        data["seen"] = 0
    elif run := fast_sql.first(Run, only=("state",), id=run_id):
        data["seen"] = run.state.get("replies", 0)
    return control.submit(run_id, "message", data, id=id)


def check_choice(run_id: UUID | str, choice: str | list[str]) -> None:
    """Refuse a choice that is not on offer, unless messages ahead of it may yet put it there."""
    run = Run.objects.get(id=run_id)
    if run.consumed != run.input_count or run.state.get("backlog"):
        return
    conversation = Conversation(choices=run.state.get("choices", []))
    offered = conversation.offered
    details = {"choices": [each.public() for each in conversation.choices]}
    named = as_list(choice)
    for name in named:
        if name not in offered:
            raise Refusal(
                f"The choice '{name}' is not on offer. Send the id of one from the last turn.", details
            )
        if len(named) > 1 and not offered[name].many:
            raise Refusal(f"The choice '{offered[name].label}' cannot be sent with others.", details)


def wait_for_turn(run: Run, input_id: UUID | str, offset: int, seconds: float) -> dict[str, Any] | None:
    """The turn that answers an input, or None if it takes longer. `offset` is where the log stood when it was sent."""
    found = events.wait_for(run, offset, seconds, lambda found: bool(closing_event(found, input_id)))
    if closing := closing_event(found, input_id):
        own = [
            event
            for event in found
            if event.correlation_id == str(input_id) and event.offset < closing.offset
        ]
        return describe_turn(closing, own)
    if found and found[-1].data.get("status") in (Status.CANCELLED, Status.FAILED):
        raise Conflict(f"The session ended ({found[-1].data['status']}) before it answered.")
    return None


def describe_turn(closing: Event, own: list[Event]) -> dict[str, Any]:
    """An event holds only the states passed in its turn; the whole path is the visit's."""
    turn = turn_of(closing)
    assert turn
    updates = [
        {
            "journey": each["journey"],
            "status": each["status"],
            "path": _path(closing.run_id, each),
            "fields": each["fields"],
        }
        for each in turn["journey_updates"]
    ]
    return {
        "id": closing.correlation_id,
        **turn,
        "sources": turn.get("sources", []),
        "events": [events.describe(each) for each in own],
        "journey_updates": updates,
    }


def _path(run_id: UUID, update: VisitUpdate) -> list[str]:
    if len(update["passed"]) == update["length"]:
        return update["passed"]
    visit = fast_sql.first(Visit, only=("lines",), id=uuid.uuid5(run_id, f"visit/{update['visit']}"))
    return visit.path[: update["length"]] if visit else update["passed"]


def say(
    run_id: UUID | str, text: str | None = None, choice: str | None = None, seconds: float = 60
) -> dict[str, Any] | None:
    sent = send(run_id, text, choice)
    return wait_for_turn(sent.run, sent.id, sent.run.event_count, seconds)


def relay_to_customer(question: Question, **_: Any) -> None:
    """A run that a conversation started wants the customer's yes to a call: the session is to ask them."""
    data = question.data
    if not data.get("for_customer"):
        return
    session = (
        Run.objects.filter(id__in=question.run.ancestors, kind=KIND).values_list("id", flat=True).first()
    )
    arguments = {name: value for name, value in data["arguments"].items() if name not in data["bound"]}
    relay = Relay(
        run=str(question.run_id),
        id=str(question.id),
        tool=data["tool"],
        arguments=arguments,
        question=data.get("question", ""),
    )
    if session:
        control.submit(session, "relay", relay.model_dump())


def take_over(run_id: UUID | str, by: str) -> Input:
    return control.submit(run_id, "takeover", {"by": by})


def write(run_id: UUID | str, text: str, by: str) -> Input:
    """An operator's message. It takes the session over, if they have not."""
    return control.submit(run_id, "reply", {"text": text, "by": by})


def hand_back(run_id: UUID | str, by: str) -> Input:
    return control.submit(run_id, "handback", {"by": by})
