"""Reading in a process of its own, at low priority and within limits.

A parser that loops, crashes or fills memory then costs one file and not the worker, and a long
document does not hold the interpreter's lock against conversations.
"""

import dataclasses
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from core.knowledge.reading.sections import Content, Section, Unreadable

CPU_SECONDS = 300
WALL_SECONDS = 1800
MEMORY_BYTES = 1024 * 2**20
ROOT = Path(__file__).resolve().parents[3]
PROGRAM = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import main; main(sys.argv[2])"
TOO_SLOW = f"The file takes more than {CPU_SECONDS} s to read. Split it into smaller files."
TOO_BIG = "The file is damaged, or unpacks to more than fits in 1 GB of memory, as a zip bomb does."


def read_apart(data: bytes, kind: str) -> Content:
    command = [sys.executable, "-P", "-c", PROGRAM, str(ROOT), kind]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=WALL_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(TOO_SLOW) from None
    if done.returncode < 0:
        raise Unreadable(TOO_SLOW if -done.returncode == signal.SIGXCPU else TOO_BIG)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unreadable(f"The file is damaged, and cannot be read ({cause[:200]}).")
    reply = json.loads(done.stdout)
    if "refusal" in reply:
        raise Unreadable(reply["refusal"])
    sections = (Section(tuple(each["headings"]), each["text"], each["page"]) for each in reply["sections"])
    return Content(reply["title"], tuple(sections))


def main(kind: str) -> None:
    from core.knowledge.reading.formats import read_as

    if sys.platform == "linux":
        import resource

        os.nice(15)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for which, most in [(resource.RLIMIT_CPU, CPU_SECONDS), (resource.RLIMIT_DATA, MEMORY_BYTES)]:
            inherited, ceiling = resource.getrlimit(which)
            if inherited == resource.RLIM_INFINITY or inherited > most:
                resource.setrlimit(which, (most, ceiling))
    try:
        reply = dataclasses.asdict(read_as(sys.stdin.buffer.read(), kind))
    except Unreadable as refusal:
        reply = {"refusal": refusal.message}
    except MemoryError:
        reply = {"refusal": TOO_BIG}
    json.dump(reply, sys.stdout)
