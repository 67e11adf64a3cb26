from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core import background
from core.bundles import sections
from core.knowledge import indexing, retrieval, runs, unanswered
from core.knowledge.bundles import KnowledgeSection
from core.knowledge.models import Document, KnowledgeBase
from core.llm.models import Model, Provider
from core.runs import erasure, kinds, worker
from core.schema import Slug
from core.tools.specs import ToolKind, register_kind

LOOK_SECONDS = 30

kinds.register(
    kinds.Kind(
        runs.KIND,
        _("Indexing"),
        indexing.step,
        url=lambda run: reverse("knowledge-base", args=[run.subject]),
        is_trial=lambda run: True,  # housekeeping: no webhook is told
    )
)
register_kind(
    ToolKind(
        retrieval.TOOL_KIND,
        _("Search a knowledge base"),
        Slug,
        call=retrieval.call_search_tool,
        idempotent=lambda slug: True,
        parameters=lambda slug: retrieval.TOOL_PARAMETERS,
        problem=retrieval.unknown_base,
    )
)
erasure.register(Document, "asked_in", unanswered.erase_titles)
sections.register(KnowledgeSection())
sections.register_examples(__file__)


@receiver(worker.started)
def start_looking(worker: worker.Worker, **_: Any) -> None:
    background.every(LOOK_SECONDS, indexing.look_for_work, worker.stopping)


@receiver([post_save, post_delete], sender=Model)
@receiver(post_save, sender=Provider)
def follow_the_embedding_model(**_: Any) -> None:
    def wake_all() -> None:
        for base in KnowledgeBase.objects.all():
            runs.wake(base)

    transaction.on_commit(wake_all, robust=True)
