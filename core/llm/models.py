from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.access.vault import SealedField
from core.llm.presets import PRESETS


class Provider(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    preset = models.CharField(
        _("preset"), max_length=20, default="other", choices=[(name, p.label) for name, p in PRESETS.items()]
    )
    base_url = models.CharField(
        _("base URL"),
        max_length=500,
        blank=True,
        validators=[
            RegexValidator(
                r"^https?://[^\s/@]+(/\S*)?$", _("Give an address that starts with http:// or https://.")
            )
        ],
        help_text=_("Leave it empty to use the preset's. Changing it clears the stored key."),
    )
    api_key = SealedField(_("API key"), blank=True)

    class Meta:
        verbose_name = _("provider")
        verbose_name_plural = _("providers")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Otherwise anyone who may edit the address could have the stored key sent to them.
        before = Provider.objects.filter(pk=self.pk).first()
        if before and before.address != self.address and before.api_key == self.api_key:
            self.api_key = ""
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.preset in PRESETS and not self.address:
            raise ValidationError({"base_url": _("This preset has no address of its own, so give one.")})

    @property
    def address(self) -> str:
        return (self.base_url or PRESETS[self.preset].base_url).rstrip("/")


class Model(models.Model):
    class Use(models.TextChoices):
        CHAT = "chat", _("everything but embeddings")
        UNDERSTANDING = "understanding", _("understanding")
        WRITING = "writing", _("writing")
        EMBEDDING = "embedding", _("embedding")

    name = models.CharField(
        _("name"), max_length=200, unique=True, help_text=_("What agents and bundles call it.")
    )
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="models", verbose_name=_("provider"))
    model = models.CharField(
        _("provider's name for it"),
        max_length=200,
        blank=True,
        help_text=_("Leave it empty if it is the same."),
    )
    default_for = models.CharField(_("default for"), max_length=20, choices=Use, blank=True)
    fallback = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("fallback"),
        help_text=_("Asked when this model fails."),
    )  # fmt: skip
    input_price = models.FloatField(
        _("price of a million input tokens"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Leave both empty to use a hosted model's listed prices, in US dollars."),
    )
    output_price = models.FloatField(
        _("price of a million output tokens"), null=True, blank=True, validators=[MinValueValidator(0)]
    )
    context_tokens = models.PositiveIntegerField(
        _("context length"),
        null=True,
        blank=True,
        help_text=_("In tokens. Leave it empty to use the model's listed size, or else the preset's."),
    )
    thinking_tokens = models.PositiveIntegerField(
        _("room for thinking"),
        default=0,
        help_text=_("Tokens added to every length cap, for a model that reasons."),
    )
    concurrency = models.PositiveIntegerField(
        _("calls at once"), null=True, blank=True, validators=[MinValueValidator(1)],
        help_text=_("Across all workers. Leave it empty for no cap."),
    )  # fmt: skip
    timeout = models.PositiveIntegerField(
        _("time-out"),
        default=1800,
        validators=[MinValueValidator(1)],
        help_text=_("Seconds that one call may take."),
    )

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.default_for:
            Model.objects.filter(default_for=self.default_for).exclude(pk=self.pk).update(default_for="")
        super().save(*args, **kwargs)


class Slot(models.Model):
    """One of the places under a model's concurrency cap, leased like a run."""

    model = models.CharField(max_length=200)
    number = models.IntegerField()
    holder = models.UUIDField(null=True)
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "number"], name="one_slot_a_number")]

    def __str__(self) -> str:
        return f"{self.model} #{self.number}"
