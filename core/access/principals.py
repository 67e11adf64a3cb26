"""Whoever is asking, as a name and a set of scopes."""

import logging
import time
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.cache import cache

from core import fast_sql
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

    def can(self, scope: str) -> bool:
        return scope in self.scopes

    def require(self, scope: str | None) -> None:
        """Raise unless signed in and, if a scope is given, holding it."""
        if not self.name:
            raise Unauthenticated("Sign in, or send the header 'Authorization: Bearer KEY'.")
        if scope and not self.can(scope):
            raise Forbidden(f"This needs the '{scope}' scope, which {self.label} does not have.")


def of_user(user: Any) -> Principal:
    if not (user and user.is_active):
        return Principal()
    groups = [] if user.is_superuser else user.groups.values_list("name", flat=True)
    scopes = SCOPES if user.is_superuser else {scope for name in groups for scope in GROUPS.get(name, ())}
    return Principal(f"user:{user.pk}", user.get_username(), frozenset(scopes))


def of_header(authorization: str) -> Principal:
    scheme, _, token = authorization.partition(" ")
    key = fast_sql.first(ApiKey, hashed=fingerprint(token.strip()), revoked=False)
    if scheme.lower() != "bearer" or not key:
        raise Unauthenticated(
            "This API key is not known, or was revoked. Make one with 'repertory apikey create NAME'."
        )
    throttle(f"key:{key.pk}", settings.REPERTORY_RATE_LIMIT)
    return Principal(f"key:{key.pk}", f"the key '{key.name}'", frozenset(key.scopes))


def principal_of(request: Any) -> Principal:
    """The signed-in user behind a page request."""
    if not hasattr(request, "principal"):
        request.principal = of_user(request.user)
    return request.principal


def throttle(name: str, per_minute: int) -> None:
    """Count a request in this minute, across the fleet. While the cache is away, requests pass."""
    key = f"rate:{fingerprint(name)[:24]}:{int(time.time() // 60)}"
    try:
        try:
            count = cache.incr(key)
        except ValueError:
            count = 1 if cache.add(key, 1, 120) else cache.incr(key)
    except Exception as error:
        log.debug("Rate limits are not being counted: %r", error)
        return
    if count > per_minute:
        raise TooMany(
            f"The limit is {per_minute:,} requests a minute.", {"retry_after": 60 - int(time.time() % 60)}
        )


def readable_run(principal: Principal, run_id: UUID | str, kind: str | None = None) -> Run:
    """A run, for those who may read all and for whoever started it."""
    principal.require(None)
    run = fast_sql.first(Run, without=("state",), id=run_id)
    if not run or kind not in (None, run.kind) or not (principal.can("read") or run.owner == principal.name):
        raise NotFound(f"There is no {kind or 'run'} {run_id}.")
    return run
