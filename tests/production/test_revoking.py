"""Whatever stays open ends when its caller's access does."""

import asyncio
import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from config.routing import gathered
from core.access import watch
from core.access.models import SCOPES, ApiKey
from tests.inbox.support import install, talk
from tests.support.scripted import Answer
from tests.support.waiting import eventually

PAY = "pay my bill"


@pytest.fixture
def session(site, service, settings, monkeypatch):
    """A session of an agent whose tool does not answer."""
    monkeypatch.setattr(watch, "SECONDS", 0.2)
    install(site, service, settings)
    service.on("/balance", Answer({}, hold=threading.Event()))
    return talk(site)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(20)
    return closed.value.rcvd.code


def of_the_person(**changes):
    return lambda: User.objects.update(**changes)


LOSSES = {
    "revoked": (lambda: ApiKey.objects.filter(name="narrow").update(revoked=True), 401),
    "deleted": (lambda: ApiKey.objects.filter(name="narrow").delete(), 401),
    "narrowed": (lambda: ApiKey.objects.filter(name="narrow").update(scopes=["chat"]), 403),
    "signed out": (lambda: Session.objects.all().delete(), 401),
    "deactivated": (of_the_person(is_active=False), 401),
    "new password": (of_the_person(password="another"), 401),
    "out of the group": (lambda: User.groups.through.objects.all().delete(), 403),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_every_socket_stream_and_long_poll_ends(site, session, service, loss):
    site.load({"worlds": [{"slug": "default"}]})
    by_key = loss in ("revoked", "deleted", "narrowed")
    client = site.scoped(*SCOPES) if by_key else site.visitor("Operators")
    client.base_url = site.url
    credentials = {name: value for name, value in client.headers.items() if name == "authorization"}
    credentials["Cookie"] = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    events = f"/api/v1/runs/{session}/events"
    chat = {"model": "bank", "messages": [{"role": "user", "content": PAY}]}
    call = {"name": "agent_bank", "arguments": {"message": PAY}}
    waits = [
        lambda: client.get(events, params={"min_offset": 99, "wait": 60}),
        lambda: client.get(events, headers={"Accept": "text/event-stream"}),
        lambda: client.post(f"/api/v1/sessions/{session}/messages", json={"text": PAY}),
        lambda: client.post("/v1/chat/completions", json=chat),
        lambda: client.post("/v1/chat/completions", json=chat | {"stream": True}),
        lambda: client.post("/v1/responses", json={"model": "bank", "input": PAY, "stream": True}),
    ]
    if by_key:
        mcp = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        waits.append(
            lambda: client.post("/mcp", json=mcp, headers={"Accept": "application/json, text/event-stream"})
        )
    paths = ["/" + str(each.pattern).replace("<uuid:id>", session) for each in gathered("sockets")]
    lose, status = LOSSES[loss]

    with ThreadPoolExecutor(len(waits)) as threads, contextlib.ExitStack() as opened:
        replies = [threads.submit(wait) for wait in waits]
        options = {"additional_headers": credentials, "max_size": None, "max_queue": None}
        sockets = [opened.enter_context(site.socket(path, **options)) for path in paths]
        others = opened.enter_context(site.socket(f"/ws/runs/{session}"))
        eventually(lambda: len(service.requests) == len(waits) - 2)
        assert not any(reply.done() for reply in replies)
        lose()
        assert [close_code(socket) for socket in sockets] == [4000 + status] * len(sockets)
        for reply in (each.result(20) for each in replies):
            assert reply.status_code == status or "event: error\n" in reply.text
        site.post(f"runs/{session}/cancel")
        assert json.loads(others.recv(20))["type"] == "event"


def test_a_download_is_broken_off_and_does_not_look_whole(site, session, monkeypatch):
    async def endless(batches):
        while True:
            yield "a row\n"
            await asyncio.sleep(0.01)

    monkeypatch.setattr("journeys.inbox.transcripts._csv", endless)
    with site.scoped("read").stream("GET", "transcripts?format=csv") as download:
        LOSSES["revoked"][0]()
        with pytest.raises(httpx2.RemoteProtocolError):
            download.read()


@pytest.mark.parametrize("path", ["/chat/sessions/{}/", "/inbox/", "/world/"])
def test_a_live_page_gives_way_to_signing_in(site, session, page, path):
    site.load({"worlds": [{"slug": "default"}]})
    with page.expect_websocket():
        page.goto(path.format(session))
    Session.objects.all().delete()
    expect(page.get_by_label("Password")).to_be_visible()
