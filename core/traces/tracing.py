"""Exports spans on the engine's signals. Spans are made after the commit, so a fault in one costs a run nothing."""

import os
from typing import Any

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import Signal

from core.runs import engine, status, worker
from core.runs.context import Step
from core.runs.models import Call, Run
from core.traces import content, spans
from core.traces.exporting import Exporter
from core.traces.models import Origin

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


class Tracing:
    def __init__(self) -> None:
        self.exporter = Exporter()
        self.with_text = os.environ.get(CAPTURE, "").strip().lower() in (
            "true",
            "span_only",
            "span_and_event",
        )
        self.receivers: list[tuple[Signal, Any, Any]] = [
            (post_save, self.on_run_saved, Run),
            (post_save, self.on_call_saved, Call),
            (engine.stepped, self.on_step, None),
            (status.changed, self.on_change, None),
            (worker.stopped, self.on_stop, None),
        ]

    def connect(self) -> None:
        for signal, receiver, sender in self.receivers:
            signal.connect(receiver, sender, weak=False)

    def on_run_saved(self, instance: Run, created: bool, **_: Any) -> None:
        if created and instance.parent and (origin := spans.current_span(instance.parent)):
            Origin.objects.create(run=instance, trace=origin.trace, span=origin.span)

    def on_call_saved(self, instance: Call, update_fields: Any, **_: Any) -> None:
        call = instance
        if call.kind == "value" or call.status == Call.Outcome.STARTED or update_fields:
            return

        def export() -> None:
            span = spans.of_call(call)
            if self.with_text:
                span.attributes |= content.of_call(call)
                span.error = call.error
            self.exporter.export(span)

        transaction.on_commit(export, robust=True)

    def on_step(self, step: Step, **_: Any) -> None:
        if not (spans.is_conversation(step.run) and (step.events or step.calls)):
            return
        number = step.run.step_count

        def export() -> None:
            span = spans.of_turn(step, number)
            if self.with_text:
                span.attributes |= content.of_turn(step.events)
                span.error = spans.error_in(step)
            self.exporter.export(span)

        step.after(export)

    def on_change(self, run: Run, **_: Any) -> None:
        if not run.finished or spans.is_conversation(run) or spans.is_endless(run):
            return

        def export() -> None:
            span = spans.of_run(run)
            if self.with_text:
                span.attributes |= content.of_run(run)
                span.error = run.error
            self.exporter.export(span)

        transaction.on_commit(export, robust=True)

    def on_stop(self, **_: Any) -> None:
        self.exporter.flush()
