from typing import Any

from django.db import models

from core.db import Document


class Setting(models.Model):
    """A small named value that the whole installation shares."""

    name = models.CharField(max_length=200, primary_key=True)
    value = Document(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def get(cls, name: str, default: Any = None) -> Any:
        row = cls.objects.filter(name=name).first()
        return row.value if row else default

    @classmethod
    def put(cls, name: str, value: Any) -> None:
        cls.objects.update_or_create(name=name, defaults={"value": value})
