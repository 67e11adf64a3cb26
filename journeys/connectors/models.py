"""Connectors, the people who write through them, and what came and went. What was said is in the sessions' events."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.errors import NotFound
from core.runs.models import Run
from core.webhooks.models import Outgoing
from journeys.models import Agent

SECRET_HELP = _("Only a name, which may be left empty. The next page takes the value.")


class Connector(models.Model):
    slug = models.CharField(
        _("slug"),
        max_length=100,
        unique=True,
        help_text=_("A short name, such as sms. It is part of the address, and of each customer's name."),
    )
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="connectors", verbose_name=_("agent"))
    kind = models.CharField(_("kind"), max_length=40)
    secret = models.CharField(_("name of the secret"), max_length=100, help_text=SECRET_HELP)
    token = models.CharField(_("name of the bot token"), max_length=100, blank=True, help_text=SECRET_HELP)
    url = models.CharField(
        _("address for replies"),
        max_length=500,
        blank=True,
        help_text=_("Where your own app takes them. For a service, leave it empty unless you use a proxy."),
    )
    account = models.CharField(
        _("account"), max_length=100, blank=True, help_text=_("Twilio's Account SID, which begins with AC.")
    )
    sender = models.CharField(
        _("sender"),
        max_length=100,
        blank=True,
        help_text=_("Your number, such as +15551230100. It is needed only to write to someone first."),
    )
    paused_until = models.DateTimeField(null=True, editable=False, help_text="By the service's rate limit.")

    class Meta:
        verbose_name = _("connector")
        verbose_name_plural = _("connectors")
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("connector-setup", args=[self.slug])

    @property
    def inbound_path(self) -> str:
        return reverse("connector-inbound", args=[self.slug])

    def customer(self, person: str) -> str:
        """A slug has no colon, so no sender can choose an id that makes them another customer."""
        return f"{self.slug}:{person}"


def find_connector(slug: str) -> Connector:
    if connector := Connector.objects.filter(slug=slug).select_related("agent").first():
        return connector
    raise NotFound(f"There is no connector '{slug}'.")


class Contact(models.Model):
    """One person at one connector."""

    connector = models.ForeignKey(Connector, models.CASCADE, related_name="contacts")
    person = models.CharField(max_length=200, help_text="Their id at the service.")
    customer = models.CharField(max_length=200, unique=True)
    place = Document(default=dict, help_text="Where a message goes that answers none of theirs.")
    opted_out = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.customer


class ContactSession(models.Model):
    """Marks a session as a contact's. A fork has no such row, so nothing that it says goes out."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="sessions")

    def __str__(self) -> str:
        return str(self.pk)


class Arrival(models.Model):
    """A message has been taken. It outlives an erasure, without its contact, so that no redelivery undoes that."""

    id = models.UUIDField(primary_key=True, help_text="A checksum of the message's id; also its input's id.")
    connector = models.ForeignKey(Connector, models.CASCADE, related_name="arrivals")
    contact = models.ForeignKey(Contact, models.SET_NULL, null=True, related_name="arrivals")
    place = Document(default=dict)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.id)


class ReplyQuerySet(models.QuerySet["Reply"]):
    def undelivered(self) -> "ReplyQuerySet":
        """Those that have failed, for good or so far. One that a person has opted out of is not missed."""
        return self.exclude(status=Reply.Status.SUCCEEDED).exclude(error="").filter(contact__opted_out=False)


class Reply(Outgoing):
    """A message for a contact. Each contact's go out one at a time, in the order of their ids."""

    connector = models.ForeignKey(Connector, models.CASCADE, related_name="replies")
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="replies", db_index=False)
    event = models.UUIDField(null=True, help_text="The message. A greeting has none.")
    place = Document(default=dict)
    wording = Document(default=dict, help_text="A `layout.Wording`.")
    parts = models.IntegerField(default=1)
    parts_sent = models.IntegerField(default=0)
    warned = models.BooleanField(default=False, help_text="Operators have been told that it is late.")
    queued_at = models.DateTimeField(default=timezone.now, help_text="Or when it was last sent again.")

    objects = ReplyQuerySet.as_manager()

    class Meta:
        verbose_name = _("reply")
        verbose_name_plural = _("replies")
        indexes = [models.Index(fields=["contact", "status", "id"], name="replies_of_a_contact")]

    def __str__(self) -> str:
        return f"reply {self.pk}"

    @property
    def may_have_arrived(self) -> bool:
        """A person can answer before the service has told us that it took the last part."""
        return self.status == self.Status.SUCCEEDED or (self.in_flight and self.parts_sent + 1 >= self.parts)
