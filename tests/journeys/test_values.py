from datetime import date

import pytest

from journeys.rules.definition.schema import Field
from journeys.rules.spotting import spot
from journeys.rules.values import Message

MONDAY = date(2030, 1, 7)


def read(text, asked="x", known=None, **fields):
    return spot(
        Message(text, MONDAY), {name: Field(**each) for name, each in fields.items()}, known or {}, asked
    )


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        *(
            ("integer", text, value)
            for text, value in {"two": 2, "1,200": 1200, "１２": 12, "twenty-one please": 21, "0": 0}.items()
        ),
        *(
            ("integer", text, value)
            for text, value in {"a dozen": 12, "两位": 2, "三百五十": 350, "one": 1, "4.": 4}.items()
        ),
        ("integer", "one thousand two hundred and five", 1205),
        ("integer", "a hundred and fifty", 150),
        *(
            ("number", text, value)
            for text, value in {"1 200,50": 1200.5, "$1,200.50": 1200.5, "12,5": 12.5, "-3": -3}.items()
        ),
        *(
            ("number", text, value)
            for text, value in {"1.200,50 €": 1200.5, "1\u00a0200": 1200, "0.125": 0.125, "2k": 2000}.items()
        ),
        *(
            ("date", text, f"2030-01-{day}")
            for text, day in {"tomorrow": "08", "Friday": "11", "next Friday": "18"}.items()
        ),
        *(
            ("date", text, f"2030-01-{day}")
            for text, day in {"下周五": "18", "in two days": "09", "the 20th": "20", "25/1": "25"}.items()
        ),
        *(
            ("date", text, "2030-03-05")
            for text in ["March 5th", "Tuesday 5 March", "2030-03-05", "3月5日", "5.3.2030"]
        ),
        ("email", "It's Ada.L+x@Example.com.", "Ada.L+x@Example.com"),
        ("email", "邮箱是ada@example.com谢谢", "ada@example.com"),
    ],
)
def test_values_are_read_as_people_type_them(kind, text, value):
    assert read(text, x={"type": kind}).values == {"x": value}


@pytest.mark.parametrize(
    ("kind", "text"), [("number", "1.200"), ("integer", "两三个人"), ("date", "3/4/2030"), ("date", "Monday")]
)
def test_an_ambiguous_value_is_not_guessed(kind, text):
    reading = read(text, x={"type": kind})

    assert (reading.values, len(reading.unclear["x"])) == ({}, 2)


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ({"type": "integer"}, "2.5"),
        ({"type": "date"}, "30 February 2030"),
        ({"type": "date", "min": "today"}, "yesterday"),
    ],
)
def test_an_impossible_value_is_invalid(field, text):
    assert list(read(text, x=field).invalid) == ["x"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("BEIJING", "Beijing"),
        ("sao paulo!", "São Paulo"),
        ("not Beijing, York", "York"),
        ("new york", "New York"),
        ("Yorkshire", None),
    ],
)
def test_listed_values_are_whole_words_and_mind_negation(text, value):
    assert (
        read(text, x={"suggestions": ["Beijing", "São Paulo", "York", "New York"]}).values.get("x") == value
    )


def test_the_words_around_a_value_say_whose_it_is():
    cities = {"suggestions": ["Oslo", "Rome"]}
    fields = {
        "origin": cities,
        "destination": cities,
        "adults": {"type": "integer"},
        "bags": {"type": "integer"},
    }

    reading = read("to Rome from Oslo at 7pm, 3 bags and two adults", asked="", **fields)

    assert reading.values == {"origin": "Oslo", "destination": "Rome", "adults": 2, "bags": 3}


def test_a_pronoun_is_not_a_number():
    assert read("the red one", x={"type": "integer"}, colour={"choices": ["red"]}).values == {"colour": "red"}


def test_a_pattern_that_backtracks_for_ever_is_cut_off():
    assert read("a" * 60 + "!", x={"pattern": "(a|aa)+b"}).values == {}
