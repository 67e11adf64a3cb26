"""A turn that is interrupted, on real processes."""

import contextlib
import os
import signal
import sqlite3
import threading

import pytest

from core.runs import engine
from tests.support import workload
from tests.support.deployments import Deployment
from tests.support.scripted import Answer
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


class Turn:
    """A confirmed payment, held in its last model call: the tool has been called, and the reply is not written."""

    def __init__(self, site, provider, service, ref):
        self.site, self.service, self.ref, self.release = site, service, ref, threading.Event()
        self.session = site.post("sessions", agent="desk", variables={"ref": ref})["id"]
        site.post(f"sessions/{self.session}/messages", text=workload.ORDERING)
        held = []

        def script(request):
            if self.charges() and not held:
                held.append(request)
                return Answer("From the first worker.", hold=self.release)
            return workload.reply(request)

        provider.script = script
        site.post(f"sessions/{self.session}/messages?wait=0", text=workload.CONFIRMING)
        eventually(lambda: held)

    def charges(self):
        return sum(request.body["ref"] == self.ref for request in self.service.calls("/charge"))

    def replies(self):
        def found():
            turns = [
                event["data"]["turn"] for event in self.site.events(self.session) if "turn" in event["data"]
            ]
            return [turn["message"] for turn in turns[1:]]

        return eventually(found)


def freeze(site, process):
    """Stop it, unless that catches it writing to SQLite, which nothing can take over from."""
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    if site.postgres:
        return True
    database = sqlite3.connect(site.folder / "data" / "repertory.sqlite3", timeout=0)
    with contextlib.closing(database), contextlib.suppress(sqlite3.OperationalError):
        return database.execute("BEGIN IMMEDIATE")
    process.send_signal(signal.SIGCONT)


def test_a_turn_outlives_kill_9_a_freeze_and_sigterm(deployment, provider, service):
    """One deployment for the three, since starting it is most of the time."""
    site = deployment
    workload.install(site, provider, service)

    killed = Turn(site, provider, service, "killed")
    site.kill()
    site.start()
    assert (killed.replies(), killed.charges()) == ([workload.WORDS], 1)

    frozen, first = Turn(site, provider, service, "frozen"), site.working[0]
    eventually(lambda: freeze(site, first))
    asked, second = len(provider.requests), site.add_worker()
    eventually(lambda: len(provider.requests) > asked, 90)
    frozen.release.set()
    first.send_signal(signal.SIGCONT)
    eventually(lambda: f"{frozen.session} has moved on" in site.log.read_text())
    assert (frozen.replies(), frozen.charges()) == ([workload.WORDS], 1)
    assert site.end(second, signal.SIGTERM) == 0

    drained = Turn(site, provider, service, "drained")
    first.send_signal(signal.SIGTERM)
    eventually(lambda: "Finishing 1 step" in site.log.read_text())
    drained.release.set()
    assert first.wait(60) == 0
    site.start()
    assert (drained.replies(), drained.charges()) == (["From the first worker."], 1)


def test_a_step_that_outlasts_the_drain_is_handed_over_without_waiting_for_its_lease(
    tmp_path, provider, service
):
    with Deployment(tmp_path, REPERTORY_DRAIN_SECONDS="0.2", REPERTORY_LEASE_SECONDS="600") as site:
        workload.install(site.start(), provider, service)
        turn = Turn(site, provider, service, "slow")

        assert site.end(site.web, signal.SIGTERM) == 0

        site.start()
        assert (turn.replies(), turn.charges()) == ([workload.WORDS], 1)


def test_a_swept_up_step_is_drained_like_any_other(tmp_path):
    states = {"start": {"tool": "linger", "next": "show"}, "show": {"reply": "{{ error or result }}"}}
    agent = {"slug": "last", "journeys": [{"slug": "go", "examples": ["go"], "states": states}]}
    with Deployment(tmp_path, REPERTORY_TOOL_MODULES="tests.production.crashing") as site:
        site.web = site.spawn("serve", "--port", str(site.port), "--no-worker")
        worker = site.add_worker()  # with no Redis, it must sweep for the turn
        site.start().load({"agents": [agent]})
        session = site.post("sessions", agent="last")["id"]

        assert site.post(f"sessions/{session}/messages", text="go")["message"] == "done"
        assert worker.wait(90) == 0


@pytest.mark.timeout(400)
def test_a_step_that_keeps_killing_its_worker_fails_its_own_run_and_no_other(tmp_path, provider, service):
    env = {"REPERTORY_TOOL_MODULES": "tests.production.crashing", "REPERTORY_LEASE_SECONDS": "1"}
    with Deployment(tmp_path, **env) as site:
        site.web = site.spawn("serve", "--port", str(site.port), "--no-worker")
        worker = site.add_worker()
        workload.install(site.start(), provider, service)
        site.load(
            {"workflows": [{"slug": "fatal", "description": "x", "steps": [{"id": "a", "tool": "crash"}]}]}
        )
        provider.script = lambda request: workload.reply(
            request, delay=1.5
        )  # so they are in hand at the crashes
        bystanders = [site.post("teams/trio/runs", idea=f"bystander {n}")["id"] for n in range(2)]
        guilty, crashes = site.post("tasks", workflow="fatal", inputs={})["id"], 0

        def over():
            nonlocal worker, crashes
            if worker.poll() is not None:
                worker, crashes = site.add_worker(), crashes + 1
            for run in map(site.run, bystanders):
                for question in run["waiting_for"]:  # a crash came in the middle of its payment
                    site.post(f"runs/{run['id']}/answer", question=question["id"], decision="succeeded")
            return all(site.run(run)["status"] in ("succeeded", "failed") for run in [guilty, *bystanders])

        eventually(over, 300, site.log.read_text)

        assert [site.run(run)["status"] for run in [guilty, *bystanders]] == [
            "failed",
            "succeeded",
            "succeeded",
        ]
        assert engine.GAVE_UP in str(site.events(guilty))
        assert crashes == engine.MAX_ATTEMPTS
