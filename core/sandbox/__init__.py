"""Running untrusted code, in the back end that REPERTORY_SANDBOX names. With none, nothing is run."""

import os
import threading
from collections.abc import Callable

from django.conf import settings

from core import waits
from core.errors import Conflict
from core.sandbox.bubblewrap import Bubblewrap
from core.sandbox.interface import Backend, Job, Limits, Result, SandboxError

__all__ = ["Job", "Limits", "Result", "SandboxError", "SandboxOff", "check", "is_on", "run"]

BACKENDS: dict[str, Backend] = {"bubblewrap": Bubblewrap()}

# A worker has many more threads than cores, and each job may use all of its memory limit.
_slots = threading.Semaphore(max(2, os.cpu_count() or 1))


class SandboxOff(Conflict):
    code = "no_sandbox"

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} runs code, and the sandbox is off. Install bubblewrap and set REPERTORY_SANDBOX=bubblewrap.",
            {"setting": "REPERTORY_SANDBOX"},
        )


def is_on() -> bool:
    return settings.REPERTORY_SANDBOX in BACKENDS


def run(job: Job, check_cancelled: Callable[[], None] = lambda: None) -> Result:
    """Run a job once a slot is free. Whatever `check_cancelled` raises ends the job and is passed on."""
    if not is_on():
        raise SandboxError(SandboxOff("This action").message)
    with waits.holding(_slots, check_cancelled):
        return BACKENDS[settings.REPERTORY_SANDBOX].run(job, check_cancelled)


def check() -> str:
    """Try the sandbox, and say which interpreters it has. Raises `SandboxError` if it does not work."""
    script = "cat probe && for name in python3 node; do command -v $name; done; true"
    result = run(Job(["sh", "-c", script], {"probe": "ready\n"}, Limits(seconds=20)))
    first, *interpreters = result.stdout.split() or [""]
    if first != "ready":
        raise SandboxError(f"A trial command failed in the sandbox: {result.stderr.strip()}")
    return f"{settings.REPERTORY_SANDBOX}, with {' and '.join(interpreters) or 'neither python3 nor node'}"
