import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from journeys.rules.definition.graph import ToolFacts
from journeys.rules.definition.schema import FIELD_TYPES
from journeys.rules.definition.validation import check_journey
from journeys.studio.outlines import COMPARISONS, Outline, Question, Rule, build
from tests.studio.conftest import JOURNEY

PARAMETERS = {
    "type": "object",
    "properties": {
        "guests": {"type": "integer"},
        "phone": {"type": "string", "description": "your phone number"},
    },
    "required": ["guests", "phone"],
}
TABLE = "Customers book a table. Ask how many guests, then use book_table. More than 8 guests go to a person."
OUTLINE = {
    "title": "Book a table",
    "when": "the customer wants to book a table",
    "examples": ["A table please"],
    "questions": [{"name": "Number of guests", "type": "string", "ask": "How many guests?"}],
    "rules": [
        {"name": "guests", "test": "more than", "value": "8", "person": True, "reply": "I'll get the host."},
        {"name": "guests", "test": "less than", "value": "3", "person": False, "reply": "Invented."},
    ],
    "tool": "",  # though the paragraph names one
    "closing": "Booked for {guests}.",
}

names = st.sampled_from(
    ["a", "A b", "1st", "class", "result", "true", "数量", "", "²", "ﬁ", "None"]
) | st.text(max_size=6)
texts = st.sampled_from(["{a}", "{{ b }}", "{% x", "{#", "}}", "{{{a}", "1e9", "it's"]) | st.text(max_size=12)
outlines = st.builds(
    Outline,
    title=texts,
    when=texts,
    closing=texts,
    tool=st.sampled_from(["", "book", "unknown"]),
    questions=st.lists(
        st.builds(Question, name=names, type=st.sampled_from([*FIELD_TYPES, "x"]), ask=texts), max_size=4
    ),
    rules=st.lists(
        st.builds(Rule, name=names, test=st.sampled_from([*COMPARISONS]), value=texts, reply=texts),
        max_size=4,
    ),
)


@given(outlines, st.booleans())
def test_whatever_the_model_outlines_passes_the_checks(outline, idempotent):
    tools = {"book": ToolFacts(idempotent, PARAMETERS)}
    found = check_journey(build(outline, "j", tools), tools, [], 100)
    assert [each for each in found if each.error or each.state] == []


def test_a_field_gets_the_type_that_the_model_or_its_name_gives_it():
    asked = {
        "arrival": "time",
        "full name": "string",
        "product name": "string",
        "mobile": "string",
        "code": "phone",
    }
    parameters = {"properties": {"arrival": {"type": "string"}, "code": {"type": "string", "pattern": "A+"}}}
    outline = Outline(
        questions=[Question(name=name, type=kind) for name, kind in asked.items()],
        rules=[Rule(name="arrival", test="more than", value="22:00")],
        tool="book",
    )
    journey = build(outline, "j", {"book": ToolFacts(False, parameters)})
    assert [field.type for field in journey.fields.values()] == ["time", "name", "string", "phone", "string"]
    assert journey.states["ask_arrival"].next[0].if_ == "arrival > '22:00'"


@pytest.fixture
def booking(site, journey, service):
    http = {"method": "POST", "url": service.on("/book", {"ok": True})}
    tool = {"name": "book_table", "description": "Books a table", "parameters": PARAMETERS, "http": http}
    site.load({"tools": [tool]})


def test_a_described_journey_asks_confirms_and_acts(site, booking, provider, service):
    site.use_model(provider)
    provider.reply(json.dumps(OUTLINE))
    document = site.post(f"{JOURNEY}/describe", text=TABLE)["document"]
    assert [edge.get("if") for edge in document["states"]["ask_guests"]["next"]] == ["guests > 8", None]
    draft = site.get(f"{JOURNEY}/draft")
    assert not draft["changed"]

    provider.script = "Done."
    site.api.put(f"{JOURNEY}/draft", json={"document": document, "revision": draft["revision"]})
    site.api.delete(f"models/{site.get('models')['results'][0]['id']}")
    session = site.post(f"{JOURNEY}/trials")["id"]
    for text in ["A table please", "four", "+1 202 555 0100"]:
        site.post(f"sessions/{session}/messages", text=text)
    assert not service.calls("/book")
    assert site.post(f"sessions/{session}/messages", text="Yes")["message"] == "Booked for 4."
    assert [call.body for call in service.calls("/book")] == [{"guests": 4, "phone": "+12025550100"}]


def test_a_model_that_gives_no_outline_is_reported(site, journey, provider):
    site.use_model(provider)
    provider.script = "I would rather not."
    response = site.api.post(f"{JOURNEY}/describe", json={"text": TABLE})
    assert (response.status_code, response.json()["error"]["code"]) == (502, "model_failed")


@pytest.mark.live
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("text", "types", "tool"),
    [
        (TABLE, {"integer"}, "book_table"),
        (
            "When someone wants our newsletter, take their name and email address and thank them.",
            {"email"},
            None,
        ),
        (
            "Handle damaged parcels. Get the order number, the date it arrived and what is broken.",
            {"date"},
            None,
        ),
    ],
)
def test_a_real_model_outlines_a_paragraph(site, booking, live_model, text, types, tool):
    reply = site.api.post(f"{JOURNEY}/describe", json={"text": text}, timeout=900).json()
    assert reply["findings"] == []
    assert types <= {field.get("type") for field in reply["document"]["fields"].values()}
    assert reply["document"]["states"].get("act", {}).get("tool") == tool
