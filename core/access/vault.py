"""Encryption at rest, under the installation's secret key and its predecessors."""

import base64
import functools
import hashlib
import logging
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django import forms
from django.conf import settings
from django.db import models
from django.db.models.query_utils import DeferredAttribute
from django.utils.translation import gettext_lazy as _

log = logging.getLogger(__name__)


@functools.lru_cache(maxsize=4)
def _cipher(*keys: str) -> MultiFernet:
    derived = (hashlib.sha256(b"repertory.vault:" + key.encode()).digest() for key in keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])


def cipher() -> MultiFernet:
    return _cipher(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)


class Sealed(str):
    """Encrypted text. It stays encrypted in memory, dumps and error pages until `reveal` is called."""

    @classmethod
    def of(cls, text: str) -> "Sealed":
        if not text:
            return cls("")
        return cls(cipher().encrypt(text.encode()).decode())

    @property
    def present(self) -> bool:
        return bool(self)

    def reveal(self) -> str:
        if not self:
            return ""
        try:
            return cipher().decrypt(self.encode()).decode()
        except InvalidToken:
            log.error(
                "A stored secret cannot be read. Was REPERTORY_SECRET_KEY changed? Enter the secret again."
            )
            return ""


def _sealed(value: str | None) -> Sealed:
    if isinstance(value, Sealed):
        return value
    return Sealed.of(value or "")


class SecretField(forms.CharField):
    """Write-only: the stored value is never sent to the browser, and a blank box keeps it."""

    stored: Any = None

    def __init__(self, **kwargs: Any) -> None:
        from unfold.widgets import UnfoldAdminPasswordWidget  # it imports admin, which needs the models

        super().__init__(**kwargs | {"widget": UnfoldAdminPasswordWidget({"autocomplete": "new-password"})})

    def get_bound_field(self, form: Any, field_name: str) -> forms.BoundField:
        self.stored = form.initial.get(field_name)
        if self.stored:
            self.required = False
            self.widget.attrs["placeholder"] = _("Stored. Leave it empty to keep it.")
        return super().get_bound_field(form, field_name)

    def clean(self, value: Any) -> Sealed:
        given = super().clean(value)
        return Sealed.of(given) if given else Sealed(self.stored or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)


class Sealing(DeferredAttribute):
    def __set__(self, instance: models.Model, value: str | None) -> None:
        instance.__dict__[self.field.attname] = _sealed(value)


class SealedField(models.Field):
    """Assign plain text and it is encrypted; read it and get a `Sealed`."""

    descriptor_class = Sealing
    empty_strings_allowed = True

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Sealed:
        return Sealed(value or "")

    def to_python(self, value: Any) -> Sealed:
        return Sealed(value or "")

    def get_prep_value(self, value: Any) -> str:
        return str.__str__(_sealed(value)) + ""  # a plain `str`, for the database's driver

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": SecretField, **kwargs})
