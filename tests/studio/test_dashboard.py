from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from core.runs.models import Run
from tests.support.chats import Chat


def test_a_run_that_waits_for_a_person_and_one_that_failed_stand_out_among_newer_ones(page, site, journey):
    for days, title in [(0, "Fresh"), (3, "Older"), (9, "Forgotten")]:
        run = Run.objects.create(kind="task", title=title, status="failed", error=f"{title} broke")
        Run.objects.filter(pk=run.pk).update(updated_at=timezone.now() - timedelta(days=days))
    Chat(site, "help", customer="Ada").say("I want to talk to a person")
    Run.objects.bulk_create(Run(kind="task", status="succeeded") for _ in range(50))
    page.set_viewport_size({"width": 375, "height": 600})
    page.goto("/")
    for words in ("1 run waits for a person", "1 run failed in the last 24 hours"):
        expect(page.get_by_role("link", name=words)).to_be_in_viewport()
    expect(page.locator("#waiting")).to_contain_text("Ada")
    expect(page.locator("#failed strong")).to_have_text(["Fresh", "Older"])
    expect(page.locator("#failed")).to_contain_text("Fresh broke")
