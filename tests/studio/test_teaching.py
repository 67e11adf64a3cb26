"""What customers wrote is listed in Insights, can be dismissed or taught, and is never shown to others."""

import importlib

import pytest
from django.apps import apps
from playwright.sync_api import expect

from journeys.models import Journey, Version
from tests.studio.conftest import JOURNEY, RETURNS
from tests.studio.editor import Editor
from tests.support.chats import Chat

OPENING = "Zed Quux here, flat 9, kettle kaput"
ANSWER = "Zed Quux wants cash"
BARE = RETURNS | {
    "fields": {"item": {"suggestions": ["lamp"]}},
    "states": RETURNS["states"]
    | {
        "offer": {
            "reply": "Well?",
            "next": [
                {"to": "refund", "when": "they want a refund"},
                {"to": "swap", "when": "they want a replacement"},
            ],
        }
    },
}


@pytest.fixture
def missed(site):
    site.load({"agents": [{"slug": "help", "widget": {"origins": "*"}, "journeys": [BARE]}]})
    Chat(site, "help").say(OPENING)
    Chat(site, "help").say("I want to return something", "lamp", ANSWER)
    return Journey.objects.get()


def shown_to_others(site):
    look = site.client().get(f"{site.url}/widget/help", headers={"Origin": "https://shop.example"})
    return look.json()["starters"] + Chat(site, "help").say("I want to return something", "lamp").labels


def teach_over_rest(site):
    draft = site.get(f"{JOURNEY}/draft")
    draft["document"]["examples"] = ["I want to return something", OPENING, "Send it back"]
    draft["document"]["states"]["offer"]["next"][0]["examples"] = [ANSWER.lower()]
    site.api.put(f"{JOURNEY}/draft", json={key: draft[key] for key in ("document", "revision")})
    site.post(f"{JOURNEY}/publish")


def test_a_message_that_is_taught_in_the_editor_works_and_stays_private(page, site, missed):
    Chat(site, "help").say("Blorp wibble")
    editor = Editor(page).open(missed)
    editor.tab("Insights")
    for text, button in [
        (OPENING, "Starts this journey"),
        (ANSWER, "they want a refund"),
        ("Blorp", "Dismiss"),
    ]:
        page.get_by_role("listitem").filter(has_text=text).get_by_role("button", name=button).click()
    expect(editor.panel).to_contain_text("Nothing to teach")
    for session in site.get("sessions")["results"][1:]:  # the words outlive the conversations
        site.post(f"sessions/{session['id']}/erase")
    editor.publish()
    assert site.get(f"{JOURNEY}/analytics")["misses"] == []
    assert shown_to_others(site) == ["I want to return something", "Want a refund", "Want a replacement"]
    assert Chat(site, "help").say(OPENING, "lamp", ANSWER).message == "Refunded."


def test_words_that_are_taught_by_other_means_stay_private_until_they_are_removed(site, missed):
    teach_over_rest(site)
    assert "Zed" not in str(shown_to_others(site)).title() and "Send it back" in shown_to_others(site)
    draft = site.get(f"{JOURNEY}/draft")
    assert not draft["changed"]
    del draft["document"]["private"]
    draft["document"]["examples"].remove(OPENING)
    saved = site.api.put(f"{JOURNEY}/draft", json={key: draft[key] for key in ("document", "revision")})
    assert saved.json()["document"]["private"] == [ANSWER.lower()]


def test_the_upgrade_finds_what_was_taught_before_it(site, missed):
    teach_over_rest(site)
    Journey.objects.update(private=[])
    version = Version.objects.first()
    del version.content["private"]
    version.save()
    assert OPENING in shown_to_others(site)
    importlib.import_module("journeys.studio.migrations.0001_private_examples").mark_taught_examples(
        apps, None
    )
    assert "Zed" not in str(shown_to_others(site)).title()
    assert not site.get(f"{JOURNEY}/draft")["changed"]


@pytest.mark.parametrize(
    ("field", "answer"),
    [
        ({"type": "integer", "max": 9}, "500"),
        ({"type": "date", "min": "today"}, "1 May 1999"),
        ({"type": "email"}, "ada at example"),
        ({"type": "phone"}, "12"),
        ({"pattern": r"A\d{4}"}, "B12"),
        ({"choices": ["red", "blue"]}, "green"),
    ],
)
def test_an_answer_that_a_field_refuses_is_listed_and_can_be_dismissed(site, field, answer):
    site.load({"agents": [{"slug": "help", "journeys": [RETURNS | {"fields": {"item": field}}]}]})
    chat = Chat(site, "help").say("I want to return something", answer, answer)
    (miss,) = site.get(f"{JOURNEY}/analytics")["misses"]
    assert (miss["text"], miss["state"], miss["count"]) == (answer, "start", 2)
    assert miss["refused"] or field.get("type") not in ("integer", "date")
    site.post(f"{JOURNEY}/analytics/dismiss", text=answer, state="start")
    assert site.get(f"{JOURNEY}/analytics")["misses"] == []
    chat.say(answer)
    assert len(site.get(f"{JOURNEY}/analytics")["misses"]) == 1
