from django.db import models
from django.utils import timezone

from core.access.vault import SealedField
from core.runs.models import Run


class PrivateValue(models.Model):
    """What a placeholder stands for, in one session and the runs that it starts."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    placeholder = models.CharField(max_length=40)
    value = SealedField(help_text="As JSON.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "placeholder"], name="one_value_a_placeholder")]

    def __str__(self) -> str:
        return self.placeholder
