"""Cutting sections into passages, and passages into the windows that are embedded.

A passage is what is found and shown: long enough to hold a whole answer. An embedding model reads
only a few hundred tokens well, so a passage has a vector for each window of it, and its best one counts.
"""

import math
import re
import zlib
from collections.abc import Iterator

PASSAGE_BYTES = 3000  # of UTF-8, which follows the number of tokens across scripts better than characters do
WINDOW_BYTES = 900
BREAKS = [
    re.compile(rb"\n\n+"),
    re.compile(r"\n|[.!?] |。|！|？".encode()),
    re.compile(r" |，".encode()),
    re.compile(rb"(?=[^\x80-\xbf])"),  # between any two characters
]
TABLE_HEAD = re.compile(rb"^\|.*\n\|?(?: ?:?-+:? ?\|)+\n", re.MULTILINE)


def split_passages(text: str) -> Iterator[str]:
    """A table that is cut has its header again in each piece."""
    data = text.encode()
    start = 0
    head = b""
    while start < len(data):
        end = len(data)
        if end - start > PASSAGE_BYTES:
            end = _steady_break(data, start + PASSAGE_BYTES // 2, start + PASSAGE_BYTES)
        piece = data[start:end].strip()
        if piece.startswith(b"|") and not TABLE_HEAD.match(piece):
            piece = head + piece
        head = next((found for found in reversed(TABLE_HEAD.findall(piece)) if len(found) < 600), b"")
        if piece:
            yield piece.decode()
        start = end


def _steady_break(data: bytes, low: int, high: int) -> int:
    """Chosen by the text around it and not by counting, so that an edit moves few of the later cuts."""
    places = _breaks(data, low, high)
    in_table = [place for place in places if data[place - 2 : place + 1] == b"|\n|"]
    return min(in_table or places, key=lambda place: zlib.crc32(data[place : place + 60]))


def _breaks(data: bytes, low: int, high: int) -> list[int]:
    """The places of the best kind that the stretch has."""
    for pattern in BREAKS:
        if places := [found.end() for found in pattern.finditer(data, low, high)]:
            return places
    return [high]


def split_windows(text: str) -> list[tuple[int, int]]:
    """Where each window starts and ends, in characters. They are of about one size."""
    data = text.encode()
    cuts = [0]
    while (left := len(data) - cuts[-1]) > WINDOW_BYTES:
        aim = cuts[-1] + left // math.ceil(left / WINDOW_BYTES)
        places = _breaks(data, aim - WINDOW_BYTES // 5, min(aim + WINDOW_BYTES // 5, cuts[-1] + WINDOW_BYTES))
        cuts.append(min(places, key=lambda place: abs(place - aim)))
    offsets = [len(data[:cut].decode()) for cut in cuts]
    return list(zip(offsets, [*offsets[1:], len(text)], strict=True))
