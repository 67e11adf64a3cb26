"""Storing a document's passages: only those that changed, a few in each transaction."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from core.jsonutil import digest, shorten
from core.knowledge import word_index, words
from core.knowledge.models import Document, KnowledgeBase, Passage, Upload
from core.knowledge.reading import Content
from core.knowledge.splitting import split_passages

BATCH_CHARACTERS = 20_000
BATCH_ROWS = 50


@dataclass(frozen=True)
class Reading:
    """What came of reading one revision of a document. Without content, its passages stay as they are."""

    document: Document
    content: Content | None
    error: str = ""

    @property
    def title(self) -> str:
        if not self.content:
            return self.document.title
        return self.document.given_title or self.content.title or self.document.title


@dataclass
class Batch:
    stale: list[Passage] = field(default_factory=list)
    fresh: list[Passage] = field(default_factory=list)
    moved: list[Passage] = field(default_factory=list)
    finished: list[Reading] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        rows = len(self.stale) + len(self.fresh) + len(self.moved)
        return rows >= BATCH_ROWS or sum(len(passage.text) for passage in self.fresh) >= BATCH_CHARACTERS


class PassageWriter:
    """Redoing its work after a crash is safe: it compares with what is stored, and marks a document last.

    `fence` is entered inside each transaction, and `rest` is called between them.
    """

    def __init__(
        self,
        base: KnowledgeBase,
        fence: Callable[[], contextlib.AbstractContextManager] = contextlib.nullcontext,
        rest: Callable[[], None] = lambda: None,
    ) -> None:
        self.base = base
        self.fence = fence
        self.rest = rest
        self.batch = Batch()
        self.revisions: dict[int, int] = {}

    def store(self, readings: list[Reading]) -> None:
        self.revisions = {reading.document.id: reading.document.revision for reading in readings}
        stored = defaultdict(list)
        rows = Passage.objects.filter(document_id__in=self.revisions)
        for passage in rows.only("document_id", "checksum", "position", "page").order_by("position"):
            stored[passage.document_id].append(passage)
        for reading in readings:
            if reading.content is not None:
                self._compare(reading, reading.content, stored[reading.document.id])
            self.batch.finished.append(reading)
        self._flush()

    def _compare(self, reading: Reading, content: Content, stored: list[Passage]) -> None:
        unclaimed = defaultdict(list)
        for passage in reversed(stored):
            unclaimed[passage.checksum].append(passage)
        for passage in self._passages(reading, content):
            if not unclaimed[passage.checksum]:
                about = " ".join([reading.title, *passage.headings, words.prose(passage.text)])
                passage.words = word_index.stored_words(self.base, words.terms(about))
                self.batch.fresh.append(passage)
            else:
                same = unclaimed[passage.checksum].pop()
                if (same.position, same.page) != (passage.position, passage.page):
                    passage.id = same.id
                    self.batch.moved.append(passage)
            self._go_on()
        for passages in unclaimed.values():
            self.batch.stale += passages
            self._go_on()

    def _passages(self, reading: Reading, content: Content) -> Iterator[Passage]:
        position = 0
        for section in content.sections:
            headings = [shorten(heading, 200) for heading in section.headings if heading != reading.title]
            for text in split_passages(section.text):
                yield Passage(
                    base_id=self.base.id,
                    document_id=reading.document.id,
                    position=position,
                    page=section.page,
                    checksum=digest([reading.title, headings, text]),
                    headings=headings,
                    text=text,
                )
                position += 1

    def _go_on(self) -> None:
        if self.batch.is_full:
            self._flush()
        self.rest()

    def _flush(self) -> None:
        batch = self.batch
        self.batch = Batch()
        with transaction.atomic():
            self.base.locked()
            with self.fence():
                now = Document.objects.filter(id__in=self.revisions).values_list("id", "revision")
                current = {id for id, revision in now if revision == self.revisions[id]}
                fresh = [passage for passage in batch.fresh if passage.document_id in current]
                stale = [passage.id for passage in batch.stale if passage.document_id in current]
                moved = [passage for passage in batch.moved if passage.document_id in current]
                replace_passages(self.base, stale, fresh)
                Passage.objects.bulk_update(moved, ["position", "page"])
                _finish([reading for reading in batch.finished if reading.document.id in current])


def replace_passages(base: KnowledgeBase, stale: list[int], fresh: list[Passage]) -> None:
    """The base must be locked."""
    removed = []
    if stale:
        removed = list(Passage.objects.filter(id__in=stale).values_list("words", flat=True))
        Passage.objects.filter(id__in=stale).only("id").delete()
    Passage.objects.bulk_create(fresh)
    if fresh or removed:
        word_index.count_words(base, [passage.words for passage in fresh], removed)


def _finish(readings: list[Reading]) -> None:
    if not readings:
        return
    ids = [reading.document.id for reading in readings]
    Document.objects.filter(id__in=ids).update(state=Document.State.READ, error="", updated_at=timezone.now())
    Upload.objects.filter(document_id__in=ids).delete()
    for reading in readings:
        row = Document.objects.filter(id=reading.document.id)
        if reading.error:
            row.update(state=Document.State.FAILED, error=reading.error)
        elif reading.title != reading.document.title:
            row.update(title=reading.title)


def clear_deleted(base: KnowledgeBase) -> bool:
    """Remove some of what deleted documents left behind. Returns whether there was anything."""
    deleted = list(
        base.documents.filter(state=Document.State.DELETED).values_list("id", flat=True)[:BATCH_ROWS]
    )
    if not deleted:
        return False
    with transaction.atomic():
        base.locked()
        stale = list(
            Passage.objects.filter(document_id__in=deleted).values_list("id", flat=True)[:BATCH_ROWS]
        )
        replace_passages(base, stale, [])
        Document.objects.filter(id__in=deleted, passages=None).only("id").delete()
    return True
