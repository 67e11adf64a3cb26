"""Who gets in: the widget is the one part of an agent that needs no sign-in."""

import contextlib
import functools
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from core.access import watch
from core.access.models import fingerprint
from core.access.principals import Unauthenticated, principal_of, throttle
from core.api.errors import as_refusal
from core.api.sockets import is_own_origin
from core.errors import Forbidden, NotFound, envelope
from core.runs.models import FINISHED, Run
from core.schema import parse
from journeys.models import Agent
from journeys.rules.definition.origins import is_listed, origin_of
from journeys.rules.definition.schema import Widget
from journeys.widget.identity import Identity
from journeys.widget.models import EndedToken

OWNER = "widget"  # of every session that a visitor starts
TOKEN_LIFE = timedelta(days=7)
VISITORS_AN_ADDRESS = 5  # an office shares one address


@dataclass(frozen=True)
class Visitor:
    request: HttpRequest
    agent: Agent
    widget: Widget

    @property
    def signer(self) -> signing.TimestampSigner:
        return signing.TimestampSigner(salt=f"widget:{self.agent.slug}")

    @property
    def token(self) -> str:
        return self.request.headers.get("Authorization", "").removeprefix("Bearer ")

    def token_for(self, run: Run, identity: Identity | None = None) -> str:
        if identity is None:
            return self.signer.sign(run.id.hex)
        until = min(identity.exp, (run.created_at + TOKEN_LIFE).timestamp())
        # The last part tells one device's token from another's, so that each can be ended alone.
        return self.signer.sign(f"{run.id.hex}.{int(until)}.{secrets.token_hex(8)}")

    def session(self) -> Run:
        """The one session that the request's token names."""
        runs = Run.objects.defer("state", "result").exclude(status__in=FINISHED)
        with contextlib.suppress(signing.BadSignature, Run.DoesNotExist):
            run_id, *signed_in = self.signer.unsign(self.token, max_age=TOKEN_LIFE).split(".")
            if signed_in:
                is_good = time.time() < int(signed_in[0])
            else:
                is_good = not self.widget.require_identity
            if is_good:
                return runs.exclude(ended_tokens=fingerprint(self.token)).get(id=UUID(run_id))
        raise Unauthenticated("This conversation is over. Start a new one.")

    def end_token(self, unless_of: str | None = None) -> None:
        """End the request's token, if it has one, unless its session is this customer's."""
        with contextlib.suppress(Unauthenticated):
            run = self.session()
            if run.session.customer != unless_of:
                EndedToken.objects.get_or_create(fingerprint=fingerprint(self.token), run=run)

    def open_session_of(self, identity: Identity) -> Run | None:
        """Their latest. Its signed variables cannot change, so if the site now signs others, it will not do."""
        theirs = Run.objects.filter(
            owner=OWNER, session__agent=self.agent.slug, session__customer=identity.sub
        )
        run = theirs.filter(created_at__gt=timezone.now() - TOKEN_LIFE).order_by("created_at").last()
        if run is None or run.finished:
            return None
        signed = {name: run.state["variables"].get(name) for name in run.state.get("signed", [])}
        return run if signed == identity.variables else None

    def keep_checking(self) -> None:
        """End this request's stream once the widget is withdrawn from the site, or the token has run out."""
        watch.recheck(
            getattr(self.request, "scope", {}), lambda: _admit(self.request, self.agent.slug).session()
        )

    def count(self, what: str, run: Run | None = None, at_least: int = 0) -> None:
        """Hold a session, and the visitor's network address, to the widget's rate."""
        limit = max(at_least, self.widget.messages_per_minute)
        if run:
            throttle(f"widget:{what}:{run.id}", limit)
        address = self.request.META.get("REMOTE_ADDR")
        throttle(f"widget:{what}:{self.agent.slug}:{address}", limit * (VISITORS_AN_ADDRESS if run else 1))


def _origin(request: HttpRequest) -> str:
    """Browsers leave `Origin` out of a GET to the page's own site."""
    try:
        return origin_of(request.headers.get("Origin") or request.headers.get("Referer", ""))
    except ValueError:
        return ""


def _admit(request: HttpRequest, slug: str) -> Visitor:
    agent = Agent.objects.filter(slug=slug).first()
    if agent is None or agent.widget is None:
        raise NotFound(f"No widget is published for '{slug}'.")
    widget = parse(Widget, agent.widget)
    origin = _origin(request)
    trying = is_own_origin(origin, request.get_host()) and principal_of(request).can("chat")
    if not (origin and (trying or is_listed(origin, widget.origins))):
        raise Forbidden(f"This widget is not published for {origin or 'requests that name no origin'}.")
    return Visitor(request, agent, widget)


def _answer(view: Callable[[Visitor], HttpResponseBase], request: HttpRequest, slug: str) -> HttpResponseBase:
    try:
        visitor = _admit(request, slug)
        response = HttpResponse(status=204) if request.method == "OPTIONS" else view(visitor)
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        response = JsonResponse(envelope(refusal), status=refusal.status)
        if refusal.status == 429:
            response["Retry-After"] = refusal.details["retry_after"]
        if refusal.status == 403:
            return response
    response["Access-Control-Allow-Origin"] = request.headers.get("Origin", "*")
    response["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
    response["Access-Control-Max-Age"] = "600"
    return response


def public(method: str) -> Callable[[Callable[[Visitor], HttpResponseBase]], Callable[..., HttpResponseBase]]:
    """A view for visitors of the listed sites. It takes no cookies from other sites, so it needs no CSRF token."""

    def decorate(view: Callable[[Visitor], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @functools.wraps(view)
        def opened(request: HttpRequest, slug: str) -> HttpResponseBase:
            if request.method not in (method, "OPTIONS"):
                return HttpResponse(status=405, headers={"Allow": f"{method}, OPTIONS"})
            response = _answer(view, request, slug)
            response["Cache-Control"] = "no-store"
            return response

        return csrf_exempt(login_not_required(opened))

    return decorate
