"""Limits on a sandbox as a whole. The kernel's own apply to one process, and cgroups are seldom ours to make."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from core.sandbox.interface import MEGABYTE, Limits

MEMORY_LINE = re.compile(rb"^(?:RssAnon|VmPTE|VmSwap):\s+(\d+) kB", re.MULTILINE)


def excess(root: Path, writable: Iterable[str], limits: Limits) -> str:
    """The limit that a sandbox has passed, in words, or "". `root` is its file system, seen from outside."""
    used = sum(_memory_of(process) for process in (root / "proc").iterdir() if process.name.isdigit())
    if used > limits.memory_bytes:
        return f"it used more than {limits.memory_bytes // MEGABYTE} MB of memory"
    for folder in writable:
        # A tmpfs counts only contents against its size, but empty files take memory too.
        disk = os.statvfs(root / folder.lstrip("/"))
        if disk.f_files - disk.f_ffree > limits.file_count:
            return f"it made more than {limits.file_count:,} files"
    return ""


def _memory_of(process: Path) -> int:
    """Any living thread reports the whole process. The first may have ended before the others."""
    ended = contextlib.suppress(FileNotFoundError, ProcessLookupError)
    with ended:
        for thread in (process / "task").iterdir():
            with ended:
                if kilobytes := MEMORY_LINE.findall((thread / "status").read_bytes()):
                    return 1024 * sum(map(int, kilobytes))
    return 0
