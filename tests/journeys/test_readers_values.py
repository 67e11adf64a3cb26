"""Single values, as people type them."""

import json
from datetime import date
from pathlib import Path

import pytest

from benchmarks.journeys_values import outcome
from journeys.rules.definition.schema import Field
from journeys.rules.fields import (
    Locale,
    Option,
    Problem,
    Slot,
    coerce,
    problem_with,
    read_message,
    read_value,
)

MONDAY = date(2030, 1, 7)
ANSWERS = json.loads(Path(__file__).with_name("values.json").read_text())


def read(text, kind, language="en", region="", after=None, **field):
    slot = Slot("x", Field(type=kind, **field), after=after)
    return read_value(slot, text, Locale((language,), region, MONDAY))


def cases(**by_language):
    return [(code, text, value) for code, values in by_language.items() for text, value in values.items()]


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["typed"])
def test_a_plain_answer_is_taken_at_once_and_no_answer_is_misread(answer):
    assert outcome(answer) not in ("wrong", "missed")


@pytest.mark.parametrize(
    ("language", "text", "value"),
    cases(
        en={
            "two": 2, "1,200": 1200, "１２": 12, "twenty-one please": 21, "0": 0, "a dozen": 12, "one": 1, "4.": 4,
            "one thousand two hundred and five": 1205, "a hundred and fifty": 150, "1 200,50": 1200.5, "12,5": 12.5,
            "$1,200.50": 1200.5, "1.200,50 €": 1200.5, "1\u00a0200": 1200, "0.125": 0.125, "2k": 2000, "8½": 8.5,
            "three quarters": 0.75, "two point five million": 2_500_000, "两位": 2, "9007199254740993": 2**53 + 1,
        },
        es={"veintidos": 22, "un millón y medio": 1_500_000, "tres coma cinco": 3.5, "menos diez": -10},
        fr={"soixante et onze": 71, "deux et demi": 2.5, "12 euros 50": 12.5, "1 250": 1250},
        de={"fuenfzehn": 15, "anderthalb": 1.5, "eine Million": 1_000_000, "100.000": 100_000},
        zh={"三百五": 350, "一百零五": 105, "两万三千": 23_000, "三点一四": 3.14, "负五": -5, "四分之三": 0.75},
    ),
)  # fmt: skip
def test_numbers(language, text, value):
    assert read(text, "number", language) == (value,)


@pytest.mark.parametrize(
    ("language", "text", "day"),
    cases(
        en={
            "tomorrow": "01-08", "Friday": "01-11", "next Friday": "01-18", "in two days": "01-09", "25/1": "01-25",
            "the 20th": "01-20", "March 5th": "03-05", "Tuesday 5 March": "03-05", "2030-03-05": "03-05",
            "5.3.2030": "03-05", "the twenty-first of May": "05-21", "3月5日": "03-05", "下周五": "01-18",
        },
        es={"el primero de mayo": "05-01", "dentro de dos semanas": "01-21", "el viernes": "01-11"},
        fr={"dans trois jours": "01-10", "mardi 5 mars": "03-05", "vendredi de la semaine prochaine": "01-18"},
        de={"am 5. März": "03-05", "5.3.": "03-05", "nächste Woche Freitag": "01-18"},
        zh={"二零三零年三月五号": "03-05", "大后天": "01-10", "三天后": "01-10"},
    ),
)  # fmt: skip
def test_dates(language, text, day):
    assert read(text, "date", language) == (f"2030-{day}",)


@pytest.mark.parametrize(
    ("language", "text", "value"),
    cases(
        en={
            "noon": "12:00",
            "09:15": "09:15",
            "seven thirty pm": "19:30",
            "half past 6 in the morning": "06:30",
        },
        es={"a las nueve menos cuarto de la noche": "20:45"},
        fr={"9h30": "09:30", "à huit heures et demie du soir": "20:30"},
        de={"um 19 Uhr": "19:00", "fünf vor halb acht abends": "19:25"},
        zh={"晚上七点半": "19:30", "中午一点": "13:00"},
    ),
)
def test_times(language, text, value):
    assert read(text, "time", language) == (value,)


@pytest.mark.parametrize(
    ("kind", "text"),
    [("number", "1.200"), ("integer", "2 or 3"), ("date", "3/4/2030"), ("date", "Monday"), ("time", "7:30")],
)
def test_an_ambiguous_value_is_not_guessed(kind, text):
    assert len(read(text, kind)) == 2


@pytest.mark.parametrize(
    ("kind", "text", "language", "region", "values"),
    [
        ("date", "3/4/2030", "en", "US", ("2030-03-04",)),
        ("date", "3/4/2030", "en", "GB", ("2030-04-03",)),
        ("date", "3/4/2030", "fr", "US", ("2030-03-04", "2030-04-03")),
        ("date", "3.4.2030", "de", "US", ("2030-04-03",)),
        ("date", "3/4/2030", "en", "nowhere", ("2030-03-04", "2030-04-03")),
        ("number", "1.200", "en", "US", (1.2,)),
        ("number", "1.200", "de", "DE", (1200,)),
        ("number", "1.200", "de", "US", (1200, 1.2)),
        ("number", "1,200", "es", "MX", (1200,)),
        ("phone", "020 7946 0958", "en", "GB", ("+442079460958",)),
        ("phone", "020 7946 0958", "en", "", ()),
    ],
)
def test_the_region_settles_what_the_language_does_not_contradict(kind, text, language, region, values):
    assert read(text, kind, language, region) == values


def test_limits_choose_between_two_meanings():
    assert read("7", "time", min="11:00", max="23:00") == ("19:00",)
    assert read("Friday", "date", max="today") == ("2030-01-04",)


def test_a_bare_day_follows_the_date_before_it():
    assert read("the 15th", "date", after=date(2030, 6, 12)) == ("2030-06-15",)
    assert read("the next day", "date", after=date(2030, 6, 12)) == ("2030-06-13",)
    assert read("the 2nd", "date", after=date(2030, 6, 28)) == ("2030-06-02", "2030-07-02")


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(
            ({"type": "number"}, text)
            for text in ["10²", "20%", "two fifty", "5-7", "over 20", "millions", "24/7"]
        ),
        ({"type": "number", "description": "in dollars"}, "20 euros"),
        ({"type": "number", "description": "in kg"}, "20 pounds"),
        *(
            ({"type": "date"}, text)
            for text in ["30 February 2030", "Monday 5 March", "the Friday after next"]
        ),
        ({"type": "date", "description": "the date of birth"}, "June 9"),
        ({"type": "time"}, "before 5pm"),
        ({"type": "email"}, "ana,ruiz@example.com"),
        *(({"choices": ["York", "O+", "9", "large"]}, text) for text in ["new york", "O-", "9.5", "x-large"]),
        ({"suggestions": ["York"]}, "Yorkshire"),
        ({"pattern": "[A-Z]{6}"}, "CANCEL"),
    ],
)
def test_no_fragment_is_found(field, text):
    assert read_message(text, [Slot("x", Field(**field))], Locale(("en",), "", MONDAY), "x").found == ()


def test_an_email_address_is_kept_as_typed():
    assert read("It's Ada.L+x@Example.com.", "email") == ("Ada.L+x@Example.com",)
    assert read("邮箱是ada@example.com谢谢", "email") == ("ada@example.com",)


def test_a_date_in_a_language_without_a_file_is_a_guess():
    reading = read_message("5 marzo 2031", [Slot("x", Field(type="date"))], Locale(("it",), "", MONDAY), "x")

    assert (reading.found[0].values, reading.whole) == (("2031-03-05",), False)


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ({"type": "integer"}, "9007199254740993", 2**53 + 1),
        ({"type": "integer"}, 2.5, None),
        ({"type": "integer"}, True, None),
        ({"type": "number"}, "1e999999999", None),
        ({"type": "number"}, "nan", None),
        ({"type": "boolean"}, "No", False),
        ({"type": "date"}, date(2030, 1, 7), "2030-01-07"),
        ({"type": "time"}, "9:30", "09:30"),
        ({"type": "integer", "many": True}, "2", [2]),
        ({"type": "integer", "many": True}, [1, "x"], None),
    ],
)
def test_a_plain_value_takes_the_fields_type(field, value, expected):
    assert coerce(Field(**field), value) == expected


@pytest.mark.parametrize(
    ("slot", "value", "problem"),
    [
        (Slot("x", Field(type="integer")), 2.5, Problem("invalid")),
        (Slot("x", Field(type="integer", many=True, max=5)), [1, 9], Problem("too_high", 5)),
        (Slot("x", Field(type="date", min="today")), "2030-01-06", Problem("too_early", "2030-01-07")),
        (Slot("x", Field(type="time", max="18:00")), "19:30", Problem("too_late", "18:00")),
        (Slot("x", Field(min=3)), "ab", Problem("too_short", 3)),
        (Slot("x", Field(type="email")), "ana@example", Problem("invalid")),
        (Slot("x", Field(type="integer", choices=["1", "2"])), 2, None),
        (Slot("x", Field(), options=(Option(1, "Lamp"),)), 2, Problem("not_listed", ["Lamp"])),
    ],
)
def test_limits(slot, value, problem):
    assert problem_with(slot, value, MONDAY) == problem


@pytest.mark.parametrize(
    ("text", "names"),
    [("Ich bin Neukunde", ()), ("ich bin Student", ()), ("Ich bin Anna Weber", ("Anna Weber",))],
)
def test_a_capital_does_not_make_a_german_noun_a_name(text, names):
    assert read(text, "name", "de") == names
