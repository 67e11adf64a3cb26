import pytest

from journeys.models import Customer, Journey, Session, State
from tests.inbox.support import states, talk

OPENING = [{"say": "pay my bill"}, {"say": "40"}]


def rehearse(site, agent="bank", **body):
    return site.post(f"agents/{agent}/rehearse", **body)


def problems(site, *turns, **settings):
    site.load({"rehearsals": [{"slug": "one", "agent": "bank", "turns": turns, **settings}]})
    return rehearse(site)["results"][0]["problems"]


def saved(site, *messages, **opening):
    return site.post(f"sessions/{talk(site, *messages, **opening)}/rehearsal", name="Paying")


def test_the_examples_rehearsals_pass_and_take_every_transition(site):
    site.examples()
    for agent in ("weather", "shop", "library", "support"):
        summary = rehearse(site, agent)
        assert [result["problems"] for result in summary["results"]] == [[]] * 4
        assert [edge for journey in summary["coverage"] for edge in journey["uncovered"]] == []


def test_silence_is_rehearsed_and_recorded_without_waiting(site, bank):
    states(bank)["ask"]["next"] = ["confirm", {"to": "nudge", "after": "1h"}]
    states(bank)["nudge"] = {"reply": "Still there?", "wait": False, "next": "ask"}
    site.load(bank)
    turns = [
        {"start": "payment", "contains": "How much?"},
        {"wait": "40m", "path": []},
        {"wait": "20m", "path": ["nudge", "ask"]},
        {"wait": "40m", "path": []},
        {"say": "40", "path": ["confirm"]},
    ]
    assert problems(site, *turns) == []
    assert "expected the path" in problems(site, turns[0], {"wait": "59m", "path": ["nudge", "ask"]})[0]

    trial = site.post("agents/bank/journeys/payment/trials")["id"]
    site.post(f"sessions/{trial}/messages", text="pay my bill")
    assert site.get(f"sessions/{trial}")["timer"]["after"] == "1h"
    site.post(f"sessions/{trial}/skip")
    for text in ("I want to talk to a person", "never mind"):
        site.post(f"sessions/{trial}/messages", text=text)
    recorded = site.post(f"sessions/{trial}/rehearsal", name="Slow")
    assert (recorded["turns"][1]["wait"], recorded["turns"][3]["press"]) == ("1h", "Stop waiting")
    assert rehearse(site, only=[recorded["slug"]])["results"][-1]["passed"]
    assert site.api.post(f"sessions/{talk(site, 'pay my bill')}/skip").status_code == 409


def test_a_saved_conversation_expects_its_path_calls_and_words_and_calls_no_tool_again(site, bank, service):
    last = saved(site, "pay my bill", "40", ["Yes"])["turns"][-1]
    assert (last["press"], last["path"]) == ("Yes", ["pay", "paid"])
    assert last["tools"] == [{"name": "pay", "args": {"amount": 40}, "result": {"receipt": "R1"}}]
    assert last["contains"] == ["Paid, receipt R1."]
    summary = rehearse(site)
    assert summary["results"][0]["passed"] and len(service.requests) == 2
    assert ["confirm", 0] in summary["covered"]["payment"]
    assert [(edge["state"], edge["to"]) for edge in summary["coverage"][0]["uncovered"]] == [
        ("confirm", "end")
    ]
    assert site.load(site.get("bundles"))["updated"] == []


def test_a_tool_that_changes_things_is_called_only_if_the_rehearsal_says_so(site, bank, service):
    [problem] = problems(site, *OPENING, {"press": "Yes", "error": True})
    assert problem.startswith("Turn 3: pay was not called, because it may change things")
    assert site.api.post("rehearsals/one/accept").status_code == 409
    assert (
        problems(site, *OPENING, {"press": "yes", "contains": "R9"}, stubs={"pay": {"receipt": "R9"}}) == []
    )
    assert len(service.calls("/balance")) == 2 and not service.calls("/pay")
    assert problems(site, *OPENING, {"press": "Yes", "contains": "R1"}, real_tools="pay") == []
    assert len(service.calls("/pay")) == 1


@pytest.mark.parametrize(
    ("expected", "problem"),
    [
        ({"path": ["start", "ask"]}, "expected the path start → ask, but it was start → look → ask"),
        ({"journey": "loan"}, "expected the journey loan, but it was payment"),
        ({"tools": []}, "expected the tool calls none, but they were balance"),
        ({"tools": {"name": "balance", "args": {"of": 1}}}, "argument 'of' to be 1, but it was null"),
        ({"tools": {"name": "balance", "error": "down"}}, "something went wrong"),
        ({"fields": {"amount": 5}}, "expected the field 'amount' to be 5"),
        ({"contains": "owe 91"}, 'to contain "owe 91", but it was "You owe 90. How much?"'),
        ({"lacks": "HOW  much"}, "expected the reply to lack"),
        ({"choices": "Maybe"}, 'expected the button "Maybe"'),
        ({"handoff": True}, "expected a handoff"),
    ],
)
def test_each_kind_of_expectation_can_fail(site, bank, expected, problem):
    [found] = problems(site, {"say": "pay my bill", **expected}, {"say": "40", "contains": "never said"})
    assert found.startswith("Turn 1: ") and problem in found


def test_a_button_that_is_gone_is_named(site, bank):
    assert problems(site, *OPENING, {"press": "Sure"}) == [
        'Turn 3: there is no button "Sure" to press; the buttons are Yes, No'
    ]


def test_a_broken_draft_fails_while_the_published_journey_passes_and_the_change_can_be_accepted(site, bank):
    slug = saved(site, "pay my bill", "40")["slug"]
    State.objects.filter(journey=Journey.objects.get(), name="confirm").update(reply="Send {{ amount }}?")
    assert rehearse(site)["results"][0]["passed"]
    assert not rehearse(site, drafts=True)["results"][0]["passed"]
    assert site.post(f"rehearsals/{slug}/accept")["turns"][1]["contains"] == ["Send 40?"]
    assert rehearse(site, drafts=True)["results"][0]["passed"]
    assert Session.objects.filter(trial=True).count() == 1


def test_a_rehearsal_keeps_its_day_and_its_customers_variables_and_changes_neither(site, bank):
    states(bank)["ask"] |= {"reply": "{{ variables.tier }} {{ today }}", "set": {"tier": "lead"}}
    bank["agents"][0]["variables"] = [{"name": "tier", "scope": "customer"}]
    site.load(bank)
    site.post("customers", name="ada", variables={"tier": "gold"})
    rehearsal = saved(site, "pay my bill", customer="ada")
    assert rehearsal["variables"] == {"tier": "gold"} and rehearsal["today"]
    site.api.delete(f"rehearsals/{rehearsal['slug']}")
    turns = {"say": "pay my bill", "contains": "gold 2020-02-29"}, {"say": "40"}
    assert problems(site, *turns, customer="ada", variables={"tier": "gold"}, today="2020-02-29") == []
    assert Customer.objects.get().variables == {"tier": "gold"}


def test_a_handoff_is_rehearsed_without_calling_anyone(site, bank):
    session = talk(site, "pay my bill", "I want to talk to a person", "hello?")
    site.post(f"sessions/{session}/handback")
    site.post(f"sessions/{session}/messages", text="40")
    turns = site.post(f"sessions/{session}/rehearsal")["turns"]
    assert [turn.get("say") for turn in turns] == ["pay my bill", "I want to talk to a person", None, "40"]
    [result] = rehearse(site)["results"]
    assert result["problems"] == [] and site.get("inbox")["count"] == 0
    assert not any("question" in event["data"] for event in site.events(result["session"]))


def test_a_models_wording_is_not_expected_and_a_rehearsal_without_the_model_calls_none(site, bank, provider):
    states(bank)["ask"]["say"] = "Ask how much"
    site.load(bank)
    site.use_model(provider)
    provider.script = lambda request: {} if request.schema else f"Wording {len(provider.requests)}"
    assert "contains" not in saved(site, "pay my bill")["turns"][0]
    assert rehearse(site)["results"][0]["passed"]
    site.api.delete("rehearsals/bank-paying")
    assert "at most 0 model calls" in problems(site, {"say": "pay my bill", "max_llm_calls": 0})[0]
    provider.requests.clear()
    assert problems(site, {"say": "pay my bill", "contains": "You owe 90"}, model=False) == []
    assert not provider.requests


def test_what_cannot_be_saved_or_run_is_refused_with_its_cause(site, bank):
    assert site.api.post(f"sessions/{talk(site)}/rehearsal", json={}).status_code == 409
    assert site.api.post("agents/bank/rehearse", json={"only": ["none"]}).status_code == 404
    assert site.scoped("read").post("agents/bank/rehearse", json={}).status_code == 403
    bundle = "format: 1\nrehearsals:\n- {slug: a, agent: bnk, turns: [{say: hi}]}"
    bundle += "\n- {slug: b, agent: bank, turns: [{}]}"
    first, second = site.api.post("bundles", content=bundle).json()["error"]["details"]
    assert (first["line"], second["line"]) == (3, 4) and "did you mean 'bank'" in first["message"]
