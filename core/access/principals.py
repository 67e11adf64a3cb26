"""Whoever is asking, as a name and a set of scopes."""

import contextlib
import functools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import cache
from django.http import HttpRequest

from core import fast_sql
from core.access import watch
from core.access.models import GROUPS, SCOPES, ApiKey, fingerprint
from core.errors import Forbidden, NotFound, Refusal, TooMany
from core.runs.models import Run

log = logging.getLogger(__name__)


class Unauthenticated(Refusal):
    status = 401
    code = "unauthenticated"


@dataclass(frozen=True)
class Principal:
    name: str = ""  # stable: the owner of the runs it starts
    label: str = ""  # for people
    scopes: frozenset[str] = frozenset()
    # Reads the same caller from the database again.
    look_up: Callable[[], "Principal"] | None = field(default=None, compare=False)
    credential: str = field(default="", repr=False)  # the session's key, or the API key's digest

    def can(self, scope: str) -> bool:
        return scope in self.scopes

    def require(self, scope: str | None) -> None:
        """Raise unless signed in and, if a scope is given, holding it."""
        if not self.name:
            raise Unauthenticated("Sign in, or send the header 'Authorization: Bearer KEY'.")
        if scope and not self.can(scope):
            raise Forbidden(f"This needs the '{scope}' scope, which {self.label} does not have.")

    def confirm(self) -> None:
        """Raise if the key has been revoked since, the person is signed out or deactivated, or a scope is lost."""
        if not (self.name and self.look_up):
            return
        now = self.look_up()
        if now.name != self.name:
            raise Unauthenticated("Your access has ended. Sign in again, or use another key.")
        for scope in sorted(self.scopes):
            now.require(scope)


def _scopes_of(user: Any) -> frozenset[str]:
    if user.is_superuser:
        return frozenset(SCOPES)
    groups = user.groups.values_list("name", flat=True)
    return frozenset(scope for name in groups for scope in GROUPS.get(name, ()))


def of_user(user: Any, session_key: str | None = None) -> Principal:
    if not (user and user.is_active):
        return Principal()
    look_up = functools.partial(of_session, session_key) if session_key else None
    return Principal(f"user:{user.pk}", user.get_username(), _scopes_of(user), look_up, session_key or "")


def of_session(session_key: str | None) -> Principal:
    """Whoever is signed in with this cookie."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    user = auth.get_user(request)
    return of_user(user, request.session.session_key)


def _of_key(hashed: str) -> Principal:
    if not (key := fast_sql.first(ApiKey, only=("name", "scopes"), hashed=hashed, revoked=False)):
        return Principal()
    look_up = functools.partial(_of_key, hashed)
    return Principal(f"key:{key.pk}", f"the key '{key.name}'", frozenset(key.scopes), look_up, hashed)


def of_header(authorization: str) -> Principal:
    scheme, _, token = authorization.partition(" ")
    principal = _of_key(fingerprint(token.strip()))
    if scheme.lower() != "bearer" or not principal.name:
        raise Unauthenticated(
            "This API key is not known, or was revoked. Make one with 'repertory apikey create NAME'."
        )
    throttle(principal.name, settings.REPERTORY_RATE_LIMIT)
    return principal


def principal_of(request: Any) -> Principal:
    """The signed-in user behind a page request."""
    if not hasattr(request, "principal"):
        session_key = request.session.session_key if request.user.is_authenticated else None
        request.principal = of_user(request.user, session_key)
        watch.recheck(getattr(request, "scope", {}), request.principal.confirm, request.principal)
    return request.principal


def _increment(key: str) -> int:
    with contextlib.suppress(ValueError):  # the minute's first request finds no key
        return cache.incr(key)
    if cache.add(key, 1, 120):
        return 1
    return cache.incr(key)  # another request added it in between


def throttle(name: str, per_minute: int) -> None:
    """Count a request in this minute, across the fleet. While the cache is away, requests pass."""
    key = f"rate:{fingerprint(name)[:24]}:{int(time.time() // 60)}"
    try:
        count = _increment(key)
    except Exception as error:
        log.debug("Rate limits are not being counted: %r", error)
        return
    if count > per_minute:
        raise TooMany(
            f"The limit is {per_minute:,} requests a minute.", {"retry_after": 60 - int(time.time() % 60)}
        )


def readable_run(
    principal: Principal, run_id: UUID | str, kind: str | None = None, briefly: bool = False
) -> Run:
    """A run, for those who may read all and for whoever started it. `briefly` reads little else of it."""
    principal.require(None)
    columns = ("kind", "owner") if briefly else ()
    run = fast_sql.first(Run, only=columns, without=("state",), id=run_id)
    if not run or kind not in (None, run.kind) or not (principal.can("read") or run.owner == principal.name):
        raise NotFound(f"There is no {kind or 'run'} {run_id}.")
    return run
