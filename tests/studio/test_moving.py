"""Exporting one agent, and importing over an author's unpublished work."""

from tests.journeys.store import open_store
from tests.studio.conftest import JOURNEY, RETURNS


def test_an_agent_is_exported_with_the_tools_that_it_needs_and_no_others(site, service):
    open_store(site, service)
    names = ("for_state", "for_draft", "for_guideline", "for_variable", "for_open_state", "unused")
    site.load({"tools": [{"name": name, "http": {"url": service.url}} for name in names]})
    states = {
        "start": {"tool": "for_state", "next": "talk"},
        "talk": {"tools": ["for_open_state", "get_weather"]},
    }
    agent = {
        "slug": "store",
        "tools": ["cancel_order"],
        "journeys": [
            {"slug": "j", "states": states, "draft": {"slug": "j", "states": {"a": {"tool": "for_draft"}}}}
        ],
        "guidelines": [{"condition": "always", "tools": ["for_guideline"]}],
        "variables": [{"name": "v", "tool": "for_variable"}],
    }
    site.load({"agents": [agent]})
    bundle = site.get("bundles", only="agents/store")
    assert {tool["name"] for tool in bundle["tools"]} == {*names[:-1], "cancel_order", "get_order", "track"}

    site.api.delete("agents/store")
    for tool in site.get("tools")["results"]:
        site.api.delete(f"tools/{tool['name']}")
    assert "there is no tool 'cancel_order'" in site.api.post("bundles", json=bundle | {"tools": []}).text
    assert "agents/store" in site.load(bundle)["created"]


def test_an_unpublished_draft_outlasts_an_import_or_its_loss_is_warned_of(site, journey):
    draft = site.get(f"{JOURNEY}/draft")
    mine = draft["document"] | {"title": "Mine"}
    site.api.put(f"{JOURNEY}/draft", json={"document": mine, "revision": draft["revision"]})

    def bundle(**changes):
        return {"format": 1, "agents": [{"slug": "help", "name": "Help", "journeys": [RETURNS | changes]}]}

    assert "unpublished draft, which is kept" in site.load(bundle(title="Theirs"))["warnings"][0]
    assert site.load(bundle(title="Theirs"))["unchanged"] == ["agents/help"]
    stored = site.get("agents/help")["journeys"][0]
    assert (stored["title"], stored["draft"]) == ("Theirs", mine)

    for replacing in (bundle(draft=RETURNS | {"title": "Other"}), bundle(published=False)):
        assert "which is replaced" in site.post("bundles/preview", **replacing)["warnings"][0]
    assert site.get(f"{JOURNEY}/draft")["document"] == mine
