"""The OpenAPI document and its page."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from drf_spectacular import renderers
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.request import Request

from core.access.principals import Principal
from core.api.authentication import KeyOrSession


class SignedIn:
    authentication_classes: Any = [KeyOrSession]

    def check_permissions(self, request: Request) -> None:
        (request.auth or Principal()).require(None)


class Schema(SignedIn, SpectacularAPIView):
    renderer_classes = [
        renderers.OpenApiJsonRenderer2,
        renderers.OpenApiJsonRenderer,
        renderers.OpenApiYamlRenderer2,
    ]


class Docs(SignedIn, SpectacularSwaggerView):
    def handle_exception(self, error: Exception) -> Any:
        if "text/html" in self.request.headers.get("Accept", ""):
            return redirect_to_login(self.request.path)
        raise error
