"""Encryption at rest, under the installation's secret key and its predecessors."""

import base64
import functools
import hashlib
import logging
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models
from django.db.models.query_utils import DeferredAttribute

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
        return cls(cipher().encrypt(text.encode()).decode() if text else "")

    @property
    def present(self) -> bool:
        return bool(self)

    def reveal(self) -> str:
        try:
            return cipher().decrypt(self.encode()).decode() if self else ""
        except InvalidToken:
            log.error(
                "A stored secret cannot be read. Was REPERTORY_SECRET_KEY changed? Enter the secret again."
            )
            return ""


class Sealing(DeferredAttribute):
    def __set__(self, instance: models.Model, value: str | None) -> None:
        instance.__dict__[self.field.attname] = value if isinstance(value, Sealed) else Sealed.of(value or "")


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
        return str.__str__(value if isinstance(value, Sealed) else Sealed.of(value or "")) + ""

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        from core.pages.forms import SecretField

        return super().formfield(**{"form_class": SecretField, **kwargs})
