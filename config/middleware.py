"""Django's middleware for people in browsers, without the work that it would do for a program's every request."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import middleware as auth
from django.contrib.messages import middleware as messages
from django.http import HttpRequest, HttpResponseBase


class LoginRequiredMiddleware(auth.LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *rest: Any
    ) -> HttpResponseBase | None:
        if not getattr(view, "login_required", True):  # before looking for the user
            return None
        return super().process_view(request, view, *rest)


class MessageMiddleware(messages.MessageMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        if not (request.path_info.startswith("/api/") and "HTTP_AUTHORIZATION" in request.META):
            super().process_request(request)
