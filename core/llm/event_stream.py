"""Reading server-sent events."""

from codecs import BOM_UTF8

from core.llm.faults import Fault

MAX_EVENT_BYTES = 16_000_000  # the longest reply that is accepted fits, with every character escaped


class EventReader:
    """Takes a stream's bytes, however they are split, and gives the data of each event that has any."""

    def __init__(self) -> None:
        self.partial_line = bytearray()
        self.data = bytearray()
        self.is_at_start = True
        self.is_after_cr = False

    def feed(self, piece: bytes) -> list[bytearray]:
        """The events that this piece completes. Raises `Fault` if one grows too large."""
        events = []
        for line in self._lines(piece):
            if line.startswith(b"data:"):
                self.data += line[5:] + b"\n"
            elif not line:
                if data := self.data.strip():
                    events.append(data)
                self.data.clear()
        if len(self.partial_line) + len(self.data) > MAX_EVENT_BYTES:
            raise Fault("request", f"An event in the provider's reply passed {MAX_EVENT_BYTES:,} bytes.")
        return events

    def finish(self) -> list[bytearray]:
        """The last event, if no blank line followed it."""
        return self.feed(b"\r\r")

    def _lines(self, piece: bytes) -> list[bytes]:
        completes_crlf = self.is_after_cr and piece.startswith(b"\n")
        self.is_after_cr = piece.endswith(b"\r")
        if completes_crlf:
            piece = piece[1:]
        end = max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1
        if not end:
            self.partial_line += piece
            return []
        whole = bytes(self.partial_line) + piece[:end]
        self.partial_line[:] = piece[end:]
        if self.is_at_start:
            self.is_at_start = False
            whole = whole.removeprefix(BOM_UTF8)
        return whole.splitlines()
