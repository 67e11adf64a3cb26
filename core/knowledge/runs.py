"""Starting a base's indexing run, and telling how far it has come."""

import contextlib

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from core.errors import Conflict
from core.knowledge.models import Document, KnowledgeBase, Passage
from core.knowledge.schema import Status
from core.matching.embedders import intended_embedder
from core.runs import control
from core.runs.kinds import Launch
from core.runs.models import UNFINISHED, Run

KIND = "indexing"


@transaction.atomic
def wake(base: KnowledgeBase) -> None:
    """Have a run take up whatever there is to do. A base has one at a time."""
    base = base.locked()
    if has_work(base):
        ensure_run(base)


def ensure_run(base: KnowledgeBase) -> None:
    """The base must be locked, and is always locked before its run."""
    if base.run_id and Run.objects.filter(id=base.run_id, status__in=UNFINISHED).exists():
        # The input keeps a run that has just found nothing more to do from ending.
        with contextlib.suppress(Conflict):
            control.submit(base.run_id, "changed", {})
            return
    base.run = control.start(Launch(KIND, subject=base.slug, title=str(base), state={"base": base.id}))
    base.save(update_fields=["run"])


def has_work(base: KnowledgeBase) -> bool:
    waiting = base.documents.filter(state__in=[Document.State.UNREAD, Document.State.DELETED])
    return waiting.exists() or unembedded(base).exists()


def unembedded(base: KnowledgeBase) -> QuerySet[Passage]:
    return base.passages.filter(lacking_vectors(base))


def lacking_vectors(base: KnowledgeBase) -> Q:
    """Selects the passages that lack vectors from the model that should be used now."""
    embedder = intended_embedder()
    if embedder is None:
        return Q(id__in=[])
    if embedder.name != base.embedder:
        return Q()
    return Q(generation__lt=base.generation)


def status(base: KnowledgeBase) -> Status:
    # Documents are counted before passages, the way that work moves, so that none slips between the two.
    base.refresh_from_db()
    states = dict(base.documents.values_list("state").annotate(Count("id")).order_by())
    lacking = unembedded(base)
    counted = base.documents.filter(state=Document.State.READ, id__in=lacking.values("document_id")).count()
    documents = sum(states.values()) - states.get(Document.State.DELETED, 0)
    deleted = Passage.objects.filter(document__in=base.documents.filter(state=Document.State.DELETED)).count()
    base.refresh_from_db()
    embedder = intended_embedder()
    passages = max(base.passage_count - deleted, 0)
    return Status(
        documents=documents,
        passages=passages,
        pending=min(states.get(Document.State.UNREAD, 0) + counted, documents),
        failed=states.get(Document.State.FAILED, 0),
        embedded=max(passages - lacking.count(), 0) if embedder else 0,
        model=embedder.label if embedder else None,
        error=(base.error or None) if embedder else None,
        run=str(base.run_id) if base.run_id else None,
    )
