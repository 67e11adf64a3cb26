"""The bundle section, and the pages."""

import json

import pytest
from playwright.sync_api import expect

from tests.connectors.standins import SERVICES, Slack
from tests.support.waiting import eventually

NOWHERE = "http://127.0.0.1:9"
APP = {"slug": "app", "agent": "shop", "kind": "webhook", "url": NOWHERE, "secret": "app_hook"}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"kind": "slak"}, "did you mean 'slack'?"),
        ({"agent": "shpo"}, "did you mean 'shop'?"),
        ({"url": ""}, "'url' is required"),
        ({"url": "app.example/in"}, "starts with http"),
        ({"slug": "a:b"}, "only letters"),
        ({"secret": "123:ABC"}, "not its value"),
        ({"kind": "slack", "token": "xoxb-1-2"}, "not its value"),
        ({"kind": "twilio"}, "'account' is required"),
        ({"kind": "twilio", "account": "AC1", "sender": 15550109999}, "in quotes"),
    ],
)
def test_a_connector_that_cannot_work_is_refused_with_the_cause(site, connect, change, problem):
    response = site.api.post("connectors", json=APP | change)
    assert response.status_code == 400 and problem in response.text, response.text


def test_a_bundle_holds_names_of_secrets_and_a_missing_one_is_said(site, connect):
    loaded = site.load({"connectors": [APP | {"account": "x"}]})
    assert "no secret 'app_hook'" in loaded["warnings"][0] and "no use for 'account'" in loaded["warnings"][1]
    assert site.load({"connectors": [APP]})["updated"] == site.load({"connectors": [APP]})["unchanged"]
    assert site.get("bundles", only="connectors")["connectors"] == [APP]
    assert "no secret named 'app_hook'" in site.post("connectors/app/test")["message"]
    assert site.client().post(f"{site.url}/connectors/app", json={}).status_code == 503

    page = site.visitor().post("/connectors/app/setup/", follow_redirects=True).text
    assert "whsec_" in page and "whsec_" not in site.visitor().get("/connectors/app/setup/").text


def test_each_set_up_page_shows_the_public_address_and_no_secret(site, connect, settings):
    lines = [connect(kind, slug=kind) for kind in SERVICES]
    settings.REPERTORY_PUBLIC_URL = "https://agents.example"
    for line in lines:
        page = site.visitor("Authors").get(f"/connectors/{line.slug}/setup/").text
        assert f">https://agents.example/connectors/{line.slug}<" in page
        assert 'data-trial="test"' in page and '<ol class="steps">' in page
        assert not [value for value in line.secrets.values() if value in page]


def test_an_owner_sets_up_slack_without_yaml_and_sends_a_failed_message_again(site, connect, page):
    with Slack(site, "team") as slack:
        page.goto("/connectors/")
        expect(page.get_by_text("There are none yet.")).to_be_visible()
        page.get_by_role("link", name="Slack").click()
        expect(page.locator("#id_token")).to_be_visible()
        expect(page.locator("#id_account")).to_be_hidden()
        page.fill("#id_slug", "team")
        page.select_option("#id_agent", index=1)
        page.fill("#id_url", slack.url)
        page.click("[name=_save]")

        expect(page.locator("#address")).to_have_text(slack.address)
        manifest = json.loads(page.inner_text("#manifest"))
        assert manifest["settings"]["interactivity"]["request_url"] == slack.address
        page.get_by_role("button", name="Test").click()
        expect(page.locator("#outcome .error")).to_contain_text("no secret named 'team_token'")
        page.get_by_label("Signing secret").fill(slack.secrets["secret"])
        page.get_by_label("Bot token").fill(slack.secrets["token"] + " ")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Test").click()
        expect(page.locator("#outcome .success")).to_contain_text("shopbot in Acme")

        slack.fault = lambda request: slack.refusal()
        slack.write("hello")
        slack.write("hello", forged=True)
        eventually(lambda: slack.deliveries(status="failed"))
        slack.fault = lambda request: None
        page.reload()
        expect(page.get_by_text("bad signature")).to_be_visible()
        expect(page.locator("#undelivered")).to_contain_text("channel_not_found")
        page.get_by_role("button", name="Send again").click()
        assert slack.next().to == "DU0ADA"
