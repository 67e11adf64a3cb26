"""Searching from inside a run, and the `knowledge` kind of tool."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from core.errors import NotFound
from core.knowledge.documents import base_named
from core.knowledge.hits import Hit, Quote, Source
from core.knowledge.models import Document, KnowledgeBase, Passage
from core.knowledge.search import search
from core.runs import journal
from core.runs.context import Context
from core.tools.specs import ToolContext, ToolError, ToolSpec

TOOL_KIND = "knowledge"
TOOL_PARAMETERS = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "description": "A whole question, that can be understood on its own."}
    },
    "required": ["query"],
}


def find_passages(
    context: Context,
    key: str,
    slugs: Sequence[str],
    question: str,
    history: Sequence[str] = (),
    limit: int = 5,
) -> list[Hit]:
    """Search once for this key, however often the step is redone or replayed.

    A journaled reply cites passages by number, so a redone step must see the same numbers. A hit whose
    document has been deleted since is left out, and leaves a gap. So is a base that no longer exists.
    """

    def look() -> list[dict[str, Any]]:
        bases = list(KnowledgeBase.objects.filter(slug__in=slugs))
        return [dataclasses.asdict(hit) for hit in search(bases, question, history, limit)]

    stored = journal.once(context, key, look)
    hits = [Hit(**{**hit, "headings": tuple(hit["headings"])}) for hit in stored]
    return still_there(context, key, hits)


def still_there(context: Context, key: str, hits: Sequence[Hit]) -> list[Hit]:
    """Those whose documents have not been deleted. Ask again, under another key, after a slow model call."""
    if not hits:
        return []
    documents = Document.objects.filter(id__in=[hit.document_row for hit in hits], key__isnull=False)
    living = context.observe(f"{key}/documents", lambda: sorted(documents.values_list("id", flat=True)))
    return [hit for hit in hits if hit.document_row in living]


def find_quote(context: Context, key: str, passage: int) -> Quote | None:
    """A passage that an earlier search found, unless it has been changed or deleted since."""
    rows = Passage.objects.filter(id=passage, document__key__isnull=False)
    wanted = rows.values_list("document__key", "document__title", "document__url", "text")
    found = context.observe(key, lambda: list(wanted.first() or ()))
    if not found:
        return None
    document, title, url, text = found
    return Quote(Source(document, title, url or None), text)


def quotes_in(result: Any) -> list[Quote]:
    """What a call of the search tool found. A rehearsal's stub may have any shape."""
    try:
        return [
            Quote(Source(each["document"], each["title"], each["url"]), each["text"])
            for each in result["results"]
        ]
    except (KeyError, TypeError):
        return []


def unknown_base(slug: str) -> str | None:
    """The problem with a bundle that names this base, if there is one."""
    try:
        base_named(slug)
    except NotFound as missing:
        return missing.message
    return None


def call_search_tool(tool: ToolSpec, arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
    query = arguments.get("query")
    if not isinstance(query, str) or not query.strip():
        raise ToolError("A search needs 'query': the question, as text.")
    try:
        base = base_named(tool.config)
    except NotFound as missing:
        raise ToolError(missing.message) from None
    results = [
        {
            "document": hit.document,
            "title": hit.title,
            "headings": list(hit.headings),
            "page": hit.page,
            "text": hit.text,
            "score": hit.score,
            "url": hit.url,
        }
        for hit in search([base], query)
    ]
    return {"results": results}
