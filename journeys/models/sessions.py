"""What conversations leave behind, beside their runs' events. They outlive the agent, so it is named by slug."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.runs.models import Run


class Customer(models.Model):
    name = models.CharField(_("customer"), max_length=200, unique=True)
    variables = Document(_("variables"), default=dict, blank=True)

    class Meta:
        verbose_name = _("customer")
        verbose_name_plural = _("customers")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Session(models.Model):
    class Mode(models.TextChoices):
        AGENT = "agent", _("with the agent")
        WAITING = "waiting", _("waiting for a person")
        OPERATOR = "operator", _("with an operator")

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="session")
    agent = models.CharField(_("agent"), max_length=100)
    customer = models.CharField(_("customer"), max_length=200, blank=True, db_index=True)
    trial = models.BooleanField(_("trial"), default=False, help_text=_("An author's test, not a customer."))
    mode = models.CharField(_("mode"), max_length=10, choices=Mode, default=Mode.AGENT, db_index=True)
    operator = models.CharField(_("operator"), max_length=200, blank=True)
    attention = models.TextField(
        _("needs attention"), blank=True, help_text=_("The last thing that went wrong.")
    )
    had_operator = models.BooleanField(default=False, db_default=False, editable=False)
    unfinished = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="The customer has yet to get what they came for.",
    )
    address = models.TextField(
        _("reach them at"), blank=True, db_default="", help_text=_("Left while they waited for a person.")
    )
    present_until = models.DateTimeField(
        null=True, editable=False, help_text="Kept ahead of the clock by their open widget, during a handoff."
    )
    rating = models.PositiveSmallIntegerField(_("rating"), null=True, blank=True)
    comment = models.TextField(_("comment"), blank=True, db_default="")
    created_at = models.DateTimeField(_("started"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("session")
        verbose_name_plural = _("sessions")
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["created_at"], condition=~models.Q(attention=""), name="sessions_to_see_to")
        ]

    def __str__(self) -> str:
        return f"{self.agent} · {self.customer or str(self.pk)[:8]}"


class Visit(models.Model):
    """One pass through a journey. Its path grows here, so that the run's state and events stay small."""

    id = models.UUIDField(primary_key=True, editable=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="visits")
    agent = models.CharField(max_length=100)
    journey = models.CharField(max_length=100)
    status = models.CharField(max_length=10, default="active")
    state = models.CharField(max_length=100, blank=True, help_text="The last one reached.")
    lines = models.TextField(blank=True, help_text="The path: each state's name and a line break.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["agent", "journey", "-created_at"])]

    def __str__(self) -> str:
        return f"{self.journey} ({self.status})"

    @property
    def path(self) -> list[str]:
        return self.lines.split("\n")[:-1]


class Miss(models.Model):
    """A message that rules and matching could not settle: worth adding as an example."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="misses")
    event = models.UUIDField(db_index=True, help_text="The customer's message, which holds the text.")
    agent = models.CharField(max_length=100)
    journey = models.CharField(
        max_length=100, blank=True, help_text="The one that was open, or that the model chose."
    )
    state = models.CharField(max_length=100, blank=True, help_text="Empty if no journey was open.")
    transition = models.IntegerField(null=True, blank=True, help_text="The one that the model chose.")
    understood = models.BooleanField(default=False, help_text="The model settled it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["agent", "-created_at"])]

    def __str__(self) -> str:
        return f"{self.agent} {self.journey} {self.state}"
