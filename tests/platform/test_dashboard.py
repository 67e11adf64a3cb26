from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from core.dashboard import rollup
from core.dashboard.previews import preview
from core.runs import tallies
from core.runs.models import Call, Run, Tally


def called(subject, model, hours_ago=0, **fields):
    run = Run.objects.create(kind="team", subject=subject, status="succeeded")
    values = {"status": "succeeded", "prompt_tokens": 90, "completion_tokens": 10, "seconds": 1} | fields
    Call.objects.create(
        run=run, kind="model", name=model, created_at=timezone.now() - timedelta(hours=hours_ago), **values
    )


def figures(spending, by, *names):
    return {each["name"]: tuple(each[name] for name in names) for each in spending[by]}


def test_spend_is_the_same_before_and_after_calls_are_added_up(site):
    called("poets", "big", cost=0.5, seconds=3)
    called("poets", "small", cost=0.25)
    rollup.count_until(rollup.last_call())
    called("poets", "big", cost=0.5)
    called("coders", "free", hours_ago=5)
    called("coders", "free", status="failed", seconds=60)
    called("coders", "big", hours_ago=72, cost=4)
    for _ in range(2):
        day = site.get("dashboard")["spending"]
        assert figures(day, "by_model", "calls", "cost", "latency") == {
            "big": (2, 1, 2),
            "small": (1, 0.25, 1),
            "free": (2, None, 1),
        }
        assert figures(day, "by_agent", "tokens", "failures") == {"poets": (300, 0), "coders": (200, 1)}
        assert sum(point["calls"] for point in day["by_agent"][1]["points"][:-3]) == 1
        assert site.get("dashboard", days=7)["spending"]["total"]["cost"] == 5.25
        rollup.count_until(rollup.last_call())
    assert site.api.get("dashboard?days=2").status_code == 400


def test_small_spenders_are_shown_together(site):
    for number in range(9):
        called(f"team{number}", "big", cost=number)
    series = site.get("dashboard")["spending"]["by_agent"]
    assert [(each["name"], each["cost"]) for each in series[-2:]] == [("team4", 4), ("4 others", 6)]


def test_it_gives_the_share_of_decisions_made_without_the_model(site):
    tallies.flush()  # what earlier tests counted
    Tally.objects.all().delete()
    for rung, count in (("rules", 5), ("matching", 1), ("model", 2)):
        tallies.add(f"decision.{rung}", "weather", count)
    tallies.flush()
    assert site.get("dashboard")["decisions"]["without_model"] == 0.75


def test_a_provider_is_judged_by_its_latest_calls(site, provider):
    site.use_model(provider, "big")
    assert site.get("dashboard")["models"][0]["state"] == "idle"
    called("poets", "big", status="failed", fault="auth", error="Check the API key.")
    assert (
        site.get("dashboard")["models"][0].items()
        >= {"state": "failing", "error": "Check the API key."}.items()
    )
    called("poets", "big")
    assert site.get("dashboard")["models"][0]["state"] == "ok"


def test_the_page_leads_a_new_user_in_and_then_to_what_waits(site, start, page):
    page.goto("/")
    expect(page.get_by_text("Nothing has run yet.")).to_be_visible()
    expect(page.locator("#health")).to_contain_text("threads busy")
    for link in page.locator(".d-way").all():
        assert site.visitor().get(link.get_attribute("href"), follow_redirects=True).status_code == 200
    called("poets", "big", cost=0.5)
    run = start(lambda step: step.succeed(step.ask("go", "approval", "Ship <b>it</b>?")))
    site.question(run)
    page.get_by_role("button", name="By model").click()
    expect(page.locator("#spending canvas")).to_have_count(2)
    page.locator("#waiting").get_by_text("Ship <b>it</b>?").click()
    page.get_by_role("button", name="Approve").click()
    site.wait(run, "succeeded")


@pytest.mark.parametrize(
    ("question", "line"),
    [
        (
            "Publish this?\n\n# Cars\n\n- **Less** `noise`\n- [More](https://x.example)",
            "Publish this? · Cars · Less noise · More",
        ),
        ("Run this?\n```python\nx = 1\n```", "Run this? · x = 1"),
        ("Is 2*3*4 in __init__.py, <b>C:\\*.txt</b>?", "Is 2*3*4 in __init__.py, <b>C:\\*.txt</b>?"),
        ("**" + "a" * 300 + "**", "a" * 199 + "…"),
    ],
)
def test_a_waiting_question_is_shown_without_its_markdown(question, line):
    assert preview(question) == line
