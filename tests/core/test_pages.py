import pytest
from django.contrib import admin
from playwright.sync_api import expect

from core.llm.models import Model
from core.pages import navigation
from tests.support.scripted import Answer


@pytest.mark.parametrize("group", [None, "Viewers"])
def test_every_sidebar_link_and_admin_list_opens_on_an_empty_site(site, group):
    visitor = site.visitor(group)
    for link in navigation.LINKS:
        response = visitor.get(link.url, follow_redirects=True)
        assert response.status_code == (200 if group is None or link.scope == "read" else 403), link.url
    for model in admin.site._registry:
        for tail in ("", "?q=x", "add/"):
            url = f"/admin/{model._meta.app_label}/{model._meta.model_name}/{tail}"
            assert visitor.get(url, follow_redirects=True).status_code in (200, 403), url


def test_the_set_up_page_shows_why_a_model_fails_and_keeps_one_that_works(page, provider):
    provider.reply(Answer({"error": {"message": "Wrong key"}}, 401), "Hello there")
    page.goto("/setup/")
    page.locator("[name=preset]").select_option("other")
    page.get_by_label("Address").fill(provider.url)
    connect = page.get_by_role("button", name="Test and connect")

    connect.click()
    expect(page.locator("[name=model]")).to_have_value("scripted")
    connect.click()
    expect(page.locator("#outcome")).to_contain_text("Wrong key")
    assert not Model.objects.exists()
    connect.click()

    expect(page.get_by_text("Agents use scripted")).to_be_visible()
    assert Model.objects.get().default_for == "chat"
