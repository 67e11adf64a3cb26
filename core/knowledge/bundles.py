"""The `knowledge` section of a bundle."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from core.bundles.sections import Section
from core.errors import Invalid, Problem
from core.knowledge import documents
from core.knowledge.models import Document, KnowledgeBase
from core.knowledge.schema import DocumentShape, KnowledgeShape

# An export must stay small enough to be loaded again.
EXPORTED_CHARACTERS = 2_000_000
CHARACTERS_AROUND_A_DOCUMENT = 150


class KnowledgeSection(Section):
    name = "knowledge"
    order = 5  # before the tools and agents that name it
    model = KnowledgeBase
    shape = KnowledgeShape

    def save(self, item: KnowledgeShape) -> None:
        values = {"name": item.name, "refresh_hours": item.refresh_hours}
        base, _ = KnowledgeBase.objects.update_or_create(slug=item.slug, defaults=values)
        if item.documents is None:
            return
        if problems := list(_clashes(base, item.documents)):
            raise Invalid(problems)
        if dropped := _dropped(base, item.documents):
            documents.delete(base, base.documents.filter(id__in=dropped))
        documents.add(base, _changed(base, item.documents), declared=True)

    def is_current(self, row: KnowledgeBase, item: KnowledgeShape) -> bool:
        if (row.name, row.refresh_hours) != (item.name, item.refresh_hours):
            return False
        return item.documents is None or not (_changed(row, item.documents) or _dropped(row, item.documents))

    def dump(self, row: KnowledgeBase) -> dict[str, Any]:
        exported = _written(row)
        if not fits_an_export(row):
            exported = exported.filter(declared=True)
        items = [_item(document) for document in exported.order_by("id")]
        return {
            "slug": row.slug,
            "name": row.name,
            "refresh_hours": row.refresh_hours,
            "documents": items or None,
        }


def _written(base: KnowledgeBase) -> QuerySet[Document]:
    return base.documents.filter(key__isnull=False).exclude(origin=Document.Origin.FILE)


def fits_an_export(base: KnowledgeBase) -> bool:
    """Whether the texts and addresses that came through the API are few enough to be exported too."""
    added = _written(base).filter(declared=False)[: EXPORTED_CHARACTERS // CHARACTERS_AROUND_A_DOCUMENT + 1]
    size = added.aggregate(size=Sum(Length("text") + CHARACTERS_AROUND_A_DOCUMENT))["size"]
    return (size or 0) <= EXPORTED_CHARACTERS


def _item(document: Document) -> dict[str, Any]:
    item = {"title": document.given_title, "text": document.text or None, "url": document.url or None}
    if DocumentShape.model_construct(**item).key == document.key:  # type: ignore[arg-type]
        return item
    return {"id": document.key, **item}


def _changed(base: KnowledgeBase, items: list[DocumentShape]) -> list[DocumentShape]:
    stored = dict(_written(base).values_list("key", "checksum"))
    return [item for item in items if stored.get(item.key) != documents.checksum_of(item)]


def _dropped(base: KnowledgeBase, items: list[DocumentShape]) -> list[int]:
    """What an earlier bundle put there and this one no longer has."""
    kept = {item.key for item in items}
    return [
        id for id, key in _written(base).filter(declared=True).values_list("id", "key") if key not in kept
    ]


def _clashes(base: KnowledgeBase, items: list[DocumentShape]) -> Iterator[Problem]:
    files = set(documents.listed(base).filter(origin=Document.Origin.FILE).values_list("key", flat=True))
    seen = set()
    for index, item in enumerate(items):
        if item.key in seen:
            yield Problem(("documents", index), f"the document '{item.key}' appears twice")
        if item.key in files:
            yield Problem(
                ("documents", index), f"'{item.key}' is an uploaded file; delete it, or use another id"
            )
        seen.add(item.key)
