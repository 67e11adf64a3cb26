"""A journey's draft and versions."""

from dataclasses import asdict

import pydantic
from django.db import transaction
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import params
from core.api.paging import ListView
from core.api.views import ApiView
from core.errors import Conflict, NotFound
from core.schema import Shape
from journeys import documents, models
from journeys.rules.definition import schema
from journeys.studio import differences, drafts, replies

DRAFT = -1  # in place of a version's number


class DraftBody(Shape):
    document: schema.Journey
    order: list[str] = pydantic.Field([], description="The states' names, for clients that reorder keys.")

    @property
    def item(self) -> schema.Journey:
        states = self.document.states
        ordered = {name: states[name] for name in [*self.order, *states] if name in states}
        return self.document.model_copy(update={"states": ordered})


class DraftChange(DraftBody):
    revision: int = pydantic.Field(description="The one you read. If it is no longer current: 409.")


class Publication(Shape):
    revision: int | None = None


class Rollback(Publication):
    version: int = pydantic.Field(ge=1)


def agent_named(slug: str) -> models.Agent:
    if agent := models.Agent.objects.filter(slug=slug).first():
        return agent
    raise NotFound(f"There is no agent '{slug}'.")


def checked(journey: models.Journey, item: schema.Journey) -> replies.CheckedJourney:
    findings = [
        replies.JourneyFinding(path=each.path, message=each.message, error=each.error, state=each.state)
        for each in drafts.findings(journey, item)
    ]
    return {"document": item.plain(), "order": list(item.states), "findings": findings}


def _status(journey: models.Journey, item: schema.Journey) -> replies.JourneyStatus:
    return {
        "slug": journey.slug,
        "revision": journey.revision,
        "version": journey.published.number if journey.published else None,
        "changed": not drafts.is_published(journey, item),
    }


def _row(journey: models.Journey) -> replies.JourneyRow:
    return {**_status(journey, drafts.item_of(journey)), "title": journey.title}


def describe_draft(journey: models.Journey, item: schema.Journey | None = None) -> replies.JourneyDraft:
    item = item or drafts.item_of(journey)
    return {**_status(journey, item), **checked(journey, item)}


class JourneyView(ApiView):
    write_scope = "author"

    def journey(self) -> models.Journey:
        agent = agent_named(self.kwargs["agent"])
        slug = self.kwargs["slug"]
        if journey := agent.journeys.filter(slug=slug).first():
            return journey
        raise NotFound(f"The agent '{agent.slug}' has no journey '{slug}'.")


class Journeys(ListView):
    write_scope = "author"

    @extend_schema(operation_id="journeys_list", responses=replies.JourneyRow)
    def get(self, request: Request, agent: str) -> Response:
        """An agent's journeys, published or not."""
        rows = self.paginate_queryset(agent_named(agent).journeys.select_related("published"))
        return self.get_paginated_response([_row(row) for row in documents.with_drafts(rows)])

    @extend_schema(request=schema.Journey, responses={201: replies.JourneyDraft})
    @transaction.atomic
    def post(self, request: Request, agent: str) -> Response:
        """Begin a journey as a draft."""
        owner = agent_named(agent)
        item = self.body(schema.Journey)
        drafts.check_size(item)
        journey, created = owner.journeys.get_or_create(slug=item.slug)
        if not created:
            raise Conflict(f"The agent '{agent}' has a journey '{item.slug}' already.")
        return Response(describe_draft(documents.save_draft(owner, item, journey), item), status=201)


@extend_schema(responses=replies.JourneyDraft)
class JourneyDraft(JourneyView):
    def get(self, request: Request, **_: str) -> Response:
        """The draft, its revision, and what the checks find."""
        return Response(describe_draft(self.journey()))

    @extend_schema(request=DraftChange)
    def put(self, request: Request, **_: str) -> Response:
        """Replace the draft. It may have errors, which only block publishing."""
        journey = self.journey()
        change = self.body(DraftChange)
        saved = drafts.save(journey, change.item, change.revision)
        return Response(describe_draft(saved, change.item.model_copy(update={"private": saved.private})))


class Check(JourneyView):
    idempotent_posts = False

    @extend_schema(request=DraftBody, responses=replies.CheckedJourney)
    def post(self, request: Request, **_: str) -> Response:
        """Check a document without saving it."""
        return Response(checked(self.journey(), self.body(DraftBody).item))


class Publish(JourneyView):
    @extend_schema(request=Publication, responses=replies.JourneyDraft)
    def post(self, request: Request, **_: str) -> Response:
        """Make the draft what new sessions use. Running sessions keep their version."""
        drafts.publish(self.journey(), self.principal.label, self.body(Publication).revision)
        return Response(describe_draft(self.journey()))


class Withdraw(JourneyView):
    @extend_schema(request=None, responses=replies.JourneyDraft)
    def post(self, request: Request, **_: str) -> Response:
        """Keep new sessions from using the journey. Its draft and versions stay."""
        drafts.withdraw(self.journey())
        return Response(describe_draft(self.journey()))


class RollBack(JourneyView):
    @extend_schema(request=Rollback, responses=replies.JourneyDraft)
    def post(self, request: Request, **_: str) -> Response:
        """Publish an earlier version again, as the next version, and make it the draft."""
        wanted = self.body(Rollback)
        drafts.roll_back(self.journey(), wanted.version, self.principal.label, wanted.revision)
        return Response(describe_draft(self.journey()))


def describe_version(journey: models.Journey, version: models.Version) -> replies.VersionRow:
    return {
        "number": version.number,
        "author": version.author,
        "created_at": version.created_at,
        "current": version.pk == journey.published_id,
    }


class Versions(JourneyView, ListView):
    @extend_schema(operation_id="journey_versions_list", responses=replies.VersionRow)
    def get(self, request: Request, **_: str) -> Response:
        """The published versions, the newest first."""
        journey = self.journey()
        return self.page(journey.versions.defer("content"), lambda row: describe_version(journey, row))


class VersionDetail(JourneyView):
    @extend_schema(responses=replies.VersionDetail)
    def get(self, request: Request, number: int, **_: str) -> Response:
        """A published version, with its document."""
        journey = self.journey()
        version = drafts.version_of(journey, number)
        content = {"document": version.content, "order": list(version.content["states"])}
        return Response({**describe_version(journey, version), **content})


class Diff(JourneyView):
    @extend_schema(
        parameters=[OpenApiParameter("from", int), OpenApiParameter("to", int)], responses=replies.JourneyDiff
    )
    def get(self, request: Request, **_: str) -> Response:
        """What changed between two versions: by default, from the published one to the draft. 0 is nothing."""
        journey = self.journey()
        published = journey.published.number if journey.published else 0
        old = params.whole_number(request.query_params, "from", published)
        new = params.whole_number(request.query_params, "to", DRAFT)

        def content(number: int) -> differences.Document:
            if number == DRAFT:
                return drafts.item_of(journey).plain()
            if number == 0:
                return {}
            return drafts.version_of(journey, number).content

        changes = [asdict(change) for change in differences.between(content(old), content(new))]
        return Response({"from": old, "to": None if new == DRAFT else new, "changes": changes})
