import pytest

from agents.parts.briefing import Briefing
from agents.rules import bus, command_line, wiring
from agents.rules.schema import Role, TeamDefinition
from agents.rules.state import State
from core.errors import Invalid
from core.llm.truncation import estimate_tokens, fitted
from core.schema import parse
from core.templating import render


def role(slug, watch=(), action=None, **more):
    return parse(
        Role, {"slug": slug, "watch": list(watch), "actions": [action or {"name": slug.upper()}], **more}
    )


def warnings(*roles):
    return wiring.warnings(TeamDefinition(slug="team", roles=list(roles)))


def test_a_message_reaches_watchers_addressees_and_those_who_watch_nothing_but_never_its_sender():
    roles = [role("a", ["A"]), role("b", ["A"]), role("c", ["X"], name="Carol"), role("d"), role("e", ["X"])]
    state = State()
    bus.deliver(state, roles, bus.Envelope("a", "A", ("carol", "a")))
    assert state.inboxes == {"b": [0], "c": [0], "d": [0]}


def test_a_role_that_waits_for_all_is_woken_by_any_one_once_it_has_heard_each():
    joiner, state = role("c", ["A", "B"], wait_for="all"), State()
    bus.deliver(state, [joiner], bus.Envelope("a", "A"))
    bus.deliver(state, [joiner], bus.Envelope("a", "A"))
    assert (bus.ready(state, [joiner]), bus.missing(state, joiner)) == ([], ["B"])
    bus.deliver(state, [joiner], bus.Envelope("b", "B"))
    assert bus.ready(state, [joiner]) == [joiner]
    state.inboxes.clear()
    bus.deliver(state, [joiner], bus.Envelope("b", "B"))
    assert bus.ready(state, [joiner]) == [joiner]


def test_a_sound_team_has_no_warnings():
    assert warnings(role("a", ["UserRequirement"]), role("b", ["A"]), role("c")) == []


def test_a_misspelt_cause_is_named_with_every_role_that_it_cuts_off():
    writer = role("a", ["UserRequirement"], {"name": "WritePRD"})
    assert warnings(writer, role("b", ["WritePDR"]), role("c", ["B"])) == [
        "Nothing can wake the role 'b'.",
        "Nothing can wake the role 'c'.",
        "Nothing produces 'WritePDR', which 'b' watches; did you mean 'WritePRD'?",
    ]


def test_a_role_that_waits_for_the_review_of_its_own_work_can_never_start():
    found = warnings(role("a", ["UserRequirement", "B"], wait_for="all"), role("b", ["A"]))
    assert "Nothing can wake the role 'a'." in found


def test_an_address_outside_the_team_and_an_action_that_is_never_taken_are_warned_of():
    sender = parse(Role, {"slug": "a", "actions": [{"name": "A", "send_to": "bobb"}, {"name": "Later"}]})
    first, second = warnings(sender, role("bob"))
    assert "did you mean 'bob'" in first
    assert "only ever takes its first action" in second


def test_a_person_who_would_be_asked_at_the_wrong_time_or_never_is_warned_of():
    routes = [{"cause_by": "Good", "if": "text"}, {"cause_by": "Bad", "limit": 1}]
    workers = [role("a", ["UserRequirement"]), role("b", ["A"], {"name": "B", "routes": routes})]

    def warning(watch, action=None, rounds=5):
        team = TeamDefinition(slug="team", roles=[*workers, role("you", watch, action, human=True)])
        return "".join(wiring.warnings(team, rounds))

    assert warning(["Good"]) == ""
    assert "asked before any work is done" in warning([]) and "such as 'Good'" in warning([])
    assert "published as Good or Bad" in warning(["B"])
    assert "not asked before round 3" in warning(["Good"], rounds=2)
    assert "never asked" in warning(["Good"], {"name": "Call", "tool": "t"})


@pytest.mark.parametrize(
    ("action", "more", "complaint"),
    [
        ({"prompt": "{{ contxt }}"}, {}, "did you mean 'context'"),
        ({"prompt": "{{ context"}, {}, "cannot read the template"),
        ({"output": {"type": "wordy"}}, {}, "not a valid JSON Schema"),
        ({"tool": "t", "prompt": "x"}, {}, "takes 'args'"),
        ({"args": {"a": 1}}, {}, "'args' needs a 'tool'"),
        ({"file": "a", "files": True}, {}, "either 'file' or 'files'"),
        ({"routes": [{"cause_by": "Yes"}]}, {}, "two or more"),
        ({"routes": [{"cause_by": "Yes", "if": "scor > 1"}]}, {}, "'scor' is not one of"),
        ({"routes": [{"cause_by": c} for c in "ABC"]}, {"human": True}, "needs two routes"),
        ({"routes": [{"cause_by": "Y"}, {"cause_by": "N", "limit": 1}]}, {"human": True}, "never overruled"),
        ({"run": []}, {}, "name a program"),
        ({"run": "make && make test"}, {}, "no shell reads the command"),
        ({"run": "echo 'a"}, {}, "never closed"),
        ({"run": ["ls"], "prompt": "x"}, {}, "with 'run' takes no"),
        ({"run": ["ls"], "seconds": 0}, {}, "greater than 0"),
        ({"run": ["ls"], "routes": [{"cause_by": "Y"}, {"cause_by": "N"}]}, {}, "need an 'if'"),
        ({"seconds": 5}, {}, "time limit of a 'run'"),
        ({"file": "{{ item }}"}, {}, "needs a 'for_each'"),
        ({}, {"watch": ["A, B"]}, "without commas"),
        ({"name": "stop"}, {"mode": "react"}, "no action can be named 'stop'"),
    ],
)
def test_a_role_that_cannot_work_is_refused_with_the_reason(action, more, complaint):
    with pytest.raises(Invalid, match=complaint):
        role("a", action={"name": "A", **action}, **more)


def test_a_command_is_the_same_after_it_is_shown_as_a_line_and_read_again():
    words = ["find", "it's", ";", "{{ idea | default('a b') }}", "sh", "a && b\n{{ round }} c", ""]
    assert command_line.split(command_line.join(words)) == words


def message(cause, text, **more):
    return {"cause_by": cause, "text": text, "role": "a", "name": "Ann", **more}


def test_a_message_in_a_template_is_its_text_and_has_keys_too():
    score = message("Score", "eight", output={"stars": 8})
    names = Briefing(role("b"), 2, "idea", [score], {"Score": score}).names()
    template = (
        "{{ latest.Score }} {{ latest.Score.text | upper }} {{ latest.Score.stars }} {{ latest.Score.role }}"
    )
    assert (
        render(template + " {{ latest.Score.output.stars }} [{{ latest.Other }}]", names)
        == "eight EIGHT 8 a 8 []"
    )


def fit_prompt(template, news, room):
    briefing = Briefing(role("b"), 1, "a short idea", news, {each["cause_by"]: each for each in news})
    return fitted(lambda cut: render(template, briefing.names(cut)), room)


def test_the_longest_input_is_shortened_and_the_instructions_and_short_inputs_are_not():
    news = [message("Long", "start " + "word " * 40_000 + "end"), message("Short", "brief note")]
    prompt, left_out = fit_prompt("Before. {{ idea }} {{ context }} After.", news, 1000)
    assert 900 < estimate_tokens(prompt) <= 1000
    assert all(
        piece in prompt for piece in ("Before.", "a short idea", "start", "end", "brief note", "After.")
    )
    assert [each["input"] for each in left_out] == ["Long"]
    assert f"{left_out[0]['characters']:,} characters left out" in prompt


def test_a_long_input_that_the_prompt_does_not_use_is_not_reported():
    assert fit_prompt("{{ idea }}", [message("Long", "word " * 5000)], 100) == ("a short idea", [])


def test_of_more_messages_than_can_be_shown_the_newest_stay():
    prompt, left_out = fit_prompt("{{ context }}", [message("Say", f"{n} " * 200) for n in range(2000)], 500)
    assert estimate_tokens(prompt) <= 500
    assert "1999 " in prompt and "oldest messages" in left_out[0]["input"]


def test_a_prompt_whose_own_words_are_too_long_is_cut_and_says_so():
    prompt, left_out = fit_prompt("word " * 5000, [message("Say", "hi")], 500)
    assert estimate_tokens(prompt) <= 500
    assert [each["input"] for each in left_out] == ["prompt"]
