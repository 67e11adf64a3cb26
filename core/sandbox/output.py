"""Keeping a bounded part of a stream that may be endless."""

from core.jsonutil import clean_text


class Output:
    """The start and the end of what a command wrote. The end is the longer part, since errors come last."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.kept = bytearray()
        self.dropped = 0

    def add(self, chunk: bytes) -> None:
        self.kept += chunk
        excess = len(self.kept) - self.limit
        if excess > 0:
            cut = self.limit // 4
            del self.kept[cut : cut + excess]
            self.dropped += excess

    def text(self) -> str:
        shown = bytearray(self.kept)
        if self.dropped:
            cut = self.limit // 4
            shown[cut:cut] = f"\n[… {self.dropped:,} bytes left out …]\n".encode()
        return clean_text(shown.decode(errors="replace"))
