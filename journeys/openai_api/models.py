from django.db import models
from django.utils import timezone

from core.runs.models import Run


class Completion(models.Model):
    """A request that a session has answered, or is answering. It holds digests, and no text."""

    id = models.UUIDField(
        primary_key=True, editable=False, help_text="Also the id of the customer's message."
    )
    run = models.ForeignKey(Run, models.CASCADE, related_name="completions")
    said = models.CharField(
        max_length=64, help_text="The key, the agent, the user and all that the user has said."
    )
    heard = models.CharField(max_length=64, help_text="The replies before this one, as the client sent them.")
    reply = models.CharField(max_length=64, blank=True)
    begin = models.BigIntegerField(help_text="The offset from which the reply is read.")
    end = models.BigIntegerField(null=True, help_text="Where it stops, once it has been given.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["said", "-created_at"])]

    def __str__(self) -> str:
        return str(self.id)


class History(models.Model):
    """How many times a conversation with no named user has been handed to a client, word for word.

    It belongs to no session, and outlives them all: a client may still hold the history of one that was erased.
    """

    checksum = models.BigIntegerField(primary_key=True)
    holders = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.checksum:x}"
