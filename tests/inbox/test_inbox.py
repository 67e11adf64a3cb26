import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from core.runs.models import Run
from journeys.inbox.transcripts import cell
from journeys.models import Customer
from tests.inbox.support import MARKUP, states, talk
from tests.support.chats import understands
from tests.support.scripted import Answer

PERSON = "I want to talk to a person"


def listed(site, **filters):
    return [entry["id"] for entry in site.get("inbox", **filters)["results"]]


def test_the_inbox_holds_handoffs_then_errors_and_approvals_until_they_are_seen_to(site, bank, service):
    bank["tools"][1]["approval"] = True
    site.load(bank)
    talk(site, "pay my bill")
    approval = talk(site, "pay my bill", "40", ["Yes"])
    service.on("/balance", Answer(status=404))
    broken, first, second = talk(site, "pay my bill"), talk(site, PERSON), talk(site, PERSON)
    assert listed(site) == [first, second, approval, broken]
    site.post(f"sessions/{broken}/resolve")
    site.post(f"runs/{second}/cancel")
    assert listed(site) == [first, approval]


def test_the_socket_tells_of_a_handoff_as_it_happens(site, bank):
    with site.socket("/ws/inbox") as socket:
        assert json.loads(socket.recv(30))["waiting"] == 0
        talk(site, PERSON)
        while json.loads(socket.recv(30))["waiting"] != 1:
            pass


def test_search_looks_in_what_was_said_and_who_said_it_but_not_in_how_it_is_stored(site, bank):
    one, two = talk(site, 'ÉCLAIR "x\\y" 退款 100%', customer="Zoë"), talk(site, "zebra crossing")
    found = {
        **dict.fromkeys(["éclair", "退款 zoË", "x\\y", "100%", one[:13]], (one,)),
        **dict.fromkeys(["crossing zebra", '"zebra cross"'], (two,)),
        **dict.fromkeys(['"crossing zebra"', "text", "choices", "_", ".*", "(["], ()),
    }
    assert {query: tuple(listed(site, view="all", q=query)) for query in found} == found
    assert listed(site, view="all", customer="Zoë", since="2020-01-01") == [one]
    for bad in ("view=x", "since=yesterday", "session=1"):
        assert site.api.get(f"inbox?{bad}").status_code == 400


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " \n=1", "\tx", "＝1"])
def test_a_cell_that_a_spreadsheet_would_run_is_made_text(text):
    assert cell(text) == "'" + text


def test_exports_hold_the_sessions_asked_for(site, bank):
    site.post("customers", name="=a/b", variables={"tier": "gold"})
    session = talk(site, "pay my bill", '=cmd|"x",\n你好', customer="=a/b")
    talk(site, "hello")
    raw = site.api.get("transcripts", params={"customer": "=a/b", "format": "csv"}).content
    rows = list(csv.DictReader(io.StringIO(raw.decode("utf-8-sig"), newline="")))
    assert raw.startswith(b"\xef\xbb\xbf") and {row["customer"] for row in rows} == {"'=a/b"}
    assert [row["text"] for row in rows[::2]] == ["pay my bill", '\'=cmd|"x",\n你好']
    whole = site.get("transcripts", customer="=a/b")
    assert whole["customers"] == [site.get("customers/=a/b")]
    assert [each["events"] for each in whole["sessions"]] == [site.events(session)]
    assert site.get("transcripts", q="nothing-like-it") == {"customers": [], "contacts": [], "sessions": []}


def test_changes_that_come_at_once_all_reach_the_customer(site, bank):
    def change(number):
        return site.api.patch("customers/ada", json={"variables": {f"v{number}": number}}).status_code

    talk(site, customer="ada")
    with ThreadPoolExecutor(20) as threads:
        assert set(threads.map(change, range(20))) == {200}
    assert len(site.get("customers/ada")["variables"]) == 20


def test_a_key_that_may_change_things_but_not_read_them_is_told_nothing_that_was_stored(site, bank):
    site.post("customers", name="ada", variables={"pin": "secret"})
    session = talk(site, "pay my bill", "a secret", customer="ada", variables={"own": "secret"})
    lesson = site.post("lessons", text="secret")["id"]
    writer = site.scoped("operate", "author")
    replies = [
        writer.patch("customers/ada", json={}),
        writer.patch("customers/ada", json={"variables": {"tier": "gold"}}),
        writer.post(f"sessions/{session}/resolve"),
        writer.patch(f"lessons/{lesson}", json={"active": False}),
    ]
    assert [reply.json() for reply in replies] == [
        {"name": "ada", "variables": {}},
        {"name": "ada", "variables": {"tier": "gold"}},
        {"id": session, "attention": ""},
        {"id": lesson, "active": False},
    ]
    assert site.post(f"sessions/{session}/resolve")["variables"].keys() == {"pin", "tier", "own"}


def test_admin_lists_searches_exports_and_erases(site, bank):
    session, admin = talk(site, MARKUP, customer=MARKUP), site.visitor("Operators")
    for path in ("session/", "session/?q=onerror", "customer/", f"session/{session}/delete/"):
        page = admin.get(f"/admin/journeys/{path}").text
        assert "&lt;img src=x" in page and "<img src=x" not in page, path
    assert session in admin.get(f"/admin/journeys/session/{session}/change/").headers["Location"]
    exported = admin.post(
        "/admin/journeys/session/", data={"action": "export_csv", "_selected_action": session}
    )
    assert session in exported.text
    customer = f"/admin/journeys/customer/{Customer.objects.get().pk}"
    assert "<img src=x" not in admin.get(f"{customer}/change/").raise_for_status().text
    assert site.visitor("Authors").post(f"{customer}/delete/", data={"post": "yes"}).status_code == 403
    assert admin.post(f"{customer}/delete/", data={"post": "yes"}).status_code == 302
    assert not Run.objects.exists() and not Customer.objects.exists()


def test_markup_stays_text_in_the_inbox_and_the_chat_page_and_an_operator_approves_and_erases(
    site, bank, service, provider, page
):
    bank["tools"][1]["approval"] = True
    bank["agents"][0]["name"] = MARKUP
    states(bank)[MARKUP] = states(bank).pop("confirm")
    states(bank)["ask"] |= {"next": MARKUP, "say": "Ask how much"}
    site.load(bank)
    site.use_model(provider)
    provider.script = lambda request: "chat" if understands(request) else f"model {MARKUP}"
    service.on("/balance", {"owed": MARKUP})
    session = talk(site, f"customer {MARKUP}", "pay my bill", "40", customer=MARKUP)

    for path in (f"/chat/sessions/{session}/", f"/inbox/?view=all&session={session}"):
        page.goto(path)
        for source in ("customer", "model"):
            expect(page.get_by_text(f"{source} {MARKUP}").filter(visible=True).first).to_be_visible()
        assert page.locator("img[src=x]").count() == 0
    expect(page.locator(".inbox-facts")).to_contain_text(f"payment › {MARKUP}")
    page.get_by_text("Called balance").click()
    expect(page.locator(".transcript pre")).to_contain_text("<script>throw Error()</script>")

    site.post(f"sessions/{session}/messages", choice="Yes")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".transcript")).to_contain_text("Paid, receipt R1.")
    page.get_by_role("button", name="Erase their data").click()
    page.get_by_role("button", name="Erase", exact=True).click()
    expect(page.get_by_text("There are no conversations yet.")).to_be_visible()
