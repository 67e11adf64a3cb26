"""What HTTP tools send and how they read a reply, as OpenAPI documents and real servers have it."""

import json
from urllib.parse import unquote

import pytest

from core.tools.importers import openapi
from core.tools.specs import TOOL_KINDS, ToolContext, ToolError, ToolSpec
from tests.support.scripted import Answer, Service

LIST = {"type": "array", "items": {}}
OBJECT = {"type": "object"}
FORM = "application/x-www-form-urlencoded"


class Recording(Service):
    def handle(self, request, handler):
        self.target = handler.path
        super().handle(request, handler)


@pytest.fixture
def shop(site):
    with Recording() as server:
        server.on("/", {"ok": True})
        yield server


def imported(operation, method="get", path="/x", url="https://shop.example", **document):
    document = {"paths": {path: {method: operation}}, **(document or {"openapi": "3.0.3"})}
    return openapi.tools_of(openapi.Api(document, base_url=url))


def send(shop, arguments, *described, **document):
    [tool] = imported(*described, url=shop.url, **document).tools
    spec = ToolSpec("x", "", tool["parameters"], "http", tool["http"])
    return TOOL_KINDS["http"].call(spec, arguments, ToolContext("run", "key"))


@pytest.mark.parametrize(
    ("parameter", "value", "sent"),
    [
        ({"schema": LIST}, [1, 2], "v=1&v=2"),
        ({"schema": LIST, "explode": False}, [1, 2], "v=1,2"),
        ({"schema": LIST, "style": "pipeDelimited"}, ["a", "b"], "v=a|b"),
        ({"schema": LIST, "style": "spaceDelimited"}, ["a", "b"], "v=a b"),
        (
            {"schema": OBJECT, "style": "deepObject"},
            {"gte": 5, "in": [{"a": True}]},
            "v[gte]=5&v[in][0][a]=true",
        ),
        ({"schema": {"anyOf": [OBJECT, {"type": "integer"}]}, "style": "deepObject"}, 5, "v=5"),
        ({"schema": OBJECT}, {"size": 10, "after": None}, "size=10"),
        ({"schema": OBJECT, "explode": False}, {"size": 10}, "v=size,10"),
        ({"content": {"application/json": {"schema": LIST}}}, [1, 2], "v=[1,2]"),
        ({"in": "path", "schema": LIST}, [1, 2], "1,2"),
        ({"in": "path", "schema": OBJECT, "explode": True}, {"a": 1, "b": 2}, "a=1,b=2"),
        ({"in": "path", "schema": LIST, "style": "label", "explode": True}, [1, 2], ".1.2"),
        ({"in": "path", "schema": {"type": "integer"}, "style": "matrix"}, 5, ";v=5"),
    ],
)
def test_parameters_are_written_in_their_style(shop, parameter, value, sent):
    path = "/x/{v}" if "in" in parameter else "/x"

    send(shop, {"v": value}, {"parameters": [{"name": "v", "in": "query", **parameter}]}, "get", path)

    assert unquote(shop.target)[3:] == sent


@pytest.mark.parametrize(
    ("written", "sent"), [(None, "v=a%2Cb,c"), ("multi", "v=a%2Cb&v=c"), ("pipes", "v=a%2Cb%7Cc")]
)
def test_swagger_2_has_styles_of_its_own(shop, written, sent):
    parameter = {"name": "v", "in": "query", **LIST} | ({"collectionFormat": written} if written else {})

    send(shop, {"v": ["a,b", "c"]}, {"parameters": [parameter]}, swagger="2.0")

    assert shop.target == f"/x?{sent}"


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ({"schema": OBJECT}, {"user": "someone else"}),
        ({"schema": LIST, "style": "pipeDelimited"}, ["a|b"]),
        ({"schema": OBJECT, "style": "deepObject"}, {"a][b": 1}),
    ],
)
def test_a_value_that_would_be_read_as_something_else_is_not_sent(shop, parameter, value):
    parameters = [{"name": "v", "in": "query", **parameter}, {"name": "user", "in": "query"}]

    with pytest.raises(ToolError, match="cannot hold"):
        send(shop, {"v": value}, {"parameters": parameters})
    assert not shop.requests


def test_a_forms_encoding_is_followed(shop):
    schema = {"properties": {"metadata": OBJECT, "tags": LIST, "plain": OBJECT}}
    encoding = {"metadata": {"style": "deepObject", "explode": True}, "tags": {"explode": False}}
    operation = {"requestBody": {"content": {FORM: {"schema": schema, "encoding": encoding}}}}

    send(shop, {"metadata": {"order": "A7"}, "tags": ["a", "b"], "plain": {"a": 1}}, operation, "post")

    assert unquote(shop.requests[0].raw) == 'metadata[order]=A7&tags=a,b&plain={"a":1}'


@pytest.mark.parametrize("method", ["delete", "post"])
def test_an_operation_without_a_body_sends_none(shop, method):
    send(shop, {}, {}, method)

    assert (shop.requests[0].raw, shop.requests[0].headers["Content-Type"]) == (b"", None)


def test_a_nullable_reference_can_be_cleared(site, shop, call):
    person = {"$ref": "#/components/schemas/Person"}
    properties = {
        "owner": {"allOf": [person], "nullable": True},
        "buyer": {"oneOf": [person], "nullable": True},
        "size": {"type": "string", "enum": ["S"], "nullable": True},
        "maker": {"allOf": [person]},
    }
    body = {"content": {"application/json": {"schema": {"properties": properties}}}}
    paths = {"/x": {"patch": {"operationId": "change", "requestBody": body}}}
    document = {"openapi": "3.0.3", "paths": paths, "components": {"schemas": {"Person": OBJECT}}}
    site.post("imports/openapi", document=document, base_url=shop.url)

    call("change", **dict.fromkeys(properties))

    assert shop.requests[0].body == {"owner": None, "buyer": None, "size": None}


def test_an_import_names_the_credentials_that_it_was_not_given(site, shop, call):
    schemes = {
        "key": {"type": "apiKey", "in": "header", "name": "X-Shop-Key"},
        "query": {"type": "apiKey", "in": "query", "name": "api_key"},
        "token": {"type": "http", "scheme": "bearer"},
    }
    paths = {
        "/a": {"get": {}},
        "/b": {"get": {"security": [{"query": []}, {"token": []}]}},
        "/c": {"get": {"security": [{"token": []}, {}]}},
    }
    document = {"openapi": "3.0.3", "paths": paths, "security": [{"key": []}]}
    document["components"] = {"securitySchemes": schemes}
    site.post("secrets", name="shop", value="hunter2")

    def warnings(**given):
        return site.post("imports/openapi", document=document, base_url=shop.url, **given)["warnings"]

    first, second = warnings()
    assert "'X-Shop-Key'" in first and "parameter 'api_key', or the header 'Authorization'" in second
    assert warnings(only=["get_c"]) == []
    assert warnings(headers={"x-shop-key": "k"}, query={"api_key": "{{ secrets.shop }}"}) == []
    call("get_b")
    assert shop.target == "/b?api_key=hunter2"


@pytest.mark.parametrize(
    ("content", "content_type", "result"),
    [
        (b"4471E2", "text/plain", "4471E2"),
        (b"true", "text/html", "true"),
        (b'"A7"', "application/problem+json", "A7"),
        (b'{"a": 1}', "text/plain", {"a": 1}),
        *[
            ('{"a": "é"}'.encode(each), "application/json", {"a": "é"})
            for each in ("utf-16", "utf-16-be", "utf-8-sig")
        ],
        ('{"a": "é"}'.encode("latin-1"), "application/json; charset=iso-8859-1", {"a": "é"}),
    ],
)
def test_a_reply_is_read_as_what_it_says_it_is(shop, content, content_type, result):
    shop.on("/x", Answer(content, headers={"Content-Type": content_type}))

    assert send(shop, {}, {}) == result


def test_a_secret_in_the_address_is_sent_and_never_stored(site, shop, call):
    site.post("secrets", name="hook", value="T0/b&c hunter2")
    shop.on("/hooks", lambda request: Answer(f"No {shop.target}, {request.query['key']}", 404))
    url = shop.url + "/hooks/{{ secrets.hook }}/{text}?key={{secrets.hook}}"
    site.load({"tools": [{"name": "post", "http": {"url": url}}]})

    outcome = call("post", text="{{ secrets.hook }}")

    assert unquote(shop.target) == "/hooks/T0/b&c hunter2/{{ secrets.hook }}?key=T0/b&c hunter2"
    assert "[secret]" in outcome["error"] and "hunter2" not in json.dumps(outcome)
    for wrong in ("https://{{ secrets.hook }}.example/", "https://shop.example/{{ variables.id }}"):
        assert "cannot hold" in site.api.post("tools", json={"name": "other", "http": {"url": wrong}}).text


def test_a_document_may_be_larger_than_a_bundle(site, shop, settings):
    document = {
        "openapi": "3.0.3",
        "paths": {"/x": {"get": {}}},
        "info": {"description": "word " * 1_200_000},
    }
    ways = [{"url": shop.on("/spec", document)}, {"document": document}, {"document": json.dumps(document)}]

    for way in ways:
        assert len(site.post("imports/openapi", base_url=shop.url, **way)["tools"]) == 1
    settings.REPERTORY_MAX_DOCUMENT_BYTES = 2**20
    for way in ways:
        assert "1 MB" in site.api.post("imports/openapi", json=way).text
