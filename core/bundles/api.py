from types import GenericAlias
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from pydantic import JsonValue, create_model
from rest_framework import viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import waits
from core.api.paging import ListView
from core.api.params import flag
from core.api.records import Router
from core.api.views import ApiView
from core.bundles import loading
from core.bundles.replies import BundleChanges
from core.bundles.sections import Section, in_order
from core.errors import Conflict, Invalid, NotFound, Problem, Refusal
from core.formats.reading import Source, read
from core.formats.writing import to_yaml
from core.schema import Shape


class Bundles(ApiView):
    write_scope = "author"

    @extend_schema(parameters=[OpenApiParameter("only", many=True)])
    def get(self, request: Request) -> HttpResponseBase:
        """Everything authored, or `only=agents/weather`. YAML if `Accept` asks for it."""
        bundle = loading.dump(request.query_params.getlist("only"))
        if "yaml" in request.headers.get("Accept", ""):
            return HttpResponse(to_yaml(bundle), content_type="application/yaml; charset=utf-8")
        return Response(bundle)

    @extend_schema(
        parameters=[OpenApiParameter("dry_run", bool)],
        request={"application/yaml": {"type": "string"}, "application/json": {"type": "object"}},
        responses=BundleChanges,
    )
    def post(self, request: Request) -> Response:
        """Load a bundle, all or nothing, and say what changed."""
        dry_run = flag(request.query_params, "dry_run")
        try:
            return Response(self.bundle.apply(dry_run))
        finally:
            # Or the garbage collector would walk all of it as soon as it woke, which stops every thread.
            del self.bundle

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with waits.giving_way():
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method == "POST":  # here, since with an Idempotency-Key all of `post` is in a transaction
            self.bundle = loading.Loading(read(self.raw_body))


class SectionViewSet(viewsets.ViewSetMixin, ListView):
    """The items of a section, which have the same shape as in a bundle."""

    section: Section
    lookup_field = "key"
    write_scope = "author"

    def list(self, request: Request) -> Response:
        return self.page(self.section.rows(), self.section.export)

    def create(self, request: Request) -> Response:
        item = self._given()
        key = item.get(self.section.key)
        if self.section.find(str(key)) is not None:
            raise Conflict(f"'{key}' exists already; change it with PUT.")
        return self._save(item, key, status=201)

    def retrieve(self, request: Request, key: str) -> Response:
        return Response(self.section.export(self._find(key)))

    def update(self, request: Request, key: str) -> Response:
        return self._save(self._given(), key)

    def partial_update(self, request: Request, key: str) -> Response:
        row = self._find(key)
        if self.section.is_private(row):  # the reply shows what was there
            self.principal.require("read")
        return self._save(self.section.export(row) | self._given(), key)

    def destroy(self, request: Request, key: str) -> Response:
        self._find(key).delete()
        return Response(status=204)

    def _find(self, key: str) -> Any:
        row = self.section.find(key)
        if row is None:
            raise NotFound(f"There is no '{key}' among the {self.section.name}.")
        return row

    def _given(self) -> dict[str, JsonValue]:
        if not isinstance(self.request.data, dict):
            raise Refusal("The body must be a JSON object.")
        # What a save answered with can be sent back as it is.
        return {name: value for name, value in self.request.data.items() if name != "warnings"}

    def _save(self, item: dict[str, JsonValue], key: JsonValue, status: int = 200) -> Response:
        section = self.section
        if item.setdefault(section.key, key) != key:
            raise Refusal(f"The '{section.key}' in the body differs from the one in the address.")
        try:
            changes = loading.load(Source({"format": loading.FORMAT, section.name: [item]}))
        except Invalid as invalid:
            # A path begins with the section and the item's index, which this request does not have.
            problems = [Problem(problem.path[2:], problem.message) for problem in invalid.problems]
            raise Invalid(problems) from None
        saved = section.export(self._find(str(key)))
        if "warnings" in changes:
            saved = saved | {"warnings": changes["warnings"]}
        return Response(saved, status=status)


def _view_set(section: Section) -> type[SectionViewSet]:
    shape = section.shape
    saved = create_model(f"Saved{shape.__name__}", __base__=shape, warnings=(list[str], []))
    document = extend_schema_view(
        list=extend_schema(responses=shape),
        create=extend_schema(request=shape, responses={201: saved}),
        retrieve=extend_schema(responses=shape),
        update=extend_schema(request=shape, responses=saved),
        partial_update=extend_schema(request=shape, responses=saved),
        destroy=extend_schema(responses={204: None}),
    )
    return document(type(f"{shape.__name__}ViewSet", (SectionViewSet,), {"section": section}))


def bundle_routes() -> list[URLPattern]:
    """The route for whole bundles and those of each section. Call it once all apps have registered theirs."""
    router = Router()
    lists: dict[str, Any] = {}
    for section in in_order():
        router.register(section.name, _view_set(section), basename=section.name)
        lists[section.name] = (GenericAlias(list, section.shape), [])
    bundle = create_model("Bundle", __base__=Shape, format=(int, ...), **lists)
    document = extend_schema_view(
        get=extend_schema(responses={(200, "application/json", "application/yaml"): bundle})
    )
    return [*router.urls, path("bundles", document(Bundles).as_view(), name="bundles")]
