from datetime import timedelta

import pytest
from django.utils import timezone

from core.runs import affinity
from core.runs.models import Run


@pytest.fixture
def passed_on(monkeypatch):
    """What a fleet's worker tells the others."""
    told = []
    monkeypatch.setattr("django.conf.settings.REPERTORY_EMBEDDED", False)
    monkeypatch.setattr(affinity.pubsub, "publish", lambda topic, message: told.append(message["wakeup"][1]))
    monkeypatch.setattr(affinity.courier, "send_in", lambda seconds, wakeup: None)
    return told


def due(kind="world"):
    return Run(kind=kind, generation=3, wake_at=timezone.now() - timedelta(milliseconds=1))


def test_a_world_is_left_to_its_last_worker_for_a_moment_and_then_taken(passed_on, monkeypatch):
    run = due()
    assert affinity.passes_on(run) and affinity.passes_on(run)
    assert passed_on == [str(run.id)]

    monkeypatch.setattr(affinity, "HEAD_START_SECONDS", 0)
    assert not affinity.passes_on(run)


def test_a_worker_keeps_a_world_until_another_has_taken_a_step_of_it(passed_on):
    affinity.claimed(run := due())
    assert not affinity.passes_on(run)

    run.generation += 1
    assert affinity.passes_on(run)
    assert not affinity.passes_on(due("session"))
