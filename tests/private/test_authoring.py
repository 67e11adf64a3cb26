"""An author sets all of it up with no YAML."""

from playwright.sync_api import expect

from core.tools.models import Tool
from journeys.models import Agent, Journey
from tests.private.bank import open_bank
from tests.studio.editor import Editor


def test_sensitive_mask_and_reveal_are_set_in_admin_and_the_editor(site, service, page):
    open_bank(site, service)
    editor = Editor(page).open(Journey.objects.get())
    editor.select("start")
    editor.panel.get_by_label("Sensitive").check()
    editor.saved()
    assert Journey.objects.get().fields.get(name="amount").sensitive

    page.goto(f"/admin/journeys/agent/{Agent.objects.get().pk}/change/")
    page.get_by_text("Private data").click()
    page.get_by_label("IBANs").check()
    page.locator("[name=_save]").click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    assert Agent.objects.get().mask == ["card", "iban", "email"]

    page.goto(f"/admin/tools/tool/{Tool.objects.get().pk}/change/")
    page.get_by_role("button", name="Reveal a parameter").click()
    page.keyboard.type("amount")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    assert Tool.objects.get().rules["reveal"] == ["card", "pin", "amount"]
