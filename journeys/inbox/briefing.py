"""What an operator needs in order to take over. Code writes it from the log, so it holds nothing made up."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from core.jsonutil import shorten
from core.runs.models import Event
from journeys.models import Session
from journeys.publishing import load_release
from journeys.rules.definition.release import Release, is_hidden_journey
from journeys.rules.state import Conversation

MOST_EVENTS = 1000  # the newest
MOST_JOURNEYS = 5
MOST_CALLS = 50
QUOTE_CHARACTERS = 200


class ToolCalled(TypedDict):
    name: str
    arguments: dict[str, Any] | None
    error: str | None


@dataclass(frozen=True)
class Briefing:
    summary: str
    fields: dict[str, Any]  # of every journey, ended ones too; a later value replaces an earlier
    tools: list[ToolCalled]


def briefing(session: Session) -> Briefing:
    kinds = ("message", "status", "tool_call", "context_update", "journey_end")
    newest = Event.objects.filter(run=session.pk, kind__in=kinds).order_by("-offset")[:MOST_EVENTS]
    events = [event for event in reversed(newest) if "redacted" not in event.data]
    conversation = Conversation.model_validate(session.run.state)
    release = load_release(session.run.definition_id)
    tools = [
        ToolCalled(
            name=each.data["tool_name"], arguments=each.data["tool_params"], error=each.data.get("error")
        )
        for each in events
        if each.kind == "tool_call"
    ]
    fields: dict[str, Any] = {}
    for event in events:
        if event.kind == "context_update" and event.data.get("status") == "completed":
            fields |= event.data.get("fields", {})
    for task in conversation.tasks:
        for frame in task:
            # An open journey's fields show only its own values, not those of an earlier visit.
            declared = release.graphs[frame.journey].fields
            fields = {name: value for name, value in fields.items() if name not in declared} | frame.fields
    lines = [
        *_first_message(events),
        *_journeys(release, conversation, events),
        *_failures(tools),
        *_handoff_reason(session, events),
    ]
    return Briefing(summary="\n".join(lines), fields=fields, tools=tools[-MOST_CALLS:])


def _quoted(text: str) -> str:
    return shorten(" ".join(text.split()), QUOTE_CHARACTERS)


def _first_message(events: list[Event]) -> list[str]:
    first = next((each for each in events if each.kind == "message"), None)
    if first is None:
        return []
    line = _("They began with: “%s”") if first.source == "customer" else _("We began with: “%s”")
    return [line % _quoted(first.data["text"])]


def _journeys(release: Release, conversation: Conversation, events: list[Event]) -> list[str]:
    lines = []
    for event in [each for each in events if each.kind == "journey_end"][-MOST_JOURNEYS:]:
        line = _("Finished: %s.") if event.data["status"] == "completed" else _("Dropped: %s.")
        lines.append(line % release.graphs[event.data["journey"]].title)
    for task in conversation.tasks:
        frame = task[-1]
        if is_hidden_journey(frame.journey):
            continue
        names = {"title": release.graphs[task[0].journey].title, "question": _quoted(frame.asked.text)}
        if task is not conversation.stack:
            lines.append(_("Put aside: %(title)s.") % names)
        elif frame.phase == "stuck":
            lines.append(_("Stuck: %(title)s.") % names)
        elif frame.phase == "wait" and frame.asked.text:
            lines.append(_("Open: %(title)s. The agent had asked: “%(question)s”") % names)
        else:
            lines.append(_("Open: %(title)s.") % names)
    return lines


def _failures(tools: list[ToolCalled]) -> list[str]:
    """A line for each tool whose last call failed."""
    last = {call["name"]: call["error"] for call in tools}
    line = _("%(tool)s failed: %(error)s")
    return [line % {"tool": name, "error": _quoted(error)} for name, error in last.items() if error]


def _handoff_reason(session: Session, events: list[Event]) -> list[str]:
    statuses = [each.data for each in events if each.kind == "status"]
    changes = [each for each in statuses if each.get("status") in ("handoff", "handback")]
    reason = changes[-1].get("reason") if changes else None
    if session.mode == Session.Mode.AGENT or not reason:
        return []
    return [_("Why a person was called: %s") % _quoted(reason)]
