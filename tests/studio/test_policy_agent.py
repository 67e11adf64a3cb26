"""An agent with a policy, tools, a rule and a confirmation, built in a browser with no YAML."""

import threading

from playwright.sync_api import expect

from core.tools.models import Tool
from tests.journeys.store import cancelled, open_store
from tests.studio.test_authoring import save
from tests.support.scripted import Answer, Use, calling


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def fill(place, **values):
    for label, value in values.items():
        place.get_by_label(label.replace("_", " "), exact=True).last.fill(value)


def rows(page, name):
    return page.get_by_role("group", name=name, exact=True).first


def write_tool(page, service):
    page.goto("/admin/tools/tool/add/")
    page.locator("#id_name").fill("cancel")
    page.locator("#id_method").select_option("POST")
    page.locator("#id_url").fill(service.url + "/cancel")
    press(page, "Add a header")
    fill(rows(page, "Headers"), Name="X-Shop", Value="north")
    parameters = rows(page, "Parameters")
    for name in ("order_id", "user_id", "reason"):
        press(page, "Add a parameter")
        fill(parameters, Name=name)
    fill(parameters, What_it_is="Why", Allowed_values="late\nunwanted")
    parameters.get_by_label("Required").last.uncheck()
    press(page, "Fill in a parameter")
    fill(rows(page, "Filled in by code"), Parameter="user_id", Value="{{ variables.user_id }}")
    press(page, "Add a look-up")
    lookups = rows(page, "Look-ups")
    fill(lookups, Call_its_result="order")
    lookups.get_by_label("Tool", exact=True).select_option("get_order")
    press(lookups, "Add an argument")
    fill(lookups, Argument="order_id", Value="{{ args.order_id }}")
    press(page, "Add a rule")
    fill(page, Allowed_only_if="ordr.status == 'pending'", Otherwise_say="It has left.")
    expect(page.locator('[data-key="if"] .rows-problem')).to_contain_text("did you mean 'order'")
    fill(page, Allowed_only_if="order.status == 'pending'")
    page.get_by_label("When to ask").select_option(label="Always, with my own question in several languages")
    fill(page, Question="Cancel {{ args.order_id }}?")
    press(page, "Add a language")
    fill(page, Language="de", Question="{{ args.order_id }} stornieren?")


def test_a_policy_agent_is_built_tried_and_talked_to(page, site, service, provider):
    open_store(site, service)
    write_tool(page, service)
    trial = page.get_by_role("region", name="Try it")
    fill(trial, Value="ada")
    for order, shown in [("A2", "It has left."), ("A1", "Cancel A1?")]:
        trial.get_by_label("order_id").fill(order)
        press(trial, "Try it")
        expect(trial).to_contain_text(shown)
    expect(trial).to_contain_text("X-Shop: north")
    expect(trial.get_by_role("button", name="Send it for real")).to_be_visible()
    trial.get_by_label("order_id").fill("A3")
    expect(trial.get_by_role("button", name="Send it for real")).to_have_count(0)
    save(page)
    stored = site.get("tools/cancel")
    assert stored["parameters"]["required"] == ["order_id", "user_id"]
    assert stored["parameters"]["properties"]["reason"] == {
        "type": "string",
        "description": "Why",
        "enum": ["late", "unwanted"],
    }
    assert list(stored["confirm"]) == ["en", "de"] and cancelled(service) == []

    page.goto("/admin/journeys/agent/add/")
    page.locator("#id_name").fill("Store")
    page.locator("#id_instructions").fill("Never promise a date.")
    page.locator("#id_tools").select_option(["find_customer", "cancel"], force=True)
    save(page)

    site.use_model(provider)
    finish = threading.Event()
    provider.reply(
        calling("find_customer", email="ada@x.example"),
        Answer(calls=[Use("cancel", {"order_id": order}) for order in ("A1", "A2", "A3")]),
        Answer("Streamed: two are cancelled.", hold=finish),
    )
    page.goto("/chat/store/")
    fill(page, Message="I'm ada@x.example. Drop all my orders")
    page.keyboard.press("Enter")
    expect(page.locator(".r-item")).to_have_text(["- Cancel A1?", "- Cancel A3?"])
    press(page, "Yes")
    expect(page.get_by_text("Streamed:", exact=True)).to_be_visible()
    finish.set()
    expect(page.get_by_role("log")).to_contain_text("two are cancelled.")
    assert cancelled(service) == [{"order_id": order, "user_id": "ada"} for order in ("A1", "A3")]

    page.get_by_role("link", name="Inspect").click()
    press(page, "Turns")
    first, second = page.locator(".i-turn").nth(0), page.locator(".i-turn").nth(1)
    for turn in (first, second):
        turn.locator("summary").first.click()
    for words in ("refused by a rule", "It has left.", "Never promise a date.", "Tools on offer: "):
        expect(first).to_contain_text(words)
    expect(second).to_contain_text("agree from a button verified")


def test_after_back_a_form_holds_nothing_that_it_does_not_show(page):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/admin/tools/tool/add/")
    press(page, "Add a rule")
    fill(page, Allowed_only_if="args.loan == 'L1'", Otherwise_say="No.")
    page.goto("/admin/llm/model/")
    page.go_back()

    expect(page.get_by_role("button", name="Add a rule")).to_be_visible()
    shown = page.get_by_label("Allowed only if", exact=True).count()
    assert bool(shown) == ("args.loan" in page.locator("#id_requires").input_value())


def test_what_rows_cannot_show_is_kept_through_an_edit(page, site):
    properties = {
        "id": {"type": "integer", "maximum": 2**63 - 1},
        "when": {"anyOf": [{"$ref": "#/$defs/day"}, {"type": "null"}]},
        "odd": {"type": "string", "enum": ["", " a", "b\nc"]},
        "lines": {"type": "array", "minItems": 1, "items": {"type": "object", "properties": {"sku": True}}},
    }
    parameters = {"type": "object", "properties": properties, "$defs": {"day": {"format": "date"}}}
    http = {"method": "POST", "url": "https://shop.example/x", "form": True}
    site.load({"tools": [{"name": "rich", "parameters": parameters, "http": http, "confirm": False}]})
    page.goto(f"/admin/tools/tool/{Tool.objects.get().pk}/change/")
    for name in properties:
        rows(page, "Parameters").locator(f'[data-key="{name}"]').get_by_label("What it is").first.fill(name)
    press(page, "Add a header")
    fill(rows(page, "Headers"), Value="nameless")
    page.locator("[name=_save]").click()
    expect(rows(page, "Headers").get_by_label("Name")).to_be_focused()
    press(rows(page, "Headers"), "Remove")
    save(page)
    described = {name: schema | {"description": name} for name, schema in properties.items()}
    assert site.get("tools/rich") == {
        "name": "rich",
        "parameters": parameters | {"properties": described},
        "http": http,
        "confirm": False,
    }
