from typing import Any

from django.conf import settings
from django.dispatch import receiver

from core.runs import worker


@receiver(worker.started)
def fetch_embeddings(**_: Any) -> None:
    from core.matching.embedders import local

    if settings.REPERTORY_EMBEDDINGS:
        local.start()
