import asyncio
from dataclasses import asdict

import httpx2
import pytest

from core import background
from core.tools import ToolContext, ToolError, network, tool, transport
from core.tools.calls import call_tool
from core.tools.registry import find_tool
from core.tools.specs import BUILT_IN
from tests.support.deployments import Deployment
from tests.support.scripted import Answer
from tests.support.waiting import eventually

NUMBER = {"type": "object", "properties": {"number": {"type": "string"}}, "required": ["number"]}


@pytest.fixture
def call(site, start):
    def call(arguments, name="order", **definition):
        if definition:
            site.load({"tools": [{"name": name, "parameters": NUMBER, **definition}]})
        return start(lambda step: step.succeed(asdict(call_tool(step, "call", find_tool(name), arguments))))

    return call


def test_arguments_are_escaped_into_the_address_and_the_rest_go_in_the_query(site, service, call):
    url = service.on("/orders/", {"state": "sent"})

    run = site.wait(call({"number": "a/b?c", "full": True}, http={"url": url + "{number}"}))

    assert run["result"]["result"] == {"state": "sent"}
    assert (service.requests[0].path, service.requests[0].query) == ("/orders/a%2Fb%3Fc", {"full": "true"})


def test_a_connection_is_used_again_at_once_but_not_after_it_was_idle(site, service, monkeypatch):
    ports = []
    answer = service.handle
    monkeypatch.setattr(
        service,
        "handle",
        lambda request, handler: (ports.append(handler.client_address[1]), answer(request, handler)),
    )
    url = service.on("/orders", {})

    async def post_three_times():
        for idle in (0, 0, transport.KEEP_SECONDS + 0.05):
            await asyncio.sleep(idle)
            await network.fetch("POST", url, body=b"{}")

    def is_reused_only_at_once():  # a busy machine may stall between the first two
        background.submit(post_three_times()).result()
        assert ports[-1] != ports[-2]
        return ports[-3] == ports[-2]

    eventually(is_reused_only_at_once)


def test_invalid_arguments_stop_the_call(site, service, call):
    outcome = site.wait(call({}, http={"url": service.on("/orders", {})}))["result"]

    assert (outcome["fault"], service.requests) == ("arguments", [])


def test_an_idempotent_tool_is_retried_under_one_idempotency_key(site, service, call):
    url = service.on("/orders", lambda request: Answer({}, 503) if len(service.requests) < 2 else {"ok": 1})

    assert site.wait(call({"number": "1"}, http={"url": url}))["result"]["result"] == {"ok": 1}
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 1


@pytest.mark.parametrize(
    ("method", "trouble"),
    [("POST", Answer({}, 500)), ("POST", Answer(finish=None)), ("PUT", Answer(finish=None))],
)
def test_an_unknown_outcome_waits_for_a_person_and_is_not_repeated(site, service, call, method, trouble):
    run = call({"number": "1"}, http={"method": method, "url": service.on("/refunds", trouble)})
    question = site.question(run)
    assert question["kind"] == "unknown_outcome"

    site.post(f"runs/{run}/answer", question=question["id"], decision="succeeded", result={"id": 9})

    assert site.wait(run)["result"]["result"] == {"id": 9}
    assert [request.body for request in service.requests] == [{"number": "1"}]


@pytest.mark.parametrize(("decision", "calls"), [("approve", 1), ("reject", 0)])
def test_a_tool_that_needs_approval_runs_only_when_approved(site, service, call, decision, calls):
    run = call({"number": "1"}, http={"url": service.on("/orders", {})}, approval=True)

    site.post(f"runs/{run}/answer", question=site.question(run)["id"], decision=decision)

    assert site.wait(run)["usage"]["tool_calls"] == len(service.requests) == calls


def test_a_secret_reaches_the_service_and_nothing_that_is_stored(site, service, call):
    site.post("secrets", name="shop", value="s3cret-value")
    url = service.on("/orders", lambda request: {"echo": request.headers["Authorization"]})

    run = site.wait(
        call({"number": "1"}, http={"url": url, "headers": {"Authorization": "{{ secrets.shop }}"}})
    )

    assert service.requests[0].headers["Authorization"] == "s3cret-value"
    assert run["result"]["result"] == {"echo": "[secret]"}
    assert not any("s3cret-value" in repr(site.rows(table)) for table in site.tables)


def test_a_reply_past_the_limit_is_refused(site, service, call):
    url = service.on("/orders", "x" * 1_100_000)

    assert "1 MB" in site.wait(call({"number": "1"}, http={"url": url}))["result"]["error"]


@pytest.mark.parametrize("address", ["10.0.0.7", "127.0.0.2", "169.254.1.1", "::1", "::ffff:10.0.0.7"])
def test_a_name_that_resolves_to_a_private_address_is_refused(monkeypatch, address):
    async def resolve(host, port):
        return [address]

    monkeypatch.setattr(network, "resolve", resolve)

    with pytest.raises(ToolError, match="REPERTORY_TOOL_HOSTS"):
        background.submit(network.permitted_addresses(httpx2.URL("http://shop.example/"))).result()


def test_a_redirect_is_checked_again(site, service, call, settings, monkeypatch):
    async def resolve(host, port):
        return ["127.0.0.1"]

    monkeypatch.setattr(network, "resolve", resolve)
    settings.REPERTORY_TOOL_HOSTS = ["listed.example"]
    service.on(
        "/orders", Answer("", 302, {"Location": f"http://unlisted.example:{service.server_port}/inner"})
    )

    run = site.wait(
        call({"number": "1"}, http={"url": f"http://listed.example:{service.server_port}/orders"})
    )

    assert "private address" in run["result"]["error"]
    assert [request.path for request in service.requests] == ["/orders"]


def test_a_python_tool_is_typed_and_can_set_variables(site, call):
    @tool(idempotent=True)
    def double(number: int, context: ToolContext) -> int:
        """Double a number."""
        context.variables["last"] = number
        return number * 2

    try:
        outcome = site.wait(call({"number": "21"}, name="double"))["result"]
    finally:
        del BUILT_IN["double"]

    assert (outcome["result"], outcome["variables"]) == (42, {"last": 21})


@pytest.mark.slow
def test_a_tool_from_the_settings_replaces_a_shipped_one_of_its_name(tmp_path):
    (tmp_path / "own_tools.py").write_text(
        'from core.tools import tool\n\n@tool\ndef get_weather(town: str):\n    """Our own."""\n'
    )
    with Deployment(tmp_path, REPERTORY_TOOL_MODULES="own_tools", PYTHONPATH=str(tmp_path)) as site:
        code = "from core.tools.registry import find_tool; print(find_tool('get_weather').description)"
        assert "Our own." in site.command("shell", "-c", code).stdout


def test_a_variables_name_has_one_rule_wherever_it_is_written(site):
    def load(name, where):
        state = {"reply": "Hello", "set": {name: 1} if where == "set" else {}}
        agent = {
            "slug": "a",
            "journeys": [{"slug": "j", "when": "always", "states": {"start": state}}],
            "variables": [{"name": name}] if where == "variables" else [],
        }
        sets = {name: 1} if where == "sets" else {}
        tool = {"name": "find", "http": {"url": "https://shop.example/find"}, "sets": sets}
        response = site.api.post("bundles", json={"format": 1, "tools": [tool], "agents": [agent]})
        return response.status_code, "use only letters, digits" in response.text

    for where in ("variables", "sets", "set"):
        assert load("会员_id-2", where) == (200, False)
    for name in ("id\t{{ result.id }}", "first name", "variables.id", ""):
        assert load(name, "variables") == load(name, "sets") == (400, True)
        assert load(name, "set") == (200, True)  # a warning, since release 1.0.0 took it
