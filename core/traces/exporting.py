"""Handing finished spans to the OpenTelemetry SDK.

A run moves between workers and may last for days, so no span is held open. Each is made when its work has ended,
with ids that any worker can work out.
"""

import hashlib
import threading
from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator

FLUSH_SECONDS = 3
Attributes = dict[str, str | int | float | list[str] | None]


@dataclass(frozen=True)
class SpanId:
    """In hexadecimal."""

    trace: str
    span: str

    @classmethod
    def named(cls, name: str, parent: "SpanId | None" = None) -> "SpanId":
        digest = hashlib.sha256(name.encode()).hexdigest()
        return cls(parent.trace if parent else digest[:32], digest[32:48])


@dataclass
class Span:
    name: str
    id: SpanId
    parent: SpanId | None
    start: datetime
    end: datetime
    attributes: Attributes = field(default_factory=dict)
    is_client: bool = False
    error_type: str = ""
    error: str = ""


class GivenIds(IdGenerator, threading.local):
    """The SDK asks a generator for each span's ids. This one has been told them."""

    next: SpanId

    def generate_trace_id(self) -> int:
        return int(self.next.trace, 16)

    def generate_span_id(self) -> int:
        return int(self.next.span, 16)


class Exporter:
    """It has a provider of its own: with the global one, libraries would add spans with contents of their own."""

    def __init__(self) -> None:
        self.ids = GivenIds()
        ours = Resource.create({"service.name": "repertory", "service.version": settings.REPERTORY_VERSION})
        resource = ours.merge(OTELResourceDetector().detect())
        self.provider = TracerProvider(resource=resource, id_generator=self.ids)
        self.provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self.tracer = self.provider.get_tracer("repertory", settings.REPERTORY_VERSION)

    def export(self, span: Span) -> None:
        trace_id = int(span.id.trace, 16)
        # Every worker asks about the trace as if for its root, so a trace is kept whole or not at all.
        if not self.provider.sampler.should_sample(Context(), trace_id, span.name).decision.is_sampled():
            return
        self.ids.next = span.id
        made = self.tracer.start_span(
            span.name,
            _context_of(span.parent),
            kind=trace.SpanKind.CLIENT if span.is_client else trace.SpanKind.INTERNAL,
            attributes={name: value for name, value in span.attributes.items() if value not in (None, "")},
            start_time=_nanoseconds(span.start),
        )
        if span.error_type:
            made.set_attribute("error.type", span.error_type)
            made.set_status(trace.StatusCode.ERROR, span.error or None)
        made.end(_nanoseconds(span.end))

    def flush(self) -> None:
        """A collector that is away must not hold up an exit, and the SDK's own time limit does not work."""
        flushing = threading.Thread(target=self.provider.force_flush, name="repertory-traces", daemon=True)
        flushing.start()
        flushing.join(FLUSH_SECONDS)


def _context_of(parent: SpanId | None) -> Context:
    if parent is None:
        return Context()
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    known = trace.SpanContext(int(parent.trace, 16), int(parent.span, 16), False, sampled)
    return trace.set_span_in_context(trace.NonRecordingSpan(known), Context())


def _nanoseconds(time: datetime) -> int:
    return round(time.timestamp() * 1e6) * 1000
