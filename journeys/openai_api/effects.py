"""Whether a session has done anything besides talk and look things up."""

from django.db.models import QuerySet

from core.runs.models import Event
from core.tools.registry import find_tools
from journeys import turn_events
from journeys.openai_api.models import Completion


def _any_changes_things(names: set[str]) -> bool:
    tools = find_tools(names)
    return any(name not in tools or not tools[name].idempotent for name in names)


def _tools_called(events: QuerySet[Event]) -> set[str]:
    return {data["tool_name"] for data in events.filter(kind="tool_call").values_list("data", flat=True)}


def _left_work_open(events: QuerySet[Event]) -> bool:
    """It began a child run, or asked a person to decide on a call."""
    for data in events.filter(kind="status", correlation_id="").values_list("data", flat=True):
        if data.get("status") == "child_started":
            return True
        if data.get("status") == "waiting" and not data["question"]["data"].get("handoff"):
            return True
    return False


def turn_acted(completion: Completion) -> bool:
    """The turn changed something, or tried to, or has asked to."""
    turn = str(completion.id)
    events = completion.run.events.filter(offset__gte=completion.begin)
    attempts = completion.run.calls.filter(kind="tool", key__startswith=turn).values_list("name", flat=True)
    if _any_changes_things({*_tools_called(events.filter(correlation_id=turn)), *attempts}):
        return True
    if completion.end is not None:
        events = events.filter(offset__lt=completion.end)
    return _left_work_open(events)


def turn_may_act(completion: Completion) -> bool:
    """The turn has acted, or has not ended yet."""
    if completion.end is None and not completion.run.finished:
        own = completion.run.events.filter(offset__gte=completion.begin, correlation_id=str(completion.id))
        if not turn_events.closing_event(own, completion.id):
            return True
    return turn_acted(completion)


def is_shareable(completion: Completion) -> bool:
    """Whether the session, up to this reply, is what anyone who typed the same would have. Then it may be copied."""
    events = completion.run.events.filter(offset__lt=completion.end or 0)
    if completion.end is None or events.filter(source="operator").exists():
        return False
    return not (_any_changes_things(_tools_called(events)) or _left_work_open(events))
