"""A journey's draft and versions."""

from dataclasses import asdict
from typing import Any

import pydantic
from django.db import transaction
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import params
from core.api.views import ApiView
from core.errors import Conflict, NotFound
from core.schema import Shape
from journeys import documents, models
from journeys.rules.definition import schema
from journeys.studio import differences, drafts


class Draft(Shape):
    document: schema.Journey
    order: list[str] = pydantic.Field([], description="The states' names, for clients that reorder keys.")

    @property
    def item(self) -> schema.Journey:
        states = self.document.states
        ordered = {name: states[name] for name in [*self.order, *states] if name in states}
        return self.document.model_copy(update={"states": ordered})


class DraftChange(Draft):
    revision: int = pydantic.Field(description="The one you read. If it is no longer current: 409.")


class Publication(Shape):
    revision: int | None = None


class Rollback(Publication):
    version: int = pydantic.Field(ge=1)


def agent_named(slug: str) -> models.Agent:
    if agent := models.Agent.objects.filter(slug=slug).first():
        return agent
    raise NotFound(f"There is no agent '{slug}'.")


def checked(journey: models.Journey, item: schema.Journey) -> dict[str, Any]:
    found = [asdict(each) | {"state": each.state} for each in drafts.findings(journey, item)]
    return {"document": item.plain(), "order": list(item.states), "findings": found}


def standing(journey: models.Journey, item: schema.Journey) -> dict[str, Any]:
    return {
        "slug": journey.slug,
        "revision": journey.revision,
        "version": journey.published.number if journey.published else None,
        "changed": not drafts.is_published(journey, item),
    }


def draft_view(journey: models.Journey, item: schema.Journey | None = None) -> dict[str, Any]:
    item = item or drafts.item_of(journey)
    return standing(journey, item) | checked(journey, item)


class JourneyView(ApiView):
    write_scope = "author"

    def journey(self) -> models.Journey:
        agent, slug = agent_named(self.kwargs["agent"]), self.kwargs["slug"]
        if journey := agent.journeys.filter(slug=slug).first():
            return journey
        raise NotFound(f"The agent '{agent.slug}' has no journey '{slug}'.")


class Journeys(ApiView):
    write_scope = "author"

    @extend_schema(operation_id="journeys_list", parameters=params.PAGED, responses=dict)
    def get(self, request: Request, agent: str) -> Response:
        """An agent's journeys, published or not."""
        rows = agent_named(agent).journeys.select_related("published").prefetch_related(*documents.DRAFT_ROWS)
        return params.paged(
            request, rows, lambda row: standing(row, drafts.item_of(row)) | {"title": row.title}
        )

    @extend_schema(request=schema.Journey, responses={201: dict})
    @transaction.atomic
    def post(self, request: Request, agent: str) -> Response:
        """Begin a journey as a draft."""
        owner, item = agent_named(agent), self.body(schema.Journey)
        drafts.check_size(item)
        journey, created = owner.journeys.get_or_create(slug=item.slug)
        if not created:
            raise Conflict(f"The agent '{agent}' has a journey '{item.slug}' already.")
        return Response(draft_view(documents.save_draft(owner, item, journey), item), status=201)


@extend_schema(responses=dict)
class JourneyDraft(JourneyView):
    def get(self, request: Request, **_: str) -> Response:
        """The draft, its revision, and what the checks find."""
        return Response(draft_view(self.journey()))

    @extend_schema(request=DraftChange)
    def put(self, request: Request, **_: str) -> Response:
        """Replace the draft. It may have errors, which only block publishing."""
        journey, change = self.journey(), self.body(DraftChange)
        saved = drafts.save(journey, change.item, change.revision)
        return Response(draft_view(saved, change.item.model_copy(update={"private": saved.private})))


class Check(JourneyView):
    idempotent_posts = False

    @extend_schema(request=Draft, responses=dict)
    def post(self, request: Request, **_: str) -> Response:
        """Check a document without saving it."""
        return Response(checked(self.journey(), self.body(Draft).item))


class Publish(JourneyView):
    @extend_schema(request=Publication, responses=dict)
    def post(self, request: Request, **_: str) -> Response:
        """Make the draft what new sessions use. Running sessions keep their version."""
        drafts.publish(self.journey(), self.principal.label, self.body(Publication).revision)
        return Response(draft_view(self.journey()))


class Withdraw(JourneyView):
    @extend_schema(request=None, responses=dict)
    def post(self, request: Request, **_: str) -> Response:
        """Keep new sessions from using the journey. Its draft and versions stay."""
        drafts.withdraw(self.journey())
        return Response(draft_view(self.journey()))


class RollBack(JourneyView):
    @extend_schema(request=Rollback, responses=dict)
    def post(self, request: Request, **_: str) -> Response:
        """Publish an earlier version again, as the next version, and make it the draft."""
        wanted = self.body(Rollback)
        drafts.roll_back(self.journey(), wanted.version, self.principal.label, wanted.revision)
        return Response(draft_view(self.journey()))


def version_view(journey: models.Journey, version: models.Version) -> dict[str, Any]:
    current = version.pk == journey.published_id
    return {
        "number": version.number,
        "author": version.author,
        "created_at": version.created_at,
        "current": current,
    }


class Versions(JourneyView):
    @extend_schema(operation_id="journey_versions_list", parameters=params.PAGED, responses=dict)
    def get(self, request: Request, **_: str) -> Response:
        """The published versions, the newest first."""
        journey = self.journey()
        return params.paged(
            request, journey.versions.defer("content"), lambda row: version_view(journey, row)
        )


class VersionDetail(JourneyView):
    @extend_schema(responses=dict)
    def get(self, request: Request, number: int, **_: str) -> Response:
        journey = self.journey()
        version = drafts.version_of(journey, number)
        content = {"document": version.content, "order": list(version.content["states"])}
        return Response(version_view(journey, version) | content)


class Diff(JourneyView):
    @extend_schema(parameters=[OpenApiParameter("from", int), OpenApiParameter("to", int)], responses=dict)
    def get(self, request: Request, **_: str) -> Response:
        """What changed between two versions: by default, from the published one to the draft. 0 is nothing."""
        journey = self.journey()
        old = params.whole_number(
            request.query_params, "from", journey.published.number if journey.published else 0
        )
        new = params.whole_number(request.query_params, "to", -1)

        def content(number: int) -> dict[str, Any]:
            if number < 0:
                return drafts.item_of(journey).plain()
            return drafts.version_of(journey, number).content if number else {}

        changes = [asdict(change) for change in differences.between(content(old), content(new))]
        return Response({"from": old, "to": None if new < 0 else new, "changes": changes})
