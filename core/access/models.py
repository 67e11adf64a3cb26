import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access.vault import SealedField
from core.db import Document

SCOPES = {
    "read": _("See definitions, runs and their events"),
    "chat": _("Hold conversations, and read its own"),
    "run": _("Start runs, and control its own"),
    "operate": _("Answer questions, take over conversations, control any run"),
    "author": _("Write tools, and the definitions that runs follow"),
    "admin": _("Manage models, secrets and keys"),
}
GROUPS = {
    "Viewers": {"read"},
    "Operators": {"read", "chat", "run", "operate"},
    "Authors": {"read", "chat", "run", "author"},
}


def fingerprint(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class ApiKey(models.Model):
    name = models.CharField(_("name"), max_length=100)
    prefix = models.CharField(_("begins with"), max_length=12, editable=False)
    hashed = models.CharField(max_length=64, unique=True, editable=False)
    scopes = Document(_("scopes"), default=list)
    revoked = models.BooleanField(_("revoked"), default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def generate(self) -> str:
        """Give the record a new key, and return it: the only time that it can be seen."""
        token = f"rep_{secrets.token_hex(24)}"
        self.prefix = token[:12]
        self.hashed = fingerprint(token)
        return token

    @classmethod
    def create(cls, name: str, scopes: Any = SCOPES) -> str:
        key = cls(name=name, scopes=list(scopes))
        token = key.generate()
        key.save()
        return token


class Secret(models.Model):
    name = models.CharField(
        _("name"),
        max_length=100,
        unique=True,
        validators=[RegexValidator(r"^[\w-]+$", _("Use only letters, digits, '-' and '_'."))],
        help_text=_("A tool's header names it as {{ secrets.NAME }}."),
    )
    value = SealedField(_("value"))

    class Meta:
        verbose_name = _("secret")
        verbose_name_plural = _("secrets")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    LIFETIME = timedelta(hours=24)

    hashed = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"link for {self.user}"


class Receipt(models.Model):
    """The reply to a POST that carried an `Idempotency-Key`."""

    key = models.CharField(max_length=64, primary_key=True)
    request = models.CharField(max_length=64)
    status = models.IntegerField(default=0)
    body = SealedField(blank=True)
    run = models.UUIDField(
        null=True, blank=True, db_index=True, help_text="The body is erased with this run."
    )
    customer = models.CharField(
        max_length=64,
        blank=True,
        db_index=True,
        help_text="Or with the customer whose name has this fingerprint.",
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.key[:12]
