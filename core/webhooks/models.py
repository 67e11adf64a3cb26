import uuid

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access.vault import SealedField
from core.db import Document
from core.runs.models import Run
from core.webhooks import signing

EVENTS = {
    "run.succeeded": _("A run succeeded"),
    "run.failed": _("A run failed"),
    "run.cancelled": _("A run was cancelled"),
    "run.waiting": _("A run has a question for a person, or hands a conversation over"),
    "run.paused": _("A run was paused, such as at its budget"),
    "run.attention": _("A conversation is stuck, and needs a person's attention"),
}
MIN_KEY_BYTES = 16
HTTP_ADDRESS = r"^https?://[^\s/@]+(/\S*)?$"


class Webhook(models.Model):
    url = models.CharField(
        _("address"),
        max_length=500,
        validators=[RegexValidator(HTTP_ADDRESS, _("Give an address that starts with http:// or https://."))],
    )
    description = models.CharField(_("description"), max_length=200, blank=True)
    secret = SealedField(_("signing secret"), blank=True, help_text=_("Leave it empty to have one made."))
    events = Document(_("events"), default=list, blank=True)
    child_runs = models.BooleanField(
        _("child runs too"), default=False, help_text=_("Also tell when a child run ends.")
    )
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.description or self.url

    def clean(self) -> None:
        try:
            weak = self.secret and len(signing.key_of(self.secret.reveal())) < MIN_KEY_BYTES
        except ValueError:
            weak = True
        if weak:
            raise ValidationError(
                {"secret": _("Give at least 16 characters, or whsec_ and 16 bytes in base64.")}
            )

    def ensure_secret(self) -> str:
        """The secret, if one had to be made: the only time that it can be seen."""
        if self.secret:
            return ""
        made = signing.new_secret()
        self.secret = made
        return made


class Outgoing(models.Model):
    """A row of an outbox, written in the transaction that caused it."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("waiting")
        SUCCEEDED = "succeeded", _("succeeded")
        FAILED = "failed", _("failed")

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", verbose_name=_("run"))
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.WAITING)
    attempts = models.IntegerField(_("attempts"), default=0)
    in_flight = models.BooleanField(default=False, db_default=False)
    due_at = models.DateTimeField(_("next attempt"), null=True, default=timezone.now, db_index=True)
    error = models.TextField(_("last error"), blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        abstract = True


class Delivery(Outgoing):
    """A notice for one webhook."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", verbose_name=_("webhook"))
    event = models.CharField(_("event"), max_length=40)
    payload = Document(_("payload"))

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return self.event
