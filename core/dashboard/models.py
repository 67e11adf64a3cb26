from django.db import models


class Usage(models.Model):
    """An hour's model calls, added up, so that the dashboard never reads the journal itself."""

    AMOUNTS = ("calls", "failures", "tokens", "unpriced_tokens", "cost", "seconds")

    hour = models.IntegerField(help_text="Hours since 1970.")
    kind = models.CharField(max_length=40, blank=True)
    subject = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=200)
    calls = models.BigIntegerField(default=0)
    failures = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    unpriced_tokens = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)
    seconds = models.FloatField(default=0, help_text="Of the calls that did not fail.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["hour", "kind", "subject", "model"], name="one_usage_an_hour")
        ]

    def __str__(self) -> str:
        return f"{self.model} {self.subject}"


class Mark(models.Model):
    """Its one row holds the id of the last call that has been added up."""

    call = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.call)
