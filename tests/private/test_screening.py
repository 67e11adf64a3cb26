"""What is hidden in a message and what is left alone, with the rules and no server."""

import random

import pytest
from stdnum import luhn

from core.expressions import evaluate
from core.private import placeholders
from journeys.rules.private.screening import Screening
from tests.support.tabletop import Table, release

EVERYTHING = ["card", "iban", "email", "phone"]
CARD = "4111111111111111"


class PrivateTable(Table):
    """`heard` is the last message as the rules got it, and `sent` the calls with their values."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.values = {}

    def say(self, *texts, pressed=()):
        for text in texts:
            screened = Screening(self.context(""), text, self.values).screened()
            self.values |= screened.values
            self.conversation.hidden |= screened.hidden
            self.heard = screened.text
            super().say(screened.text, pressed=pressed)
        return self

    def holds_privately(self, condition, names):
        return evaluate(condition, placeholders.fill(names, self.values))

    @property
    def sent(self):
        return [placeholders.fill(arguments, self.values) for _, arguments in self.calls]


def masking(**agent):
    return PrivateTable(release([], mask=EVERYTHING, **agent))


def bank(model=None, mask=(), **secret):
    pay = {
        "slug": "pay",
        "examples": ["pay my bill", "I want to pay"],
        "fields": {
            "amount": {"type": "integer"},
            "note": {},
            **{k: v | {"sensitive": True} for k, v in secret.items()},
        },
        "states": {
            "start": {"ask": "amount", "reply": "How much?", "next": "secret"},
            "secret": {"ask": next(iter(secret)), "reply": "Secret?", "next": "confirm"},
            "confirm": {
                "reply": "Pay {{ amount }} with {{ %s }}?" % next(iter(secret)),  # noqa: UP031
                "next": [{"to": "charge", "when": "they confirm"}, {"to": "end", "when": "they decline"}],
            },
            "charge": {"tool": "charge", "args": {name: f"{{{{ {name} }}}}" for name in ["amount", *secret]}},
        },
    }
    track = {
        "slug": "track",
        "examples": ["where is my order", "track my parcel"],
        "fields": {"order": {"pattern": r"\d{4,12}"}},
        "states": {
            "start": {"ask": "order", "reply": "Which?", "next": "done"},
            "done": {"reply": "{{ order }}"},
        },
    }
    return PrivateTable(release([pay, track], {"charge": {}}, mask=list(mask)), model)


PIN = {"pattern": r"\d{4}"}


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        (f"it is {CARD}.", "it is [card:••••1111]."),
        ("4111 1111 1111 1111", "[card:••••1111]"),
        ("5555-5555-5555-4444, thanks", "[card:••••4444], thanks"),
        ("3782 822463 10005", "[card:••••0005]"),
        ("卡号是４２４２　４２４２　４２４２　４２４２。", "卡号是[card:••••4242]。"),
        ("4111\u00a01111\u200b1111–1111", "[card:••••1111]"),
        ("٤١١١١١١١١١١١١١١١", "[card:••••1111]"),
        ("pay 20 4111 1111 1111 1111 12/29", "pay 20 [card:••••1111] 12/29"),
        ("4111\n1111\n1111\n1111", "[card:••••1111]"),
        ("to DE89 3704 0044 0532 0130 00 by friday", "to [iban:••••3000] by friday"),
        ("gb82west12345698765432 or NL91-ABNA-0417-1643-00", "[iban:••••5432] or [iban:••••4300]"),
        ("IBAN: FR14 2004 1010 0505 0001 3M02 606.", "IBAN: [iban:••••2606]."),
        ("call +44 20 7946 0958 or (202) 555-0143", "call [phone:••••0958] or [phone:••••0143]"),
        ("IBANDE89370400440532013000", "IBAN[iban:••••3000]"),
        ("0044 20 7946 0958 or (555) 123-4567", "[phone:••••0958] or [phone:••••4567]"),
        ("about my order: call 415 555 2671", "about my order: call [phone:••••2671]"),
        ("my number is 2025550143", "my number is [phone:••••0143]"),
    ],
)
def test_a_masked_value_is_hidden_however_it_is_typed(text, heard):
    assert masking().say(text).heard == heard


@pytest.mark.parametrize(
    "text",
    [
        "order 4111111111111112",
        "order 1234567812345670",  # it has a check digit, but no issuer begins so
        "order 402-1234567-1234567",
        "my order number is 2025550143",
        "#2025550143 has not come",
        "ORD-2024-000123",
        "order ID 2025550143",
        "订单号是2025550143",
        "tracking 1Z999AA10123456784",
        "DE89 3704 0044 0532 0130 01",
        "on 2030-01-07 at 12:30 for $1,200.50",
        "write to @support, or meet me @ 5",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert masking().say(text).heard == text


def test_every_issuers_card_is_hidden_in_every_grouping():
    chance = random.Random(1)
    for first, length in [
        ("4", 16),
        ("4", 19),
        ("51", 16),
        ("2720", 16),
        ("37", 15),
        ("6011", 16),
        ("62", 19),
    ] * 8:
        digits = first + "".join(chance.choices("0123456789", k=length - len(first) - 1))
        digits += luhn.calc_check_digit(digits)
        size = chance.choice([1, 4, 8, 19])
        typed = chance.choice([" ", "-", " - ", "."]).join(
            digits[n : n + size] for n in range(0, length, size)
        )
        assert masking().say(f"use {typed} now").heard == f"use [card:••••{digits[-4:]}] now"


def test_each_address_has_a_placeholder_of_its_own_and_keeps_it():
    table = masking().say("邮箱ana.ruiz+x@example.com和 <bo@example.org>.")
    assert sorted(table.values.values()) == ["ana.ruiz+x@example.com", "bo@example.org"]
    ana, bo = table.values
    assert table.heard == f"邮箱{ana}和 <{bo}>."
    assert table.say("bo@example.org, not " + ana).heard == f"{bo}, not {ana}"


def test_a_masked_value_still_fills_its_field_with_no_model():
    fields = {"mail": {"type": "email"}, "phone": {"type": "phone"}, "order": {"pattern": r"\d{10}"}}
    states = {
        "start": {"ask": "mail", "next": "phone"},
        "phone": {"ask": "phone", "next": "order"},
        "order": {"ask": "order", "next": "send"},
        "send": {"tool": "send", "args": {name: f"{{{{ {name} }}}}" for name in fields}},
    }
    journey = {"slug": "tell", "examples": ["tell me"], "fields": fields, "states": states}
    table = PrivateTable(release([journey], {"send": {}}, mask=EVERYTHING, region="US"))
    table.say("tell me", "it's ana@example.com, thanks", "(202) 555-0143", "2025550188")
    assert table.sent == [{"mail": "ana@example.com", "phone": "+12025550143", "order": "2025550188"}]
    assert table.calls[0][1]["phone"] == "[phone:••••0143]"


@pytest.mark.parametrize(
    ("field", "typed", "value", "shown"),
    [
        (PIN, "4821", "4821", "••••"),
        (PIN, "my PIN is ４８２１, thanks", "4821", "••••"),
        (PIN, "4 8 2 1", "4821", "••••"),
        ({"type": "integer"}, "four thousand and six", 4006, "••••"),
        ({"type": "date"}, "17 May 1990", "1990-05-17", "••••"),
        ({"type": "email"}, "ana@example.com", "ana@example.com", "••••"),
        ({"type": "name"}, "Ana Ruiz", "Ana Ruiz", "••••"),
        ({"pattern": r"\d{16}"}, "4111-1111-1111-1111", CARD, "••••1111"),
        ({}, "it's 4111 1111 1111 1111, thanks", "4111 1111 1111 1111", "••••1111"),
        ({}, "pin:4821.", "4821", "••••"),
        ({}, "我的密码是4821", "4821", "••••"),
        ({}, "mi PIN es 4821", "4821", "••••"),
        ({}, "not 4822, 4821", "4821", "•••••"),
        ({}, "¿Hunter2!", "¿Hunter2!", "••••"),
        ({}, "my pin is hunter2!", "hunter2!", "••••"),
        ({}, "correct horse battery staple", "correct horse battery staple", "••••"),
        ({"pattern": ".{8,}"}, "swordfish", "swordfish", "••••"),
    ],
)
def test_an_answer_reaches_the_tool_and_shows_as_dots(field, typed, value, shown):
    table = bank(pin=field).say("pay my bill", "20", typed)
    assert table.said == f"Pay 20 with {shown}?"
    assert not any(map(str.isdecimal, table.heard.replace(shown, "")))
    assert table.say("yes").sent == [{"amount": 20, "pin": value}]


@pytest.mark.parametrize(
    "typed", ["48211", "sorry, 482", "four eight two one", "swordfish", "is 48211 right?"]
)
def test_a_try_that_does_not_fit_is_hidden_too_and_changes_nothing(typed):
    table = bank(pin=PIN).say("pay my bill", "20", typed)
    assert "••••" in table.heard and not any(each in table.heard for each in ("48", "eight", "sword"))
    assert table.said.endswith("Secret?") and table.frame.fields == {"amount": 20}


@pytest.mark.parametrize("field", [PIN, {}])
@pytest.mark.parametrize(
    "typed",
    [
        "cancel",
        "I want to talk to a person",
        "why do you need this?",
        "track my parcel",
        "change the amount to 300",
        "hold on",
    ],
)
def test_talk_at_the_question_is_still_talk(field, typed):
    table = bank(pin=field).say("pay my bill", "20", typed)
    assert table.heard == typed and not table.values


@pytest.mark.parametrize("field", [PIN, {}])
@pytest.mark.parametrize(
    "messages",
    [
        ["I want to pay 20, my PIN is 4821"],
        ["pay my bill", "20, and the pin: 4821"],
        ["pay my bill", "20", "1234", "sorry, my PIN is 4821"],
        ["pay my bill", "20", "1234", "no, 4821", "the PIN is wrong", "4821"],  # it could be a new amount
        ["pay my bill", "20", "1234", "wrong PIN", "4821"],
    ],
)
def test_a_pin_that_comes_early_or_is_corrected(field, messages):
    table = bank(pin=field).say(*messages)
    assert "4821" not in table.conversation.model_dump_json()
    while table.frame and not table.calls:
        assert table.said.endswith("?") and "Secret" not in table.said
        table.say("yes")
    assert table.sent == [{"amount": 20, "pin": "4821"}]


@pytest.mark.parametrize("field", [PIN, {}])
@pytest.mark.parametrize(
    "typed", ["4821", "I forgot whether my PIN is 4821", "x " * 400 + "my PIN code is 4821"]
)
def test_a_pin_is_hidden_outside_its_journey(field, typed):
    assert "4821" not in bank(pin=field).say(typed).heard


@pytest.mark.parametrize("field", [PIN, {}])
@pytest.mark.parametrize(
    "messages",
    [
        ["where is my order 4821"],
        ["track my parcel", "4821"],
        ["pay my bill", "4821"],
        ["I want to pay 4821"],
        ["pay my bill 4821"],
        ["pay my bill", "20", "1234", "change the amount to 4821"],
        ["pay my bill", "what about order 4821?"],
        ["do you open in 2031?"],
    ],
)
def test_figures_that_are_something_else_are_no_pin(field, messages):
    assert bank(pin=field).say(*messages).heard == messages[-1]


@pytest.mark.parametrize("field", [{"pattern": r"\d{16}"}, {}])
def test_a_card_that_a_sensitive_field_would_take_is_no_amount(field):
    table = bank(card=field).say("pay my bill", CARD)
    assert table.heard == "••••1111" and "amount" not in table.frame.fields


def test_a_pin_that_is_repeated_stays_hidden_and_talk_is_no_password():
    table = bank(pin={}).say("pay my bill", "20", "I lost my wallet")
    assert (table.heard, table.frame.fields) == ("••••", {"amount": 20})
    assert "4821" not in table.say("4821", "yes, 4821 is right").conversation.model_dump_json()


def test_the_model_never_sets_a_sensitive_field_and_code_still_does():
    table = bank(lambda prompt, values: "set pin = 9999\nquestion", pin=PIN).say("pay my bill", "20")
    assert "pin" not in table.say("could it be nine and so on, as on my statement?").frame.fields
    table.say("4821, and do you charge a fee for this?")
    assert table.values[table.frame.fields["pin"]] == "4821"


def test_a_flood_of_values_is_hidden_and_only_some_are_kept():
    table = bank(pin=PIN).say("pay my bill", "20", ", ".join(map(str, range(1000, 1150))))
    assert not any(map(str.isdecimal, table.heard)) and len(table.values) == 20


@pytest.mark.parametrize(
    ("echo", "scrubbed"),
    [
        ({"n": int(CARD), CARD: 1}, {"n": "••••1111", "••••1111": 1}),
        ("No card 4111-1111-1111-1111!", "No card ••••1111!"),
        ("/pay?c=4111%201111%201111%201111&p=p%40ss+word", "/pay?c=••••1111&p=•••••"),
        ("PIN 2030 is wrong.", "PIN •••• is wrong."),
        (["2030-01-31", "A120301", 123, 20.3], ["2030-01-31", "A120301", 123, 20.3]),
    ],
)
def test_an_echo_is_scrubbed_in_any_spelling(echo, scrubbed):
    values = {"••••1111": "4111 1111 1111 1111", "••••": "2030", "•••••": "p@ss word", "••••••": "123"}
    assert placeholders.scrub(echo, values) == scrubbed
