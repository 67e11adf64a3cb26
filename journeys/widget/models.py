from django.db import models

from core.runs.models import Run


class EndedToken(models.Model):
    """A visitor's token that was given up before its time, because they signed out or someone else signed in."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="ended_tokens")

    def __str__(self) -> str:
        return self.fingerprint[:12]
