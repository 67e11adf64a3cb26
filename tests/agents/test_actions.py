from tests.agents.teams import IDEA, action, causes, load, messages, prompts, role, script, start
from tests.support.scripted import Answer, calling

SCORE = {"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}
REVIEW = [
    {"cause_by": "Approved", "when": "it is good"},
    {"cause_by": "Revise", "when": "it is not", "send_to": ["writer"], "limit": 2},
]


def lookup(service, answer):
    return {
        "name": "lookup",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        "http": {"method": "GET", "url": service.on("/lookup", answer)},
    }


def test_an_output_that_breaks_its_schema_is_asked_for_again_and_later_roles_read_its_keys(site, model):
    model.script = script(Rate=[{"score": "high"}, {"score": 9}])
    teller = role("tell", "Rate", action("Tell", prompt="<Tell> {{ latest.Rate.score + 1 }}"))
    load(site, role("rate", IDEA, action("Rate", output=SCORE)), teller)
    run = site.wait(start(site), "succeeded")

    assert messages(site, run["id"])[1]["output"] == {"score": 9}
    assert prompts(model, "Tell")[0].endswith("<Tell> 10")


def test_a_reviewer_sends_work_back_with_comments_until_it_approves(site, model):
    verdicts = [{"comments": "too vague", "decision": "Revise"}, {"comments": "good", "decision": "Approved"}]
    model.script = script(Write=["first draft", "second draft"], Review=verdicts)
    writer = role("writer", IDEA, action("Write", file="text.md"))
    load(site, writer, role("reviewer", "Write", action("Review", routes=REVIEW)), result="Write")
    run = site.wait(start(site), "succeeded")

    assert causes(site, run["id"]) == [IDEA, "Write", "Revise", "Write", "Approved"]
    assert all(piece in prompts(model, "Write")[1] for piece in ("too vague", "first draft"))
    assert run["result"]["text"] == "second draft"


def test_a_route_at_its_limit_ends_the_loop_and_the_message_says_so(site, model):
    model.script = script(Review={"comments": "never", "decision": "Revise"})
    load(site, role("writer"), role("reviewer", "Writer", action("Review", routes=REVIEW)), rounds=20)
    found = messages(site, site.wait(start(site), "succeeded")["id"])

    assert [message["cause_by"] for message in found].count("Revise") == 2
    assert (found[-1]["cause_by"], found[-1]["overruled"]) == ("Approved", "Revise")


def test_a_rule_routes_an_output_without_another_call(site, model):
    model.reply({"score": 3}, {"score": 9})
    routes = [{"cause_by": "High", "if": "output.score >= 8"}, {"cause_by": "Low"}]
    load(site, role("rate", IDEA, action("Rate", output=SCORE, routes=routes)))
    assert [causes(site, site.wait(start(site))["id"])[1] for _ in range(2)] == ["Low", "High"]


def test_a_team_of_tools_and_people_needs_no_model(site, service):
    fetch = action("Fetch", tool="lookup", args={"city": "{{ context }}"})
    ask = action("Confirm", prompt="It is {{ latest.Fetch.degrees }} degrees. What now?")
    tools = [lookup(service, {"degrees": 21})]
    load(site, role("fetch", IDEA, fetch), role("you", "Fetch", ask, human=True), tools=tools)
    run = start(site, "Oslo")
    question = site.question(run)
    assert (question["kind"], question["prompt"]) == ("input", "It is 21 degrees. What now?")

    site.post(f"runs/{run}/answer", question=question["id"], text="Go outside")
    assert site.wait(run)["result"]["text"] == "Go outside"
    assert [event["data"]["tool_params"] for event in site.events(run, "tool_call")] == [{"city": "Oslo"}]
    assert len(service.requests) == 1


def test_two_people_in_one_round_each_get_a_question_of_their_own(site):
    load(site, {"slug": "ann", "human": True, "watch": IDEA}, {"slug": "ben", "human": True, "watch": IDEA})
    run = start(site)
    questions = {each["data"]["role"]: each["id"] for each in site.wait(run, "waiting")["waiting_for"]}
    for slug in ("ben", "ann"):
        site.post(f"runs/{run}/answer", question=questions[slug], text=f"from {slug}")

    site.wait(run, "succeeded")
    assert [message["text"] for message in messages(site, run)[1:]] == ["from ann", "from ben"]


def test_a_tool_that_fails_fails_the_run_unless_a_route_reads_the_error(site, service):
    tools, fetch = [lookup(service, Answer("no such city", 404))], {"tool": "lookup", "args": {"city": "Oz"}}
    load(site, role("fetch", IDEA, action("Fetch", **fetch)), tools=tools)
    assert "lookup: HTTP 404: no such city" in site.wait(start(site), "failed")["error"]

    load(site, role("fetch", IDEA, action("Fetch", **fetch, routes=[{"cause_by": "Missing", "if": "error"}])))
    assert causes(site, site.wait(start(site), "succeeded")["id"]) == [IDEA, "Missing"]


def test_the_model_calls_tools_and_writes_with_their_results(site, model, service):
    call = calling("lookup", city="Oslo")
    model.reply(calling("lookup"), call, call, "It is mild")
    load(site, role("a", IDEA, action("Report", tools=["lookup"])), tools=[lookup(service, {"degrees": 21})])
    run = site.wait(start(site), "succeeded")

    assert run["result"]["text"] == "It is mild"
    assert "Invalid arguments" in model.requests[1].results[0]
    assert model.requests[2].results[1] == '{"degrees":21}'
    assert not model.requests[-1].tools
    assert len(service.requests) == 1  # asking for the same call again ends the calling


def test_a_call_that_needs_approval_waits_and_calls_stop_at_the_step_limit(site, model, service):
    model.reply(*(calling("lookup", city=city) for city in "AB"), {"score": 9})
    tools = [lookup(service, {"degrees": 21}) | {"approval": True}]
    load(site, role("a", IDEA, action("Report", tools=["lookup"], output=SCORE), max_steps=2), tools=tools)
    run = start(site)
    for decision in ("approve", "reject"):
        site.post(f"runs/{run}/answer", question=site.question(run)["id"], decision=decision)

    assert site.wait(run, "succeeded")["result"]["output"] == {"score": 9}
    assert [request.query for request in service.requests] == [{"city": "A"}]
    assert len(model.requests) == 3 and "rejected" in model.requests[-1].prompt


def test_the_gate_binds_and_refuses_a_roles_calls_and_a_change_is_made_once(site, model, service):
    parameters = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}
    book = {
        "name": "book",
        "parameters": parameters,
        "http": {"method": "POST", "url": service.on("/book", "booked")},
        "bind": {"city": "Oslo"},
        "requires": [{"if": "args.days < 7", "otherwise": "A week is too long."}],
    }
    model.reply(*(calling("book", city="Rome", days=days) for days in (2, 9, 2)), "Booked")
    load(site, role("a", IDEA, action("Plan", tools=["book"])), tools=[book])
    site.wait(start(site), "succeeded")

    assert list(model.requests[0].tools["book"]["parameters"]["properties"]) == ["days"]
    assert [request.body for request in service.requests] == [{"city": "Oslo", "days": 2}]
    assert "A week is too long." in model.requests[-1].results[1]


def test_a_long_input_is_fitted_to_the_context_and_the_event_says_what_was_left_out(site, provider):
    site.use_model(provider, context_tokens=2000)
    provider.script = script()
    load(site, role("a"))
    run = site.wait(start(site, "word " * 6000))

    assert len(provider.requests[0].prompt) / 3.5 + provider.requests[0].body["max_tokens"] <= 2000
    [left_out] = site.events(run["id"], "action_complete")[0]["data"]["left_out"]
    assert left_out["input"] == IDEA and left_out["characters"] > 20_000


def test_a_provider_that_finds_the_prompt_too_long_gets_a_shorter_one(site, model):
    refusal = Answer({"error": {"message": "the request exceeds the available context size"}}, 400)
    model.script = lambda request: refusal if len(request.prompt) > 6000 else "fits"
    load(site, role("a"))
    run = site.wait(start(site, "word " * 6000), "succeeded")
    assert messages(site, run["id"])[1]["left_out"]


def test_a_reply_that_was_cut_off_is_kept_and_marked(site, model):
    model.script = Answer("as far as it got", finish="length")
    load(site, role("a"))
    assert messages(site, site.wait(start(site))["id"])[1]["truncated"] is True
