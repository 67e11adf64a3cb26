"""What the outside world can do to a run: start it, feed it, pause, resume, cancel and answer it."""

import contextlib
import uuid
from collections.abc import Callable, Collection
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from core import fast_sql
from core.errors import Conflict, NotFound, Refusal
from core.jsonutil import clean_text, shorten
from core.runs import shares, status
from core.runs.kinds import Budget, Launch, kind_named
from core.runs.models import ACTIVE, COPYING, FINISHED, Definition, Input, Opening, Question, Run, Status
from core.runs.wakeups import wake

DECISIONS = {
    Question.Kind.APPROVAL: ("approve", "reject"),
    Question.Kind.UNKNOWN_OUTCOME: ("retry", "fail", "succeeded"),
}


@transaction.atomic
def start(
    launch: Launch,
    *,
    owner: str = "",
    id: UUID | None = None,
    parent: Run | None = None,
    part: UUID | None = None,
) -> Run:
    ancestors = []
    if parent:
        ancestors = [str(parent.id), *parent.ancestors]
        owner = parent.owner
    if len(ancestors) > settings.REPERTORY_MAX_CHILD_DEPTH:
        raise Refusal(f"Child runs may go at most {settings.REPERTORY_MAX_CHILD_DEPTH} levels deep.")
    budget = launch.budget or Budget()
    definition = launch.definition
    if isinstance(definition, dict):
        definition = Definition.store(definition)
    run = Run.objects.create(
        id=id or uuid.uuid4(),
        kind=launch.kind,
        queue=kind_named(launch.kind).queue,
        subject=launch.subject,
        title=shorten(clean_text(" ".join(launch.title.split())), 200),
        owner=owner,
        definition_id=definition,
        state=launch.state,
        budget_tokens=budget.tokens,
        budget_cost=budget.cost,
        parent=parent,
        parent_part=part,
        ancestors=ancestors,
        cautious=bool(parent and parent.cautious),
        status=Status.WAITING if launch.idle else Status.QUEUED,
        busy=not launch.idle,
        wake_at=None if launch.idle else timezone.now(),
    )
    if launch.state:
        Opening.objects.create(run=run, state=launch.state)
    if launch.created:
        launch.created(run)
    shares.remember(run)
    wake(run)
    return run


def require_copied(run: Run) -> None:
    if run.reason == COPYING:
        raise Conflict("This fork is still being given its past. Try again shortly.")


@transaction.atomic
def submit(
    run_id: UUID | str, kind: str, data: dict[str, Any], *, id: UUID | None = None, reopen: bool = False
) -> Input:
    """Give a run an input. One with the same `id` is taken once; `reopen` revives a finished run.

    The returned input's `run` is the run as it stood, so `run.event_count` is where its effects begin.
    """
    run = status.lock(run_id)
    require_copied(run)
    if id and (row := Input.objects.filter(id=id).first()):
        return row
    if run.finished and not reopen:
        raise Conflict(f"This run has ended ({run.status}), so it takes no more input.")
    cleared: dict[str, Any] = {}
    if run.finished:
        run.status = Status.RUNNING
        cleared = {"error": "", "result": None}
        status.note(run, status=run.status, reason="reopened")
    row = status.add_input(run, kind, kind_named(run.kind).admit(run, kind, data), id, outside=True)
    status.save(run, **cleared)
    shares.remember(run)
    row.run = run
    return row


@transaction.atomic
def pause(run_id: UUID | str, reason: str = "operator", message: str = "") -> None:
    """Calls in flight finish and are kept; no new one starts."""
    run = status.lock(run_id)
    require_copied(run)
    if run.finished:
        raise Conflict(f"This run has ended ({run.status}), so it cannot be paused.")
    if run.status in ACTIVE:
        status.set_paused(run, reason, message)
    _for_children(run, ACTIVE, lambda child: pause(child, reason, message))


@transaction.atomic
def resume(run_id: UUID | str, budget: Budget | None = None, **limits: Any) -> None:
    """Go on, with new totals if given. `limits` reach the kind as an input of kind `resume`."""
    run = status.lock(run_id)
    require_copied(run)
    if run.finished:
        raise Conflict(f"This run has ended ({run.status}), so it cannot be resumed.")
    budget = budget or Budget()
    totals = {f"budget_{name}": getattr(budget, name) for name in budget.model_fields_set}
    was_paused = run.status == Status.PAUSED
    if was_paused:
        run.status = Status.RUNNING
        run.reason = ""
        status.note(run, status=run.status, reason="resumed")
    given = {name: value for name, value in limits.items() if value is not None}
    status.add_input(run, "resume", given, outside=True)
    status.unpark(run)
    status.save(run, **totals)
    if was_paused:
        status.changed.send(Run, run=run)
        if run.parent_id:
            status.save(status.lock(run.parent_id))
    _for_children(run, [Status.PAUSED], resume)


def _for_children(run: Run, statuses: Collection[str], action: Callable[[UUID], None]) -> None:
    """After the commit, pass a pause or a resume down to the children that have one of these statuses."""
    paused = run.status == Status.PAUSED

    @transaction.atomic
    def pass_to(child_id: UUID) -> None:
        child = status.lock(child_id)
        # If the opposite has been asked since, it has the last word, and passes itself down.
        still_wanted = (status.lock(run.id).status == Status.PAUSED) == paused
        if still_wanted and child.status in statuses:
            action(child_id)

    def pass_down() -> None:
        for child_id in list(run.children.filter(status__in=statuses).values_list("id", flat=True)):
            with contextlib.suppress(NotFound):  # it was erased in the meantime
                pass_to(child_id)

    if run.fans_out:
        transaction.on_commit(pass_down)


@transaction.atomic
def cancel(run_id: UUID | str) -> None:
    run = status.lock(run_id)
    if run.status == Status.CANCELLED:
        return
    if run.finished:
        raise Conflict(f"This run has already ended ({run.status}).")
    status.set_finished(run, Status.CANCELLED)


def open_questions(run: Run) -> list[Question]:
    """What the run, or any run below it, is asking people."""
    if run.finished:
        return []
    has_children = run.fans_out and fast_sql.exists(Run, parent_id=run.id)
    if not (has_children or fast_sql.exists(Question, run_id=run.id)):  # as for most runs
        return []
    ids = level = [run.id]
    while has_children and level:
        level = list(
            Run.objects.filter(parent_id__in=level).exclude(status__in=FINISHED).values_list("id", flat=True)
        )
        ids = ids + level
    return list(Question.objects.filter(run_id__in=ids, open=True).order_by("created_at"))


@transaction.atomic
def answer(
    run_id: UUID | str, question_id: UUID | str, *, decision: str | None = None, text: str | None = None,
    result: Any = None, by: str = "",
) -> None:  # fmt: skip
    question = Question.objects.filter(id=question_id).select_related("run").first()
    if not question or str(run_id) not in [str(question.run_id), *question.run.ancestors]:
        raise NotFound(f"This run has no question {question_id}.")
    decisions = DECISIONS.get(Question.Kind(question.kind))
    if decisions and decision not in decisions:
        raise Refusal(f"This question takes a 'decision': one of {', '.join(decisions)}.")
    if not decisions and not (text and text.strip()):
        raise Refusal("This question takes 'text'.")
    run = status.lock(question.run_id)
    reply = {"decision": decision, "text": text, "result": result, "by": by}
    if question.open:
        status.answering.send(Question, question=question, reply=reply)
    if not Question.objects.filter(id=question.id, open=True).update(open=False, answer=reply):
        raise Conflict("This question is no longer open.")
    status.note(run, status="answered", question=str(question.id), decision=decision, by=by)
    if question.part:
        status.unpark(run, question.part)
    else:
        status.add_input(run, "answer", {"question": str(question.id), **reply})
    status.save(run)


def describe_question(question: Question) -> dict[str, Any]:
    return {"id": str(question.id), "kind": question.kind, "prompt": question.prompt, "data": question.data}


def describe(run: Run) -> dict[str, Any]:
    return {
        "id": str(run.id),
        "kind": run.kind,
        "subject": run.subject,
        "title": run.title,
        "status": run.status,
        "reason": run.reason or None,
        "waiting_for": [describe_question(question) for question in open_questions(run)],
        "result": run.result,
        "error": run.error or None,
        "usage": {
            "llm_calls": run.llm_calls,
            "tool_calls": run.tool_calls,
            "total_tokens": run.total_tokens,
            "cost": run.cost,
        },
        "budget": {"tokens": run.budget_tokens, "cost": run.budget_cost},
        "parent": run.parent_id and str(run.parent_id),
        "created_at": run.created_at.isoformat(),
        "updated_at": run.updated_at.isoformat(),
    }
