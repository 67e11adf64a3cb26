import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.platform.test_inspector import TEAM
from tests.support.scripted import Answer


def ask(site, question, key=None, mode="auto"):
    """What the official client gets for `question(client)`."""

    async def visit():
        headers = {"Authorization": f"Bearer {key or site.key}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=90) as http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await question(client)

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running in this one
        return thread.submit(asyncio.run, visit()).result()


def use(site, tool, arguments, **options):
    return ask(site, lambda client: client.call_tool(tool, arguments), **options)


def offered(site, **options):
    return {tool.name: tool for tool in ask(site, lambda client: client.list_tools(), **options).tools}


@pytest.fixture
def status(site, service):
    tool = {
        "name": "find",
        "http": {"url": service.on("/orders", lambda request: {"at": request.path}) + "/{number}"},
    }
    steps = [{"id": "order", "tool": "find", "args": {"number": "{{ inputs.number }}"}}]
    workflow = {
        "slug": "status",
        "description": "Where an order is",
        "inputs": {"number": {"type": "string"}},
    }
    site.load({"tools": [tool], "workflows": [workflow | {"steps": steps}]})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_lists_and_runs_a_workflow(site, status, mode):
    tool = offered(site, mode=mode)["workflow_status"]
    assert tool.description == "Where an order is" and tool.input_schema["required"] == ["number"]
    reply = use(site, "workflow_status", {"number": "A7"}, mode=mode)
    assert not reply.is_error and reply.structured_content["result"]["steps"] == {
        "order": {"at": "/orders/A7"}
    }
    assert site.run(reply.structured_content["run"])["status"] == "succeeded"


def test_a_team_runs_and_reports_progress(site, provider):
    async def hear(progress, total, message):
        heard.append(message)

    heard, provider.script = [], "Fine words"
    site.load(TEAM)
    assert "needs a model" in use(site, "team_poets", {"idea": "Rain"}).content[0].text
    site.use_model(provider)
    reply = ask(site, lambda client: client.call_tool("team_poets", {"idea": "Rain"}, progress_callback=hear))
    assert reply.structured_content["result"]["text"] == "Fine words" and "Fine words" in heard


def test_a_run_that_takes_long_or_needs_a_person_is_followed_up(site, service, status, settings):
    site.api.patch("tools/find", json={"approval": True})
    held = use(site, "workflow_status", {"number": "A7"}).structured_content
    service.on("/orders", Answer({}, hold=(released := threading.Event())))
    site.post(f"runs/{held['run']}/answer", question=held["waiting_for"][0]["id"], decision="approve")
    settings.REPERTORY_MCP_WAIT_SECONDS = 0.2
    assert use(site, "get_run", {"run": held["run"]}).structured_content["status"] == "running"
    settings.REPERTORY_MCP_WAIT_SECONDS = 60
    released.set()
    assert use(site, "get_run", {"run": held["run"]}).structured_content["status"] == "succeeded"


def test_mistakes_and_failures_are_tool_errors(site, service, status):
    service.on("/orders", Answer("No such order", 404))
    for tool, arguments, cause in [
        ("workflow_status", {}, "'number' is a required property"),
        ("workflow_status", {"number": "A\x00"}, "NUL"),
        ("workflow_statu", {}, "did you mean 'workflow_status'"),
        ("workflow_status", {"number": "A7"}, "No such order"),
        ("get_run", {"run": "7"}, "not the id of a run"),
    ]:
        reply = use(site, tool, arguments)
        assert reply.is_error and cause in reply.content[0].text


def test_it_needs_a_key_and_offers_only_what_the_key_may_start(site, status):
    for key in (None, "rep_wrong"):
        assert site.client(key).post(f"{site.url}/mcp", json={}).status_code == 401
    assert (
        site.api.post(f"{site.url}/mcp", json={}, headers={"Origin": "https://other.example"}).status_code
        == 403
    )
    run = use(site, "workflow_status", {"number": "A7"}).structured_content["run"]
    key = site.post("keys", name="chat", scopes=["chat"])["key"]
    assert "workflow_status" not in offered(site, key=key)
    assert use(site, "workflow_status", {"number": "A7"}, key=key).is_error
    assert "There is no run" in use(site, "get_run", {"run": run}, key=key).content[0].text
