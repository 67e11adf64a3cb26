"""Which slot each value in a message belongs to."""

from collections.abc import Sequence

from journeys.rules.fields.checks import family_of, fitting
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.message import Message
from journeys.rules.fields.neighbours import Neighbours
from journeys.rules.fields.places import Place
from journeys.rules.fields.records import Slot, Span

Rivals = dict[str, Span]


class Owners:
    def __init__(self, message: Message, slots: Sequence[Slot], places: list[Place], asked: str) -> None:
        self.message = message
        self.slots = {slot.name: slot for slot in slots}
        self.cues = {slot.name: cues_of(slot, message.locale) for slot in slots}
        self.given = {slot.name for slot in slots if slot.value is not None}
        self.places = places
        self.asked = asked
        self.is_changing = bool(message.find("changing"))

    def assign(self, familiar: frozenset[str]) -> dict[str, list[Span]]:
        places = [place._replace(rivals=self._standing(place, familiar)) for place in self.places]
        places = [place for place in places if place.rivals]
        pointed = [self._pointed_at(place, list(place.rivals)) for place in places]
        strong = {name for place in places for name, span in place.rivals.items() if not span.weak}
        taken: dict[str, list[Span]] = {}
        owner = ""
        for place, named in zip(places, pointed, strict=True):
            rivals = {name: span for name, span in place.rivals.items() if not (span.weak and name in strong)}
            if named in rivals:
                owner = named
                sure = True
            elif owner in rivals and self.message.has(place.start - 1, "and", "or"):
                sure = len(rivals) == 1
            else:
                free = {name: span for name, span in rivals.items() if name not in pointed} or rivals
                is_lone = sum(not other.rivals.keys().isdisjoint(free) for other in places) == 1
                owner, sure = self._likely_owner(place, free, is_lone)
            if owner:
                sure = sure and rivals[owner].sure and not self._leads_elsewhere(place, owner)
                taken.setdefault(owner, []).append(rivals[owner]._replace(sure=sure))
        return taken

    def _standing(self, place: Place, familiar: frozenset[str]) -> Rivals:
        standing = {}
        for name, span in place.rivals.items():
            slot = self.slots[name]
            if self.message.has(place.start - 1, f"{family_of(slot)}_sign"):  # "at 7"
                span = span._replace(weak=False)
            is_expected = name == self.asked or (self.message.is_correcting and name in self.given)
            is_wanted = is_expected or not span.weak or self._pointed_at(place, [name])
            allowed = Neighbours(self.message, slot, self.places, familiar).allow(place, span)
            if is_wanted and allowed:
                standing[name] = allowed
        return standing

    def _way_to(self, place: Place) -> int:
        """The word that leads to a place: the "to" of "to the airport"."""
        way = self.message.skip(place.start - 1, {"article", "date_sign", "time_sign"}, -1)
        return max([way, *(index for index in self.message.find("from", "to") if index < place.start)])

    def _leads_elsewhere(self, place: Place, name: str) -> bool:
        opposite = {"from": "to", "to": "from"}.get(self.cues[name].direction, "")
        return self.message.has(self._way_to(place), opposite) and not self.is_changing

    def _pointed_at(self, place: Place, names: list[str]) -> str:
        """The one slot that a word beside a place is about, if there is one."""
        message = self.message
        way = self._way_to(place)
        heading = [name for name in names if message.has(way, self.cues[name].direction)]
        if len(heading) == 1 and not self.is_changing:
            return heading[0]
        if message.word(way) == ":":
            way -= 1
        beside = [message.skip(way, {"is", "to", "small", "carrier", "changing"}, -1)]
        if place.is_number:
            beside = [place.stop - 1, message.skip(place.stop, {"counter"}), *beside]
        for word in map(message.word, beside):
            closeness = {name: self.cues[name].closeness(word) for name in names}
            closest = [name for name in names if closeness[name] == max(closeness.values())]
            if len(closest) == 1 and closeness[closest[0]]:
                return closest[0]
        return ""

    def _likely_owner(self, place: Place, rivals: Rivals, is_lone: bool) -> tuple[str, bool]:
        """The slot for a value that no word assigns, if any, and whether that is sure."""
        is_correcting = self.message.is_correcting
        if len(rivals) == 1:
            [(name, span)] = rivals.items()
            # A bare number that answers another question may be anything, such as a place in its list.
            is_bare = family_of(self.slots[name]) == "number" and not span.unit and len(self.places) == 1
            is_stray = is_bare and self.asked and not is_correcting
            return name, name == self.asked or (len(place.rivals) == 1 and not is_stray)
        today = self.message.locale.today
        able = [name for name, span in rivals.items() if fitting(self.slots[name], span.values, today)]
        corrected = [name for name in able if name in self.given and is_correcting]
        likeliest = [name for name in corrected if not rivals[name].weak] or corrected
        if len(likeliest) == 1 and (self.is_changing or self.asked not in able):
            # "Make it 8" is no date, but it may well be a time.
            doubts = {self.asked, *(name for name in corrected if family_of(self.slots[name]) == "time")}
            return likeliest[0], doubts.intersection(able) <= set(likeliest)
        if self.asked in rivals:
            return self.asked, is_lone and not corrected and family_of(self.slots[self.asked]) != "name"
        unset = [name for name in able if name not in self.given]
        if len(unset) == 1 and not is_correcting:
            return unset[0], False
        return "", False
