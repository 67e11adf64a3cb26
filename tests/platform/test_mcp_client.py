import subprocess
import sys

from playwright.sync_api import expect

from tests.platform.conftest import SHOP
from tests.support.programs import free_port, is_listening
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def test_imported_tools_keep_their_schemas_and_can_be_called(site, shop, call):
    imported = site.post("imports/mcp", url=shop.url)
    assert {tool["name"]: tool["idempotent"] for tool in imported["tools"]} == {
        "stock": True, "shop_motto": True, "whoami": True, "collapse": False,
    }  # fmt: skip
    assert call("stock", item="tea")["result"] == {"item": "tea", "left": 3}
    assert call("shop_motto")["result"] == "Open all hours."
    assert "'item' is a required property" in call("stock")["error"]
    assert "We do not sell unicorns." in call("stock", item="unicorn")["error"]
    assert "too large" in call("shop_motto", times=200_000)["error"]


def test_importing_again_keeps_an_authors_choices_and_other_tools(site, shop):
    site.load({"tools": [{"name": "whoami", "http": {"url": "https://shop.example/me"}}]})
    assert site.post("imports/mcp", url=shop.url)["skipped"][0]["name"] == "whoami"
    site.api.patch("tools/stock", json={"approval": True})
    assert {tool["change"] for tool in site.post("imports/mcp", url=shop.url)["tools"]} == {"unchanged"}
    assert site.get("tools/stock")["approval"] and "http" in site.get("tools/whoami")


def test_a_secret_reaches_the_server_and_never_the_log(site, shop, call):
    site.post("secrets", name="shop", value="hunter2-hunter2")
    site.post(
        "imports/mcp", url=shop.url, headers={"Authorization": "Bearer {{ secrets.shop }}"}, prefix="s_"
    )
    assert call("s_whoami")["result"] == "Bearer [secret]"
    assert "hunter2" not in site.api.get("bundles").text


def test_a_private_address_is_refused_when_importing_and_when_calling(site, service, call, private_host):
    url = f"http://{private_host}:{service.server_port}/mcp"
    refused = site.api.post("imports/mcp", json={"url": url})
    assert refused.status_code == 400 and "REPERTORY_TOOL_HOSTS" in refused.text
    site.load({"tools": [{"name": "stock", "mcp": {"url": url}}]})
    assert "REPERTORY_TOOL_HOSTS" in call("stock")["error"]
    assert not service.requests


def test_what_is_not_an_mcp_server_is_named(site, service):
    for script, expected in [
        (Answer("no", 401), "HTTP 401"),
        (Answer("no", 404), "HTTP 404"),
        ("<html>", "content type"),
    ]:
        refused = site.api.post("imports/mcp", json={"url": service.on("/mcp", script)})
        assert refused.status_code == 400 and expected in refused.text


def test_only_the_settings_can_name_a_program(site, settings, call):
    command = {"command": sys.executable, "args": [SHOP], "env": {"MOTTO": "Shut on Sundays."}}
    assert site.api.post("imports/mcp", json=command).status_code == 400
    assert site.api.post("tools", json={"name": "motto", "mcp": command}).status_code == 400
    assert "has no server 'shop'" in site.api.post("imports/mcp", json={"server": "shop"}).text
    settings.REPERTORY_MCP_SERVERS = {"shop": command}
    site.post("imports/mcp", server="shop", only=["shop_motto"])
    assert call("shop_motto")["result"] == "Shut on Sundays."


def test_an_author_picks_tools_on_the_import_page(site, shop, page):
    page.goto("/tools/import/")
    page.locator("[name=url]").fill(shop.url)
    page.get_by_role("button", name="List the tools").click()
    page.get_by_label("collapse", exact=True).uncheck()
    assert site.get("tools")["count"] == 0
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Tools imported: 3.")).to_be_visible()
    assert [tool["name"] for tool in site.get("tools")["results"]] == ["shop_motto", "stock", "whoami"]


def test_a_server_that_dies_in_a_call_leaves_the_outcome_to_a_person(site, shop, calling):
    site.post("imports/mcp", url=shop.url)
    question = site.question(calling("collapse"))
    assert question["kind"] == "unknown_outcome"
    assert f"The MCP server {shop.url} failed during the call" in question["prompt"]
    shop.kill()


OLDER_SERVER = """
import sys
from mcp.server.mcpserver import Context, MCPServer
server = MCPServer("older", log_level="ERROR")

@server.tool(structured_output=False)
def echo(items: list):
    return items

@server.tool()
def whoami(context: Context) -> str:
    return context.request_context.request.headers["authorization"]

server.run("sse", port=int(sys.argv[1]))
"""


def test_a_server_of_the_older_transport_is_used_and_its_blocks_are_a_list(site, call):
    port = free_port()
    site.post("secrets", name="path", value="sse")
    site.post("secrets", name="token", value="hunter2")
    with subprocess.Popen([sys.executable, "-c", OLDER_SERVER, str(port)]) as server:
        try:
            eventually(lambda: is_listening(port))
            url = f"http://127.0.0.1:{port}/{{{{ secrets.path }}}}"
            site.post("imports/mcp", url=url, headers={"Authorization": "{{ secrets.token }}"})

            assert call("whoami")["result"] == "[secret]"
            assert call("echo", items=[{"id": 1}, {"id": 2}])["result"] == [{"id": 1}, {"id": 2}]
            assert call("echo", items=["Found:", "4471E2"])["result"] == "Found:\n4471E2"
        finally:
            server.kill()
