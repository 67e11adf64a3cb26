from collections.abc import Callable
from datetime import datetime
from uuid import UUID

import pydantic
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, JsonValue
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.paging import ListView
from core.api.params import text
from core.api.views import ApiView
from core.errors import Conflict, NotFound, Refusal
from core.webhooks.transport import Failure, Misconfigured
from journeys import runs
from journeys.api import NewSession, check_variables_size
from journeys.connectors import sending, sessions
from journeys.connectors.kinds import kind_of
from journeys.connectors.models import Connector, Reply, find_connector


def address_of(connector: Connector, request: HttpRequest | Request) -> str:
    """The address to give to the service."""
    if settings.REPERTORY_PUBLIC_URL:
        return settings.REPERTORY_PUBLIC_URL + connector.inbound_path
    return request.build_absolute_uri(connector.inbound_path)


class ConnectorTrial(BaseModel):
    ok: bool
    message: str
    address: str = pydantic.Field(description="Where the service must send to.")


class TrialView(ApiView):
    write_scope = "author"
    idempotent_posts = False

    def attempt(self, address: str, work: Callable[[], str]) -> Response:
        try:
            trial = ConnectorTrial(ok=True, message=work(), address=address)
        except Failure as failure:
            trial = ConnectorTrial(ok=False, message=str(failure), address=address)
        return Response(trial.model_dump())


class Test(TrialView):
    @extend_schema(request=None, responses=ConnectorTrial)
    def post(self, request: Request, slug: str) -> Response:
        """Try the connector's credentials at its service. No person is written to."""
        connector = find_connector(slug)
        return self.attempt(address_of(connector, request), lambda: kind_of(connector).test())


class Register(TrialView):
    @extend_schema(request=None, responses=ConnectorTrial)
    def post(self, request: Request, slug: str) -> Response:
        """Tell the service to send to this installation, if it is told through its API, as Telegram is."""
        connector = find_connector(slug)
        address = address_of(connector, request)
        return self.attempt(address, lambda: kind_of(connector).register(address))


class NewConnectorSession(NewSession):
    agent: str = pydantic.Field("", description="The connector's own; it may be left out.")
    customer: str = pydantic.Field(min_length=1, description="The person's id at the service.")


class ConnectorSession(BaseModel):
    id: UUID
    agent: str
    customer: str
    greeting: str = pydantic.Field(description="It is not sent.")


class Sessions(ApiView):
    write_scope = "operate"

    @extend_schema(request=NewConnectorSession, responses={201: ConnectorSession})
    def post(self, request: Request, slug: str) -> Response:
        """Open a session with a person, as `POST /sessions` does. What is said in it goes out to them."""
        connector = find_connector(slug)
        body = self.body(NewConnectorSession)
        if body.agent not in ("", connector.agent.slug):
            raise Refusal(f"This connector's agent is '{connector.agent.slug}'.")
        check_variables_size(body.variables)
        arguments = {name: value for name, value in body if name not in ("agent", "customer")}
        try:
            run = sessions.open_for(connector, body.customer, self.principal.name, **arguments)
        except Misconfigured as failure:
            raise Conflict(str(failure)) from None
        opened = ConnectorSession(
            id=run.id, agent=run.subject, customer=run.session.customer, greeting=runs.greeting(run)
        )
        return Response(opened.model_dump(mode="json"), status=201)


class ConnectorDelivery(BaseModel):
    id: int
    session: UUID
    customer: str
    event: UUID | None = pydantic.Field(description="The `message` event. A greeting has none.")
    status: str
    attempts: int
    parts: int
    parts_sent: int
    due_at: datetime | None
    error: str
    created_at: datetime


def describe(reply: Reply) -> dict[str, JsonValue]:
    delivery = ConnectorDelivery(**vars(reply), session=reply.run_id, customer=reply.contact.customer)
    return delivery.model_dump(mode="json")


class Deliveries(ListView):
    @extend_schema(
        operation_id="connectors_deliveries_retrieve",
        parameters=[OpenApiParameter("status", enum=Reply.Status.values)],
        responses=ConnectorDelivery,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The last 30 days' messages to people, the newest first."""
        replies = find_connector(slug).replies.select_related("contact").order_by("-id")
        if status := text(request.query_params, "status"):
            replies = replies.filter(status=status)
        return self.page(replies, describe)


class DeliveryAction(ApiView):
    write_scope = "operate"

    def apply(
        self, slug: str, pk: int, action: Callable[[QuerySet[Reply]], int], conflict_message: str
    ) -> Response:
        replies = find_connector(slug).replies.filter(pk=pk)
        if not replies.exists():
            raise NotFound(f"There is no delivery {pk}.")
        if not action(replies):
            raise Conflict(conflict_message)
        return Response(status=204)


class Retry(DeliveryAction):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Try a message again now, from the part that failed."""
        return self.apply(slug, pk, sending.send_again, "It has been delivered, or is being sent now.")


class Cancel(DeliveryAction):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Give up on a message, so that those behind it go out."""
        return self.apply(slug, pk, sending.give_up, "It is no longer waiting.")
