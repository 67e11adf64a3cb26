"""The base of a world's routes, which keep the protocol's own shapes for success and failure."""

from typing import Any

from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import Principal
from core.api.errors import handle
from core.api.views import ApiView
from world import access, runs
from world.api.replies import WorldError
from world.models import DEFAULT, World


def ok(**more: Any) -> Response:
    return Response({"ok": True, **more})


@extend_schema(tags=["worlds"])
class WorldView(ApiView):
    """With no `slug` in its address, a view addresses the default world and heeds `--open-world`."""

    write_scope = "author"
    error_reply = WorldError
    visitor: Principal | None = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if "slug" not in kwargs:
            headers = {name.lower(): value for name, value in request.headers.items()}
            self.visitor = access.visitor(request.META.get("REMOTE_ADDR", ""), headers)
        if self.visitor:
            request.authenticators = ()
        super().initial(request, *args, **kwargs)

    @property
    def principal(self) -> Principal:
        return self.visitor or super().principal

    @cached_property
    def world(self) -> World:
        return runs.find(self.kwargs.get("slug", DEFAULT))

    def handle_exception(self, exc: Exception) -> Response:
        response = handle(exc, None)
        if response is None:
            raise exc
        response.data = {"ok": False, "error": response.data["error"]["message"]}
        return response

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method in ("POST", "PUT", "DELETE") and response.status_code < 300:
            runs.settle(self.world)
        return super().finalize_response(request, response, *args, **kwargs)
