"""Real processes, killed with SIGKILL."""

import threading
from collections import Counter

import pytest

from tests.agents.teams import IDEA, action, asker, completed, load, messages, role, script, start
from tests.support.deployments import Deployment
from tests.support.scripted import Answer
from tests.support.waiting import eventually

SIGN_OFF = action("Sign", routes=[{"cause_by": "Signed"}, {"cause_by": "Refused", "send_to": ["join"]}])


@pytest.fixture(params=[[], ["postgres", "redis"]], ids=["embedded", "fleet"])
def deployment(request, tmp_path, sandbox_on):
    servers = map(request.getfixturevalue, request.param)
    with Deployment(tmp_path, *servers, REPERTORY_SANDBOX="bubblewrap") as deployment:
        yield deployment.start()


def test_a_killed_run_repeats_only_the_call_in_flight_and_its_question_outlives_a_restart(
    deployment, provider
):
    provider.script = script(Slow=[Answer("lost words", hold=threading.Event()), "Slow is done"])
    deployment.use_model(provider)
    look = {"name": "Look", "run": ["sh", "-c", f"env | grep REPERTORY; ls {deployment.folder} 2>/dev/null"]}
    slow = role("slow", IDEA, action("Quick"), look, action("Slow"), mode="by_order")
    join = role("join", ["Slow", "Fast"], action("Join", file="out.md"), wait_for="all")
    load(deployment, slow, role("fast"), join, role("boss", "Join", SIGN_OFF, human=True))
    run = start(deployment)
    completed(deployment, run, 3)
    eventually(lambda: len(provider.requests) == 3)
    deployment.kill()
    question = deployment.start().question(run)

    deployment.kill(everything=True)
    deployment.start().post(f"runs/{run}/answer", question=question["id"], decision="approve")
    deployment.wait(run, "succeeded")
    assert [message["text"] for message in messages(deployment, run)] == [
        "an idea", "Quick is done", "The command ended with exit code 2.", "Slow is done",
        "Fast is done", "Join is done", "Approved.",
    ]  # fmt: skip
    assert Counter(map(asker, provider.requests)) == {"Quick": 1, "Slow": 2, "Fast": 1, "Join": 1}
    assert [call["name"] for call in deployment.get(f"runs/{run}/calls")["results"]].count("sandbox") == 1
    assert deployment.get(f"runs/{run}/artifacts/out.md")["version"] == 1
