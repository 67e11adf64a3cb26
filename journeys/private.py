"""Private data, joined to the engine. None of this applies to an agent with no `mask` and no sensitive field.

A message is encrypted when stored. The step that takes it swaps its private values for placeholders, and stores
it so. From there on nothing holds a value but `core.private.store`, and only `core.tools.revealing` sends one out.
"""

import json
import logging
import traceback
from typing import Any

from django.utils import timezone

from core.access.vault import Sealed
from core.db import UNAVAILABLE
from core.jsonutil import dumps
from core.private import placeholders, store
from core.runs.context import Step
from core.runs.models import Definition, Input, Question, Run
from core.schema import as_list
from journeys.publishing import load_release
from journeys.rules.context import Context
from journeys.rules.fields import Locale
from journeys.rules.flow import openings
from journeys.rules.private import screening
from journeys.rules.state import Conversation, Hidden, Turn
from journeys.runs import KIND
from journeys.services import Services

log = logging.getLogger(__name__)
WORDS = ("text", "choice")  # the keys of a message that hold what the customer wrote
MOST_DROPPED = 200


def is_private(run: Run) -> bool:
    return run.kind == KIND and load_release(run.definition_id).is_private


def admit(run: Run, kind: str, data: dict[str, Any]) -> dict[str, Any]:
    """An input with its private values encrypted or hidden. Every input passes here before it is stored."""
    if not is_private(run):
        return data
    if kind == "message":
        sealed = Sealed.of(dumps({key: data[key] for key in WORDS if key in data}))
        return {key: value for key, value in data.items() if key not in WORDS} | {"sealed": str(sealed)}
    if kind == "open":
        return data | _hide_fields(run, data["journey"], data["fields"])
    if data.get("text"):
        return data | {"text": mask(run, data["text"])}
    return data


def _hide_fields(session: Run, journey: str, given: dict[str, Any]) -> dict[str, Any]:
    """The values that a program opens a journey with are kept as if the customer had typed them."""
    release = load_release(session.definition_id)
    declared = openings.fields_of(release.graphs[journey])
    kept: dict[str, Any] = {}
    hidden = {}

    def hide(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [hide(name, item) for item in value]
        field = declared[name]
        if field.sensitive or field.type in release.agent.mask:
            placeholder = placeholders.make(value, "" if field.sensitive else field.type, kept)
            kept[placeholder] = value
            fits = [
                f"{slug}/{name}" for slug, graph in release.graphs.items() if graph.fields.get(name) == field
            ]
            hidden[placeholder] = Hidden(fits=fits, sure=True).model_dump()
            return placeholder
        if isinstance(value, str) and field.is_free_text and not field.pattern:
            return mask(session, value)
        return value

    fields = {name: hide(name, value) for name, value in given.items()}
    store.keep(session.id, kept)
    return {"fields": fields, "hidden": hidden}


def mask(session: Run, text: str) -> str:
    """Words that no field or tool will need, such as an operator's, with their private values hidden."""
    if not is_private(session):
        return text
    agent = load_release(session.definition_id).agent
    locale = Locale((agent.language,), agent.region, timezone.localdate())
    authored = dumps(Definition.load(session.definition_id))
    return screening.mask(text, agent.mask, locale, store.values_of(session.id), authored)


def mask_answer(question: Question, reply: dict[str, Any], **_: Any) -> None:
    """What an operator writes when they answer a question of a session, or of a run that it started."""
    session: Run | None = question.run
    if ancestors := question.run.ancestors:
        session = Run.objects.filter(id__in=ancestors, kind=KIND).first()
    if session and is_private(session):
        reply["text"] = reply["text"] and mask(session, reply["text"])
        reply["result"] = placeholders.scrub(reply["result"], store.values_of(session.id))


def unseal(step: Step, conversation: Conversation, given: Input, at: str) -> None:
    """Leave a message with placeholders in it, and note which fields take them."""
    if "sealed" in given.data:
        data = dict(given.data)
        data |= json.loads(Sealed(data.pop("sealed")).reveal() or "{}")
        found = _screen(step, conversation, Turn(id=str(given.id), at=at), data.get("text") or "")
        data["text"] = found.text
        data["hidden"] = {name: each.model_dump() for name, each in found.hidden.items()}
        if data.get("choice") is not None:
            data["choice"] = _offered(conversation, data["choice"])
        # Not with the step's commit: a tool may need the values first, and a redone step must find the same text.
        with step.fenced() as run:
            step.require_active(run)
            store.keep(step.run.id, found.values)
            Input.objects.filter(id=given.id).update(data=data)
        given.data = data
    note_hidden(conversation, given)


def note_hidden(conversation: Conversation, given: Input) -> None:
    conversation.hidden |= {name: Hidden(**each) for name, each in given.data.get("hidden", {}).items()}


class QuietServices(Services):
    """A replay does not screen the message again, so screening may leave no events. The turn reports any problem."""

    def alert(self, problem: str, urgent: bool = True) -> None:
        pass


def _screen(step: Step, conversation: Conversation, turn: Turn, text: str) -> screening.Screened:
    services = QuietServices(step)
    services.context = Context(load_release(step.run.definition_id), conversation, turn, services)
    try:
        return screening.Screening(services.context, text, store.values_of(step.run.id)).screened()
    except UNAVAILABLE:
        raise
    except Exception as error:  # the session must outlive a fault, and the error's text may quote the message
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error(
            "A message could not be screened, so all of it is hidden: %s\n%s", type(error).__name__, where
        )
        return screening.Screened(placeholders.NOT_KEPT)


def _offered(conversation: Conversation, choice: str | list[str]) -> str | list[str]:
    """A client may send any text as a choice."""
    offered = conversation.offered
    named = [name if name in offered else placeholders.NOT_KEPT for name in as_list(choice)]
    return named if isinstance(choice, list) else named[0]


def notice_dropped(step: Step, conversation: Conversation) -> None:
    """A fork has none of its source's values, and old ones expire. A replay goes by what was there at the time."""
    if conversation.hidden:
        gone = step.observe(
            "dropped", lambda: sorted(conversation.hidden.keys() - store.values_of(step.run.id))
        )
        _forget(conversation, gone)


def drop_unused(step: Step, conversation: Conversation) -> None:
    """When a journey ends, so do all values that nothing still open refers to."""
    if not (conversation.hidden and any(event.kind == "journey_end" for event in step.events)):
        return
    open_work = conversation.model_dump(mode="json", include={"tasks", "backlog", "pending"})
    # A masked address may be saved for later. A sensitive value may not.
    saved = {each for each in placeholders.found_in(conversation.variables) if not each.startswith("•")}
    _forget(conversation, sorted(conversation.hidden.keys() - placeholders.found_in(open_work) - saved))
    kept = list(conversation.hidden)
    step.write(lambda: store.drop(step.run.id, but=kept))


def _forget(conversation: Conversation, gone: list[str]) -> None:
    conversation.hidden = {name: each for name, each in conversation.hidden.items() if name not in gone}
    conversation.dropped_placeholders = [*conversation.dropped_placeholders, *gone][-MOST_DROPPED:]


def drop_all(run: Run, **_: Any) -> None:
    """A session that has ended keeps no values, and no message that it had not read."""
    if run.finished and is_private(run):
        store.drop(run.id)
        unread = run.inputs.filter(number__gte=run.consumed, kind="message")
        unread.update(data={"text": placeholders.NOT_KEPT})
