"""Schemathesis, from our own OpenAPI document, finds no server error. FUZZ_EXAMPLES=50 looks harder."""

import os
import sys

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from core.llm import wire
from core.tools import network

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
OUTWARD = (
    "/imports/",
    "/test",
    "/deliveries/",
)  # their whole job is to contact an address that they were given
KNOWN = {"slug": "default", "npc_id": "npc_he", "path": "Left.md", "version": 1, "tick": 0}
KEYS = {
    "agents": "desk",
    "teams": "trio",
    "roles": "left",
    "workflows": "settle",
    "tools": "look",
    "worlds": "default",
}
fence = {"ports": None, "tried": []}


def refuse_other_addresses(event, arguments):
    if fence["ports"] and event in ("socket.connect", "socket.getaddrinfo"):
        host, port = arguments[1][:2] if event == "socket.connect" else arguments[:2]
        if host not in ("127.0.0.1", b"127.0.0.1") or int(port) not in fence["ports"]:
            fence["tried"].append((host, port))
            raise PermissionError("The test's fence refuses this address.")


@pytest.fixture
def fenced(site, runs, provider, service, monkeypatch, settings):
    """Generated data holds addresses. No name resolves, every model is the scripted one, and a fence backs that up."""

    async def resolve(host, port):
        raise OSError("no such host")

    real = wire._endpoint
    monkeypatch.setattr(network, "resolve", resolve)
    monkeypatch.setattr(wire, "_endpoint", lambda address, key, *more: real(provider.url, "none", *more))
    settings.REPERTORY_RATE_LIMIT = 10**9
    sys.addaudithook(refuse_other_addresses)
    fence["ports"] = {provider.server_port, int(site.url.rpartition(":")[2])}
    yield
    site.reset()
    fence["ports"] = None
    assert not fence["tried"]


def aim(case, runs):
    """Point a case at things that exist, so that it gets past the 404."""
    family = case.path.removeprefix("/api").split("/")[2]
    real = KNOWN | {"id": runs.get(family[:-1], runs["team"]), "key": KEYS.get(family, "none")}
    real["slug"] = KEYS.get(family, "default")
    case.path_parameters = {name: real.get(name, value) for name, value in case.path_parameters.items()}


@pytest.mark.timeout(180 * EXAMPLES)
def test_no_generated_request_gets_a_server_error(site, runs, fenced):
    schema = schemathesis.openapi.from_dict(site.get("schema"))
    operations = [found.ok() for found in schema.get_all_operations()]
    visitor, failures, sent = site.visitor(), {}, []
    headers = {"X-CSRFToken": "t" * 32}

    def send(case):
        if "wait" in (case.query or {}) or case.path.endswith("/messages"):
            case.query = {**(case.query or {}), "wait": 0}
        if len(sent) % 5 and case.method != "DELETE" and case.path_parameters:
            aim(case, runs)
        sent.append(response := case.call(base_url=site.url, headers=headers, cookies=dict(visitor.cookies)))
        if response.status_code >= 500:
            failures[case.operation.label] = f"{case.path_parameters} {case.query} {case.body!r:.600}"

    for operation in operations:
        # The caller is the owner, so it leaves the users alone. A 503 is one of /readyz's answers.
        if any(part in operation.path for part in (*OUTWARD, "/users/", "/readyz")):
            continue
        for mode in GenerationMode if operation.body or operation.query else [GenerationMode.POSITIVE]:
            quick = settings(
                max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
            )
            try:
                quick(given(case=operation.as_strategy(generation_mode=mode))(send))()
            except (Unsatisfiable, schemathesis.core.control.SkipTest):  # nothing to vary
                continue

    assert failures == {}
    assert sum(response.status_code < 300 for response in sent) > len(operations) / 4
