"""What a visitor's browser calls. It is told the words of its own conversation, and nothing else."""

from collections.abc import AsyncIterator, Mapping
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4, uuid5

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from core.access.principals import Unauthenticated
from core.api.params import Message, text, whole_number
from core.errors import Refusal
from core.formats.reading import read_json
from core.jsonutil import dumps
from core.runs import feed
from core.runs.models import FINISHED
from core.schema import Shape, parse
from journeys import runs
from journeys.api import ChoiceId
from journeys.inbox import ratings
from journeys.rules.language import pick
from journeys.turn_events import ClosedTurn, turn_of
from journeys.views import starters
from journeys.widget import budget, presence
from journeys.widget.auth import OWNER, Visitor, public
from journeys.widget.identity import verify
from journeys.widget.replies import (
    AcceptedMessage,
    MessageFrame,
    ModeFrame,
    ReadyFrame,
    TextFrame,
    VisitorChoice,
    VisitorSource,
    VisitorToken,
    WidgetLook,
)

MAX_CHARACTERS = 4000
LOOK_UPS_A_MINUTE = 300  # a signed-in visitor makes one on each page
MODES = {"handoff": "waiting", "takeover": "operator", "handback": "agent"}


class Beginning(BaseModel):
    identity: Any = None
    conversation: Literal["open", "new"] | None = None  # by default, their open one or else a new one


class Said(Shape):
    text: Message | None = Field(None, max_length=MAX_CHARACTERS)
    choice: ChoiceId | Annotated[list[ChoiceId], Field(min_length=1, max_length=100)] | None = None
    id: str = Field("", max_length=100)  # a message that is sent again with the same one is taken once


def _words() -> dict[str, str]:
    return {
        "open": _("Chat with us"),
        "close": _("Close"),
        "again": _("New conversation"),
        "message": _("Write a message"),
        "send": _("Send"),
        "several": _("Choose one or more"),
        "done": _("Done"),
        "sources": _("Sources"),
        "operator": _("Support team"),
        "mode_agent": _("Automated assistant"),
        "mode_waiting": _("Waiting for a person…"),
        "mode_operator": _("You are talking to a person"),
        "now_operator": _("A person has joined"),
        "now_agent": _("You are back with the assistant"),
        "offline": _("The connection was lost. Reconnecting…"),
        "unsent": _("That was not sent. Please try again."),
        "slower": _("That is a lot of messages. Please wait a minute."),
        "rate": _("Rate this conversation"),
        "how_was_it": _("How did we do?"),
        "score": _("%(score)s of 5"),
        "comment": _("Anything to add?"),
        "rated": _("Thank you for your rating."),
        "hidden": _("Hidden as you type"),
        "sign_in": _("Please sign in to chat with us."),
        "ended": _("The last conversation has ended."),
    }


@public("GET")
def look(visitor: Visitor) -> HttpResponseBase:
    agent = visitor.agent
    language = (text(visitor.request.GET, "language") or agent.language).lower().partition("-")[0]
    interface = next((code for code, _name in settings.LANGUAGES if code.partition("-")[0] == language), "en")
    with translation.override(interface):
        reply = WidgetLook(
            name=str(agent),
            language=interface,
            greeting=pick(agent.greeting, language, agent.language) or _("Hello! How can I help?"),
            starters=starters(agent, language),
            max_characters=min(MAX_CHARACTERS, settings.REPERTORY_MAX_MESSAGE_CHARACTERS),
            require_identity=visitor.widget.require_identity,
            words=_words(),
        )
        return JsonResponse(reply)


@public("POST")
def begin(visitor: Visitor) -> HttpResponseBase:
    """Only the site can say who a visitor is: one who could name a customer would get that customer's data."""
    asked = parse(Beginning, read_json(visitor.request.body or b"{}"))
    if asked.conversation == "open":
        visitor.count("look-ups", at_least=LOOK_UPS_A_MINUTE)
    else:
        visitor.count("sessions")
    if asked.identity is None:
        if visitor.widget.require_identity or asked.conversation == "open":
            raise Unauthenticated("Sign in first: this needs an 'identity'.")
        run = runs.start(visitor.agent.slug, owner=OWNER)
        return JsonResponse(VisitorToken(token=visitor.token_for(run)), status=201)
    identity = verify(asked.identity, visitor.widget)
    visitor.end_token(unless_of=identity.sub)
    found = None if asked.conversation == "new" else visitor.open_session_of(identity)
    if found is None and asked.conversation == "open":
        return JsonResponse(VisitorToken(token=None))
    run = found or runs.start(
        visitor.agent.slug, owner=OWNER, customer=identity.sub, variables=identity.variables, is_signed=True
    )
    return JsonResponse(VisitorToken(token=visitor.token_for(run, identity)), status=201)


@public("POST")
def sign_out(visitor: Visitor) -> HttpResponseBase:
    visitor.end_token()
    return HttpResponse(status=204)


@public("POST")
def send(visitor: Visitor) -> HttpResponseBase:
    run = visitor.session()
    visitor.count("messages", run)
    said = parse(Said, read_json(visitor.request.body))
    if (said.text is None) == (said.choice is None):
        raise Refusal("Send either 'text' or 'choice'.")
    if said.choice is not None:
        runs.check_choice(run.id, said.choice)
    budget.allow(run, visitor.agent, visitor.widget)
    message = runs.send(run.id, said.text, said.choice, uuid5(run.id, f"visitor:{said.id or uuid4()}"))
    return JsonResponse(AcceptedMessage(id=str(message.id)), status=202)


@public("POST")
def rate(visitor: Visitor) -> HttpResponseBase:
    run = visitor.session()
    visitor.count("ratings", run)
    rating = ratings.rate(run, parse(ratings.Rating, read_json(visitor.request.body)))
    return JsonResponse(rating.model_dump())


def _source(source: dict[str, Any]) -> VisitorSource:
    """An address of any other kind could run code in the page that holds the widget, or name a private file."""
    url = source.get("url") or ""
    is_link = url.lower().startswith(("http://", "https://"))
    return {"document": source["document"], "title": source["title"], "url": url if is_link else None}


def _choices(said: Mapping[str, Any]) -> list[VisitorChoice]:
    choices = []
    for each in said.get("choices", []):
        choice = VisitorChoice(id=each["id"], label=each["label"])
        if "many" in each:
            choice["many"] = each["many"]
        choices.append(choice)
    return choices


def _ready(turn: ClosedTurn, offset: int) -> ReadyFrame:
    """A turn that says nothing may still change the buttons. A finished journey is the time to ask for a rating."""
    frame = ReadyFrame(type="ready", offset=offset)
    if not turn["message"]:
        frame["choices"] = _choices(turn)
    if {each["status"] for each in turn["journey_updates"]} == {"completed"}:
        frame["finished"] = True
    return frame


def _for_visitors(event: dict[str, Any]) -> MessageFrame | ModeFrame | ReadyFrame | None:
    data = event["data"]
    if event["kind"] == "message" and event["source"] in ("customer", "agent", "operator"):
        message = MessageFrame(
            type="message",
            offset=event["offset"],
            source=event["source"],
            text=data["text"],
            choices=_choices(data),
            sources=[_source(each) for each in data.get("sources", [])],
        )
        if data.get("sensitive"):
            message["sensitive"] = True
        return message
    if event["kind"] == "status" and data.get("status") in MODES:
        return ModeFrame(type="mode", offset=event["offset"], mode=MODES[data["status"]])
    if turn := turn_of(event):
        return _ready(turn, event["offset"])
    return None


async def _frames(run_id: UUID, offset: int) -> AsyncIterator[str]:
    yield ": open\n\n"
    async for frame in presence.watching(run_id, feed.follow(run_id, offset)):
        if frame["type"] == "event" and (shown := _for_visitors(frame)):
            yield f"data: {dumps(shown)}\n\n"
        elif frame["type"] == "token":
            piece = TextFrame(type="text", at=frame["at"], text=frame["text"])
            yield f"data: {dumps(piece)}\n\n"
        elif frame["type"] == "idle":
            yield ": idle\n\n"
        elif frame["type"] == "run" and frame["run"]["status"] in FINISHED:
            return


@public("GET")
def follow(visitor: Visitor) -> HttpResponseBase:
    run = visitor.session()
    visitor.count("feeds", run, at_least=60)  # one is opened on each page that the visitor goes to
    visitor.keep_checking()
    frames = _frames(run.id, whole_number(visitor.request.GET, "min_offset", 0))
    return StreamingHttpResponse(
        frames, content_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
    )
