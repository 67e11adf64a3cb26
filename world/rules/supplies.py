"""Which tiles have something left to gather, for finding the nearest without looking at each."""

from collections import defaultdict
from functools import lru_cache

FARTHEST_LOOK = 12


class Supplies:
    """For each resource's letter, an integer with a bit for each tile, row by row.

    Empty margins, as wide as anyone looks, keep a look from running off the map or into the next row.
    """

    def __init__(self, width: int, kinds: str, amounts: list[int]) -> None:
        self.width = width
        self.row_bits = width + 2 * FARTHEST_LOOK
        self.squares = _squares(self.row_bits)
        self.tiles: dict[str, int] = defaultdict(int)
        for y, start in enumerate(range(0, len(kinds), width)):
            row: dict[str, int] = defaultdict(int)
            for x, amount in enumerate(amounts[start : start + width]):
                if amount:
                    row[kinds[start + x]] |= 1 << x
            for letter, bits in row.items():
                self.tiles[letter] |= bits << self._bit(0, y)

    def _bit(self, x: int, y: int) -> int:
        return (y + FARTHEST_LOOK) * self.row_bits + x + FARTHEST_LOOK

    def remove(self, letter: str, x: int, y: int) -> None:
        self.tiles[letter] ^= 1 << self._bit(x, y)

    def nearest(self, letter: str, x: int, y: int, radius: int) -> int | None:
        """The index of the closest tile in sight that has some; of equals, the first on the map.

        The radius is `FARTHEST_LOOK` at most.
        """
        view = self.tiles[letter] >> (y * self.row_bits + x)  # as if the one who looks stood at (0, 0)
        if not view & self.squares[radius]:
            return None
        for square in self.squares:
            if found := view & square:
                break
        lowest_bit = (found & -found).bit_length() - 1
        down, across = divmod(lowest_bit, self.row_bits)
        return (y + down - FARTHEST_LOOK) * self.width + x + across - FARTHEST_LOOK


@lru_cache(maxsize=32)
def _squares(row_bits: int) -> list[int]:
    """For each radius, the tiles within it of (0, 0)."""
    squares = []
    for radius in range(FARTHEST_LOOK + 1):
        span = range(FARTHEST_LOOK - radius, FARTHEST_LOOK + radius + 1)
        squares.append(sum(1 << (y * row_bits + x) for y in span for x in span))
    return squares
