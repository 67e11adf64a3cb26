"""The bubblewrap back end: Linux namespaces, a read-only system, and folders that exist only in memory."""

import contextlib
import io
import json
import math
import os
import selectors
import shutil
import signal
import subprocess
import tarfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

from django.conf import settings

from core.sandbox import seccomp, usage
from core.sandbox.interface import MEGABYTE, Job, Limits, Result, SandboxError
from core.sandbox.output import Output

NOBODY = 65534
POLL_SECONDS = 0.05
WORK = "/work"
WRITABLE = (WORK, "/tmp", "/dev/shm")
# Programs and libraries. The rest of /usr, such as src and local/etc, is where installations keep their own files.
SYSTEM_FOLDERS = ("bin", "sbin", "lib", "lib64", "libexec", "include", "share")
SYSTEM = [
    *(Path(prefix, name) for prefix in ("/", "/usr", "/usr/local") for name in SYSTEM_FOLDERS),
    Path("/etc/alternatives"),
    Path("/etc/ld.so.cache"),
]
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",
}

# Runs inside, under the limits. It unpacks the files from its input, and offers itself first to the kernel's
# out-of-memory killer. The empty line that it prints tells a failure to start from a failure of the command.
LAUNCHER = 'tar -xf - && echo 1000 >/proc/self/oom_score_adj && echo && exec "$@" </dev/null'


class Bubblewrap:
    def run(self, job: Job, check_cancelled: Callable[[], None]) -> Result:
        program = shutil.which("bwrap")
        if not program:
            raise SandboxError("REPERTORY_SANDBOX is bubblewrap, but the program bwrap is not installed.")
        with contextlib.ExitStack() as stack:
            archive = stack.enter_context(_memory_file(_archive(job.files, job.limits)))
            rules = stack.enter_context(_memory_file(seccomp.program()))
            info = stack.enter_context(_memory_file(b""))
            command = [
                program,
                *("--seccomp", str(rules.fileno()), "--info-fd", str(info.fileno())),
                *_isolation(),
                *_mounts(job.limits),
                *("--", "prlimit", *_resource_limits(job.limits)),
                *("--", "sh", "-c", LAUNCHER, "sandbox", *job.command),
            ]
            process = stack.enter_context(_start(command, archive, [rules.fileno(), info.fileno()]))
            # bwrap takes the whole process namespace with it.
            stack.callback(process.kill)
            return Supervisor(process, info, job.limits).wait(check_cancelled)


def _memory_file(content: bytes) -> IO[bytes]:
    file = os.fdopen(os.memfd_create("sandbox"), "w+b")
    file.write(content)
    file.seek(0)
    return file


def _archive(files: Mapping[str, str], limits: Limits) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in files.items():
            content = text.encode()
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            entry.mtime = int(time.time()) - 1
            entry.mode = 0o755 if text.startswith("#!") else 0o644
            archive.addfile(entry, io.BytesIO(content))
    if buffer.tell() > limits.disk_bytes:
        raise SandboxError(f"The files do not fit the sandbox's {limits.disk_bytes // MEGABYTE} MB of disk.")
    return buffer.getvalue()


def _isolation() -> list[str]:
    return [
        *("--unshare-all", "--unshare-user", "--disable-userns"),
        *("--uid", str(NOBODY), "--gid", str(NOBODY), "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session"),
    ]


def _mounts(limits: Limits) -> list[str]:
    options = []
    shown = [path for path in SYSTEM if path.exists()]
    for path in shown:
        if path.is_symlink():
            options += ["--symlink", str(path.readlink()), str(path)]
        else:
            options += ["--ro-bind", str(path), str(path)]

    private = {
        Path(folder).resolve() for folder in (settings.REPERTORY_DATA, settings.REPERTORY_CACHE, Path.home())
    }
    for folder in private:
        inside_system = set(folder.parents) & set(shown)
        covered_already = set(folder.parents) & private
        if inside_system and not covered_already and folder.is_dir():
            options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]

    # /dev/full reads as zeros too, but cannot be mapped as shared memory, which no limit would count.
    options += ["--proc", "/proc", "--dev", "/dev", "--dev-bind", "/dev/full", "/dev/zero"]
    for name in WRITABLE:
        options += ["--size", str(limits.disk_bytes), "--tmpfs", name]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORK]


def _resource_limits(limits: Limits) -> list[str]:
    """These are set inside the user namespace, so that only the sandbox's own processes count."""
    return [
        f"--data={limits.memory_bytes}",  # not the address space, of which Node.js reserves gigabytes
        f"--nproc={limits.processes}",
        f"--fsize={limits.disk_bytes}",
        f"--cpu={math.ceil(limits.seconds + 1) * (os.cpu_count() or 1)}",  # in case the worker freezes
        "--nofile=256",
        "--core=0",
    ]


def _start(command: list[str], stdin: IO[bytes], inherited: list[int]) -> subprocess.Popen[bytes]:
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        # Root is exempt from the limit on processes, even when a namespace calls it something else.
        identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    try:
        return subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=inherited,
            # bwrap's own environment can be read from inside, so it is never given the server's.
            env=ENVIRONMENT,
            cwd="/",
            **identity,
        )
    except (OSError, ValueError) as error:
        raise SandboxError(f"The sandbox could not be started: {error}") from None


class Supervisor:
    """Reads a sandbox's output until it ends, and ends it if it passes a limit."""

    def __init__(self, process: subprocess.Popen[bytes], info: IO[bytes], limits: Limits) -> None:
        self.process = process
        self.info = info
        self.limits = limits
        self.deadline = time.monotonic() + limits.seconds
        self.stdout = Output(limits.output_bytes)
        self.stderr = Output(limits.output_bytes)
        self.started = False
        self.timed_out = False
        self.stopped_because = ""

    def wait(self, check_cancelled: Callable[[], None]) -> Result:
        assert self.process.stdout and self.process.stderr
        with selectors.DefaultSelector() as streams:
            for pipe, output in ((self.process.stdout, self.stdout), (self.process.stderr, self.stderr)):
                os.fchmod(pipe.fileno(), 0o666)  # or another user could not open /dev/stdout
                streams.register(pipe, selectors.EVENT_READ, output)
            next_check = time.monotonic() + POLL_SECONDS
            # bwrap holds both streams open for as long as it lives.
            while streams.get_map() and not self.stopped_because:
                self._read(streams)
                if time.monotonic() >= next_check:
                    check_cancelled()
                    self._enforce_limits()
                    next_check = time.monotonic() + POLL_SECONDS
        return self._result(self.process.wait())

    def _read(self, streams: selectors.BaseSelector) -> None:
        for stream, _ in streams.select(POLL_SECONDS):
            chunk = os.read(stream.fd, 64 * 1024)
            if not chunk:
                streams.unregister(stream.fileobj)
            elif stream.data is self.stdout and not self.started:
                self.started = True
                chunk = chunk[1:]  # the launcher's empty line
            stream.data.add(chunk)

    def _enforce_limits(self) -> None:
        if time.monotonic() > self.deadline:
            self.timed_out = True
            self.stopped_because = f"it ran for more than {self.limits.seconds:g} s"
        elif self.started:
            self.stopped_because = self._excess()
        if self.stopped_because:
            self.process.kill()

    def _excess(self) -> str:
        first_process = json.loads(os.pread(self.info.fileno(), 4096, 0))["child-pid"]
        try:
            return usage.excess(Path(f"/proc/{first_process}/root"), WRITABLE, self.limits)
        except OSError as error:
            # A sandbox that is ending cannot be looked into. One that goes on must not run unwatched.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
                return ""
            return f"its use of memory could not be measured ({error.strerror})"

    def _result(self, status: int) -> Result:
        stderr = self.stderr.text()
        if not (self.started or self.timed_out):
            raise SandboxError(f"The sandbox could not be started: {stderr.strip()}")
        if self.stopped_because:
            status = -signal.SIGKILL
            stderr += f"\nThe sandbox stopped the command: {self.stopped_because}.\n"
        exit_code = 128 - status if status < 0 else status
        return Result(exit_code, self.stdout.text(), stderr, self.timed_out)
