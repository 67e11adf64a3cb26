"""PostgreSQL and Redis servers of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.support.waiting import eventually


class Missing(Exception):
    """A program is not installed. The message says how to get it."""


def find(name, package, *folders):
    path = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if not path:
        raise Missing(f"This needs {name}. Install it with: sudo apt-get install {package}")
    return Path(path)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def programs_with_pgvector():
    """The folder of a PostgreSQL that has the extension. Its server must be able to read it, as `nobody` too."""
    folder = Path(os.environ.get("PGVECTOR_PREFIX") or Path(tempfile.gettempdir(), "repertory-pgvector"))
    if not (folder / "bin" / "initdb").exists():
        raise Missing(
            "This needs PostgreSQL with pgvector. Install it with: "
            f"micromamba create -p {folder} -c conda-forge postgresql pgvector"
        )
    return folder / "bin"


class Postgres:
    def __init__(self, durable=False, pgvector=False):
        if pgvector:
            self.programs = programs_with_pgvector()
        else:
            installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
            self.programs = find("initdb", "postgresql", *installed).resolve().parent
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="repertory-pg-")), free_port()
        self.options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -N 200 {'' if durable else '-F'}"
        self.template = None  # a migrated database that deployments copy
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self.start()

    def call(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=self.user, cwd=self.folder)

    def start(self):
        self.call("pg_ctl", "-w", "-l", self.folder / "log", "-o", self.options, "start")

    def stop(self):
        self.call("pg_ctl", "-w", "-m", "immediate", "stop")

    def url(self, name):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    def create(self, template=None):
        """The name of a new database."""
        import psycopg

        name = f"t{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template or 'template0'}")
            # Until then, a copied sequence gives out numbers without logging them, and repeats them after a crash.
            connection.execute("CHECKPOINT")
        return name

    def close(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis:
    def __init__(self):
        self.program, self.port = find("redis-server", "redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = [self.program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        eventually(lambda: is_listening(self.port))

    def close(self):
        """Kill it. Nothing was saved, so a new `start` is a wipe."""
        self.process.kill()
        self.process.wait()
