"""Authentication and JSON parsing for Django REST framework."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, parsers

from core.access import principals, watch
from core.formats.reading import read_json


class KeyOrSession(authentication.SessionAuthentication):
    """An API key, or else the cookie of a signed-in person. Either way, `request.auth` is a `Principal`."""

    def authenticate(self, request: Any) -> tuple[Any, principals.Principal] | None:
        if header := request.META.get("HTTP_AUTHORIZATION"):
            principal = principals.of_header(header)
            watch.recheck(getattr(request, "scope", {}), principal.confirm, principal)
            return None, principal
        if found := super().authenticate(request):
            return found[0], principals.principal_of(request._request)
        return None

    def enforce_csrf(self, request: Any) -> None:
        """On the plain request: the framework's would parse the body, and a bundle's need not be JSON."""
        super().enforce_csrf(request._request)


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyOrSession
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class JsonParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        return read_json(stream.read())
