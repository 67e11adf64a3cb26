"""Timing a customer's silence with the run's `wake_at`, so that no worker waits and a restart loses nothing.

A mark is a length of silence at which something may happen, such as an `after` transition.
"""

import time
import uuid
from datetime import UTC, datetime

from django.utils import timezone

from core.runs.context import Step
from core.runs.models import Run
from journeys.publishing import load_release
from journeys.rules.flow import timers
from journeys.rules.state import Conversation, Silence


def local_time(conversation: Conversation, moment: datetime) -> str:
    text = timezone.localtime(moment).isoformat()
    if day := conversation.pretended_day:
        return day + text[len(day) :]
    return text


def _now(step: Step) -> float:
    return step.observe("now", time.time)


def _passed(conversation: Conversation) -> float:
    silence = conversation.current_silence
    return silence.passed if silence else 0


def next_mark(run: Run, conversation: Conversation) -> float | None:
    """How long the silence must have lasted for the next thing to happen."""
    passed = _passed(conversation)
    marks = timers.marks(load_release(run.definition_id), conversation)
    return next((mark for mark in marks if mark > passed), None)


def left_until_next_mark(run: Run, conversation: Conversation) -> float | None:
    mark = next_mark(run, conversation)
    return mark and mark - _passed(conversation)


def schedule_wake_up(step: Step, conversation: Conversation) -> None:
    """Ask to be woken at the next mark. A rehearsal's time passes only when it says so."""
    mark = next_mark(step.run, conversation)
    if mark is None:
        return
    silence = conversation.current_silence or Silence(began_with=conversation.last_word, since=_now(step))
    conversation.silence = silence
    if not conversation.rehearsal:
        step.wake_in(max(silence.since + mark - time.time(), 0), idle=True)


def queue_due_timer(step: Step, conversation: Conversation) -> None:
    """Queue the turn of a mark that has been reached.

    It is taken in the next step. Were it taken in this one and cut off by a crash, a message that came
    meanwhile would take its place, and a tool that it had called would go unrecorded.
    """
    silence = conversation.silence
    mark = next_mark(step.run, conversation)
    if silence is None or mark is None or conversation.rehearsal or _now(step) < silence.since + mark:
        return
    # Not from the run's id, since a fork looks for the turn's calls in its source's journal.
    id = uuid.uuid5(uuid.NAMESPACE_OID, f"silence/{silence.since}/{conversation.replies}/{mark}")
    at = local_time(conversation, datetime.fromtimestamp(_now(step), UTC))
    conversation.backlog.append({"id": str(id), "at": at, "text": "", "silence": mark - silence.passed})


def add_silence(step: Step, conversation: Conversation, seconds: float) -> list[float]:
    """Count so much more silence, and return the marks within it."""
    silence = conversation.current_silence
    if silence is None:
        return []
    marks = timers.marks(load_release(step.run.definition_id), conversation)
    before = silence.passed
    silence.passed = round(before + seconds, 3)
    return [mark for mark in marks if before < mark <= silence.passed]
