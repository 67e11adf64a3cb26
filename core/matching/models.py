from django.db import models


class Vector(models.Model):
    """An authored text's embedding. The key covers the model's name, so a new model re-indexes."""

    key = models.CharField(max_length=64, primary_key=True)
    values = models.BinaryField()

    def __str__(self) -> str:
        return self.key[:12]
