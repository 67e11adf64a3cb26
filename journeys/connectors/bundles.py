"""The `connectors` section of a bundle."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import pydantic
from django.db.models import QuerySet

from core.access.models import Secret
from core.bundles.sections import Section
from core.errors import Invalid, Problem
from core.schema import Shape, Slug, Title, suggest
from core.webhooks.models import HTTP_ADDRESS
from journeys.connectors import models
from journeys.connectors.kinds import KINDS
from journeys.models import Agent

OPTIONAL_KEYS = ("token", "account", "sender")
COLUMNS = ("kind", "secret", "url", *OPTIONAL_KEYS)


def _secret_name(value: str) -> str:
    """Its message does not quote the value, which may be the secret itself."""
    if value.startswith(("xox", "whsec_")) or not all(each.isalnum() or each in "-_" for each in value):
        raise ValueError("give the name of a stored secret, such as slack_token, and not its value")
    return value


def _address(value: str) -> str:
    if value and not re.fullmatch(HTTP_ADDRESS, value):
        raise ValueError("give an address that starts with http:// or https://")
    return value


Short = Annotated[str, pydantic.StringConstraints(max_length=100, strip_whitespace=True)]
SecretName = Annotated[Short, pydantic.AfterValidator(_secret_name)]


class Connector(Shape):
    slug: Slug
    agent: Title
    kind: Short
    secret: SecretName = pydantic.Field(
        min_length=1, description="Names the secret that checks what comes in."
    )
    token: SecretName = pydantic.Field(
        "", description="Names the secret with the bot token, if that is another."
    )
    url: Annotated[str, pydantic.AfterValidator(_address)] = pydantic.Field(
        "",
        max_length=500,
        description="Where replies go: your app, or an address in place of the service's API.",
    )
    account: Short = pydantic.Field("", description="Twilio's Account SID.")
    sender: Short = pydantic.Field("", description="The number from which to write first.")


def problems(connector: models.Connector) -> list[Problem]:
    """What its kind finds wrong with its keys."""
    if connector.kind not in KINDS:
        hint = suggest(connector.kind, KINDS) or f"; the kinds are {', '.join(KINDS)}"
        return [Problem(("kind",), f"there is no kind of connector '{connector.kind}'{hint}")]
    return list(KINDS[connector.kind](connector).problems())


class ConnectorSection(Section):
    name = "connectors"
    order = 70
    model = models.Connector
    shape = Connector

    def rows(self) -> QuerySet[Any]:
        return super().rows().select_related("agent")

    def save(self, item: Connector) -> None:
        values = item.model_dump(include=set(COLUMNS))
        if found := problems(models.Connector(slug=item.slug, **values)):
            raise Invalid(found)
        agent = Agent.objects.filter(slug=item.agent).first()
        if agent is None:
            return  # `check` reports it
        # One service's ids mean nothing to another.
        models.Connector.objects.filter(slug=item.slug).exclude(kind=item.kind).delete()
        models.Connector.objects.update_or_create(slug=item.slug, defaults={**values, "agent": agent})

    def check(self, item: Connector) -> Iterator[Problem]:
        if not Agent.objects.filter(slug=item.agent).exists():
            hint = suggest(item.agent, Agent.objects.values_list("slug", flat=True))
            yield Problem(("agent",), f"there is no agent '{item.agent}'{hint}")

    def warnings(self, item: Connector) -> Iterator[str]:
        for name in dict.fromkeys([item.secret, item.token]):
            if name and not Secret.objects.filter(name=name).exists():
                yield f"there is no secret '{name}' yet; give it on the connector's set-up page"
        for key in OPTIONAL_KEYS:
            if getattr(item, key) and key not in KINDS[item.kind].keys:
                yield f"a {item.kind} connector has no use for '{key}'"

    def needs(self, item: Connector) -> list[str]:
        return [f"secrets/{name}" for name in (item.secret, item.token) if name]

    def dump(self, row: models.Connector) -> dict[str, Any]:
        return {"slug": row.slug, "agent": row.agent.slug, **{name: getattr(row, name) for name in COLUMNS}}
