"""The indexing run. Its progress is in the tables, not in its state: each step does a little of what is left.

Reading comes first, so that words can be searched before any vector is ready.
"""

import asyncio
import contextlib
import logging
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Length
from django.utils import timezone

from core import background
from core.errors import Refusal
from core.knowledge import documents, embedding, fetching, passages, pgvector, runs
from core.knowledge.models import Document, KnowledgeBase, Upload
from core.knowledge.pacing import Pacer
from core.knowledge.passages import Reading
from core.knowledge.reading import Content, read_document
from core.knowledge.schema import DocumentShape
from core.llm.faults import Fault
from core.matching.embedders import current_embedder
from core.runs.context import Step
from core.runs.models import UNFINISHED

log = logging.getLogger(__name__)
TEXTS_AT_ONCE = 100
TEXT_CHARACTERS_AT_ONCE = 200_000
ADDRESSES_AT_ONCE = 4
MAX_RETRY_SECONDS = 60
NOTHING = Content("", ())


def step(step: Step) -> None:
    # A replay sees what this returned, and does none of the work.
    wait = step.observe("wait", lambda: _work(step))
    if wait is None:
        step.succeed(unless_input=True)
    else:
        step.wake_in(wait)


def _work(step: Step) -> float | None:
    """Seconds until the next step, or None when all is done."""
    base = KnowledgeBase.objects.filter(id=step.state["base"], run=step.run.id).first()
    if base is None:  # it was deleted, or this run is a fork
        return None
    indexer = Indexer(step, base)
    try:
        if indexer.read() or passages.clear_deleted(base):
            return 0
        if runs.unembedded(base).exists():
            return indexer.embed()
        if pgvector.catch_up(base):
            return 0
        return None
    except KnowledgeBase.DoesNotExist:
        return None
    finally:
        indexer.pacer.rest()


class Indexer:
    def __init__(self, step: Step, base: KnowledgeBase) -> None:
        self.step = step
        self.base = base
        self.pacer = Pacer()

    @contextlib.contextmanager
    def fence(self) -> Iterator[None]:
        with self.step.fenced() as run:
            self.step.require_active(run)
            yield

    def read(self) -> bool:
        """Read a few documents of one origin. Returns whether any was waiting."""
        unread = self.base.documents.filter(state=Document.State.UNREAD).order_by("id")
        waiting = list(unread.defer("text").annotate(size=Length("text"))[:TEXTS_AT_ONCE])
        if not waiting:
            return False
        alike = [document for document in waiting if document.origin == waiting[0].origin]
        if waiting[0].origin == Document.Origin.TEXT:
            readings = self._read_texts({document.id: document.size for document in alike})
        elif waiting[0].origin == Document.Origin.FILE:
            readings = self._read_file(waiting[0])
        else:
            readings = self._read_addresses(alike[:ADDRESSES_AT_ONCE])
        passages.PassageWriter(self.base, self.fence, self.pacer.rest).store(readings)
        return True

    def _read_texts(self, sizes: dict[int, int]) -> list[Reading]:
        chosen = []
        total = 0
        for id, size in sizes.items():
            if total < TEXT_CHARACTERS_AT_ONCE:
                chosen.append(id)
            total += size
        readings = []
        for document in Document.objects.filter(
            id__in=chosen, origin=Document.Origin.TEXT, key__isnull=False
        ):
            readings.append(documents.read_text(document))
            self.pacer.rest()
        return readings

    def _read_file(self, document: Document) -> list[Reading]:
        upload = Upload.objects.filter(document=document).first()
        if upload is None:  # it has just been replaced, in which case this is dropped
            return [Reading(document, None, "The file is no longer stored. Upload it again.")]
        return [_read_bytes(document, bytes(upload.data), upload.name)]

    def _read_addresses(self, waiting: Sequence[Document]) -> list[Reading]:
        async def download_all() -> list[fetching.Download | BaseException]:
            downloads = (fetching.download(document.url) for document in waiting)
            return await asyncio.gather(*downloads, return_exceptions=True)

        outcomes = background.wait(background.submit(download_all()), self.step.lease.check)
        readings = []
        for document, outcome in zip(waiting, outcomes, strict=True):
            if isinstance(outcome, BaseException):
                content = NOTHING if isinstance(outcome, fetching.Gone) else None
                readings.append(Reading(document, content, str(outcome)))
            elif outcome.is_sitemap:
                readings.append(self._add_pages(document, outcome))
            else:
                readings.append(_read_bytes(document, outcome.data, outcome.name))
        return readings

    def _add_pages(self, sitemap: Document, download: fetching.Download) -> Reading:
        """A sitemap gives way to its pages. One that a bundle declares stays, to be refreshed with them."""
        if sitemap.origin == Document.Origin.SITEMAP:
            return Reading(sitemap, None, "A sitemap lists this as a page, but it is another sitemap.")
        try:
            pages = background.wait(background.submit(fetching.listed_pages(download)), self.step.lease.check)
        except Refusal as refusal:
            return Reading(sitemap, None, refusal.message)
        # A page that an author added by itself keeps its title, and its place in a bundle.
        addresses = documents.listed(self.base).exclude(origin=Document.Origin.SITEMAP).exclude(url="")
        own = set(addresses.values_list("key", flat=True))
        pages = [url for url in pages if url not in own]
        for start in range(0, len(pages), documents.BATCH):
            drafts = [self._listed_page(url) for url in pages[start : start + documents.BATCH]]
            with transaction.atomic():
                documents.save_drafts(self.base, drafts)
        if not sitemap.declared:
            documents.delete(self.base, self.base.documents.filter(id=sitemap.id, revision=sitemap.revision))
        return Reading(sitemap, NOTHING)

    def _listed_page(self, url: str) -> Document:
        page = documents.draft_of(DocumentShape.model_construct(url=url))
        page.origin = Document.Origin.SITEMAP
        return page

    def embed(self) -> float:
        """Embed a few passages. Returns the seconds until more can be."""
        embedder = current_embedder()
        if embedder is None:  # the built-in model is on its way
            return 2
        try:
            embedding.embed_some(self.base, embedder, self.fence, self.pacer)
        except Fault as fault:
            failures = self.step.state["failures"] = self.step.state.get("failures", 0) + 1
            KnowledgeBase.objects.filter(id=self.base.id).update(error=str(fault))
            return max(min(2 ** min(failures - 1, 10), MAX_RETRY_SECONDS), min(fault.retry_after, 3600))
        self.step.state.pop("failures", None)
        return 0


def _read_bytes(document: Document, data: bytes, name: str) -> Reading:
    try:
        return Reading(document, read_document(data, name, settings.REPERTORY_MAX_DOCUMENT_BYTES))
    except Refusal as refusal:
        return Reading(document, None, refusal.message)
    except Exception as error:  # or this file would stop every one behind it
        log.exception("The document %s could not be read", document.key)
        return Reading(document, None, f"The file cannot be read: {type(error).__name__}.")


def look_for_work() -> None:
    """Start what no request has: refreshes that are due, and indexing for another model or after a restore."""
    for base in KnowledgeBase.objects.exclude(run__status__in=UNFINISHED):
        with contextlib.suppress(KnowledgeBase.DoesNotExist):
            if base.refresh_hours:
                before = timezone.now() - timedelta(hours=base.refresh_hours)
                due = documents.listed(base).filter(updated_at__lt=before)
                if documents.fetched(due).exists():
                    documents.refresh(base, due)
            if runs.has_work(base) or pgvector.is_behind(base):
                with transaction.atomic():
                    runs.ensure_run(base.locked())
    pgvector.drop_unused()
