"""Rejections, posted messages and follow-ups."""

import threading

import pytest

from tests.agents.teams import IDEA, action, causes, load, prompts, role, script, start
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def approver(**rejection):
    routes = [{"cause_by": "Signed"}, {"cause_by": "Refused", **rejection}]
    return role("boss", "Write", action("Sign", routes=routes), human=True, name="Bo")


def decide(site, run, decision, text=None):
    site.post(f"runs/{run}/answer", question=site.question(run)["id"], decision=decision, text=text)


@pytest.mark.parametrize("is_addressed", [True, False])
def test_a_role_whose_prompt_reads_only_the_idea_sees_why_its_work_was_rejected(site, model, is_addressed):
    model.script = script(Write=["first draft", "second draft"])
    watch = IDEA if is_addressed else [IDEA, "Refused"]
    writer = role("writer", watch, action("Write", prompt="<Write> {{ idea }}"))
    load(site, writer, approver(send_to=["writer"] if is_addressed else []))
    run = start(site)
    decide(site, run, "reject", "an")  # it is a part of the idea, too
    decide(site, run, "approve")

    assert "note" not in site.wait(run, "succeeded")["result"]
    first, second = prompts(model, "Write")
    assert first.endswith("<Write> an idea")
    assert "first draft" in second and second.endswith("[Bo: Refused]\nan")


def test_a_models_verdict_and_a_follow_up_are_seen_too_but_plain_news_is_not_forced_on_a_prompt(site, model):
    verdicts = [{"comments": "too long", "decision": "Again"}, {"comments": "fine", "decision": "Good"}]
    model.script = script(Review=verdicts)
    routes = [{"cause_by": "Good"}, {"cause_by": "Again"}]
    load(
        site,
        role("writer", [IDEA, "Again"], action("Write", prompt="<Write> {{ idea }}")),
        role("reviewer", "Write", action("Review", routes=routes)),
        role("titler", "Good", action("Title", prompt="<Title> {{ idea }}")),
    )
    run = site.wait(start(site), "succeeded")["id"]
    site.post(f"runs/{run}/messages", text="in French")
    site.wait(run, "succeeded")

    assert "too long" in prompts(model, "Write")[1] and "in French" in prompts(model, "Write")[2]
    assert prompts(model, "Title")[0].endswith("<Title> an idea")


def test_a_message_to_a_role_is_added_to_its_brief_and_stays_there(site, model):
    hold = threading.Event()
    model.script = script(Design=Answer("the design", hold=hold))
    load(site, role("plan"), role("design", "Plan"), role("code", "Design"), role("test", "Code"), rounds=9)
    run = start(site)
    eventually(lambda: prompts(model, "Design"))
    site.post(f"runs/{run}/messages", text="use blue", send_to="design")
    site.post(f"runs/{run}/messages", text="be thorough", send_to="test")
    hold.set()
    site.wait(run, "succeeded")

    assert prompts(model, "Design")[1].endswith("[plan: Plan]\nPlan is done\n\n[User: UserMessage]\nuse blue")
    early, *later = prompts(model, "Test")
    assert "an idea" in early
    assert later and all("be thorough" in prompt and "Code is done" in prompt for prompt in later)


def test_a_run_that_ends_on_a_rejection_says_so_until_the_work_is_approved(site, model):
    load(site, role("write"), approver())
    run = start(site)
    decide(site, run, "reject", "Off brand")
    result = site.wait(run, "succeeded")["result"]
    assert (
        result["note"] == "The run ended on a rejection by Bo: no role hears Refused. The comment: Off brand"
    )
    assert result["rejections"] == [
        {"role": "boss", "name": "Bo", "cause_by": "Refused", "text": "Off brand"}
    ]

    site.post(f"runs/{run}/messages", text="Try again")
    decide(site, run, "approve")
    assert "note" not in site.wait(run, "succeeded")["result"]


def load_join(site, model):
    """`send` joins a short branch and a long one. Each role passes on what it heard."""
    model.script = lambda request: request.prompt.rpartition("\n")[2].replace("<", "").rpartition("> ")[2]
    send = action("Send", prompt="<Send> {{ latest.Quote }}+{{ latest.Edit }}")
    joiner = role("send", ["Quote", "Edit"], send, wait_for="all")
    load(site, role("quote"), role("draft"), role("edit", "Draft"), joiner, rounds=9)


def sent(model):
    return [prompt.rpartition("> ")[2] for prompt in prompts(model, "Send")]


@pytest.mark.parametrize(
    ("send_to", "second"), [([], "two+two"), (["quote", "draft"], "two+two"), (["draft"], "one+two")]
)
def test_after_a_follow_up_a_join_acts_once_when_every_branch_that_was_woken_is_done(
    site, model, send_to, second
):
    load_join(site, model)
    run = site.wait(start(site, "one"), "succeeded")["id"]
    site.post(f"runs/{run}/messages", text="two", send_to=send_to)
    assert "note" not in site.wait(run, "succeeded")["result"]
    assert sent(model) == ["one+one", second]


def test_a_join_never_mixes_work_on_one_idea_with_work_on_the_next(site, model):
    load_join(site, model)
    run = site.wait(start(site, "one", rounds=1), "paused")["id"]
    site.post(f"runs/{run}/messages", text="two")
    site.post(f"runs/{run}/resume", rounds=9)
    site.wait(run, "succeeded")
    assert sent(model) == ["two+two"]


def test_a_join_that_waits_for_a_persons_message_keeps_what_it_has_heard(site, model):
    load(site, role("a"), role("join", ["A", "Budget"], wait_for="all"))
    run = site.wait(start(site), "succeeded")["id"]
    site.post(f"runs/{run}/messages", text="100", cause_by="Budget")
    site.wait(run, "succeeded")
    assert causes(site, run) == [IDEA, "A", "Budget", "Join"]
