"""The OpenAPI document is whole and true. `site` checks each JSON reply against it in every other test too."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from django.conf import settings
from django.urls import get_resolver
from drf_spectacular.drainage import GENERATOR_STATS
from rest_framework.response import Response

from config import health
from config.routing import gathered
from core.api.paging import Paging
from tests.support.openapi import without_names
from tests.support.sites import ok


def our_routes():
    """Each path with its pattern. Admin names its own."""
    for each in get_resolver().url_patterns:
        if not hasattr(each, "url_patterns"):
            yield str(each.pattern), each
        elif each.namespace != "admin":
            yield from ((f"{each.pattern}{inner.pattern}", inner) for inner in each.url_patterns)


def test_every_route_and_socket_has_a_name_of_its_own():
    patterns = [pattern for _, pattern in our_routes()] + gathered("sockets")
    uses = Counter(pattern.name for pattern in patterns)
    assert [str(each.pattern) for each in patterns if not each.name or uses[each.name] > 1] == []


def test_no_template_has_a_typed_path():
    templates = list(Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html"))
    assert templates
    assert [each.name for each in templates if re.search(r'(href|action|src)="/', each.read_text())] == []


def is_described(schema, document):
    """Whether it is a file or text, or has named properties in each of its forms."""
    if "$ref" in schema:
        return is_described(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if "anyOf" in schema:
        return all(is_described(form, document) for form in schema["anyOf"])
    if "items" in schema:
        return is_described(schema["items"], document)
    return schema.get("type") == "string" or bool(schema.get("properties"))


def test_every_reply_of_every_rest_view_has_a_schema(site):
    document = site.replies.document
    assert not GENERATOR_STATS, "The document was made with warnings: `manage.py spectacular` shows them."
    # A view that programs call takes no CSRF token. The REST framework's views are all marked so.
    views = {
        without_names(path) for path, pattern in our_routes() if hasattr(pattern.callback, "csrf_exempt")
    }
    assert views - site.replies.paths.keys() == {"api/v1/schema", "api/v1/docs", "^(?:api|v1)/"}
    assert site.replies.paths.keys() - views == {"mcp", "healthz", "readyz"}

    lacking = []
    for path, operations in document["paths"].items():
        parameters = re.findall(r"\{\w+\}", path)
        assert len(parameters) == len(set(parameters)), path
        for method, operation in operations.items():
            replies = operation["responses"]
            assert min(replies).startswith("2"), path
            assert "4XX" in replies or path in ("/healthz", "/readyz"), path
            for status in replies.keys() - {"204", "202" if path == "/mcp" else ""}:
                schemas = [each["schema"] for each in replies[status].get("content", {}).values()]
                if not (schemas and all(is_described(schema, document) for schema in schemas)):
                    lacking.append(f"{status} of {method} {path}")
    assert lacking == []


@pytest.mark.parametrize("change", [{"count": "0"}, {"more": True}])
def test_a_reply_that_differs_from_its_schema_is_noticed(site, monkeypatch, change):
    page = {"count": 0, "next": None, "previous": None, "results": []}
    monkeypatch.setattr(Paging, "get_paginated_response", lambda *_: Response(page | change))
    with pytest.raises(AssertionError, match="differs from its schema"):
        site.get("runs")


def test_what_the_examples_and_each_kind_of_run_are_read_as_follows_the_schemas(site, runs):
    journey = site.get("agents/desk/journeys")["results"][0]["slug"]
    call = site.get(f"runs/{runs['session']}/calls")["results"][0]["id"]
    paths = [path for path, operations in site.replies.document["paths"].items() if "get" in operations]
    paths.remove("/readyz")  # it has a test of its own
    families = {
        "agents/{agent}/": {"agent": "desk", "slug": journey, "number": 1},
        "runs/{id}/calls": {"id": runs["session"], "call": call},
        "runs/": {"id": runs["team"], "path": "Left.md"},
        "tasks/": {"id": runs["task"], "version": 1},
        "worlds/": {"key": "default", "slug": "default", "npc_id": "npc_he", "tick": 0},
    }
    for path in paths:
        route = path.removeprefix("/api/v1/")
        values = next((values for start, values in families.items() if route.startswith(start)), {})
        if (values or "{" not in path) and not path.endswith("/download"):
            response = site.api.get(site.url + path.format(**values))
            assert response.is_success, f"{path}: {response.text}"


def test_streamed_replies_follow_their_schemas(site):
    site.examples()

    def frames(response):
        assert response.is_success, response.text
        found = [json.loads(data) for data in re.findall(r"^data: (\{.*)$", response.text, re.MULTILINE)]
        for frame in found:
            site.replies.check(response, frame)
        return found

    asked = {"model": "weather", "stream": True, "user": "ada"}
    chat = asked | {
        "messages": [{"role": "user", "content": "Hi"}],
        "stream_options": {"include_usage": True},
    }
    *_, last, usage = frames(site.api.post(f"{site.url}/v1/chat/completions", json=chat))
    assert "usage" in usage
    events = frames(site.api.post(f"{site.url}/v1/responses", json=asked | {"input": "Hi"}))
    assert events[-1]["type"] == "response.completed"

    session = last["repertory"]["session"]
    site.post(f"runs/{session}/cancel")
    feed = site.api.get(f"runs/{session}/events?live=1", headers={"Accept": "text/event-stream"})
    assert {frame["type"] for frame in frames(feed)} == {"event", "run"}

    export = site.api.get("transcripts")
    assert ok(export)["sessions"]
    site.replies.check(export, export.json())


def test_the_mcp_servers_replies_follow_their_schemas(site):
    def send(client=site.api, **message):
        accept = {"Accept": "application/json, text/event-stream"}
        return client.post(f"{site.url}/mcp", json={"jsonrpc": "2.0", **message}, headers=accept)

    for method, key in [("tools/list", "result"), ("no/such/method", "error")]:
        response = send(id=1, method=method)
        [data] = re.findall(r"^data: (\{.*)$", response.text, re.MULTILINE)
        site.replies.check(response, json.loads(data))
        assert key in json.loads(data)
    assert send(method="notifications/initialized").status_code == 202
    for response, status in [(send(id=1), 400), (send(site.client(), id=1, method="ping"), 401)]:
        assert response.status_code == status
        site.replies.check(response, response.json())


@pytest.mark.parametrize(("unserved", "status"), [([], 200), (["chat"], 503)])
def test_the_readiness_check_follows_its_schema(site, monkeypatch, unserved, status):
    monkeypatch.setattr(health, "unserved_queues", lambda: unserved)
    response = site.api.get(f"{site.url}/readyz")
    assert response.status_code == status
    site.replies.check(response, response.json())


def test_a_list_links_to_its_other_pages_and_refuses_a_malformed_limit(site):
    for name in "abc":
        site.post("secrets", name=name, value="x")
    here = f"{site.url}/api/v1/secrets?limit=1"

    page = site.get("secrets", limit=1, offset=1)
    assert [each["name"] for each in page["results"]] == ["b"]
    assert (page["count"], page["previous"], page["next"]) == (3, f"{here}&offset=0", f"{here}&offset=2")
    assert len(site.get("secrets", limit=0)["results"]) == 1
    assert site.get("secrets", offset=9)["results"] == []
    refused = site.api.get("secrets?limit=-1")
    assert refused.status_code == 400 and "'limit' must be a whole number" in refused.text
