import re
from itertools import pairwise

from playwright.sync_api import expect

from tests.support.scripted import Answer
from tests.support.waiting import eventually
from tests.world.clients import get, npc, post
from world import labels
from world.models import NpcProfile, World
from world.rules.schema import Rules, Settings

TRICKY = "<img src=x onerror=alert(1)>"


def state(site):
    return site.get("worlds/default/state")


def test_a_person_plays(site, page):
    post(site, "settings", {"world_tick_seconds": 0.5, "npc_hearing_radius": 20})
    page.goto("/world/")
    expect(page.locator("#mind")).to_have_text("No model: following routines")

    page.keyboard.press("ArrowRight")
    eventually(lambda: state(site)["player"]["x"] == 13)

    page.get_by_role("tab", name="God").click()
    page.get_by_role("button", name="Storm").click()
    expect(page.locator("#weather")).to_have_text("Storm")
    page.locator("#seeds").get_by_role("button", name="herb").click()
    page.locator("#place [name=x]").fill("13")
    page.locator("#place [name=y]").fill("12")
    page.get_by_role("button", name="Place").click()
    page.get_by_role("button", name="Gather (G)").click()
    expect(page.locator("#pockets").get_by_label("2 herbs")).to_be_visible()
    page.get_by_role("tab", name="Pack").click()
    page.get_by_role("button", name="Craft potion").click()
    expect(page.locator("#pockets").get_by_label("1 potion", exact=True)).to_be_visible()

    page.get_by_role("tab", name="People").click()
    page.get_by_role("button", name="Healer").click()
    page.get_by_role("button", name="Edit").click()
    page.locator("#profile-form").get_by_label("Title").fill(TRICKY)
    page.locator("#profile-form").get_by_role("button", name="Save").click()
    expect(page.locator("#sheet-head")).to_contain_text(TRICKY)
    expect(page.locator("#profile-dialog")).to_be_hidden()

    page.keyboard.type("tThe bridge is out beyond the hill.")  # T goes to the talk box
    page.keyboard.press("Enter")
    page.locator("#play").click()
    expect(page.locator("#sheet-mind")).to_contain_text("Player said to Lan: The bridge is out")
    expect(page.locator("#sheet-mind")).to_contain_text("Why they did that")
    page.get_by_role("tab", name="Log").click()
    expect(page.locator("#log")).to_contain_text("Lan said to Player")
    expect(page.locator("#log")).to_contain_text("Player gathered 2 herbs")

    worded = {
        "Mu offered Lan 11 tool for 2 rope instead": "Mu offered Lan 11 tools for 2 ropes instead",
        "Lan accepted 1 potion from Mu for 3 wood": "Lan accepted 1 potion from Mu for 3 wood",
        "Player does not have 2 potion.": "Player does not have 2 potions.",
        "Player said: I want 2 tool": "Player said: I want 2 tool",
    }
    script = "async (lines) => lines.map((await import('/static/world/plurals.js')).withPlurals)"
    assert page.evaluate(script, list(worded)) == list(worded.values())

    script = """async (names) => {
        const { placeNames } = await import('/static/world/scene/captions.js');
        return placeNames(document.createElement('canvas').getContext('2d'), names);
    }"""
    tags = page.evaluate(script, [{"text": f"Villager {n}", "at": {"x": n, "y": n % 3}} for n in range(9)])
    assert 3 <= len(tags) < 9
    assert all(upper["y"] + upper["height"] < lower["y"] for upper, lower in pairwise(tags))


def test_one_click_brings_the_village_to_life_and_the_timeline_rewinds_it(site, page):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/world/")
    page.get_by_role("button", name="Bring the village to life").click()
    expect(page.locator("#tick")).not_to_have_text("Tick 0")
    page.get_by_role("button", name="Skip a day").click()
    expect(page.locator("#clock")).to_contain_text("Day 2")
    for tab, drawn in (
        ("Market", "#price-chart canvas"),
        ("Ties", "#graph canvas"),
        ("Settings", "#settings"),
    ):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(drawn).first).to_be_visible()
    page.locator("#timeline").fill("10")
    expect(page.locator("#clock")).to_have_text("Day 1, 11:00")
    page.get_by_role("button", name="Rewind to here").click()
    expect(page.locator("#past")).to_be_hidden()
    assert state(site)["tick"] == 10


def test_the_price_shown_is_charged_keys_work_after_a_click_and_refusals_say_why(site, client, page):
    client.walk_to(11, 10)
    page.goto("/world/")
    expect(page.locator("#tick")).to_have_text("Tick 0")
    page.get_by_role("tab", name="Market").click()
    page.keyboard.press("ArrowLeft")
    buy = page.locator("[data-key=buy-wood]")
    shown = int(buy.inner_text().removeprefix("Buy for "))
    gold = state(site)["player"]["inventory"]["gold"]
    buy.click()
    eventually(lambda: state(site)["player"]["inventory"]["gold"] == gold - shown)
    client.send("player_action", action="buy", buy_item="wood", gold_shown=shown - 1)
    client.until(lambda _: client.errors)
    assert "price has just changed" in client.errors[0]

    site.post("worlds/default/saves", name="noon")
    page.get_by_role("tab", name="Saves").click()
    page.locator("#save [name=name]").fill("noon")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="a save named 'noon' already")).to_be_visible()


def test_the_page_names_the_model_and_says_whether_it_works(site, provider, page):
    page.goto("/world/")
    expect(page.locator("#mind")).to_have_text("No model: following routines")
    site.use_model(provider)
    page.get_by_role("tab", name="Settings").click()
    expect(page.locator("#mind")).to_have_text("scripted: not tried on this visit")
    provider.queue.append("Hello")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#mind")).to_have_text("Thinking with scripted")
    provider.queue.append(Answer({"error": {"message": "Bad key"}}, 401))
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#mind")).to_have_text("scripted is failing: following routines")
    expect(page.locator("#model-error")).to_contain_text("key")


def test_every_rule_and_setting_has_a_field_in_admin():
    assert labels.SETTINGS.keys() == Settings.model_fields.keys()
    assert (labels.RULES | labels.GOODS).keys() == Rules.model_fields.keys()


def test_edits_in_admin_apply_at_once(site, client, page):
    def type_row(name, value):
        page.keyboard.type(name)
        page.keyboard.press("Tab")
        page.keyboard.type(value)

    page.goto(f"/admin/world/world/{World.objects.get().pk}/change/")
    page.get_by_role("button", name="Add a recipe").click()
    page.keyboard.type("pie")
    page.get_by_role("button", name="Add an ingredient").last.click()
    type_row("food", "3")
    page.locator("[name=_continue]").click()
    expect(page.get_by_text("give pie a base price")).to_be_visible()
    page.locator("[data-field=prices]").get_by_role("button", name="Add an item").click()
    type_row("pie", "9")
    page.locator("[name=_save]").click()
    client.until(lambda frame: frame["recipes"] == Rules().recipes | {"pie": {"food": 3}})
    assert get(site, "settings")["player_name"] == "Player"

    page.goto(f"/admin/world/npcprofile/{NpcProfile.objects.get(npc_id='npc_mu').pk}/change/")
    page.locator("#id_goals").fill("Retire\nFish")
    page.locator("[name=_save]").click()
    client.until(lambda frame: npc(frame, "npc_mu")["profile"]["goals"] == ["Retire", "Fish"])

    page.goto("/admin/world/world/add/")
    page.locator("#id_slug").fill("valley")
    page.locator("#id_language").select_option("zh")
    page.locator("[name=_save]").click()
    expect(page).to_have_url(re.compile("/world/world/$"))
    assert site.get("worlds/valley/state")["player"]["name"] == "玩家"


def test_viewers_can_open_every_page_and_search_profiles(site, client):
    client.skip(30)
    world, profile = World.objects.get(), NpcProfile.objects.first()
    viewer = site.visitor("Viewers")
    paths = ["world/", f"world/{world.pk}/change/", f"npcprofile/{profile.pk}/change/", "memory/?q=sold"]
    assert {viewer.get(f"/admin/world/{path}").status_code for path in paths} == {200}
    found = viewer.get("/admin/world/npcprofile/?q=stag").text
    assert "npc_shi" in found and "npc_mu" not in found
    assert (viewer.get("/world/default/").status_code, viewer.get("/world/nowhere/").status_code) == (
        200,
        404,
    )
