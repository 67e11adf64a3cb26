"""What code inside the sandbox can and cannot do. Each trial is small, and would end by itself without its limit."""

import shutil
import time
import uuid
from pathlib import Path

import pytest

from core import sandbox
from core.sandbox import bubblewrap
from core.sandbox.interface import MEGABYTE
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("sandbox_on")


def shell(script, files=None, **limits):
    return sandbox.run(sandbox.Job(["sh", "-c", script], files or {}, sandbox.Limits(**limits)))


def python(code, **limits):
    return sandbox.run(sandbox.Job(["python3", "trial.py"], {"trial.py": code}, sandbox.Limits(**limits)))


def is_running(mark):
    def command_line(process):
        try:
            return process.read_bytes()
        except OSError:
            return b""

    return any(mark.encode() in command_line(each) for each in Path("/proc").glob("[0-9]*/cmdline"))


def test_a_command_gets_its_files_and_gives_its_streams_and_exit_code():
    files = {"文档/a b.txt": "héllo\r\n", "run.sh": "#!/bin/sh\ncat 文档/*; echo bad >/dev/stderr; exit 3"}
    assert shell("./run.sh", files) == sandbox.Result(3, "héllo\r\n", "bad\n", False)
    assert shell("ls; cat").stdout == ""  # nothing is left of the last job, and there is no input
    assert shell(r"printf '\377\0'").stdout == "\ufffd\ufffd"
    unknown = sandbox.run(sandbox.Job(["no-such-program"], {}))
    assert unknown.exit_code == 127 and "not found" in unknown.stderr


def test_nothing_runs_without_the_setting_or_without_bubblewrap(settings, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(sandbox.SandboxError, match="bwrap is not installed"):
        shell(f"touch {tmp_path}/ran")
    settings.REPERTORY_SANDBOX = "off"
    with pytest.raises(sandbox.SandboxError, match="REPERTORY_SANDBOX=bubblewrap"):
        shell(f"touch {tmp_path}/ran")
    assert not list(tmp_path.iterdir())


def test_the_check_names_the_interpreters_or_why_the_sandbox_cannot_start(monkeypatch):
    assert "python3" in sandbox.check()
    monkeypatch.setattr(bubblewrap, "SYSTEM", [])
    with pytest.raises(sandbox.SandboxError, match="could not be started: bwrap: "):
        sandbox.check()


def test_the_servers_environment_and_files_are_out_of_sight(settings, monkeypatch, tmp_path):
    monkeypatch.setenv("A_SERVER_SECRET", "swordfish")
    monkeypatch.setenv("HOME", str(tmp_path))
    settings.REPERTORY_DATA = tmp_path / "data"
    settings.REPERTORY_DATA.mkdir()
    for folder in (tmp_path, settings.REPERTORY_DATA):
        (folder / "note").write_text("swordfish")

    result = shell(f"env; cat /proc/[0-9]*/environ {tmp_path}/note {tmp_path}/data/note {__file__}")
    assert "HOME=/tmp" in result.stdout
    assert "swordfish" not in result.stdout
    assert result.stderr.count("No such file") == 3


def test_a_data_folder_inside_a_system_folder_is_hidden_too(settings, monkeypatch, open_folder):
    monkeypatch.setattr(bubblewrap, "SYSTEM", [*bubblewrap.SYSTEM, open_folder])
    monkeypatch.setattr(bubblewrap, "WRITABLE", [bubblewrap.WORK])  # or the sandbox's /tmp would cover it
    settings.REPERTORY_DATA = open_folder / "data"
    settings.REPERTORY_DATA.mkdir()
    (settings.REPERTORY_DATA / "key").write_text("secret")
    (open_folder / "library").write_text("public")

    result = shell(f"cd {open_folder}; cat library data/key; touch new data/new")
    assert result.stdout == "public"
    assert result.stderr.count("Read-only file system") == 2


def test_only_its_own_folders_are_writable():
    result = python("""
import os
for folder in "/", "/usr/bin", "/etc", "/dev", "/work", "/tmp":
    if not os.statvfs(folder).f_flag & os.ST_RDONLY:
        print(folder)
""")
    assert result.stdout.split() == ["/work", "/tmp"]


def test_a_server_on_the_hosts_loopback_cannot_be_reached_but_the_codes_own_can(service):
    result = python(f"""
import socket
print([name for _, name in socket.if_nameindex()])
print(socket.socket().connect_ex(("127.0.0.1", {service.server_port})) != 0)
own = socket.create_server(("127.0.0.1", 0))
print(socket.socket().connect_ex(own.getsockname()))
""")
    assert result.stdout.splitlines() == ["['lo']", "True", "0"]


def test_a_command_and_what_it_started_end_at_the_time_limit():
    mark = uuid.uuid4().hex
    result = shell(f"echo begun; setsid sh -c 'sleep 20; : {mark}' & trap '' TERM; sleep 20", seconds=1)
    assert (result.timed_out, result.exit_code, result.stdout) == (True, 137, "begun\n")
    assert "more than 1 s" in result.stderr
    eventually(lambda: not is_running(mark), 5)


def test_a_background_process_does_not_outlive_its_command():
    mark = uuid.uuid4().hex
    assert shell(f"setsid sh -c 'sleep 20; echo {mark}' &") == sandbox.Result(0, "", "", False)
    eventually(lambda: not is_running(mark), 5)


def test_a_cancel_ends_the_command():
    mark = uuid.uuid4().hex
    began = time.monotonic()

    def check_cancelled():
        if time.monotonic() > began + 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sandbox.run(sandbox.Job(["sh", "-c", f"sleep 20; : {mark}"], {}), check_cancelled)
    eventually(lambda: not is_running(mark), 5)


def test_memory_is_limited_for_one_process_and_for_all_together():
    assert "MemoryError" in python("bytearray(100 * 2**20)", memory_bytes=64 * MEGABYTE).stderr
    several = "import os, time\nos.fork(); os.fork()\nheld = b'x' * (30 * 2**20)\ntime.sleep(10)"
    result = python(several, memory_bytes=64 * MEGABYTE)
    assert (result.exit_code, result.timed_out) == (137, False)
    assert "more than 64 MB of memory" in result.stderr


def test_memory_that_the_limit_would_not_count_cannot_be_had():
    result = python("""
import mmap, multiprocessing, os
for get in (
    lambda: os.memfd_create("small"),
    lambda: mmap.mmap(-1, 4096),
    lambda: mmap.mmap(os.open("/dev/zero", os.O_RDWR), 4096),
    lambda: multiprocessing.Pool(1).map(abs, [1]),
):
    try:
        print(bool(get()))
    except OSError:
        print(False)
""")
    assert result.stdout.split() == ["False", "False", "False", "True"]


def test_processes_are_limited():
    result = shell("for n in $(seq 30); do sleep 5 & echo $n; done", processes=10)
    assert 5 < len(result.stdout.split()) < 10


def test_disk_and_the_number_of_files_are_limited():
    for folder in bubblewrap.WRITABLE:
        result = shell(f"for n in 1 2 3; do head -c 900000 /dev/zero >{folder}/$n; done", disk_bytes=MEGABYTE)
        assert "No space left" in result.stderr
    assert "more than 100 files" in shell("touch $(seq 300); sleep 10", file_count=100).stderr
    with pytest.raises(sandbox.SandboxError, match="do not fit"):
        shell("true", {"large": "x" * 2 * MEGABYTE}, disk_bytes=MEGABYTE)


def test_of_long_output_the_start_and_the_end_are_kept():
    result = shell("seq 200000", output_bytes=1000)
    assert result.stdout.startswith("1\n2\n") and result.stdout.endswith("199999\n200000\n")
    assert len(result.stdout) < 1100 and "bytes left out" in result.stdout


@pytest.mark.skipif(not shutil.which("node", path=bubblewrap.ENVIRONMENT["PATH"]), reason="needs Node.js")
def test_node_runs_its_tests_within_the_default_limits():
    result = shell("node --test", {"a.test.js": "require('node:test')('adds', () => {});"})
    assert result.exit_code == 0 and "pass 1" in result.stdout
