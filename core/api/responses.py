"""Replies that are not one JSON value: server-sent events and files."""

from collections.abc import AsyncIterator

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

EVENT_STREAM = "text/event-stream"


def event_stream(frames: AsyncIterator[str]) -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}  # or a proxy holds frames back
    return StreamingHttpResponse(frames, content_type=EVENT_STREAM, headers=headers)


def download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(as_attachment=True, filename=name),
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)
