"""Choosing from data, lists, and states that run once for each item."""

import pytest

from journeys.rules.definition.schema import Field
from tests.support.tabletop import Table, release

LINES = [{"id": "L1", "name": "Lamp"}, {"id": "L2", "name": "Rug"}, {"id": "L3", "name": "Vase"}]
ITEMS = {"options": "results.start.lines", "value": "item.id", "label": "{{ item.name }}", "many": True}
STATES = {
    "start": {"tool": "look", "args": {}, "next": "pick"},
    "pick": {"ask": "items", "reply": "Which?", "next": [{"to": "none", "if": "not items"}, {"to": "send"}]},
    "none": {"reply": "Nothing there."},
    "send": {"tool": "act", "for_each": "items", "args": {"id": "{{ item }}"}, "next": "done"},
    "done": {"reply": "{{ result | map(attribute='id') | join('+') }}"},
}


def table(model=None, lines=LINES, states=STATES, field=ITEMS, others=()):
    journey = {"slug": "demo", "examples": ["begin"], "fields": {"items": field}, "states": states}
    tools = {"look": {"idempotent": True}, "act": {}}

    def tool(name, arguments):
        return {"lines": lines, "first": "Monday"} if name == "look" else arguments, None

    return Table(release([journey, *others], tools), model, tool).say("begin")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Rug", "L2"),
        ("l3", "L3"),
        ("the second one", "L2"),
        ("all of them", "L1+L2+L3"),
        ("lamp and vase", "L1+L3"),
    ],
)
def test_code_reads_labels_values_places_and_lists(text, said):
    assert table().say(text).said == said


def test_options_are_a_tick_list():
    chat = table()
    assert (chat.labels, {choice.many for choice in chat.conversation.choices}) == (
        ["Lamp", "Rug", "Vase"],
        {True},
    )
    assert chat.press("Lamp", "Rug").said == "L1+L2"


def test_the_model_sees_the_items_and_its_picks_are_confirmed_together():
    hints = []

    def model(prompt, values):
        hints.append(values["fields"]["items"])
        return "set items = Rug\nset items = L3\nset items = Sofa"

    chat = table(model).say("all but the bright thing")
    assert '"id":"L1"' in hints[0] and "- act (id L2" in chat.said and len(chat.calls) == 1
    assert chat.say("yes").said == "L2+L3"


def test_with_no_options_a_transition_whose_if_holds_is_taken_or_it_says_so():
    assert table(lines=[]).said == "Nothing there."
    plain = STATES | {"pick": {"ask": "items", "next": "send"}}
    assert table(lines=[], states=plain).said == "Sorry, there is nothing to choose from."


def test_many_on_a_plain_field_gives_a_list():
    states = {"start": {"ask": "items", "next": "done"}, "done": {"reply": "{{ items | sum }}"}}
    assert table(states=states, field={"type": "integer", "many": True}).say("3, 4 and 5").said == "12"


def test_templated_choices_are_filled_in():
    states = STATES | {"pick": {"ask": "items", "next": "end"}}
    assert table(states=states, field={"choices": ["{{ result.first }}", "Never"]}).labels == [
        "Monday",
        "Never",
    ]


def test_a_sub_journey_runs_once_for_each_item():
    why = {
        "slug": "why",
        "fields": {"id": {}, "why": {}},
        "states": {"start": {"ask": "why", "reply": "Why {{ id }}?"}},
    }
    states = STATES | {
        "send": {"journey": "why", "for_each": "items", "args": {"id": "{{ item }}"}, "next": "done"},
        "done": {"reply": "{% for each in results.send %}{{ each.id }}: {{ each.why }}. {% endfor %}"},
    }
    chat = table(states=states, others=[why]).say("Lamp and Rug")
    assert (chat.said, chat.say("Dim").said, chat.say("Small").said) == (
        "Why L1?",
        "Why L2?",
        "L1: Dim. L2: Small.",
    )


def test_a_tick_list_is_sent_as_a_list_of_ids(site, agent):
    states = {"start": {"ask": "items", "next": "done"}, "done": {"reply": "{{ items }}"}}
    chat = agent(states, {"items": {"choices": ["a", "b", "c"], "many": True}}).say("start the demo")
    assert [choice["many"] for choice in chat.turn["choices"]] == [True] * 3
    assert chat.send(choice=[choice["id"] for choice in chat.turn["choices"][1:]]).message == "b, c"


def test_a_changed_copy_of_a_field_keeps_nothing_that_was_worked_out_from_the_original():
    field = Field(choices=["small"])
    assert field.spellings == (("small", "small"),)

    assert field.model_copy(update={"choices": ["large"]}).spellings == (("large", "large"),)
    assert field == Field(choices=["small"])
    assert field.plain() == {"choices": ["small"]}
