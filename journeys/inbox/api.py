from typing import Annotated, Any
from uuid import UUID

from django.db import transaction
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import RootModel, StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.paging import ListView
from core.api.params import text, whole_number
from core.api.views import ApiView
from core.errors import Conflict, NotFound, Refusal
from core.schema import Shape
from journeys.api import SessionView
from journeys.inbox import erasure, outcomes, ratings, replies, search, transcripts
from journeys.inbox.briefing import briefing
from journeys.models import Customer, Session
from journeys.signals import refresh_inbox

MAX_DAYS = 366
FILTERS = [OpenApiParameter(name) for name in search.FILTERS]


class ResolveReply(RootModel[replies.InboxEntry | replies.Resolved]):
    """The whole entry, for a caller who has the scope `read`."""


def _entry(id: UUID) -> replies.InboxEntry:
    session = search.summarised(Session.objects.filter(pk=id)).select_related("run").first()
    if session is None:
        raise NotFound(f"There is no session {id}.")
    state = session.run.state
    customer = Customer.objects.filter(name=session.customer).first()
    variables = customer.variables if customer else {}
    frames = [frame for stack in state.get("tasks", []) for frame in stack]
    brief = briefing(session)
    return {
        **search.describe(session),
        "journeys": [
            {"journey": frame["journey"], "state": frame.get("state"), "fields": frame.get("fields")}
            for frame in frames
        ],
        "variables": variables | state.get("variables", {}),
        "summary": brief.summary,
        "fields": brief.fields,
        "tools": brief.tools,
    }


class Inbox(ListView):
    @extend_schema(parameters=FILTERS, responses=replies.InboxRow)
    def get(self, request: Request) -> Response:
        """Sessions that need a person, the longest waiting first. `view=all&q=WORDS` searches every one."""
        sessions = search.matching(request.query_params, self.principal.label, "open")
        return self.page(search.summarised(sessions), search.describe)


class InboxEntry(ApiView):
    @extend_schema(responses=replies.InboxEntry)
    def get(self, request: Request, id: UUID) -> Response:
        """A session, with a summary, its fields, the tools called, its open journeys and its variables."""
        return Response(_entry(id))


class Transcripts(ApiView):
    @extend_schema(
        parameters=[OpenApiParameter("format", enum=["json", "csv"]), *FILTERS],
        responses={200: replies.Transcripts, (200, "text/csv"): str},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Download the sessions that match: all their data as JSON, or their messages as CSV."""
        params = request.query_params
        sessions = search.matching(params, self.principal.label, "all")
        return transcripts.download(sessions, text(params, "format") or "json", text(params, "customer"))


class Resolve(ApiView):
    write_scope = "operate"

    @extend_schema(request=None, responses=ResolveReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Say that what went wrong in a session has been seen to. Without `read`, the reply has no more than that."""
        if not Session.objects.filter(pk=id).update(attention=""):
            raise NotFound(f"There is no session {id}.")
        refresh_inbox()
        if self.principal.can("read"):
            return Response(_entry(id))
        return Response({"id": str(id), "attention": ""})


class Rate(SessionView):
    write_scope = "chat"

    @extend_schema(request=ratings.Rating, responses=ratings.Rating)
    def post(self, request: Request, id: UUID) -> Response:
        """Record the customer's rating of the conversation, in place of any earlier one."""
        return Response(ratings.rate(self.run_to_speak_in(id), self.body(ratings.Rating)).model_dump())


class Insights(ApiView):
    @extend_schema(
        parameters=[OpenApiParameter("agent"), OpenApiParameter("days", int)], responses=outcomes.Insights
    )
    def get(self, request: Request) -> Response:
        """Outcomes, ratings and cost for each agent and version, over the last `days` (30)."""
        days = whole_number(request.query_params, "days", 30)
        if not 1 <= days <= MAX_DAYS:
            raise Refusal(f"'days' must be from 1 to {MAX_DAYS}.")
        return Response(outcomes.insights(days, text(request.query_params, "agent")).model_dump(mode="json"))


class EraseSession(ApiView):
    write_scope = "operate"
    idempotent_posts = False

    @extend_schema(request=None, responses=replies.Erased)
    def post(self, request: Request, id: UUID) -> Response:
        """Erase a session, with its events, calls, child runs and forks."""
        _entry(id)  # raises if there is no such session
        return Response({"sessions": erasure.erase_sessions([id], self.principal.label)})


class CustomerChange(Shape):
    name: str | None = None
    variables: dict[str, Any] = {}


class NewCustomer(Shape):
    name: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    variables: dict[str, Any] = {}


def _customer(customer: Customer) -> replies.CustomerReply:
    return {"name": customer.name, "variables": customer.variables}


class Customers(ListView):
    write_scope = "operate"

    @extend_schema(parameters=[OpenApiParameter("q")], responses=replies.CustomerReply)
    def get(self, request: Request) -> Response:
        """Customers with their variables. `q` looks in names."""
        customers = Customer.objects.filter(name__icontains=text(request.query_params, "q"))
        return self.page(customers, _customer)

    @extend_schema(request=NewCustomer, responses={201: replies.CustomerReply})
    def post(self, request: Request) -> Response:
        """Add a customer, with the variables that their sessions start with."""
        body = self.body(NewCustomer)
        customer, created = Customer.objects.get_or_create(
            name=body.name, defaults={"variables": body.variables}
        )
        if not created:
            raise Conflict(f"'{body.name}' exists already; change it with PUT.")
        return Response(_customer(customer), status=201)

    def customer_in(self, response: Response) -> str:
        return response.data["name"]


@extend_schema(request=CustomerChange, responses=replies.CustomerReply)
class OneCustomer(ApiView):
    write_scope = "operate"

    def find(self, name: str) -> Customer:
        customer = Customer.objects.filter(name=name).first()
        if customer is None and not Session.objects.filter(customer=name).exists():
            raise NotFound(f"There is no customer '{name}'.")
        return customer or Customer(name=name)

    @transaction.atomic
    def change(self, name: str, keep_others: bool) -> Response:
        self.find(name)
        body = self.body(CustomerChange)
        if body.name not in (None, name):
            raise Conflict("A customer cannot be renamed: their sessions carry the name.")
        customer, _ = Customer.objects.select_for_update().get_or_create(name=name)
        kept = customer.variables if keep_others else {}
        customer.variables = kept | body.variables
        customer.save(update_fields=["variables"])
        if self.principal.can("read"):
            return Response(_customer(customer))
        return Response({"name": name, "variables": body.variables})

    def get(self, request: Request, name: str) -> Response:
        """A customer's variables."""
        return Response(_customer(self.find(name)))

    def put(self, request: Request, name: str) -> Response:
        """Replace the customer's variables."""
        return self.change(name, keep_others=False)

    def patch(self, request: Request, name: str) -> Response:
        """Set some of the customer's variables. Without `read`, the reply has only those that were sent."""
        return self.change(name, keep_others=True)

    @extend_schema(responses={200: replies.Erased})
    def delete(self, request: Request, name: str) -> Response:
        """Erase the customer, their variables and every session of theirs."""
        return Response({"sessions": erasure.erase_customer(self.find(name).name, self.principal.label)})
