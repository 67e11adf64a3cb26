from typing import Any

from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add
from core.runs import erasure
from journeys.models import Customer, Session

add("chat", _("Inbox"), "inbox", reverse_lazy("inbox-page"))
add("chat", _("Insights"), "monitoring", reverse_lazy("insights-page"))
add("chat", _("Sessions"), "forum", reverse_lazy("admin:journeys_session_changelist"))
add("chat", _("Customers"), "contacts", reverse_lazy("admin:journeys_customer_changelist"))
erasure.keep_out_of_admin_log(Customer)


@receiver(post_save, sender=Session)
def list_customer(instance: Session, created: bool, **options: Any) -> None:
    """Whoever has talked is among the customers, where their data can be exported and erased."""
    if created and instance.customer and not instance.trial:
        Customer.objects.bulk_create([Customer(name=instance.customer)], ignore_conflicts=True)


@receiver(pre_delete, sender=Session)
def keep_track_of_what_stays(instance: Session, **options: Any) -> None:
    """A session that is pruned leaves lessons and rehearsals behind, which are still the customer's."""
    if instance.customer:
        erasure.keep_track(instance.pk, instance.customer)
