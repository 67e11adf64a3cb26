"""Who stands on each tile, for finding a character's neighbours without looking at everyone."""

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

from world.rules.character import Character


class Grid:
    """Tiles hold numbers, not characters: in a crowd, sorting those is several times as fast."""

    def __init__(self, width: int, height: int, people: Iterable[Character]) -> None:
        self.people = sorted(people, key=attrgetter("id"))
        self.numbers = {person.id: number for number, person in enumerate(self.people)}
        self.rows: list[list[list[int]]] = [[[] for _ in range(width)] for _ in range(height)]
        for number, person in enumerate(self.people):
            self.rows[person.y][person.x].append(number)

    def move(self, person: Character, x: int, y: int) -> None:
        number = self.numbers[person.id]
        self.rows[person.y][person.x].remove(number)
        self.rows[y][x].append(number)

    def near(self, person: Character, radius: int) -> list[Character]:
        """Everyone else within the radius, in order of id, so that the order survives a save."""
        columns = slice(max(0, person.x - radius), person.x + radius + 1)
        tiles = []
        for row in self.rows[max(0, person.y - radius) : person.y + radius + 1]:
            tiles += row[columns]
        numbers = sorted(chain.from_iterable(filter(None, tiles)))
        numbers.remove(self.numbers[person.id])
        people = self.people
        return [people[number] for number in numbers]
