import pytest

from tests.support.chats import Chat, understands
from tests.support.tabletop import Table, release

STATES = {"start": {"reply": "First?", "next": "second"}, "second": {"reply": "Second?", "next": "end"}}


def rule(slug, *examples, **more):
    return {"slug": slug, "examples": examples, "reply": f"<{slug}>", **more}


@pytest.mark.parametrize(
    ("guidelines", "said"),
    [
        ([rule("a", "refund"), rule("b", "refund", outranks="a")], "<b>"),
        ([rule("a", "refund", entails="b"), rule("b"), rule("c", "parking")], "<a> <b>"),
        ([rule("a", "refund", depends_on="b"), rule("b", "parking"), rule("c", "refund")], "<c>"),
        (
            [rule("a", "refund", outranks="b"), rule("b", "refund", outranks="c"), rule("c", "refund")],
            "<a> <c>",
        ),
        ([rule("a", "refund", outranks="b"), rule("b", "refund", outranks="a")], "<a>"),
        ([rule("a", "refund", **{"if": "variables.tier == 'gold'"}), rule("b", "refund")], "<b>"),
    ],
)
def test_relationships_settle_which_guidelines_apply(agent, guidelines, said):
    assert agent(STATES, guidelines=guidelines).say("a refund please").message == said


def test_a_guideline_applies_once_or_always(agent):
    chat = agent(STATES, guidelines=[rule("once", "refund", once=True), rule("always", "refund")])

    assert [chat.say("refund").message for _ in range(2)] == ["<once> <always>", "<always>"]


def test_a_scoped_guideline_applies_only_there_and_at_a_state_just_reached(agent):
    scoped = [
        rule("inside", "refund", journey="demo"),
        rule("here", journey="demo", states="second", once=True),
    ]
    chat = agent(STATES, guidelines=scoped)

    assert "<" not in chat.say("refund").message
    assert chat.say("start the demo", "refund").message == "<inside> First?"
    assert chat.say("fine").message == "<here> Second?"


def test_a_guideline_brings_a_tool_and_the_journey_goes_on(bistro, agent):
    guideline = rule("late", "my parcel is late", tools="find_order", reply="It is {{ result.state }}.")
    chat = agent(STATES, guidelines=[guideline]).say("start the demo", "my parcel is late")
    assert chat.message == "Please tell me: the order number"

    assert chat.say("A1").message == "It is on its way. First?"
    assert chat.statuses == {"demo": "active"}


def test_a_guideline_s_tool_that_changes_things_is_confirmed_first(bistro, agent, service):
    chat = agent(STATES, guidelines=[rule("any", "any table will do", tools="book")]).say("any table will do")
    assert (chat.labels, service.requests) == (["Yes", "No"], [])

    assert (chat.say("yes").message, len(service.requests)) == ("<any>", 1)


def test_the_writer_gets_the_guidelines_that_apply_and_no_others(site, agent, provider):
    site.use_model(provider)
    provider.script = lambda request: "rule upset" if understands(request) else "Written."
    guidelines = [
        {"action": "Never promise a date"},
        {"slug": "upset", "condition": "they are upset", "action": "Apologise first"},
        {"slug": "joke", "condition": "they make a joke", "action": "Laugh"},
        {"journey": "demo", "states": "start", "condition": "it is late", "action": "Be quick"},
    ]

    chat = agent(STATES, guidelines=guidelines).say("start the demo, you useless thing")

    prompt = provider.requests[-1].prompt
    assert all(text in prompt for text in ("Never promise", "Apologise first", "If it is late: Be quick"))
    assert ("Laugh" not in prompt, chat.message) == (True, "Written. First?")


def test_variables_belong_to_a_session_or_a_customer(site, agent):
    counted = {name: f"{{{{ variables.{name} + 1 }}}}" for name in ("ever", "now")}
    states = {
        "start": {"set": counted, "next": "show"},
        "show": {"reply": "{{ variables.ever }}/{{ variables.now }}"},
    }
    variables = [{"name": "ever", "scope": "customer", "default": 0}, {"name": "now", "default": 0}]

    first = agent(states, variables=variables, session={"customer": "ada"})

    assert first.say("start the demo", "start the demo").message == "2/2"
    assert Chat(site, "demo", customer="ada").say("start the demo").message == "3/1"
    assert Chat(site, "demo", customer="bob", variables={"now": 5}).say("start the demo").message == "1/6"


@pytest.mark.parametrize(("fresh_seconds", "calls"), [(0, 2), (3600, 1)])
def test_a_tool_keeps_a_variable_fresh(bistro, agent, service, fresh_seconds, calls):
    variable = {
        "name": "order",
        "tool": "find_order",
        "args": {"number": "{{ customer }}"},
        "fresh_seconds": fresh_seconds,
    }
    chat = agent(
        {"start": {"reply": "{{ variables.order.state }}"}}, variables=[variable], session={"customer": "ada"}
    )

    assert chat.say("start the demo", "start the demo").message == "on its way"
    assert [request.path for request in service.requests] == ["/orders/ada"] * calls


def test_a_guideline_unlike_the_message_is_not_offered_to_the_model(site, embeddings, bistro, provider):
    site.use_model(provider)
    provider.script = lambda request: "chat\nrule rule1" if understands(request) else "Written."

    assert bistro().say("My grandmother knits scarves").turn["metadata"]["guidelines"] == []
    assert bistro().say("Where do I leave the car?").turn["metadata"]["guidelines"] == ["1"]


@pytest.mark.parametrize(
    ("example", "message", "applies"),
    [
        ("When are you open?", "When will my parcel arrive?", False),
        ("When are you open?", "When can I get a refund?", False),
        ("When are you open?", "Are you open now?", True),
        ("Where are you?", "where are you", True),
    ],
)
def test_a_question_word_alone_does_not_set_off_a_guideline(example, message, applies):
    table = Table(release([], guidelines=[rule("hours", example, "What are your opening hours?")]))

    assert ("<hours>" in table.say(message).said) == applies
