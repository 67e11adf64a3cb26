import contextlib
import gc
import threading
from typing import Any

from django.dispatch import receiver

from core import background
from core.llm import wire
from core.llm.targets import choose
from core.runs.worker import started


@receiver(started)
def warm_up(**signal: Any) -> None:
    """Once there is a model, load its client, so that the first call does not wait for that."""
    ready = threading.Event()

    def load_client() -> None:
        if target := choose():
            with contextlib.suppress(wire.Fault):  # the first call will report it
                wire.endpoint(target, wire.CHAT)
            gc.freeze()  # or each full collection would stop every thread to walk all that is loaded
            ready.set()

    background.every(2, load_client, ready)
