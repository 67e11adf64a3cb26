from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import params
from core.api.paging import ListView
from core.api.uploads import UploadView
from core.api.views import ApiView
from core.errors import Invalid, Problem, Refusal
from core.knowledge import documents, runs, schema, unanswered
from core.knowledge.models import Document, KnowledgeBase, Passage
from core.knowledge.search import search
from core.knowledge.verdict import judge
from core.matching.embedders import intended_embedder, local
from core.schema import parse

FILES_AT_THE_LIMIT = 10  # that one request may hold
KEYS_A_QUERY = 500
FORM = {
    "type": "object",
    "properties": {"file": {"type": "array", "items": {"type": "string", "format": "binary"}}},
}
STATES = {
    "failed": Q(state=Document.State.FAILED),
    "pending": Q(state=Document.State.UNREAD) | Q(state=Document.State.READ, lacks_vectors=True),
    "ready": Q(state=Document.State.READ, lacks_vectors=False),
}


def reply(body: BaseModel, status: int = 200) -> Response:
    return Response(body.model_dump(mode="json"), status)


def with_progress(base: KnowledgeBase) -> QuerySet[Any]:
    own = Passage.objects.filter(document=OuterRef("id"))
    return documents.listed(base).annotate(
        passage_count=Subquery(own.values("document").annotate(count=Count("id")).values("count")),
        lacks_vectors=Exists(own.filter(runs.lacking_vectors(base))),
    )


def describe(document: Any) -> schema.DocumentReply:
    """`document` comes from `with_progress`."""
    state: Any = "ready"
    if document.state == Document.State.FAILED:
        state = "failed"
    elif document.state == Document.State.UNREAD or document.lacks_vectors:
        state = "pending"
    return schema.DocumentReply(
        id=document.key,
        title=document.title,
        url=document.url or None,
        origin=document.origin,
        state=state,
        error=document.error or None,
        passages=document.passage_count or 0,
        updated_at=document.updated_at,
    )


def accepted(base: KnowledgeBase, keys: Sequence[str]) -> Response:
    found: dict[str, schema.DocumentReply] = {}
    for start in range(0, len(keys), KEYS_A_QUERY):
        rows = with_progress(base).filter(key__in=keys[start : start + KEYS_A_QUERY])
        found |= {row.key: describe(row) for row in rows}
    return reply(schema.Accepted(documents=[found[key] for key in keys if key in found]), 202)


class KnowledgeView(ApiView):
    write_scope = "author"


class StatusView(KnowledgeView):
    @extend_schema(responses=schema.Status)
    def get(self, request: Request, slug: str) -> Response:
        """How far indexing has come. It is done when `pending` is 0."""
        if intended_embedder() is local:
            local.start()  # or a server without a worker would never learn that the model cannot be had
        return reply(runs.status(documents.base_named(slug)))


class DocumentsView(UploadView, ListView):
    write_scope = "author"
    idempotent_posts = False  # too slow for one transaction, and adding a document twice changes nothing
    max_body_bytes = settings.REPERTORY_MAX_DOCUMENT_BYTES * FILES_AT_THE_LIMIT
    max_json_bytes = settings.REPERTORY_MAX_DOCUMENT_BYTES

    @extend_schema(
        parameters=[OpenApiParameter("state", enum=list(STATES)), OpenApiParameter("q")],
        responses=schema.DocumentReply,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The documents, oldest first. `q` looks in ids and titles."""
        rows = with_progress(documents.base_named(slug)).order_by("id")
        if state := params.text(request.query_params, "state"):
            if state not in STATES:
                raise Refusal(f"'state' must be one of: {', '.join(STATES)}.")
            rows = rows.filter(STATES[state])
        if text := params.text(request.query_params, "q"):
            rows = rows.filter(Q(key__icontains=text) | Q(title__icontains=text))
        return self.page(rows, lambda row: describe(row).model_dump(mode="json"))

    @extend_schema(
        request={"application/json": schema.DocumentShape, "multipart/form-data": FORM},
        responses={202: schema.Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add a text or an address, a list of them, or files. The same `id` replaces; a file's is its name."""
        base = documents.base_named(slug)
        if self.is_form:
            return self._add_files(base, request)
        if isinstance(request.data, list):
            items = self.body(schema.DocumentList).root
        else:
            items = [self.body(schema.DocumentShape)]
        documents.add(base, items)
        return accepted(base, [item.key for item in items])

    def _add_files(self, base: KnowledgeBase, request: Request) -> Response:
        files = [file for _, some in request.FILES.lists() for file in some]
        given = parse(schema.FileFields, request.POST.dict())
        if not files:
            raise Refusal("The form holds no file.")
        if len(files) > 1 and (given.id or given.title):
            raise Refusal("'id' and 'title' can be given only with a single file.")
        repeated = [name for name, count in Counter(file.name for file in files).items() if count > 1]
        if repeated:
            raise Invalid(
                [Problem((), f"two files are named '{repeated[0]}'; send each with an 'id' of its own")]
            )
        keys = [
            documents.add_file(base, file, file.name, key=given.id or "", title=given.title) for file in files
        ]
        return accepted(base, keys)


class DocumentView(KnowledgeView):
    @extend_schema(responses=schema.DocumentDetail)
    def get(self, request: Request, slug: str, id: str) -> Response:
        """A document, with its text if it was given as text."""
        base = documents.base_named(slug)
        document = documents.named(with_progress(base), id)
        return reply(schema.DocumentDetail(**describe(document).model_dump(), text=document.text or None))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: str) -> Response:
        """Delete a document and its passages."""
        base = documents.base_named(slug)
        document = documents.named(documents.listed(base), id)
        documents.delete(base, base.documents.filter(id=document.id))
        return Response(status=204)


class PassagesView(ListView):
    @extend_schema(
        parameters=[OpenApiParameter("document", required=True)],
        responses=schema.PassageReply,
        operation_id="knowledge_passages_retrieve",
    )
    def get(self, request: Request, slug: str) -> Response:
        """A document as it was read and split."""
        listed = documents.listed(documents.base_named(slug))
        document = documents.named(listed, params.text(request.query_params, "document"))
        rows = document.passages.order_by("position", "id").values(*schema.PassageReply.model_fields)
        return self.page(rows, dict)


class RefreshView(KnowledgeView):
    @extend_schema(request=None, responses={202: schema.Status})
    def post(self, request: Request, slug: str) -> Response:
        """Fetch every document that is at an address again."""
        base = documents.base_named(slug)
        documents.refresh(base, documents.listed(base))
        return reply(runs.status(base), 202)


class SearchView(KnowledgeView):
    write_scope = "read"
    idempotent_posts = False

    @extend_schema(request=schema.SearchRequest, responses=schema.SearchReply)
    def post(self, request: Request, slug: str) -> Response:
        """The passages that best match a question, best first."""
        base = documents.base_named(slug)
        asked = self.body(schema.SearchRequest)
        limit = max(asked.limit, 2)  # the verdict needs a runner-up
        hits = search([base], asked.query, asked.history, limit)
        results = [schema.Result.model_validate(hit, from_attributes=True) for hit in hits[: asked.limit]]
        return reply(schema.SearchReply(results=results, verdict=judge(hits).kind))


class QuestionsView(ListView):
    @extend_schema(
        parameters=[OpenApiParameter("agent")], responses=schema.Question, operation_id="unanswered_retrieve"
    )
    def get(self, request: Request) -> Response:
        """What agents could not answer, the most often asked first."""
        groups = unanswered.groups(params.text(request.query_params, "agent"))
        questions = filter(None, map(unanswered.describe, self.paginate_queryset(groups)))
        return self.get_paginated_response([question.model_dump(mode="json") for question in questions])


class QuestionView(KnowledgeView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Dismiss the question, and those of the same wording."""
        unanswered.dismiss(id)
        return Response(status=204)


class AnswerView(KnowledgeView):
    @extend_schema(request=schema.AnswerRequest, responses={202: schema.Accepted})
    def post(self, request: Request, id: UUID) -> Response:
        """Make a document of the answer, and take the question off the list."""
        base, key = unanswered.answer(id, self.body(schema.AnswerRequest))
        return accepted(base, [key])
