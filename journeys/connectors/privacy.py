"""Erasing and exporting what connectors keep about a person. Replies go with their session by themselves."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from core.runs import erasure
from journeys.connectors.models import Arrival, Contact, Reply


def erase_contact(customer: str, **_: Any) -> None:
    if not customer:
        return
    for contact in Contact.objects.select_for_update(no_key=True).filter(customer=customer):
        # They may have written again since their sessions were erased.
        for run_id in list(contact.sessions.values_list("run", flat=True)):
            erasure.erase_run(run_id)
        Arrival.objects.filter(contact=contact).update(place={})
        contact.delete()


def contacts_of(customers: Collection[str]) -> list[dict[str, Any]]:
    contacts = Contact.objects.filter(customer__in=customers).select_related("connector").order_by("customer")
    return [
        {
            "customer": contact.customer,
            "connector": contact.connector.slug,
            "id": contact.person,
            "place": contact.place,
            "opted_out": contact.opted_out,
        }
        for contact in contacts
    ]


def deliveries_of(session: UUID) -> list[dict[str, Any]]:
    replies = Reply.objects.filter(run=session).order_by("id")
    return [dict(each) for each in replies.values("event", "place", "status", "error", "created_at")]
