from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import waits
from core.api.params import PAGED, paged
from core.api.views import ApiView
from core.bundles import loading
from core.bundles.sections import Section
from core.errors import Conflict, Invalid, NotFound, Problem, Refusal
from core.formats.reading import Source, read
from core.formats.writing import to_yaml


class Bundles(ApiView):
    write_scope = "author"

    @extend_schema(parameters=[OpenApiParameter("only", many=True)], responses=dict)
    def get(self, request: Request) -> HttpResponseBase:
        """Everything authored, or `only=agents/weather`. YAML if `Accept` asks for it."""
        bundle = loading.dump(request.query_params.getlist("only"))
        if "yaml" in request.headers.get("Accept", ""):
            return HttpResponse(to_yaml(bundle), content_type="application/yaml; charset=utf-8")
        return Response(bundle)

    @extend_schema(
        parameters=[OpenApiParameter("dry_run", bool)],
        request={"application/yaml": {"type": "string"}, "application/json": {"type": "object"}},
        responses=dict,
    )
    def post(self, request: Request) -> Response:
        """Load a bundle, all or nothing, and say what changed."""
        dry_run = request.query_params.get("dry_run", "").lower() in ("1", "true")
        return Response(self.bundle.apply(dry_run))

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with waits.giving_way():
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method == "POST":  # here, since with an Idempotency-Key all of `post` is in a transaction
            self.bundle = loading.Loading(read(self.raw_body))


def section_routes(section: Section) -> list[URLPattern]:
    """CRUD over a section's items, which have the same shape as in a bundle."""

    def found(key: str) -> Any:
        if (row := section.find(key)) is None:
            raise NotFound(f"There is no '{key}' among the {section.name}.")
        return row

    def given(request: Request) -> dict[str, Any]:
        if not isinstance(request.data, dict):
            raise Refusal("The body must be a JSON object.")
        # What a save answered with can be sent back as it is.
        return {name: value for name, value in request.data.items() if name != "warnings"}

    def saved(item: dict[str, Any], key: Any, status: int = 200) -> Response:
        if item.setdefault(section.key, key) != key:
            raise Refusal(f"The '{section.key}' in the body differs from the one in the address.")
        try:
            changes = loading.load(Source({"format": loading.FORMAT, section.name: [item]}))
        except Invalid as invalid:
            raise Invalid(
                Problem(problem.path[2:], problem.message) for problem in invalid.problems
            ) from None
        warnings = {"warnings": changes["warnings"]} if "warnings" in changes else {}
        return Response(section.export(found(str(key))) | warnings, status=status)

    class Collection(ApiView):
        write_scope = "author"

        @extend_schema(operation_id=f"{section.name}_list", parameters=PAGED, responses=dict)
        def get(self, request: Request) -> Response:
            return paged(request, section.rows(), section.export)

        @extend_schema(request=section.shape, responses={201: section.shape})
        def post(self, request: Request) -> Response:
            item = given(request)
            if section.find(str(key := item.get(section.key))) is not None:
                raise Conflict(f"'{key}' exists already; change it with PUT.")
            return saved(item, key, status=201)

    @extend_schema(request=section.shape, responses=section.shape)
    class Item(ApiView):
        write_scope = "author"

        def get(self, request: Request, key: str) -> Response:
            return Response(section.export(found(key)))

        def put(self, request: Request, key: str) -> Response:
            return saved(given(request), key)

        def patch(self, request: Request, key: str) -> Response:
            row = found(key)
            if section.is_private(row):  # the reply shows what was there
                self.principal.require("read")
            return saved(section.export(row) | given(request), key)

        @extend_schema(responses={204: None})
        def delete(self, request: Request, key: str) -> Response:
            found(key).delete()
            return Response(status=204)

    return [
        path(section.name, Collection.as_view(), name=f"{section.name}-list"),
        path(f"{section.name}/<str:key>", Item.as_view(), name=f"{section.name}-detail"),
    ]
