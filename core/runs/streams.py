"""Text on its way to browsers. It is never stored: the finished text is an event."""

import time
from collections.abc import Callable
from typing import Any

from core import pubsub


class Stream:
    """Each frame says: keep the first `at` characters of this stream, then add `text`."""

    def __init__(self, topic: str, name: str, meta: dict[str, Any]) -> None:
        self.topic = topic
        self.name = name
        self.meta = meta
        self.text = ""
        self.whole_at = time.monotonic()

    def write(self, piece: str) -> None:
        at = len(self.text)
        self.text += piece
        if time.monotonic() - self.whole_at > 1:  # lets a viewer who came late catch up
            at = 0
            self.whole_at = time.monotonic()
        self._send(at)

    def rewind(self, length: int = 0) -> None:
        """Take back what a failed attempt wrote."""
        if length < len(self.text):
            self.text = self.text[:length]
            self._send(length)

    def _send(self, at: int) -> None:
        frame = {"type": "token", "stream": self.name, "at": at, "text": self.text[at:], "meta": self.meta}
        pubsub.publish(self.topic, frame)


class Filtered(Stream):
    """Takes a model's text, and shows what `visible` makes of all of it so far."""

    def __init__(self, shown: Stream, visible: Callable[[str], str]) -> None:
        self.shown = shown
        self.visible = visible
        self.text = ""

    def write(self, piece: str) -> None:
        self.text += piece
        self._show()

    def rewind(self, length: int = 0) -> None:
        self.text = self.text[:length]
        self._show()

    def _show(self) -> None:
        whole = self.visible(self.text)
        if not whole.startswith(self.shown.text):
            self.shown.rewind()
        if fresh := whole[len(self.shown.text) :]:
            self.shown.write(fresh)
