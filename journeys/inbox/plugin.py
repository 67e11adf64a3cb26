from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add
from journeys.models import Customer, Session

add("chat", _("Inbox"), "inbox", "/inbox/")
add("chat", _("Sessions"), "forum", "/admin/journeys/session/")
add("chat", _("Customers"), "contacts", "/admin/journeys/customer/")


@receiver(post_save, sender=Session)
def list_customer(instance: Session, created: bool, **options: Any) -> None:
    """Whoever has talked is among the customers, where their data can be exported and erased."""
    if created and instance.customer and not instance.trial:
        Customer.objects.bulk_create([Customer(name=instance.customer)], ignore_conflicts=True)
