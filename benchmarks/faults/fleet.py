"""A fleet, and the ways to break it."""

import signal
import threading
import time

import psycopg

from benchmarks.faults import workload
from tests.support.deployments import Deployment
from tests.support.programs import free_port, is_listening
from tests.support.scripted import Answer
from tests.support.waiting import eventually

WORKERS = 3
MODEL_TIMEOUT = 3
TROUBLES = {
    "provider fails": Answer(status=500),
    "provider rate-limits": Answer(status=429, headers={"Retry-After": "1"}),
    "provider stalls": Answer("too late", delay=MODEL_TIMEOUT + 1),
    "provider cuts its reply": Answer("half a", finish=None),
}


class Fleet(Deployment):
    def __init__(self, folder, postgres, redis, lease, chance):
        super().__init__(
            folder, postgres, redis, REPERTORY_LEASE_SECONDS=str(lease), REPERTORY_RATE_LIMIT="1000000"
        )
        self.lease = lease
        self.chance = chance
        self.webs = {port: self.serve(port) for port in (self.port, free_port())}
        self.web = self.webs[self.port]
        for _ in range(WORKERS):
            self.add_worker()
        self.frozen = set()
        self.thawed_at = 0.0
        self.database_back_at = 0.0
        self.trouble = None  # what the provider answers while it is failing
        self.trouble_until = 0.0
        self.history = []
        self.faults = {
            "worker killed": self.kill_worker,
            "worker frozen past its lease": self.freeze_worker,
            "worker stopped by SIGTERM": lambda: self.kill_worker(signal.SIGTERM),
            "web process killed": self.kill_web,
            "Redis wiped": self.wipe_redis,
            "PostgreSQL crashed and restarted": self.restart_postgres,
            **{name: lambda answer=answer: self.upset_provider(answer) for name, answer in TROUBLES.items()},
        }

    def query(self, sql):
        with psycopg.connect(self.env["DATABASE_URL"], connect_timeout=5) as connection:
            return connection.execute(sql).fetchall()

    def healthy_workers(self):
        present = {int(name.rpartition(":")[2]) for (name,) in self.query("SELECT name FROM runs_presence")}
        return [each for each in self.workers if each.pid in present and each not in self.frozen]

    def wait_until_whole(self):
        eventually(lambda: len(self.healthy_workers()) == WORKERS and all(map(is_listening, self.webs)), 120)
        return self.start()

    def victim(self):
        """A worker, once there is another to take over from it."""
        return self.chance.choice(eventually(lambda: len(found := self.healthy_workers()) > 1 and found, 120))

    def kill_worker(self, how=signal.SIGKILL):
        self.workers.remove(worker := self.victim())
        worker.send_signal(how)
        self.add_worker()

    def freeze_worker(self):
        def thaw():
            worker.send_signal(signal.SIGCONT)
            self.thawed_at = time.time()
            self.frozen.remove(worker)

        self.frozen.add(worker := self.victim())
        worker.send_signal(signal.SIGSTOP)
        threading.Timer(self.lease + 3, thaw).start()

    def kill_web(self):
        for port in self.webs:
            eventually(lambda port=port: self.answers(port), 120)
        port = self.chance.choice(list(self.webs))
        self.end(self.webs[port])
        self.webs[port] = self.serve(port)
        self.web = self.webs[self.port]

    def answers(self, port):
        if (
            self.webs[port].poll() is not None
        ):  # it found the database away; a supervisor would start it again
            self.webs[port] = self.serve(port)
            self.web = self.webs[self.port]
        return is_listening(port) and self.api.get(f"http://127.0.0.1:{port}/healthz").is_success

    def wipe_redis(self):
        self.redis.close()
        time.sleep(self.chance.uniform(0, 1))
        self.redis.start()

    def restart_postgres(self):
        self.postgres.stop()
        time.sleep(self.chance.uniform(0, 1))
        self.postgres.start()
        self.database_back_at = time.time()

    def upset_provider(self, answer):
        self.trouble = answer
        self.trouble_until = time.monotonic() + 1

    def model(self, request):
        upset = time.monotonic() < self.trouble_until
        return self.trouble if upset else workload.reply(request, delay=0.3, pace=0.01)
