"""Ratings, what an operator is told, and how conversations ended."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from core.runs.models import Run
from tests.inbox.support import MARKUP, states, talk
from tests.support import browsers
from tests.support.scripted import Answer
from tests.support.waiting import eventually

PAYING = ("pay my bill", "40", ["Yes"])
PERSON = "I want to talk to a person"
OUTCOMES = ("resolved", "handed_off", "abandoned", "ongoing")


def outcomes(figures):
    return [figures[name] for name in OUTCOMES]


def test_a_rating_is_checked_replaced_exported_and_given_only_for_ones_own_session(site, bank):
    session = talk(site, "hello")
    path = f"sessions/{session}/rating"
    for body in ({}, {"score": 0}, {"score": 6}, {"score": 4.5}, {"score": True}):
        assert site.api.post(path, json=body).status_code == 400, body
    assert site.api.post(path, json={"score": 3, "comment": "x" * 2001}).status_code == 400
    assert site.scoped("chat").post(path, json={"score": 1}).status_code in (403, 404)
    site.post(path, score=2)
    site.post(f"runs/{session}/cancel")
    rating = {"score": 5, "comment": "Quick."}
    assert (
        site.post(path, score=5, comment=" Quick.\n") == site.get(f"sessions/{session}")["rating"] == rating
    )
    assert site.get("transcripts")["sessions"][0]["rating"] == rating


def test_an_operator_gets_a_summary_the_fields_and_the_tools(site, bank):
    entry = site.get(f"inbox/{talk(site, *PAYING, 'pay my bill', '7', PERSON)}")
    assert entry["summary"].splitlines() == [
        "They began with: “pay my bill”",
        "Finished: Pay a bill.",
        "Open: Pay a bill. The agent had asked: “Pay 7?”",
        "Why a person was called: The customer asked for a person.",
    ]
    assert (entry["fields"], entry["present"]) == ({"amount": 7}, None)
    assert [(each["name"], each["arguments"]) for each in entry["tools"]] == [
        ("balance", {}),
        ("pay", {"amount": 40}),
        ("balance", {}),
    ]


def test_insights_count_outcomes_ratings_and_cost_for_each_version(site, bank):
    assert site.get("insights") == {"days": 30, "agents": []}
    talk(site)
    paid = talk(site, *PAYING)
    talk(site, PERSON, "never mind", *PAYING)
    talk(site, PERSON)
    left = talk(site, "pay my bill")
    site.wait(left, "waiting")
    Run.objects.filter(id=left).update(updated_at=timezone.now() - timedelta(hours=1))
    Run.objects.filter(id=paid).update(priced_cost=0.2, total_tokens=100)
    site.post(f"sessions/{paid}/rating", score=5)
    site.post(f"sessions/{left}/rating", score=2, comment="Slow.")

    states(bank)["ask"]["next"] = ["confirm", {"to": "end", "after": "0.1s"}]
    site.load(bank)
    timed_out = talk(site, "pay my bill")
    eventually(lambda: site.events(timed_out, "journey_end"))
    site.post(f"runs/{timed_out}/fork", offset=0)

    (agent,) = site.get("insights", days=7)["agents"]
    new, old = agent["versions"]
    assert (outcomes(old), old["rating"], old["cost_per_conversation"]) == ([2, 1, 1, 0], 3.5, 0.05)
    assert (outcomes(new), new["rating"], new["changed"]) == ([0, 0, 0, 1], None, ["payment"])
    assert (outcomes(agent), agent["ratings"]) == ([2, 1, 1, 1], [0, 1, 0, 0, 1])
    assert [sum(day[name] for day in agent["days"]) for name in OUTCOMES] == outcomes(agent)
    assert agent["comments"] == [{"session": left, "score": 2, "comment": "Slow."}]
    assert site.api.get("insights?days=0").status_code == 400


def test_a_visitor_waits_is_seen_to_be_there_and_rates_and_insights_draw_it(
    site, bank, service, page, browser
):
    bank["agents"][0]["widget"] = {"origins": service.url}
    site.load(bank)
    tag = f'<script src="{site.url}/static/widget/widget.js" data-agent="bank" data-open></script>'
    service.on("/shop", Answer(f"<!doctype html>{tag}", headers={"Content-Type": "text/html"}))
    with browsers.open_page(browser, service.url) as visitor:

        def write(text):
            visitor.get_by_label("Write a message").fill(text)
            visitor.keyboard.press("Enter")

        visitor.goto("/shop")
        write(PERSON)
        expect(visitor.get_by_text("Waiting for a person…")).to_be_visible()
        page.goto("/inbox/")
        page.locator(".inbox-row").filter(has_text="still here").click()
        expect(page.locator(".inbox-facts")).to_contain_text("Why a person was called")
        write("anyone?")
        visitor.get_by_role("button", name="Stop waiting").click()
        expect(page.get_by_text("They stopped waiting for a person")).to_be_visible()

        for text in ("pay my bill", "40"):
            write(text)
        visitor.get_by_role("button", name="Yes").click()
        visitor.get_by_role("button", name="4 of 5").click()
        visitor.get_by_label("Anything to add?").fill(MARKUP)
        visitor.keyboard.press("Enter")
        expect(visitor.get_by_text("Thank you for your rating.")).to_be_visible()
        write(PERSON)
        expect(page.locator(".inbox-row")).to_contain_text("still here")
    expect(page.locator(".inbox-row")).to_contain_text("has left")

    page.goto("/insights/")
    expect(page.locator(".outcomes-bar")).to_have_accessible_name(
        "Resolved without a person: 0, Handed off: 1, Abandoned: 0, Still going: 0"
    )
    expect(page.locator(".outcomes-comment")).to_contain_text(MARKUP)
