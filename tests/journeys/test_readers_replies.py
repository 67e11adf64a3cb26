"""Yes and no, requests, questions, free text, and the language of a message."""

import re
from datetime import date

import pytest

from journeys.rules import fields, language
from journeys.rules.definition.schema import Field
from journeys.rules.fields import FreeText, Locale, Request, Slot, YesNo
from journeys.rules.language.files import LANGUAGES

ADDRESS = Slot("address", Field(description="the delivery address", suggestions=["São Paulo"]))
PROBLEM = Slot("details", Field(description="a description of the problem"))


def each(expected, **texts):
    """Test cases from texts divided by |, for each language."""
    return [
        pytest.param(text, Locale((code,), "", date(2030, 1, 7)), expected, id=text)
        for code, listing in texts.items()
        for text in listing.split("|")
    ]


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(
            YesNo(True, whole=True),
            en="Yes, that's all.|yes please, book it|OK, go ahead, thanks|👍🏽|no problem|yes, that's fine|oui|好的",
            es="sí, por favor|claro que sí|vale",
            fr="d'accord|oui, c'est bon",
            de="ja, gerne|alles klar",
            zh="没问题|可以，谢谢",
        ),
        *each(
            YesNo(False, whole=True),
            en="No thanks|no, I'm fine|no, that's all|of course not|👎|nein",
            es="claro que no|no, gracias",
            fr="non merci",
            de="auf keinen Fall",
            zh="不用了，谢谢",
        ),
        *each(YesNo(True, whole=False), en="yes, and a cap|yes 20|ok cancel"),
        *each(
            YesNo(False, whole=False),
            en="I'm ok|I am fine, thank you|that's ok, thanks|that's fine, thanks|no, wrong number|no, book it",
            es="estoy bien, gracias",
            fr="c'est bon, merci",
            de="passt schon",
        ),
        *each(
            None,
            en="are you sure|yes?|maybe|ok wait|yes, but...|ok...|yeah no|yeah right|don't cancel|thanks|not sure",
            es="no sé|¿sí",
            fr="je ne sais pas",
            de="ja, aber später",
            zh="可以吗|好不好|我还没想好",
        ),
    ],
)
def test_yes_and_no(text, locale, expected):
    assert fields.read_yes_no(text, locale, fields.vocabulary("book it", "don't cancel 20")) == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(True, en="I'm fine, thanks|are you sure|ok?", zh="可以吗"),
        *each(False, en="let's roll|yes, that's ok"),
    ],
)
def test_a_question_or_a_polite_refusal_is_never_a_yes(text, locale, expected):
    assert fields.never_a_yes(text, locale) is expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(
            Request("cancel", True),
            en="cancel|I changed my mind|never mind, thanks|no, cancel that",
            es="olvídalo",
            zh="算了",
        ),
        *each(Request("cancel", False), en="forget that, show my orders"),
        *each(Request("restart", True), en="let's start over", fr="on recommence", de="nochmal von vorne"),
        *each(
            Request("person", True),
            en="I want to talk to a human|agent please|can I speak to someone?",
            es="quiero hablar con una persona",
            fr="je veux parler à un conseiller",
            de="Ich möchte mit einem Mitarbeiter sprechen",
            zh="转人工",
        ),
        *each(Request("repeat", True), en="can you say that again?|what?", de="wie bitte?"),
        *each(Request("undo", True), en="undo that|go back|I didn't mean to cancel"),
        *each(Request("thanks", True), en="great, thanks a lot!", fr="merci beaucoup"),
        *each(
            None,
            en="don't cancel|I don't want a human|my travel agent|what is this|my money back",
            es="no cancelar",
        ),
    ],
)
def test_requests(text, locale, expected):
    assert fields.read_request(text, locale, fields.vocabulary("is this money")) == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(
            True, en="do you take cards|is 20 enough?|wait, how much is it", es="¿Tienen envío?", zh="多少钱"
        ),
        *each(False, en="And Oslo?|20?|Will Young|why not"),
    ],
)
def test_questions(text, locale, expected):
    assert fields.is_question(text, locale) is expected


@pytest.mark.parametrize(
    ("text", "locale", "reader"),
    [
        *each(
            fields.is_polite_request,
            en="Hi, could you add 2?",
            de="Können Sie 2 buchen?",
            zh="能帮我订两个吗",
        ),
        *each(fields.negates, en="I don't want a pizza|remove the cap", es="no quiero pizza", fr="annuler"),
        *each(
            fields.asks_for_meaning,
            en="what is corkage|what does it mean",
            fr="c'est quoi",
            zh="开瓶费是什么",
        ),
    ],
)
def test_kinds_of_sentence(text, locale, reader):
    assert reader(text, locale)
    assert not reader("I want a pizza", locale)


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(
            2, en="the second one please|2nd", es="la segunda", fr="le deuxième", de="die zweite", zh="第二个"
        ),
        *each(-1, en="the last one", zh="最后一个"),
        *each(None, en="not the first|one second|the first of May|2"),
    ],
)
def test_places_in_a_list(text, locale, expected):
    assert fields.read_ordinal(text, locale) == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        *each(
            FreeText("12 Long Lane", True),
            en="12 Long Lane|My address is 12 Long Lane.|sure, it's 12 Long Lane",
        ),
        *each(FreeText("The Hague", True), en="The Hague, please"),
        *each(FreeText("São Paulo", True), en="sao paulo", es="vivo en Sao Paulo"),
        *each(FreeText("Am Markt 3", True), de="Am Markt 3"),
        *each(FreeText("中山路8号", True), zh="送到中山路8号"),
        *each(
            None, en="idk|help|hold on|I'd rather not say|???|yes|cancel|do you take cards|Lisbon?", zh="稍等"
        ),
    ],
)
def test_a_short_free_text_is_taken_without_its_carriers(text, locale, expected):
    assert fields.read_free_text(ADDRESS, text, locale) == expected


@pytest.mark.parametrize(
    ("text", "locale", "_"),
    each(
        None,
        en="Jo|Dale|Acme Inc.|Love Actually|Calle 5, 3º B|O’Hara|April Jones|Aix-en-Provence",
        zh="深圳|建国路8号（东门）",
    ),
)
def test_a_name_may_hold_a_listed_word(text, locale, _):
    assert fields.read_free_text(Slot("name", Field()), text, locale) == FreeText(text, True)


@pytest.mark.parametrize(
    ("text", "locale", "_"),
    each(
        None,
        en="ask my wife|no|actually make it 3|Same as last time|Still thinking|in a bit",
        es="pregúntale a mi mujer",
        fr="comme d'habitude",
        de="Sage ich später",
        zh="问问我老婆",
    ),
)
def test_talk_is_never_a_sure_value(text, locale, _):
    reply = fields.read_free_text(ADDRESS, text, locale)

    assert not (reply and reply.sure)


@pytest.mark.parametrize(
    ("text", "locale", "taken"),
    [
        *each(True, en="I don't know why it won't start.|Why was I charged twice?|I can't cancel my order"),
        *each(False, en="I don't know|hold on|talk to a person"),
    ],
)
def test_prose_is_taken_whole(text, locale, taken):
    assert fields.read_free_text(PROBLEM, text, locale) == (FreeText(text, True) if taken else None)


@pytest.mark.parametrize(
    ("when", "sayings", "expected"),
    [
        ("they confirm the order", [], True),
        ("they do not confirm", [], False),
        ("they are finished", [], False),
        ("", ["Yes, send it"], True),
        ("", ["that's all"], False),
        ("", ["不用了"], False),
        ("el cliente acepta", [], True),
        ("der Kunde lehnt ab", [], False),
        ("le client refuse", [], False),
        ("they want a refund", ["Refund"], None),
    ],
)
def test_a_transition_leans_to_yes_or_no(when, sayings, expected):
    assert fields.leaning(when, *sayings) is expected


@pytest.mark.parametrize(
    ("one", "other"), [("🍕", "👋"), ("O+", "O-"), ("O-", "O"), ("कम", "काम"), ("1.5", "15")]
)
def test_flat_keeps_what_tells_texts_apart(one, other):
    assert fields.flat(one) != fields.flat(other)
    assert fields.flat(f" {one.upper()}!") == fields.flat(one)


@pytest.mark.parametrize(
    ("text", "before", "expected"),
    [
        ("sí, por favor", "en", "es"),
        ("non merci", "es", "fr"),
        ("ja, gerne", "fr", "de"),
        ("yes please", "de", "en"),
        ("北京天气怎么样", "en", "zh"),
        ("vorrei un tavolo, grazie", "es", "it"),
        ("東京の天気は", "", "ja"),
        ("Hola", "", "es"),
        *(
            (text, "de", "de")
            for text in ["Ana de la Cruz", "42", "merci", "王五", "it@is.me", "", "Los Angeles"]
        ),
    ],
)
def test_the_language_changes_only_on_good_evidence(text, before, expected):
    assert language.detect(text, before) == expected


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_language_has_every_line_and_no_unknown_list(code):
    for name, texts in language.PHRASES.items():
        assert re.findall(r"{{ (\w+)", texts[code]) == re.findall(r"{{ (\w+)", texts["en"]), name
    known = {*LANGUAGES["en"].data["words"], "asking", "surname", "place", "particle", "number_qualifier"}
    assert LANGUAGES[code].data["words"].keys() <= known
    assert LANGUAGES[code].topics.keys() == LANGUAGES["en"].topics.keys()
