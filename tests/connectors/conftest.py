import contextlib

import pytest

from core.tools import network
from journeys.connectors import sending
from tests.connectors import shop
from tests.connectors.standins import SERVICES


@pytest.fixture
def connect(site, service, monkeypatch):
    """`connect("slack")` gives a stand-in whose connector leads to the shop. No name but loopback's resolves."""

    async def resolve(host, port):
        assert host == "127.0.0.1", f"A test tried to reach {host}."
        return [host]

    monkeypatch.setattr(network, "resolve", resolve)
    monkeypatch.setattr(sending, "SHORTEST_WAIT_SECONDS", 0.01)
    shop.install(site, service)
    with contextlib.ExitStack() as stack:
        yield lambda kind, slug="line", **keys: stack.enter_context(SERVICES[kind](site, slug)).install(
            **keys
        )
        site.reset()


@pytest.fixture(params=list(SERVICES))
def line(request, connect):
    """Each kind in turn."""
    return connect(request.param)
