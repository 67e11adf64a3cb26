"""Who stands where, for finding a character's neighbours at the same cost however crowded the place is.

A set of people is an integer with a bit for each. The highest bit is the first id.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import attrgetter, or_

from world.rules.character import Character


class Group:
    """Some of the people, in order of id, so that the order survives a save. Nobody is looked up until asked for."""

    def __init__(self, everyone: list[Character], bits: int) -> None:
        self.everyone = everyone
        self.bits = bits

    def __bool__(self) -> bool:
        return self.bits != 0

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __sub__(self, others: "Group") -> "Group":
        return Group(self.everyone, self.bits & ~others.bits)

    def __iter__(self) -> Iterator[Character]:
        bits = self.bits
        while bits:
            number = bits.bit_length() - 1
            yield self.everyone[number]
            bits ^= 1 << number

    def __getitem__(self, position: int) -> Character:
        """Keeps the half of the bits that holds the position, until one bit is left."""
        bits = self.bits
        number = 0
        while bits > 1:
            half = bits.bit_length() // 2
            upper = bits >> half
            count = upper.bit_count()
            if position < count:
                bits = upper
                number += half
            else:
                bits ^= upper << half
                position -= count
        if position or not bits:
            raise IndexError("the group has nobody at that position")
        return self.everyone[number]


class Axis:
    """Where everyone is from west to east, or from north to south."""

    def __init__(self, length: int, places: Iterable[int]) -> None:
        at = [0] * length
        for number, place in enumerate(places):
            at[place] |= 1 << number
        self.up_to = list(accumulate(at, or_))  # for each place, everyone at it or before it

    def within(self, place: int, radius: int) -> int:
        bits = self.up_to[min(place + radius, len(self.up_to) - 1)]
        if place > radius:
            bits ^= self.up_to[place - radius - 1]
        return bits


class Grid:
    def __init__(self, width: int, height: int, people: Iterable[Character]) -> None:
        self.people = sorted(people, key=attrgetter("id"), reverse=True)
        self.numbers = {person.id: number for number, person in enumerate(self.people)}
        self.across = Axis(width, (person.x for person in self.people))
        self.down = Axis(height, (person.y for person in self.people))
        self.up_and_about = sum(1 << number for number, person in enumerate(self.people) if not person.busy)

    def step(self, person: Character, dx: int, dy: int) -> None:
        """A step crosses one boundary on each axis at most."""
        bit = 1 << self.numbers[person.id]
        if dx:
            self.across.up_to[person.x if dx > 0 else person.x - 1] ^= bit
        if dy:
            self.down.up_to[person.y if dy > 0 else person.y - 1] ^= bit

    def toggle_rest(self, person: Character) -> None:
        self.up_and_about ^= 1 << self.numbers[person.id]

    def near(self, person: Character, radius: int, resting: bool) -> Group:
        bits = self.across.within(person.x, radius) & self.down.within(person.y, radius)
        bits ^= 1 << self.numbers[person.id]
        if not resting:
            bits &= self.up_and_about
        return Group(self.people, bits)
