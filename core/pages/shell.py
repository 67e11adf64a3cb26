"""Pages inside the admin's frame."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render

from core.access.principals import principal_of

View = Callable[..., Any]


def page(scope: str | None) -> Callable[[View], View]:
    """Let in signed-in people who hold a scope. A `Refusal` from the view becomes an error page."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            principal_of(request).require(scope)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def render_page(request: HttpRequest, template: str, title: Any, /, **context: Any) -> HttpResponse:
    """The template also gets `can`, as in `{% if can.author %}`."""
    get_token(request)  # scripts read it from the cookie
    can = dict.fromkeys(principal_of(request).scopes, True)
    return render(
        request, template, {**admin.site.each_context(request), "title": title, "can": can, **context}
    )
