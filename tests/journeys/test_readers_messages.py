"""Messages that give, correct or deny the values of several fields."""

import random
from dataclasses import replace
from datetime import date

import pytest

from journeys.rules.definition.schema import Field
from journeys.rules.fields import Locale, Option, Slot, read_message, vocabulary
from journeys.rules.language.files import LANGUAGES

ENGLISH = Locale(("en",), "", date(2030, 1, 7))
CITIES = Field(choices=["Paris", "Rome", "Oslo"])
TRIP = [Slot("leaving", CITIES, "Where from?"), Slot("going", CITIES, "Where to?")]
SHOP = [
    Slot("product", Field(choices={"T-shirt": ["tee"], "hoodie": [], "cap": ["hat"]})),
    Slot("size", Field(choices={"small": ["S"], "medium": ["M"], "large": ["L"]})),
    Slot("quantity", Field(type="integer", description="how many", min=1, max=20)),
    Slot("email", Field(type="email", description="where the receipt goes")),
    Slot("address", Field(suggestions=["Alice", "Bob"])),
]
ORDER = {"product": "cap", "size": "large", "quantity": 2, "email": "a@example.com", "address": "Elm Road"}
ORDERED = [replace(slot, value=ORDER[slot.name]) for slot in SHOP]
TABLE = [
    Slot("guests", Field(type="integer", description="how many people")),
    Slot("day", Field(type="date")),
    Slot("time", Field(type="time")),
    Slot("name", Field(type="name")),
]
EXAMPLES = vocabulary(
    "I want to place an order", "order a pizza", "two pizzas", "book a table at the window", "book 2 rooms"
)


def read(text, slots, asked="", language="en"):
    return read_message(text, slots, ENGLISH._replace(languages=(language,)), asked, EXAMPLES)


def values(reading):
    return {each.name: each.values[0] if len(each.values) == 1 else each.values for each in reading.found}


@pytest.mark.parametrize(
    ("text", "slots", "asked", "expected"),
    [
        ("to Paris from Rome", TRIP, "leaving", {"leaving": "Rome", "going": "Paris"}),
        ("Rome to Paris", TRIP, "leaving", {"leaving": "Rome", "going": "Paris"}),
        ("to Paris", TRIP, "leaving", {"going": "Paris"}),
        ("Paris", TRIP, "leaving", {"leaving": "Paris"}),
        ("I'd like two large hoodies", SHOP, "", {"quantity": 2, "size": "large", "product": "hoodie"}),
        ("Can you order one small tshirt?", SHOP, "", {"quantity": 1, "size": "small", "product": "T-shirt"}),
        ("order 3 pizzas for Alice", SHOP, "", {"quantity": 3, "address": "Alice"}),
        ("the large one", SHOP, "quantity", {"size": "large"}),
        ("size M please", SHOP, "", {"size": "medium"}),
        ("the second one", SHOP, "size", {"size": "medium"}),
        ("small and large", SHOP, "size", {"size": ("small", "large")}),
        ("actually make it 20", ORDERED, "", {"quantity": 20}),
        ("no, small", ORDERED, "", {"size": "small"}),
        ("change the size to small", ORDERED, "", {"size": "small"}),
        ("Sorry, I meant 3", ORDERED, "", {"quantity": 3}),
        ("hello, I want to place an order, thanks", SHOP, "", {}),
        (
            "book a table for 4 tomorrow at 7pm",
            TABLE,
            "",
            {"guests": 4, "day": "2030-01-08", "time": "19:00"},
        ),
        ("at 7", TABLE, "guests", {"time": ("07:00", "19:00")}),
        ("My name is Ana Ruiz, 3 people", TABLE, "", {"name": "Ana Ruiz", "guests": 3}),
    ],
)
def test_a_message_is_whole_when_every_word_is_accounted_for(text, slots, asked, expected):
    reading = read(text, slots, asked)

    assert values(reading) == expected
    assert reading.whole


@pytest.mark.parametrize(
    ("text", "slots", "asked", "expected"),
    [
        ("Paris, Rome", TRIP, "", {}),
        ("maybe Paris", TRIP, "going", {"going": "Paris"}),
        ("order a large pizza to 12 Oak Street", SHOP, "", {"size": "large"}),
        ("order a pizza for 4 people", SHOP, "", {}),
        ("order a pizza, anything but small", SHOP, "", {}),
        ("order a pizza, extra large", SHOP, "", {}),
        ("order a pizza for Alice Johnson", SHOP, "", {"address": "Alice Johnson"}),
        ("cancel my order of 20", SHOP, "", {"quantity": 20}),
        ("order an iPhone 15", SHOP, "", {}),
        ("I'm ordering", SHOP, "size", {}),
        ("not small, large", SHOP, "size", {"size": "large"}),
        ("large not small", SHOP, "size", {"size": "large"}),
        ("meduim", SHOP, "size", {"size": "medium"}),
        ("2", SHOP, "size", {"quantity": 2}),
        ("2, sorry, 3", SHOP, "quantity", {"quantity": 3}),
        ("change 2 to 3", ORDERED, "", {"quantity": 3}),
        ("and a hoodie", ORDERED, "", {"product": "hoodie"}),
        ("3 more", ORDERED, "", {}),
        ("change the address to 5 Oak Road", ORDERED, "", {"address": "5 Oak Road"}),
        ("sorry I meant Dave", ORDERED, "", {"address": "Dave"}),
        ("Sorry, I meant to say Joe", ORDERED, "", {"address": "Joe"}),
        ("book 3 rooms", TABLE, "", {}),
        ("by Friday", TABLE, "day", {}),
        ("2 adults and 3 children", TABLE, "guests", {}),
        ("one moment", TABLE, "guests", {}),
        ("tomorrow no", TABLE, "day", {}),
        ("4, no wait", TABLE, "guests", {"guests": 4}),
        ("is 4 ok", TABLE, "guests", {"guests": 4}),
        ("Ana from Acme", TABLE, "name", {"name": "Ana"}),
        ("travelling atm", TABLE, "name", {}),
    ],
)
def test_part_of_a_message_gives_a_guess_but_never_a_fragment(text, slots, asked, expected):
    reading = read(text, slots, asked)

    assert values(reading) == expected
    assert not reading.whole


@pytest.mark.parametrize(
    ("language", "text", "wrong"),
    [
        ("en", "wrong size", ("size",)),
        ("en", "not large", ("size",)),
        ("en", "no, wrong number", ("quantity",)),
        ("en", "the address is wrong", ("address",)),
        ("en", "I want to change the email", ("email",)),
        ("en", "I meant to put Joe", ("address",)),
        ("en", "that's wrong", ()),
        ("es", "no, la cantidad está mal", ("quantity",)),
        ("fr", "mauvais nombre", ("quantity",)),
        ("de", "die Anzahl stimmt nicht", ("quantity",)),
        ("zh", "数量错了", ("quantity",)),
    ],
)
def test_a_field_can_be_called_wrong(language, text, wrong):
    reading = read(text, ORDERED, language=language)

    assert (reading.wrong, reading.objects, reading.found, reading.whole) == (wrong, True, (), False)


@pytest.mark.parametrize("text", ["nothing is wrong", "don't change the size", "not small"])
def test_a_denied_objection_is_none(text):
    reading = read(text, ORDERED)

    assert (reading.wrong, reading.objects) == ((), False)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "a Paris desde Rome"),
        ("fr", "de Rome à Paris"),
        ("de", "nach Paris von Rome"),
        ("zh", "从Rome到Paris"),
    ],
)
def test_directions_are_read_in_every_language(language, text):
    reading = read(text, TRIP, "leaving", language)

    assert (values(reading), reading.whole) == ({"leaving": "Rome", "going": "Paris"}, True)


def test_the_words_around_a_value_say_whose_it_is():
    cities = Field(suggestions=["Oslo", "Rome"])
    count = Field(type="integer")
    slots = [Slot("origin", cities), Slot("destination", cities), Slot("adults", count), Slot("bags", count)]

    reading = read("to Rome from Oslo at 7pm, 3 bags and two adults", slots)

    assert values(reading) == {"origin": "Oslo", "destination": "Rome", "adults": 2, "bags": 3}
    assert reading.leftover == "7pm"


@pytest.mark.parametrize("text", ["make that four", "no, four", "sorry, make it 4"])
@pytest.mark.parametrize(("other", "value", "whole"), [(1, "2030-01-08", True), (2, "19:00", False)])
def test_a_bare_number_corrects_a_count_and_not_a_date_but_may_be_a_time(text, other, value, whole):
    reading = read(text, [replace(TABLE[0], value=2), replace(TABLE[other], value=value)])

    assert (values(reading), reading.whole) == ({"guests": 4}, whole)


@pytest.mark.parametrize(
    ("text", "whole"),
    [("12 June until 15 June", True), ("12 June to the 15th", False), ("from the 12th to 15 June", False)],
)
def test_two_dates_in_one_message_share_their_month(text, whole):
    slots = [Slot("check_in", Field(type="date")), Slot("check_out", Field(type="date"))]

    reading = read(text, slots, "check_in")

    assert (values(reading), reading.whole) == ({"check_in": "2030-06-12", "check_out": "2030-06-15"}, whole)


@pytest.mark.parametrize("text", ["not wanted", "I changed my mind"])
def test_a_choice_may_hold_a_negation_or_a_request(text):
    reading = read(text, [Slot("reason", Field(choices={"not wanted": ["changed my mind"]}))], "reason")

    assert (values(reading), reading.whole) == ({"reason": "not wanted"}, True)


def test_a_correction_that_two_fields_could_take_goes_to_neither():
    count = Field(type="integer")

    reading = read("make it 3", [Slot("adults", count, value=1), Slot("bags", count, value=2)])

    assert (reading.found, reading.objects, reading.whole) == ((), True, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the lamp and the desk", [1, {"id": 2}]),
        ("both", [1, {"id": 2}]),
        ("all of them please", [1, {"id": 2}]),
        ("the last one", [{"id": 2}]),
        ("the first and the second", [1, {"id": 2}]),
        ("1", [1]),
        ("all but the lamp", None),
        ("not both", None),
    ],
)
def test_many_options_make_a_list(text, expected):
    slot = Slot("items", Field(many=True), options=(Option(1, "Lamp"), Option({"id": 2}, "Desk")))

    reading = read(text, [slot], "items")

    assert (values(reading).get("items"), reading.whole) == (expected, expected is not None)


def test_alternatives_are_ambiguous_and_a_list_is_not():
    assert read("2 or 3", SHOP, "quantity").found[0].ambiguous
    assert not read("Paris and Rome", TRIP[:1], "leaving").found[0].ambiguous


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_an_unknown_word_anywhere_keeps_a_message_from_being_whole(language):
    chance = random.Random(language.code)
    pieces = [
        *language.tables["weekday"],
        *language.numbers["scales"],
        *"0 7 31 2030 1.200 - / : large".split(),
    ]
    pieces += map(" ".join, chance.sample(list(language.kinds), 40))
    for _ in range(60):
        said = [*chance.choices(pieces, k=chance.randrange(5)), "zzyzx"]
        chance.shuffle(said)

        reading = read(" ".join(said), [*ORDERED, *TABLE[:3]], chance.choice(["day", "size"]), language.code)

        assert not reading.whole, said


def test_a_long_message_is_never_whole():
    assert not read("2" + " please" * 500 + " not", SHOP, "quantity").whole


def test_a_pattern_that_backtracks_for_ever_is_cut_off():
    assert read("a" * 60 + "!", [Slot("code", Field(pattern="(a|aa)+b"))], "code").found == ()
