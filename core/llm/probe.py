"""Trying a model out, for the set-up page, the test button and `doctor`."""

import contextlib
import difflib
import re
import time
from dataclasses import replace
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from core import background
from core.jsonutil import shorten
from core.llm import wire
from core.llm.faults import Fault
from core.llm.gateway import ModelError, complete
from core.llm.targets import Target

ANTHROPIC_VERSION = "2023-06-01"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Verdict(BaseModel):
    ok: bool
    message: str = Field(description="What happened; after a failure, the cause and what to do.")
    detail: str = Field("", description="After a failure, the error as the provider or the network gave it.")


def check_model(target: Target, embedding: bool = False) -> Verdict:
    """Make one small call."""
    from core.llm.embeddings import ProviderEmbedder  # numpy is slow to import

    began = time.monotonic()
    try:
        if embedding:
            said = f"{ProviderEmbedder(target).embed(['hello']).shape[1]} dimensions"
        else:
            alone = replace(target, fallback=None)
            question = "Say hello in five words."
            said = complete(
                None, "", alone, question, purpose="test", max_tokens=24, retries=0, seconds=60
            ).text
    except (ModelError, Fault) as error:
        return explain(target, error)
    message = f"{target.name} answered in {time.monotonic() - began:.1f} s: {shorten(said, 120)}"
    return Verdict(ok=True, message=message)


def try_model(target: Target, embedding: bool = False) -> tuple[bool, str]:
    """Whether it works, and a sentence that says what happened."""
    verdict = check_model(target, embedding)
    return verdict.ok, verdict.message


def list_models(target: Target) -> list[str]:
    """The names that a provider offers. Raises `Fault`."""
    if target.preset == "anthropic":  # this route belongs to its own API, not to its compatible one
        headers = {"x-api-key": target.api_key, "anthropic-version": ANTHROPIC_VERSION}
        api = wire.endpoint(target, "/models?limit=1000", headers)
    else:
        api = wire.endpoint(target, "/models")
    listing = background.wait(background.submit(wire.guarded(target, wire.fetch(api), 15)))
    rows = listing.get("data") if isinstance(listing, dict) else listing
    if not isinstance(rows, list | None):
        raise Fault("request", "The reply is not a list of models.", status=404)
    names = (str(row["id"]) for row in rows or [] if isinstance(row, dict) and "id" in row)
    return sorted(name.removeprefix("models/") for name in names)


def explain(target: Target, error: ModelError | Fault) -> Verdict:
    """A failure, with one sentence on its cause and what to do."""
    detail = str(error).removeprefix(f"{target.name}: ")
    values = {"address": target.base_url, "model": target.model, "status": error.status, "detail": detail}
    if error.kind == "unreachable":
        sentence = _why_unreachable(target, detail)
    elif error.kind == "auth" and not error.status:
        sentence = _("The API key holds a space or another character that no key has; copy it again.")
    elif error.kind == "auth" and not target.api_key:
        sentence = _("The provider wants an API key (HTTP %(status)s); enter one.")
    elif error.kind == "auth":
        sentence = _(
            "The provider refused the API key (HTTP %(status)s); check that it is whole, still valid, "
            "and from this provider."
        )
    elif error.kind == "quota":
        sentence = _("The account has no credit or quota left; add some with the provider, and try again.")
    elif error.kind == "rate_limit":
        sentence = _("The provider is limiting this key's requests (HTTP 429); wait a minute, and try again.")
    elif error.kind == "timeout":
        sentence = _(
            "The request to %(address)s timed out; if the model is still loading, try again shortly."
        )
    elif mistake := _wrong_name_or_address(target, error.status, detail):
        return Verdict(ok=False, message=mistake, detail=detail)
    elif error.kind in ("server", "cut"):
        sentence = _("The provider failed to answer; try again later, or look at its status page or log.")
    else:
        sentence = _("The model could not be used; check that it is one of the right kind. %(detail)s")
    return Verdict(ok=False, message=sentence % values, detail=detail)


def _why_unreachable(target: Target, detail: str) -> str:
    if re.search(r"certificate", detail, re.IGNORECASE):
        return _("The certificate of %(address)s is not trusted; check the address, or set SSL_CERT_FILE.")
    if "SSL" in detail:
        return _("The server at %(address)s does not speak HTTPS; try the address with http://.")
    with contextlib.suppress(ValueError):
        if urlsplit(target.base_url).hostname in LOOPBACK:
            return _(
                "Cannot reach %(address)s; start the model's server and check the port, and from a container "
                "write host.docker.internal in place of localhost."
            )
    return _("Cannot reach %(address)s; check the address, and that this server can get to it.")


def _wrong_name_or_address(target: Target, status: int, detail: str) -> str:
    """Both give a 404, so the provider's list of models tells them apart."""
    said = detail.replace(target.base_url, "")
    names_the_model = bool(re.search(r"model|deployment", said, re.IGNORECASE)) and "<" not in said
    is_missing = status in (404, 405) or "not a chat completion" in detail
    if not is_missing and not (names_the_model and status in (400, 422)):
        return ""
    offered = _offered(target) if target.model else []
    if target.model in offered:
        return ""
    if target.model and (
        offered or (names_the_model and re.search(r"not |invalid|unknown|no such", said.lower()))
    ):
        values = {"model": target.model}
        if nearest := difflib.get_close_matches(target.model, offered, n=1):
            values["nearest"] = nearest[0]
            return _("The provider has no model named '%(model)s'; did you mean '%(nearest)s'?") % values
        return (
            _("The provider has no model named '%(model)s'; check the name against its list of models.")
            % values
        )
    if not is_missing:
        return ""
    values = {"address": target.base_url, "better": f"{target.base_url}/v1"}
    if "/openai/deployments/" in target.base_url and "api-version=" not in target.base_url:
        return _(
            "This Azure address needs ?api-version=… at its end; or use the one that ends in /openai/v1."
        )
    if _offered(replace(target, base_url=values["better"])):
        return _("There is no model API at %(address)s; use %(better)s.") % values
    return _("There is no model API at %(address)s; check the address, which usually ends in /v1.") % values


def _offered(target: Target) -> list[str]:
    try:
        return list_models(target)
    except Fault:
        return []
