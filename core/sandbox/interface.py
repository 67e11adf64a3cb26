"""What a sandbox back end is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

MEGABYTE = 1024 * 1024


class SandboxError(Exception):
    """The sandbox could not be started, so the command was not run."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_bytes: int = 512 * MEGABYTE  # of all its processes together
    processes: int = 128  # threads count too
    disk_bytes: int = 64 * MEGABYTE  # of each writable folder
    file_count: int = 20_000  # in each writable folder
    output_bytes: int = 32 * 1024  # what is kept of each stream: its start and its end


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    files: Mapping[str, str]  # the working folder's contents, by relative path
    limits: Limits = Limits()


@dataclass(frozen=True)
class Result:
    exit_code: int  # as a shell gives it: 127 for an unknown program, 128 + N after signal N
    stdout: str
    stderr: str
    timed_out: bool


class Backend(Protocol):
    def run(self, job: Job, check_cancelled: Callable[[], None]) -> Result:
        """Run the job within its limits, with no network and no sight of the server. Leave nothing behind."""
