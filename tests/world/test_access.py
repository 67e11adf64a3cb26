import pytest
from websockets.exceptions import InvalidStatus

from tests.world.clients import Client
from world import access


def status(site, path, method="GET", **headers):
    return site.client().request(method, site.url + path, json={}, headers=headers).status_code


def socket_status(site, path="/ws", **headers):
    try:
        with site.socket(path, additional_headers=headers):
            return 101
    except InvalidStatus as refused:
        return refused.response.status_code


def test_by_default_the_world_needs_credentials(site):
    assert (
        status(site, "/api/settings"),
        status(site, "/api/saves/delete", "POST"),
        socket_status(site),
    ) == (401,) * 3


def test_an_open_world_lets_local_programs_use_the_protocol_and_nothing_else(site, settings):
    settings.REPERTORY_OPEN_WORLD = True
    site.post("worlds", slug="valley")
    assert (status(site, "/api/settings"), status(site, "/api/settings", "POST")) == (200, 200)
    with Client(site, additional_headers={}) as client:
        assert client.act("move", dx=1, dy=0)["player"]["x"] == 13
    assert {status(site, path) for path in ("/api/v1/worlds/default/settings", "/api/v1/runs")} == {401}
    assert socket_status(site, "/ws?world=valley") == 401


def test_an_open_world_still_checks_origin_and_host(site, settings):
    settings.REPERTORY_OPEN_WORLD = True
    assert status(site, "/api/saves/delete", "POST", Origin="https://elsewhere.example") == 403
    assert status(site, "/api/settings", Host="elsewhere.example") == 400
    assert socket_status(site, Origin="https://elsewhere.example") == 403
    assert socket_status(site, Origin=site.url) == 101


@pytest.mark.parametrize(
    ("peer", "headers", "welcome"),
    [
        ("::1", {"host": "[::1]:8000"}, True),
        ("127.0.0.1", {"host": "localhost"}, True),
        ("192.0.2.7", {"host": "localhost"}, False),
        ("127.0.0.1", {"host": "village.example"}, False),
        ("127.0.0.1", {"host": "localhost", "x-forwarded-for": "192.0.2.7"}, False),
    ],
)
def test_an_open_world_is_open_on_loopback_only(settings, peer, headers, welcome):
    settings.REPERTORY_OPEN_WORLD = True
    assert bool(access.visitor(peer, headers)) == welcome


def test_a_viewer_watches_but_cannot_play_or_edit(site, connect):
    viewer = site.scoped("read")
    client = connect(additional_headers={"Authorization": viewer.headers["Authorization"]})
    assert "'run' scope" in client.act("move", dx=1, dy=0)["error"]
    assert viewer.post("worlds/default/saves/delete").status_code == 403


def test_only_those_who_manage_models_choose_where_requests_go(site):
    author = site.scoped("read", "author")
    assert author.post("worlds/default/settings", json={"token_limit": 5}).status_code == 200
    assert author.post("worlds/default/settings", json={"llm_provider": "local"}).status_code == 403


def test_a_local_server_named_in_a_bundle_is_used_only_once_it_is_approved(site, provider):
    local = {"llm_provider": "local", "local_llm_base_url": provider.url}
    site.post("worlds", slug="valley", settings=local)
    assert site.get("worlds/valley/state")["mind"]["mode"] == "no_model"
    site.post("worlds/valley/settings", **local)
    assert site.get("worlds/valley/state")["mind"]["mode"] == "model"
