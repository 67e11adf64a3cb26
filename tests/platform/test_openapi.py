import pytest

from tests.support.scripted import Answer

PETS = """
openapi: 3.0.3
servers: [{url: "/{version}", variables: {version: {default: v2}}}]
paths:
  /pets/{pet.id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: pets.get
      summary: One pet
      parameters: [{name: fields, in: query, schema: {type: array, items: {type: string}}}]
    put:
      operationId: replace
      parameters: [{name: notify, in: query, schema: {type: boolean}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}}}}
  /pets:
    post:
      requestBody: {required: true, content: {application/json: {schema: {type: array}}}}
  /login:
    post:
      operationId: login
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {properties: {user: {type: string}}}}}
  /photo:
    post: {operationId: photo, requestBody: {content: {image/png: {}}}}
    put: {operationId: remote, parameters: [{$ref: "other.yaml#/id"}]}
    get: {operationId: broken, parameters: [7]}
    delete: {operationId: tenant, parameters: [{name: X-Tenant, in: header, required: true}]}
components:
  parameters:
    id: {name: pet.id, in: path, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
  schemas:
    Pet:
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        mother: {$ref: "#/components/schemas/Pet"}
    Dog:
      allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {breed: {type: string, nullable: true}}}]
"""


@pytest.fixture
def pets(site, service):
    service.on("/v2", {"ok": True})
    return site.post("imports/openapi", url=service.on("/spec.yaml", PETS))


def test_operations_become_tools_that_make_the_requests_described(pets, service, call):
    assert call("pets_get", pet_id=7, fields=["name"])["result"] == {"ok": True}
    call("replace", pet_id=7, notify=True, name="Rex", breed=None, mother={"name": "Bess"})
    call("post_pets", body=[1, 2])
    call("login", user="a b")
    assert [(each.method, each.path, each.query, each.raw) for each in service.calls("/v2")] == [
        ("GET", "/v2/pets/7", {"fields": "name"}, b""),
        ("PUT", "/v2/pets/7", {"notify": "true"}, b'{"name":"Rex","breed":null,"mother":{"name":"Bess"}}'),
        ("POST", "/v2/pets", {}, b"[1,2]"),
        ("POST", "/v2/login", {}, b"user=a+b"),
    ]
    assert "Invalid arguments" in call("pets_get", pet_id=0)["error"]
    assert "'name' is a required property" in call("replace", pet_id=7)["error"]


def test_what_cannot_be_imported_is_listed_with_the_reason(pets):
    reasons = {each["name"]: each["reason"] for each in pets["skipped"]}
    expected = {"photo": "image/png", "remote": "other.yaml", "broken": "malformed", "tenant": "X-Tenant"}
    assert reasons.keys() == expected.keys()
    assert all(word in reasons[name] for name, word in expected.items())


def test_swagger_2_is_read_too(site):
    body = {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    document = {
        "swagger": "2.0", "host": "pets.example", "basePath": "/v1",
        "paths": {"/pets": {"post": {"operationId": "add", "parameters": [body]}}},
        "definitions": {"Pet": {"properties": {"name": {"type": "string"}}}},
    }  # fmt: skip
    site.post("imports/openapi", document=document)
    tool = site.get("tools/add")
    assert (
        tool["http"]["url"] == "https://pets.example/v1/pets" and "name" in tool["parameters"]["properties"]
    )


def test_our_own_schema_can_be_imported_and_called(site, service, call):
    site.post("secrets", name="key", value=site.key)
    headers = {"Authorization": "Bearer {{ secrets.key }}"}
    imported = site.post("imports/openapi", url=f"{site.url}/api/v1/schema", headers=headers, prefix="our_")
    assert len(imported["tools"]) > 50
    assert call("our_secrets_list", limit=1)["result"]["results"][0]["name"] == "key"


def test_a_public_document_is_fetched_without_the_apis_secrets(site, service):
    site.post("imports/openapi", url=service.on("/spec.yaml", PETS), headers={"X-Tenant": "ours"})
    assert "X-Tenant" not in service.requests[0].headers
    assert site.get("tools/tenant")["http"]["headers"] == {"X-Tenant": "ours"}


def test_bad_requests_are_refused_with_their_cause(site, service):
    for body, cause in [
        ({"document": PETS}, "base_url"),
        ({"document": "a: [1"}, "line"),
        ({"document": "hello"}, "not an OpenAPI document"),
        ({"document": {"openapi": "3.1.0", "paths": []}}, "no 'paths'"),
        ({"url": service.on("/gone", Answer("", 404))}, "HTTP 404"),
        ({"document": PETS, "base_url": "https://pets.example", "only": ["logon"]}, "did you mean 'login'"),
        ({}, "either"),
    ]:
        refused = site.api.post("imports/openapi", json=body)
        assert refused.status_code == 400 and cause in refused.text, refused.text
    assert site.scoped("read", "run").post("imports/openapi", json={"document": PETS}).status_code == 403
