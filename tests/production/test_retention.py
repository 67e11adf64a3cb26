from datetime import timedelta

import pytest
from django.utils import timezone

from core.access.models import Receipt
from core.operations import retention
from core.runs.models import Call, Event, Question, Run

LONG_AGO = timezone.now() - timedelta(days=40)


def old_run(**fields):
    run = Run.objects.create(**{"kind": "trial", "updated_at": LONG_AGO, **fields})
    Event.objects.create(run=run, offset=0, kind="message", source="agent")
    Call.objects.create(run=run, key="one", kind="model")
    return run


def test_old_runs_go_with_their_children_and_whatever_still_matters_stays(site, settings):
    ended, silent = old_run(status="succeeded"), old_run(status="waiting", kind="session")
    old_run(status="succeeded", parent=ended)
    asking, paused = old_run(status="waiting", kind="session"), old_run(status="paused")
    Question.objects.create(id=asking.id, run=asking, kind="approval")
    recent = old_run(status="failed", updated_at=timezone.now())
    kept = [asking, paused, recent, old_run(status="succeeded", parent=paused), old_run(status="waiting")]

    retention.tidy()
    assert Run.objects.count() == 8, "nothing goes unless a retention is set"
    settings.REPERTORY_RETENTION_DAYS = 30
    retention.tidy()

    assert set(Run.objects.all()) == set(kept)
    assert Event.objects.count() == Call.objects.count() == len(kept)
    assert site.api.get(f"runs/{silent.id}").status_code == 404


@pytest.mark.parametrize(("days", "kept"), [(6, True), (8, False)])
def test_an_idempotency_key_is_remembered_for_a_week(site, days, kept):
    Receipt.objects.create(key="k", request="r", created_at=timezone.now() - timedelta(days=days))

    retention.tidy()

    assert Receipt.objects.exists() == kept
