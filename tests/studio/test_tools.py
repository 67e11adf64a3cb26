"""A tool's page in admin, over plain HTTP: saving its rules, and trying it."""

import html
import json

import pytest

from core.tools import tool
from core.tools.models import Tool
from core.tools.specs import BUILT_IN
from tests.journeys.store import cancelled, open_store
from tests.support.scripted import Answer
from tests.support.sites import ok

ADA = {"user_id": "ada"}


@pytest.fixture
def orders(site, service):
    return open_store(site, service)


def form_of(name, **changes):
    """What the page of a stored tool sends."""
    row = Tool.objects.get(name=name)
    form = {"name": name, "kind": "http", "description": row.description, "approval_if": row.approval_if}
    form |= {"method": row.config.get("method", "GET"), "url": row.config["url"]}
    structured = {"parameters": row.parameters, **row.rules}
    form |= {key: json.dumps(value) for key, value in structured.items()}
    form |= {key: value if isinstance(value, str) else json.dumps(value) for key, value in changes.items()}
    return {"id": row.pk, "form": form}


def attempt(site, draft, arguments, variables=ADA, client=None, **more):
    body = draft | {"arguments": arguments, "variables": variables, **more}
    return site.wait(ok((client or site.api).post("tool-form/try", json=body))["id"])["result"]


def verdicts(report):
    return [verdict["passed"] for verdict in report["verdicts"]]


def test_saving_the_form_as_it_is_or_without_the_rules_fields_changes_nothing(site, orders):
    before = site.get("tools/cancel_order")
    draft = form_of("cancel_order")
    plain = {key: draft["form"][key] for key in ("name", "kind", "method", "url", "parameters")}
    for form in (draft["form"], plain):
        assert site.visitor().post(f"/admin/tools/tool/{draft['id']}/change/", data=form).status_code == 302
        assert site.get("tools/cancel_order") == before
    page = site.visitor("Viewers").get(f"/admin/tools/tool/{draft['id']}/change/").text
    assert "Only a pending order" in page and "try-it" not in page


def test_each_problem_is_reported_at_its_input_and_nothing_is_saved(site, orders):
    for changes, field, path, words in [
        ({"requires": [{"if": "true"}, {"if": "args.id"}]}, "requires", [1, "if"], "'args.id' is not among"),
        ({"requires": [{"otherwise": "No."}]}, "requires", [0, "if"], "'if' is required"),
        ({"lookups": {"order": {"tool": "note"}}}, "lookups", ["order", "tool"], "must be idempotent"),
        ({"bind": {"userid": "x"}}, "bind", ["userid"], "did you mean 'user_id'"),
        ({"confirm": {"en": "Sure?", "de": " "}}, "confirm", ["de"], "Write the question"),
        ({"confirm": '""'}, "confirm", [], "Write the question"),
        ({"sets": {"a": "{{ reslt }}"}}, "sets", [], "did you mean 'result'"),
        ({"approval_if": "ordr.total > 1"}, "approval_if", [], "did you mean 'order'"),
        ({"url": "shop.example"}, "url", [], "must start with http"),
        ({"parameters": {"type": "list"}}, "parameters", [], "not a valid JSON Schema"),
        ({"kind": "function"}, "config", [], "Fill this in"),
    ]:
        draft = form_of("cancel_order", **changes)
        problem = site.post("tool-form/check", **draft)["problems"][0]
        assert (problem["field"], problem["path"]) == (field, path) and words in problem["message"]
        refused = site.visitor().post(f"/admin/tools/tool/{draft['id']}/change/", data=draft["form"])
        assert words in html.unescape(refused.text)
        assert words in site.api.post("tool-form/try", json=draft).json()["error"]["message"]


def test_an_argument_that_is_new_in_the_address_becomes_a_parameter_and_an_empty_body_is_warned_of(
    site, orders, service
):
    draft = form_of("track", url=service.url + "/track/{carrier}")
    assert site.post("tool-form/check", **draft)["parameters"]["required"] == ["carrier"]
    form = {"name": "ping", "kind": "http", "method": "POST", "url": service.url}
    assert (
        "sends a body, but has no parameters"
        in site.visitor().post("/admin/tools/tool/add/", data=form, follow_redirects=True).text
    )


def test_a_trial_shows_the_verdicts_and_the_request_and_sends_a_change_only_when_asked(site, orders, service):
    site.post("secrets", name="shop", value="s3cret-value")
    draft = form_of("cancel_order", headers={"X-Key": "{{ secrets.shop }}"})
    held = attempt(site, draft, {"order_id": "A1", "user_id": "bob"})
    assert (held["ending"], verdicts(held), held["question"]) == (
        "held",
        [True, True],
        "Cancel A1 and refund $30?",
    )
    assert held["request"].endswith('{"order_id":"A1","user_id":"ada"}') and "s3cret" not in str(held)

    stopped = attempt(site, draft, {"order_id": "A2"}, send=True)
    assert (stopped["ending"], verdicts(stopped)) == ("stopped", [False, None])
    assert "not this customer's" in attempt(site, draft, {"order_id": "B1"}, send=True)["error"]
    assert "user_id" in attempt(site, draft, {"order_id": "A1"}, {}, send=True)["error"]
    assert "required" in attempt(site, draft, {}, send=True)["error"]
    author = site.scoped("author")
    assert attempt(site, draft, {"order_id": "A3"}, client=author, send=True)["ending"] == "unapproved"
    assert cancelled(service) == []

    sent = attempt(site, draft, {"order_id": "A1"}, client=author, send=True)
    assert (sent["ending"], sent["reply"]) == ("done", {"cancelled": True})
    assert [call.headers["X-Key"] for call in service.calls("/cancel")] == ["s3cret-value"]


def test_a_trial_makes_a_look_up_at_once_but_not_a_repeatable_write(site, orders, service):
    assert attempt(site, form_of("find_customer"), {"email": "bob@x"}, {})["variables"] == {"user_id": "bob"}
    withheld = attempt(site, form_of("get_order"), {"order_id": "B1"})
    assert (withheld["ending"], verdicts(withheld), withheld["reply"]["id"]) == ("withheld", [False], "B1")
    service.on("/track", Answer("Gone", 404))
    assert attempt(site, form_of("track"), {})["error"] == "HTTP 404: Gone"

    service.requests.clear()
    assert attempt(site, form_of("track", method="DELETE", idempotent="true"), {})["ending"] == "held"
    site.api.patch(
        "tools/track", json={"idempotent": True, "http": {"method": "PUT", "url": service.url + "/track"}}
    )
    assert "track was not called" in attempt(site, form_of("cancel_order"), {"order_id": "A1"})["error"]
    assert service.calls("/track") == []


def test_importing_again_keeps_a_tools_rules(site, service):
    def imported(parameter):
        query = {"name": parameter, "in": "query", "schema": {"type": "integer"}}
        paths = {"/refund": {"post": {"operationId": "refund", "summary": parameter, "parameters": [query]}}}
        document = {"openapi": "3.1.0", "servers": [{"url": service.url}], "paths": paths}
        return site.post("imports/openapi", document=json.dumps(document))

    imported("amount")
    rules = {"requires": [{"if": "args.amount < 500"}], "confirm": "Refund?", "approval": "args.amount > 9"}
    before = ok(site.api.patch("tools/refund", json=rules))
    assert imported("amount")["tools"][0]["change"] == "unchanged"
    assert "'args.amount' is not among" in imported("total")["skipped"][0]["reason"]
    assert site.get("tools/refund") == before


def test_a_python_tools_own_rules_cannot_be_passed_by(site, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "guarded", None)
    tool(name="guarded", approval=True)(lambda: None)
    for name, words in [("guarded", "has rules of its own"), ("get_wether", "did you mean 'get_weather'")]:
        assert words in site.api.post("tools", json={"name": "mine", "function": name}).text
