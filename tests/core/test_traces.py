"""Spans reach a loopback collector, and are read back with the protocol's own classes."""

import json
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tests.support import workload
from tests.support.deployments import ROOT, Deployment, environment
from tests.support.scripted import Answer
from tests.support.waiting import eventually

pytest.importorskip("opentelemetry.sdk", reason="Install the extra 'traces'.")
SECRET_WORD = "quillon"


@dataclass
class Seen:
    name: str
    trace: bytes
    id: bytes
    parent: bytes
    attributes: dict
    raw: object


def values(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


def batches(service):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    requests = [ExportTraceServiceRequest.FromString(each.raw) for each in service.calls("/v1/traces")]
    return [batch for request in requests for batch in request.resource_spans]


def collected(service):
    spans = [span for batch in batches(service) for scope in batch.scope_spans for span in scope.spans]
    return [
        Seen(span.name, span.trace_id, span.span_id, span.parent_span_id, values(span.attributes), span)
        for span in spans
    ]


def below(spans, parent):
    return sorted(each.name for each in spans if (each.trace, each.parent) == (parent.trace, parent.id))


@pytest.fixture
def trace(site, provider, service, monkeypatch):
    """`trace(**env)` turns tracing on in this process, and returns a function that waits for spans by name."""
    from core.traces.tracing import Tracing

    started = []

    def start(**env):
        for name, value in {"OTEL_EXPORTER_OTLP_ENDPOINT": service.url, **env}.items():
            monkeypatch.setenv(name, value)
        started.append(Tracing())
        started[0].connect()
        return wait_for

    def wait_for(name, count=1):
        def arrived():
            started[0].exporter.flush()
            return [each.name for each in collected(service)].count(name) >= count

        eventually(arrived, describe=lambda: [each.name for each in collected(service)])
        return collected(service)

    service.on("/v1/traces", b"")
    workload.install(site, provider, service, model="gpt-x")
    yield start
    for sent, receiver, sender in started[0].receivers:
        sent.disconnect(receiver, sender)
    started[0].exporter.provider.shutdown()


@pytest.mark.slow
def test_a_server_exports_every_kind_of_run_with_its_calls_and_no_text(tmp_path, provider, service):
    service.on("/v1/traces", b"")
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": service.url,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=abc",
        "OTEL_SERVICE_NAME": "shop",
        "OTEL_BSP_SCHEDULE_DELAY": "600000",  # so that they are sent only because the server stops
        "NO_PROXY": "127.0.0.1",
    }
    with Deployment(tmp_path, **env) as server:
        workload.install(server.start(), provider, service, model="gpt-x")
        runs = workload.start_each(server, SECRET_WORD)
        service.on("/look", Answer(f"no {SECRET_WORD} here", 400))
        server.wait(server.post("tasks", workflow="settle", inputs={"ref": SECRET_WORD})["id"], "failed")
        server.end(server.web, signal.SIGTERM)

    spans = collected(service)
    assert service.calls("/v1/traces")[0].headers["x-key"] == "abc"
    assert values(batches(service)[0].resource.attributes)["service.name"] == "shop"
    roots = {run: [] for run in runs.values()}
    for each in spans:
        if not each.parent:
            roots.setdefault(each.attributes["repertory.run.id"], []).append(each)
    first, second = roots[runs["session"]]
    assert first.name == "invoke_agent desk" and first.trace != second.trace
    assert below(spans, second) == ["chat gpt-x", "execute_tool charge"]
    (team,), (task,) = roots[runs["team"]], roots[runs["task"]]
    assert below(spans, team) == ["chat gpt-x", "chat gpt-x", "execute_tool charge"]
    assert below(spans, task) == ["execute_tool charge", "execute_tool look", "execute_tool look"]
    assert task.name == "invoke_workflow settle"

    chat = next(each for each in spans if each.parent == second.id and each.name == "chat gpt-x")
    assert chat.attributes["gen_ai.conversation.id"] == runs["session"]
    assert (
        chat.attributes["gen_ai.provider.name"] == "openai" and chat.attributes["gen_ai.usage.output_tokens"]
    )
    times = [second.raw.start_time_unix_nano, chat.raw.start_time_unix_nano, chat.raw.end_time_unix_nano]
    assert times == sorted(times) and times[-1] <= second.raw.end_time_unix_nano
    failed = {each.name for each in spans if "error.type" in each.attributes and each.raw.status.code == 2}
    assert failed == {"execute_tool look", "invoke_workflow settle"}
    everything = b"".join(each.raw for each in service.calls("/v1/traces"))
    assert not [
        text for text in (SECRET_WORD, workload.ORDERING, workload.WORDS) if text.encode() in everything
    ]


def test_text_is_exported_when_asked_for_and_a_child_run_is_in_its_turns_trace(site, trace):
    wait_for = trace(OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
    states = {"start": {"next": "go"}, "go": {"tool": "settle_up", "args": {"ref": "r1"}, "next": "done"}}
    journey = {"slug": "go", "examples": ["go"], "states": states | {"done": {"say": "Say so"}}}
    tool = {"name": "settle_up", "workflow": "settle"}
    site.load({"tools": [tool], "agents": [{"slug": "boss", "journeys": [journey]}]})
    session = site.post("sessions", agent="boss")["id"]
    site.post(f"sessions/{session}/messages", text="go")

    spans = wait_for("invoke_agent boss", 2)
    by_name = {each.name: each for each in reversed(spans)}
    turn = by_name["invoke_agent boss"]
    assert below(spans, turn) == ["invoke_workflow settle"]
    assert len(below(spans, by_name["invoke_workflow settle"])) == 3
    said = json.loads(turn.attributes["gen_ai.input.messages"])
    assert said == [{"role": "user", "parts": [{"type": "text", "content": "go"}]}]
    assert workload.WORDS in by_name["chat gpt-x"].attributes["gen_ai.output.messages"]
    assert by_name["execute_tool charge"].attributes["gen_ai.tool.call.arguments"] == '{"ref":"r1"}'

    site.post(f"runs/{session}/replay")
    site.wait(site.post(f"runs/{session}/fork", offset=len(site.events(session)) - 1)["id"], "waiting")
    assert [each.name for each in wait_for("chat gpt-x")].count("execute_tool charge") == 1


def test_a_team_that_is_given_more_to_do_gets_a_second_span(site, trace):
    wait_for = trace()
    team = site.post("teams/trio/runs", idea="one")["id"]
    site.wait(team, "succeeded")
    wait_for("invoke_workflow trio")
    site.post(f"runs/{team}/messages", text="two")
    spans = wait_for("invoke_workflow trio", 2)
    first, second = (each for each in spans if each.name == "invoke_workflow trio")
    assert first.id != second.id and first.raw.end_time_unix_nano < second.raw.start_time_unix_nano
    assert below(spans, second)


def test_sampling_keeps_a_trace_whole_or_not_at_all(site, trace):
    wait_for = trace(OTEL_TRACES_SAMPLER="parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG="0.5")
    tasks = [site.post("tasks", workflow="settle", inputs={"ref": "r"})["id"] for _ in range(20)]
    for task in tasks:
        site.wait(task, "succeeded")

    def whole_traces():
        traces = [each.trace for each in wait_for("invoke_workflow settle")]
        return {traces.count(each) for each in traces} == {4} and set(traces)

    assert len(eventually(whole_traces)) < len(tasks)


@pytest.mark.slow
def test_nothing_is_imported_unless_a_collector_is_named_and_a_missing_extra_is_said(tmp_path):
    script = """
import os, sys, django
django.setup()
print([name for name in sys.modules if name.startswith(("opentelemetry", "slack_sdk", "twilio"))])
from core.traces import plugin
sys.modules["opentelemetry.sdk"] = None
plugin.start()
"""
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="config.settings")
    done = subprocess.run([sys.executable, "-c", script], env=env, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "[]\n"), done.stderr
    assert "Install the extra 'traces'" in done.stderr
