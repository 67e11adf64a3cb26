"""Subtotals under names of their own, such as "Drinks" and "Food", which only the numbers give away."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

ENOUGH_EVIDENCE = 3
SMALL_COUNT = 15  # numbers up to this add up by chance all the time
LARGEST_GROUP = 1000  # so that a large table without subtotals is soon given up on


@dataclass
class Subtotals:
    places: list[int]
    evidence: int


def evidence_of(total: float, addends: int) -> int:
    """How unlikely a sum is to be chance. That 30 follows 10 and 20 shows little; digits and rows add to it."""
    if addends < 2:
        return 0
    digits = len(f"{abs(total):.2f}".replace(".", "").strip("0"))
    return digits + min(addends - 2, 2)


def possible_subtotals(numbers: Sequence[float]) -> Iterator[Subtotals]:
    """Each way to read the whole column as groups that all end, or all begin, with their sum."""
    for smallest_group in (2, 1):
        if found := _closing(numbers, smallest_group):
            yield found
        if found := _closing(numbers[::-1], smallest_group):
            yield Subtotals([len(numbers) - 1 - place for place in found.places], found.evidence)


def _closing(numbers: Sequence[float], smallest_group: int) -> Subtotals | None:
    found = Subtotals([], 0)
    count = 0
    running = 0.0
    for place, number in enumerate(numbers):
        if count >= smallest_group and _is_close(number, running):
            found.places.append(place)
            if abs(number) > SMALL_COUNT:
                found.evidence += evidence_of(number, count)
            count = 0
            running = 0.0
        elif count > LARGEST_GROUP:
            return None
        elif number:
            count += 1
            running += number
    # Groups of one row each are only pairs of equal numbers.
    if len(found.places) < 2 or sum(map(bool, numbers)) - count == 2 * len(found.places):
        return None
    grand_total = sum(numbers[place] for place in found.places)
    if count == 1 and _is_close(numbers[-1], grand_total):
        return Subtotals([*found.places, len(numbers) - 1], found.evidence + 2)
    return None if count else found


def _is_close(number: float, total: float) -> bool:
    return bool(number) and math.isclose(number, total, abs_tol=0.011)
