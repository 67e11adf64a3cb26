import socket
import subprocess
import sys
from pathlib import Path

import pytest

from core.runs import control, kinds
from core.tools.calls import call_tool
from core.tools.registry import find_tool
from tests.core.conftest import start  # noqa: F401
from tests.support.programs import free_port
from tests.support.waiting import eventually

SHOP = str(Path(__file__).with_name("shop_server.py"))


class Shop:
    """The MCP server as a process of its own."""

    def __init__(self):
        self.port, self.process = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}/mcp"

    def start(self):
        if not self.process or self.process.poll() is not None:
            self.process = subprocess.Popen([sys.executable, SHOP, str(self.port)])
            eventually(self.is_listening, 90)
        return self

    def is_listening(self):
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def _shop():
    shop = Shop()
    yield shop
    shop.kill()


@pytest.fixture
def shop(_shop):
    return _shop.start()


@pytest.fixture
def calling(site, monkeypatch):
    """Start a run that calls one tool, and ends with its result or its error."""

    def step(step):
        outcome = call_tool(step, "call", find_tool(step.state["tool"]), step.state["arguments"], retries=0)
        step.succeed(outcome.result) if outcome.ok else step.fail(outcome.error)

    monkeypatch.setitem(kinds.KINDS, "call", kinds.Kind("call", "Call", step))
    return lambda tool, /, **arguments: (
        control.start(kinds.Launch("call", state={"tool": tool, "arguments": arguments})).id
    )


@pytest.fixture
def call(site, calling):
    return lambda tool, /, **arguments: site.wait(calling(tool, **arguments))


@pytest.fixture
def private_host(monkeypatch, settings):
    """A name that a fake resolver leads to loopback, which is no longer listed."""

    async def resolve(host, port):
        return ["127.0.0.1"]

    monkeypatch.setattr("core.tools.network.resolve", resolve)
    settings.REPERTORY_TOOL_HOSTS = []
    return "inside.test"
