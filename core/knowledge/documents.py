"""Adding, replacing and deleting documents."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from core.errors import NotFound, Refusal
from core.jsonutil import clean_text, digest
from core.knowledge import passages, reading, runs
from core.knowledge.models import Document, KnowledgeBase, Upload
from core.knowledge.schema import MAX_ID_CHARACTERS, DocumentShape
from core.schema import suggest

READ_AT_ONCE_CHARACTERS = 50_000
BATCH = 100
FETCHED = (Document.Origin.URL, Document.Origin.SITEMAP)
REPLACED = [
    "declared",
    "asked_in",
    "origin",
    "state",
    "revision",
    "error",
    "given_title",
    "title",
    "url",
    "checksum",
    "updated_at",
    "text",
]


def base_named(slug: str) -> KnowledgeBase:
    if base := KnowledgeBase.objects.filter(slug=slug).first():
        return base
    known = KnowledgeBase.objects.values_list("slug", flat=True)
    raise NotFound(f"There is no knowledge base '{slug}'{suggest(slug, known)}")


def listed(base: KnowledgeBase) -> QuerySet[Document]:
    return base.documents.filter(key__isnull=False).defer("text")


def fetched(documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.filter(origin__in=FETCHED)


def named(among: QuerySet[Document], key: str) -> Document:
    """A route loses its last slash, and an id that is an address may end in one."""
    if document := among.filter(key__in=[key, f"{key}/"]).order_by("key").first():
        return document
    raise NotFound(f"There is no document '{key}'.")


def add(base: KnowledgeBase, items: Sequence[DocumentShape], *, declared: bool = False) -> None:
    """Add or replace texts and addresses. A few short texts can be found by their words when this returns."""
    at_once = sum(len(item.text or "") for item in items) <= READ_AT_ONCE_CHARACTERS and len(items) <= BATCH
    for start in range(0, len(items), BATCH):
        drafts = [draft_of(item, declared) for item in items[start : start + BATCH]]
        with transaction.atomic():
            changed = save_drafts(base, drafts)
            if at_once:
                texts = [document for document in changed if document.origin == Document.Origin.TEXT]
                passages.PassageWriter(base).store([read_text(document) for document in texts])
            runs.wake(base)


def draft_of(item: DocumentShape, declared: bool = False) -> Document:
    return Document(
        key=item.key,
        origin=Document.Origin.TEXT if item.text else Document.Origin.URL,
        declared=declared,
        given_title=item.title,
        title=item.title or item.key,
        url=item.url or "",
        text=item.text or "",
        checksum=checksum_of(item),
    )


def checksum_of(item: DocumentShape) -> str:
    return digest([item.title, item.url, item.text])


def add_file(base: KnowledgeBase, file: IO[bytes], name: str, *, key: str = "", title: str = "") -> str:
    """A file that is plainly unreadable is listed as failed, with its cause. Returns its id."""
    name = clean_text(name)
    key = (key or name)[-MAX_ID_CHARACTERS:]
    limit = settings.REPERTORY_MAX_DOCUMENT_BYTES
    draft = Document(key=key, origin=Document.Origin.FILE, given_title=title)
    draft.title = title or PurePosixPath(name).stem[:200]
    try:
        reading.check_size(file.seek(0, 2), limit)
        file.seek(0)
        data = file.read()
        reading.detect_format(data, name, limit)
        draft.checksum = digest([title, hashlib.sha256(data).hexdigest()])
    except Refusal as error:
        draft.state = Document.State.FAILED
        draft.error = error.message
    with transaction.atomic():
        if save_drafts(base, [draft]) and not draft.error:
            Upload.objects.create(document=draft, name=name, data=data)
            runs.wake(base)
    return key


def save_drafts(base: KnowledgeBase, drafts: Iterable[Document]) -> list[Document]:
    """Returns those that are new or differ. An address always counts, since its page may have changed."""
    base.locked()
    by_key = {draft.key: draft for draft in drafts}
    stored = {document.key: document for document in listed(base).filter(key__in=by_key)}
    changed = []
    for draft in by_key.values():
        draft.base = base
        draft.updated_at = timezone.now()
        if old := stored.get(draft.key):
            is_same = old.checksum == draft.checksum and old.state != Document.State.FAILED
            if is_same and draft.origin not in FETCHED:
                continue
            draft.id = old.id
            draft.revision = old.revision + 1
            if not draft.given_title and not old.given_title:
                draft.title = old.title
            if draft.given_title == old.given_title:
                draft.asked_in = old.asked_in
            draft.save(update_fields=REPLACED)
            Upload.objects.filter(document=draft).delete()
        changed.append(draft)
    Document.objects.bulk_create([draft for draft in changed if draft.id is None])
    return changed


def read_text(document: Document) -> passages.Reading:
    try:
        content = reading.read_text(document.text, settings.REPERTORY_MAX_DOCUMENT_BYTES)
    except Refusal as refusal:
        return passages.Reading(document, None, refusal.message)
    return passages.Reading(document, content)


@transaction.atomic
def delete(base: KnowledgeBase, documents: QuerySet[Document]) -> None:
    """No search finds them once this has committed, however long their passages take to clear away."""
    base.locked()
    documents.update(key=None, state=Document.State.DELETED, revision=F("revision") + 1, text="")
    passages.clear_deleted(base)
    runs.wake(base)


@transaction.atomic
def refresh(base: KnowledgeBase, documents: QuerySet[Document]) -> int:
    """Fetch again those that are at addresses. Returns how many."""
    base.locked()
    count = fetched(documents).exclude(state=Document.State.UNREAD).update(state=Document.State.UNREAD)
    runs.wake(base)
    return count
