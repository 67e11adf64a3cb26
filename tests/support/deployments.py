"""An installation made of real processes, which a test can kill, freeze and start again."""

import atexit
import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

from tests.support.programs import free_port
from tests.support.sites import Site
from tests.support.waiting import eventually

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def environment(folder, **more):
    outside = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(
            ("REPERTORY_", "OPENAI_", "OTEL_", "DJANGO_", "DATABASE_", "REDIS_", "PYTHONDONTWRITE")
        )
        or name == "REPERTORY_CACHE"
    }
    return outside | {
        "REPERTORY_DATA": str(folder),
        "REPERTORY_SECRET_KEY": "a key for tests that is long enough to pass every check of its length",
        "REPERTORY_TOOL_HOSTS": "127.0.0.1",
        "REPERTORY_EMBEDDINGS": "0",
        "REPERTORY_LEASE_SECONDS": "3",
        **more,
    }


def _first_key(env, manage=MANAGE):
    return subprocess.check_output([*manage, "apikey", "create", "tests"], env=env, text=True).strip()


@functools.cache
def _embedded_template(*manage):
    """Migrating takes seconds, so it is done once and the database is copied."""
    folder = tempfile.mkdtemp(prefix="repertory-template-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder, _first_key(environment(folder), manage)


def _fleet_template(postgres):
    if not postgres.template:
        name = postgres.create()
        env = environment(postgres.folder / "unused", DATABASE_URL=postgres.url(name))
        subprocess.run([*MANAGE, "migrate", "-v0"], env=env, check=True)
        postgres.template = name, _first_key(env)
    return postgres.template


class Deployment(Site):
    """Embedded, or a fleet if given PostgreSQL and Redis. `env` applies to the processes started after a change.

    An embedded one may run the code of another `checkout`, such as an earlier release.
    """

    def __init__(self, folder, postgres=None, redis=None, checkout=ROOT, **env):
        self.manage = [sys.executable, str(Path(checkout) / "manage.py")]
        self.folder, self.postgres, self.redis = Path(folder), postgres, redis
        if postgres:
            template, self.key = _fleet_template(postgres)
            env = {"DATABASE_URL": postgres.url(postgres.create(template)), "REDIS_URL": redis.url, **env}
        else:
            template, self.key = _embedded_template(*self.manage)
            shutil.copytree(template, self.folder / "data")
        self.env = environment(self.folder / "data", **env)
        self.port, self.log = free_port(), self.folder / "log"
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = self.client(self.key)
        self.web, self.workers, self.processes = None, [], []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            self.end(process)
        self.api.close()
        if self.log.exists():
            print(self.log.read_text(errors="replace")[-6000:], file=sys.stderr)

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            self.processes.append(
                subprocess.Popen([*self.manage, *arguments], env=self.env, stdout=log, stderr=log)
            )
        return self.processes[-1]

    def serve(self, port):
        return self.spawn(
            "serve", "--port", str(port), "--no-browser", *(["--no-worker"] if self.postgres else [])
        )

    def add_worker(self, *options):
        self.workers.append(self.spawn("worker", *options))
        return self.workers[-1]

    def start(self):
        """Start whichever of the server and a worker is not running, and wait until both are ready."""
        if not self.web or self.web.poll() is not None:
            self.web = self.serve(self.port)
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        if self.postgres and not self.workers:
            self.add_worker()
        eventually(self.is_ready, 120, self.log.read_text)
        return self

    def is_ready(self):
        assert self.web.poll() is None, self.log.read_text()
        try:
            return self.api.get(f"{self.url}/readyz").is_success
        except httpx2.TransportError:
            return False

    @property
    def working(self):
        """The processes that execute runs."""
        return self.workers if self.postgres else [self.web]

    def end(self, process, how=signal.SIGKILL):
        process.send_signal(how)
        return process.wait(60)

    def kill(self, everything=False):
        """`kill -9` the processes that execute runs, or the server too."""
        for process in self.processes if everything else self.working:
            self.end(process)

    def command(self, *arguments, input=None):
        return subprocess.run(
            [*self.manage, *arguments], env=self.env, input=input, capture_output=True, text=True, timeout=120
        )
