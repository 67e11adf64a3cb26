"""Each limit, past its edge, on a server whose memory is capped."""

import json
import re
import resource
import sys
from pathlib import Path

import pytest

from tests.support import workload
from tests.support.deployments import Deployment
from tests.support.scripted import Answer, Provider, Service

CAP = 1024 * 2**20  # of address space for data, which counts each thread's whole stack
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap another process's memory."),
]


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with Provider() as provider, Service() as service, Deployment(folder, REPERTORY_TOOL_SECONDS="2") as site:
        workload.install(site.start(), provider, service)
        resource.prlimit(site.web.pid, resource.RLIMIT_DATA, (CAP, CAP))
        site.service = service
        yield site
        peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{site.web.pid}/status").read_text())
        assert int(peak[1]) < 500 * 1024
        assert "MemoryError" not in site.log.read_text()


def refusal(response):
    assert 400 <= response.status_code < 500, response.text[:500]
    return response.json()["error"]["message"]


def chain(count, **more):
    states = {f"s{n}": {"reply": "Go on.", "next": [{"to": f"s{n + 1}"}]} for n in range(1, count - 1)}
    states = {"start": {"next": [{"to": "s1"}]}, **states, f"s{count - 1}": {"reply": "Done."}}
    return {
        "agents": [
            {"slug": "long", "name": "Long", "journeys": [{"slug": "j", "title": "J", "states": states}]}
        ]
    }


def workflow(slug, count=1, tool="look", ref="a"):
    steps = [{"id": f"s{n}", "tool": tool, "args": {"ref": ref}} for n in range(count)]
    return {"workflows": [{"slug": slug, "description": slug, "steps": steps}]}


def crowd(count):
    return {
        "worlds": [{"slug": "crowd", "characters": [{"npc_id": f"n{n}", "name": "N"} for n in range(count)]}]
    }


def outcome(site, slug):
    run = site.wait(site.post("tasks", workflow=slug, inputs={})["id"], seconds=120)
    return json.dumps([run, site.events(run["id"])])


def test_a_message_or_idea_may_have_32_000_characters(capped):
    session = capped.post("sessions", agent="desk")["id"]
    routes = {f"sessions/{session}/messages": "text", "teams/trio/runs": "idea", "tasks": "description"}

    assert capped.post(f"sessions/{session}/messages", text="word " * 6400)["message"]
    for route, name in routes.items():
        assert "32,000" in refusal(capped.api.post(route, json={name: "x" * 32_001}))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (lambda: "format: 1\n#" + "x" * 5 * 2**20, "5 MB"),
        (lambda: "format: 1\n#" + "x" * 60 * 2**20, "5 MB"),
        (
            lambda: (
                "a0: &a0 xxxxxxxxx\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
            ),
            "5 MB",
        ),
        (lambda: "tools: " + "[" * 51 + "]" * 51, "50"),
        (lambda: "tools: " + "[" * 1_000_000, "50"),
        (lambda: '{"tools": ' + "[" * 1_000_000, "50"),
    ],
    ids=["just over", "far over", "aliases", "deep", "very deep", "very deep JSON"],
)
def test_a_bundle_is_bounded_in_size_and_depth(capped, content, named):
    assert named in refusal(
        capped.api.post("bundles", content=content(), headers={"Content-Type": "application/yaml"})
    )


@pytest.mark.parametrize(
    ("bundle", "limit"),
    [
        (chain, 2000),
        (lambda count: workflow("wide", count), 500),
        (lambda side: {"worlds": [{"slug": "wide", "width": side, "height": 20}]}, 256),
        (crowd, 5000),
    ],
    ids=["states", "steps", "tiles", "characters"],
)
def test_a_definition_loads_at_its_limit_and_not_past_it(capped, bundle, limit):
    def load(count):
        return capped.api.post("bundles?dry_run=1", json={"format": 1, **bundle(count)})

    assert (fitting := load(limit)).is_success, fitting.text[:500]
    assert f"{limit:,}" in refusal(load(limit + 1))


@pytest.mark.parametrize(
    ("answer", "named"),
    [(lambda: Answer(b"x" * 50 * 2**20), "1 MB"), (lambda: Answer(delay=60), "at most 2 s")],
)
def test_a_tool_call_is_bounded_in_size_and_time(capped, answer, named):
    capped.service.on("/look", answer())
    capped.load(workflow("one"))

    assert named in outcome(capped, "one")


def test_a_rendered_template_is_bounded(capped):
    capped.load(workflow("wordy", ref="{% for n in range(50001) %}ab{% endfor %}"))

    assert "100,000 characters" in outcome(capped, "wordy")


def test_child_runs_stop_at_five_levels(capped):
    again = {"slug": "again", "description": "x", "steps": [{"id": "a", "tool": "again"}]}
    capped.load({"tools": [{"name": "again", "description": "x", "workflow": "again"}], "workflows": [again]})

    assert "at most 5 levels" in outcome(capped, "again")


def test_a_frame_past_64_kb_is_refused_and_the_socket_stays_open(capped):
    with capped.socket("/ws", max_size=None) as socket:
        socket.recv(30)
        socket.send(json.dumps({"type": "control", "pad": "x" * 64 * 1024}))
        assert "64 KB" in json.loads(socket.recv(30))["error"]
        socket.send("{}")
        assert "type must be" in json.loads(socket.recv(30))["error"]
