"""Which sessions need a person, and searching all of them."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone

from core.api.params import text
from core.errors import Refusal
from core.jsonutil import dumps, shorten
from core.runs.models import FINISHED, Event, Question
from journeys.inbox.ratings import rating_of
from journeys.inbox.replies import InboxRow, LastMessage
from journeys.models import Session
from journeys.widget.auth import OWNER as WIDGET

VIEWS = ("open", "mine", "all", "trials")
FILTERS = ("view", "q", "agent", "customer", "session", "since", "until")
MAX_WORDS = 6
MESSAGES = Event.objects.filter(run=OuterRef("pk"), kind="message")
ASKING = Exists(Question.objects.filter(run=OuterRef("pk"), open=True))


def needing_someone() -> QuerySet[Session]:
    """Handoffs, errors that nobody has looked at, and tool calls that wait for a decision."""
    sessions = Session.objects.order_by().values("pk")
    handed_off = sessions.filter(mode__in=[Session.Mode.WAITING, Session.Mode.OPERATOR])
    handed_off = handed_off.exclude(run__status__in=FINISHED)
    with_errors = sessions.exclude(attention="")
    asking = Question.objects.filter(open__in=[True]).values("run")  # SQLite uses no index for a bare boolean
    # A union, so that each part has its index.
    return Session.objects.filter(pk__in=handed_off.union(with_errors, asking), trial=False)


def search(sessions: QuerySet[Session], query: str) -> QuerySet[Session]:
    """Each word, or "quoted phrase", must be in a message, the customer's name, the agent's or the id."""
    for phrase, word in re.findall(r'"([^"]+)"|(\S+)', query)[:MAX_WORDS]:
        term = phrase or word
        stored = dumps(term)[1:-1]
        # The pattern keeps to the text within the stored JSON. It is slow, so a plain search goes first where it can.
        messages = MESSAGES.filter(data__icontains=stored) if term.isascii() else MESSAGES
        said = messages.filter(data__iregex=r'"text":"([^"\\]|\\.)*?' + re.escape(stored))
        named = Q(customer__iregex=re.escape(term)) | Q(agent__iexact=term)
        if re.fullmatch(r"[0-9a-fA-F-]{8,36}", term):
            named |= Q(run__id__istartswith=term)
        sessions = sessions.filter(named | Exists(said))
    return sessions


def _day(params: Mapping[str, Any], name: str) -> date:
    try:
        return date.fromisoformat(text(params, name))
    except ValueError:
        raise Refusal(f"'{name}' must be a date such as 2025-01-31.") from None


def _in_view(view: str, me: str) -> QuerySet[Session]:
    if view not in VIEWS:
        raise Refusal(f"'view' must be one of {', '.join(VIEWS)}.")
    if view in ("all", "trials"):
        return Session.objects.filter(trial=view == "trials").order_by("-created_at")
    sessions = needing_someone()
    if view == "mine":
        sessions = sessions.filter(mode=Session.Mode.OPERATOR, operator=me)
    urgency = Case(
        When(mode=Session.Mode.WAITING, then=0), When(mode=Session.Mode.OPERATOR, then=1), default=2
    )
    return sessions.order_by(urgency, "created_at")


def matching(params: Mapping[str, Any], me: str, view: str) -> QuerySet[Session]:
    """The sessions that a request's `FILTERS` ask for."""
    if session := text(params, "session"):
        if not re.fullmatch(r"[0-9a-f]{32}", session.replace("-", "")):
            raise Refusal("'session' must be a session's id.")
        return Session.objects.filter(pk=UUID(session))
    sessions = _in_view(text(params, "view") or view, me)
    for name in ("agent", "customer"):
        if value := text(params, name):
            sessions = sessions.filter(**{name: value})
    for name, lookup in (("since", "gte"), ("until", "lte")):
        if params.get(name):
            sessions = sessions.filter(**{f"created_at__date__{lookup}": _day(params, name)})
    return search(sessions, text(params, "q"))


def summarised(sessions: QuerySet[Session]) -> QuerySet[Any]:
    """With what a row of the inbox shows. The last message is a person's, which says more than the agent's answer."""
    last = MESSAGES.exclude(source="agent").order_by("-offset")[:1]
    return sessions.annotate(
        status=F("run__status"),
        owner=F("run__owner"),
        updated_at=F("run__updated_at"),
        asking=ASKING,
        last=Subquery(last.values("data")),
        last_source=Subquery(last.values("source")),
    )


def is_present(mode: str, owner: str, until: datetime | None) -> bool | None:
    """Whether they are still there. Only the widget can tell, and it does so only during a handoff."""
    if mode == Session.Mode.AGENT or owner != WIDGET:
        return None
    return until is not None and until > timezone.now()


def describe(session: Any) -> InboxRow:
    """A session that has the annotations of `summarised`."""
    last = None
    if session.last:
        last = LastMessage(source=session.last_source, text=shorten(session.last.get("text", ""), 200))
    return {
        "id": str(session.pk),
        "agent": session.agent,
        "customer": session.customer,
        "status": session.status,
        "mode": session.mode,
        "operator": session.operator,
        "trial": session.trial,
        "attention": session.attention,
        "address": session.address,
        "present": is_present(session.mode, session.owner, session.present_until),
        "rating": rating_of(session),
        "asking": session.asking,
        "last_message": last,
        "created_at": session.created_at.isoformat(),
        "updated_at": session.updated_at.isoformat(),
    }
