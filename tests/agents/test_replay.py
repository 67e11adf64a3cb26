"""A team's steps and parts depend on nothing but their record."""

import threading

import pytest

from core.llm.models import Model
from core.runs.models import Call, Part
from core.tools.models import Tool
from tests.agents.teams import IDEA, action, asker, causes, completed, load, messages, role, script, start
from tests.support.scripted import Answer, calling


def test_a_run_that_used_everything_replays_alike_after_its_model_and_tools_are_gone(site, provider, service):
    site.use_model(provider, context_tokens=1000)
    answers = script(
        Find=[calling("lookup"), "found"],
        Write=[Answer(status=401), "File: a.py\n```\none\n```", "File: a.py\n```\ntwo\n```"],
        Judge={"comments": "again", "decision": "Again"},
    )
    provider.script = lambda request: answers(request) if "<" in request.prompt else {"action": "Note"}
    routes = [{"cause_by": "Again", "when": "bad", "send_to": "writer", "limit": 1}, {"cause_by": "Good"}]
    load(site, role("helper"), slug="inner")
    load(
        site,
        role("finder", IDEA, action("Find", tools=["lookup"])),
        role("noter", IDEA, action("Note"), mode="react", max_steps=1),
        role("boss", IDEA, action("Delegate", tool="inner", args={"idea": "help"})),
        role("writer", ["Find", "Note"], action("Write", files=True), wait_for="all"),
        role("judge", "Write", action("Judge", routes=routes)),
        role("you", "Good", human=True),
        tools=[
            {"name": "lookup", "http": {"url": service.on("/", "yes")}},
            {"name": "inner", "team": "inner"},
        ],
    )
    run = site.wait(start(site, "word " * 2000, rounds=3), "failed")["id"]
    site.post(f"runs/{run}/retry")
    site.wait(run, "paused")
    site.post(f"runs/{run}/resume", rounds=10)
    site.post(f"runs/{run}/answer", question=site.question(run)["id"], text="Thanks")
    site.wait(run, "succeeded")
    assert messages(site, run)[1]["left_out"]
    Model.objects.all().delete()
    Tool.objects.all().delete()
    calls = len(provider.requests), len(service.requests)

    replay = site.post(f"runs/{run}/replay")
    assert (replay["differences"], replay["same"], len(replay["children"])) == ([], True, 1)
    assert replay["compared"] == len(site.events(run)) - len(site.events(run, "status"))
    assert (len(provider.requests), len(service.requests)) == calls


def test_a_fork_keeps_the_earlier_work_and_its_files_and_goes_on_with_the_edited_team(site, model):
    first = role("a", IDEA, action("A", file="a.md"))
    load(site, first, role("b", "A"))
    run = site.wait(start(site), "succeeded")["id"]
    load(site, first, role("b", "A", action("Other", prompt="<Other> {{ files['a.md'] }}")))
    offset = site.events(run, "round_start")[1]["offset"]
    fork = site.wait(site.post(f"runs/{run}/fork", offset=offset, definition="current")["id"], "succeeded")

    assert causes(site, fork["id"]) == [IDEA, "A", "Other"]
    assert model.requests[-1].prompt.endswith("<Other> A is done")
    assert [asker(request) for request in model.requests].count("A") == 1


@pytest.mark.parametrize("fails_last", [True, False])
@pytest.mark.parametrize(
    ("mended", "last_causes"),
    [
        (role("broken", IDEA, action("Work")), ["Work"]),
        (role("broken", IDEA, action("Renamed")), ["Renamed"]),
        (role("after", "Sound"), ["After"]),
    ],
)
def test_a_fork_of_a_failed_run_goes_on_with_the_mended_team(site, model, fails_last, mended, last_causes):
    hold = threading.Event()
    refusal = Answer(status=401)

    def slow(answer):
        return lambda request: hold.wait(30) and answer

    model.script = script(Fail=slow(refusal)) if fails_last else script(Fail=refusal, Sound=slow("done"))
    load(site, role("sound"), role("broken", IDEA, action("Work", prompt="<Fail>")))
    run = start(site)
    completed(site, run, 1)
    hold.set()
    site.wait(run, "failed")
    load(site, role("sound"), mended)
    fork = site.post(f"runs/{run}/fork", offset=site.events(run)[-1]["offset"], definition="current")["id"]

    site.wait(fork, "succeeded")
    assert causes(site, fork) == [IDEA, "Sound", *last_causes]
    assert site.post(f"runs/{fork}/replay")["same"]


def test_an_action_that_1_0_0_began_does_not_repeat_its_tool_call(site, model, service):
    tools = [{"name": "act", "approval": True, "http": {"method": "POST", "url": service.on("/", "made")}}]
    load(site, role("a", IDEA, action("Work", tools=["act"])), tools=tools)
    run = site.wait(start(site, budget={"tokens": 0}), "paused")["id"]
    part = Part.objects.get()
    Part.objects.update(
        payload={key: part.payload[key] for key in part.payload.keys() - {"format", "role_digest"}}
    )
    choice = {"text": '{"tool": "act", "arguments": {}}'}
    Call.objects.create(run_id=run, key=f"{part.key}/tool/0/choice.0#0", status="succeeded", response=choice)
    model.reply(calling("act"), "finished")
    site.post(f"runs/{run}/resume", budget={"tokens": None})
    site.post(f"runs/{run}/answer", question=site.question(run)["id"], decision="approve")

    assert site.wait(run, "succeeded")["result"]["text"] == "finished"
    assert "act({}) returned: made" in model.requests[0].prompt
    assert len(service.requests) == 1
