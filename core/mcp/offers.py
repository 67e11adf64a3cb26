"""What our MCP server offers: one tool for each `Offer` of each kind of run."""

import re
import uuid
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction

from core.access.principals import Principal, readable_run
from core.errors import Invalid, NotFound, Refusal
from core.jsonutil import JsonObject, Schema, digest
from core.runs import control
from core.runs.kinds import KINDS, Kind, Offer
from core.runs.models import Run
from core.schema import schema_problems, suggest

RUN_PARAMETERS = {
    "type": "object",
    "properties": {"run": {"type": "string", "description": "The run's id"}},
    "required": ["run"],
}
RUN_TOOLS = {
    "get_run": "Wait for a run that had not ended when it was started, and give its status and result. "
    "For a session, give what has been said since the customer's last message.",
    "cancel_run": "Stop a run and its child runs.",
}


@dataclass(frozen=True)
class OfferedTool:
    kind: Kind
    offer: Offer

    @property
    def name(self) -> str:
        """Clients accept 64 ASCII letters, digits, '-' and '_'."""
        name = f"{self.kind.offered_as or self.kind.name}_{self.offer.subject}"
        safe = re.sub(r"[^A-Za-z0-9_-]", "", name)
        if safe == name and len(name) <= 64:
            return name
        return f"{safe[:55]}_{digest(name)[:8]}"

    @property
    def parameters(self) -> Schema:
        if not self.kind.conversational:
            return {**self.offer.parameters, "type": "object"}
        limit = settings.REPERTORY_MAX_MESSAGE_CHARACTERS
        properties = {
            "message": {
                "type": "string",
                "pattern": r"\S",
                "maxLength": limit,
                "description": "What the customer says",
            },
            "session": {
                "type": "string",
                "description": "To go on with a conversation: the last reply's session",
            },
            "customer": {"type": "string", "maxLength": 200, "description": "Your own id for the customer"},
            "variables": {"type": "object", "description": "What the agent should know from the start"},
        }
        return {"type": "object", "properties": properties, "required": ["message"]}


@dataclass(frozen=True)
class Started:
    """The run that a tool call waits on."""

    run: uuid.UUID
    offset: int = 0  # of the first event that the caller is told of
    conversation: Kind | None = None  # its kind, if that is conversational
    message: str = ""  # the id of a message that awaits its reply


def offered(principal: Principal) -> dict[str, OfferedTool]:
    everything = (
        OfferedTool(kind, offer) for kind in KINDS.values() if kind.launch for offer in kind.offers()
    )
    return {each.name: each for each in everything if principal.can(each.kind.scope)}


def start(principal: Principal, name: str, arguments: JsonObject) -> Started:
    if name in RUN_TOOLS:
        return _use_run_tool(principal, name, arguments)
    known = offered(principal)
    if name not in known:
        raise NotFound(f"This key is offered no tool named '{name[:100]}'{suggest(name, known)}")
    tool = known[name]
    if problems := list(schema_problems(tool.parameters, arguments)):
        raise Invalid(problems)
    if tool.kind.conversational:
        return _send_message(principal, tool, arguments)
    assert tool.kind.launch
    return Started(control.start(tool.kind.launch(tool.offer.subject, arguments), owner=principal.name).id)


@transaction.atomic
def _send_message(principal: Principal, tool: OfferedTool, arguments: JsonObject) -> Started:
    assert tool.kind.launch
    if arguments.get("session"):
        run = _run(principal, arguments["session"])
        if (run.kind, run.subject, run.owner) != (tool.kind.name, tool.offer.subject, principal.name):
            raise NotFound(f"This key has no session {run.id} with this agent.")
    else:
        given = {name: arguments[name] for name in ("customer", "variables") if name in arguments}
        run = control.start(tool.kind.launch(tool.offer.subject, given), owner=principal.name)
    message = control.submit(run.id, "message", {"text": arguments["message"]})
    return Started(run.id, message.run.event_count, conversation=tool.kind, message=str(message.id))


def _use_run_tool(principal: Principal, name: str, arguments: JsonObject) -> Started:
    run = _run(principal, arguments.get("run"))
    if name == "cancel_run":
        principal.require("run" if run.owner == principal.name else "operate")
        control.cancel(run.id)
    kind = KINDS.get(run.kind)
    if not (kind and kind.conversational):
        return Started(run.id, run.event_count)
    last = run.events.filter(kind="message", source="customer").order_by("offset").last()
    return Started(run.id, last.offset if last else 0, conversation=kind)


def _run(principal: Principal, id: Any) -> Run:
    try:
        return readable_run(principal, uuid.UUID(str(id)))
    except ValueError:
        raise Refusal(f"'{str(id)[:100]}' is not the id of a run.") from None
