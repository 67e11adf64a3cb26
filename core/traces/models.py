from django.db import models

from core.runs.models import Run


class Origin(models.Model):
    """The span that started a child run, for whichever workers go on with it. Kept only while tracing is on."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    trace = models.CharField(max_length=32)
    span = models.CharField(max_length=16)

    def __str__(self) -> str:
        return f"origin of {self.run_id}"
