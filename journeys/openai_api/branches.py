"""Copying a session as it stood at the end of a reply."""

import contextlib
from collections.abc import Iterator

from django.db import transaction

from core.errors import Conflict, NotFound
from core.inspector import forks
from core.inspector.copying import Copy
from core.runs import erasure, status
from core.runs.models import Question, Run
from journeys.models import Session
from journeys.openai_api.models import Completion
from journeys.signals import refresh_inbox

LEFT_BEHIND = (
    "Several callers who sent no 'user' have had this very conversation, and cannot be told apart. "
    "Each goes on in a new session, so a reply here may reach nobody."
)


class CannotCopy(Exception):
    pass


@contextlib.contextmanager
def branch(before: Completion, independent: bool) -> Iterator[Run]:
    """Yields the copy, inside the transaction that makes it runnable. If that fails, nothing is left of it.

    An `independent` copy may be another person's: it is not erased with its source, and calls an operator itself.
    """
    assert before.end is not None
    run = None
    try:
        try:
            with transaction.atomic():
                source = Run.objects.select_related("session").get(id=before.run_id)
                run = forks.start_like(source, source.owner, independent=independent)
                Session.objects.create(run=run, agent=source.subject, customer=source.session.customer)
            copy = Copy(run, source, before.end)
        except (Conflict, NotFound, Run.DoesNotExist) as error:  # a part of its past has been deleted
            raise CannotCopy from error
        with_operator = copy.state.get("handoff")
        if copy.state.get("pending") or (with_operator and not independent):
            raise CannotCopy
        with copy.writing():
            copy.go_on()
            if with_operator:
                _call_operator(copy, before)
            yield run
    except Exception:
        if run:
            erasure.erase_run(run.id)
        raise


def _call_operator(copy: Copy, before: Completion) -> None:
    """A copy has the handoff, but not the question that tells operators and webhooks of it."""
    if asked := Question.objects.filter(id__in=copy.ids).order_by("created_at").last():
        question = Question.objects.create(
            id=copy.ids[str(asked.id)], run=copy.run, kind=asked.kind, prompt=asked.prompt, data=asked.data
        )
        status.asked.send(Question, question=question)
    # The sessions that gave this same reply, and have had no request since, may have lost their caller.
    twins = Completion.objects.filter(said=before.said, heard=before.heard, reply=before.reply)
    continued = Completion.objects.filter(run__in=twins.values("run"), begin__gte=before.end)
    handed_off = Session.objects.filter(run__in=twins.values("run")).exclude(mode=Session.Mode.AGENT)
    left_behind = handed_off.exclude(run__in=continued.values("run"))
    left_behind.filter(attention="").update(attention=LEFT_BEHIND)
    transaction.on_commit(refresh_inbox)
