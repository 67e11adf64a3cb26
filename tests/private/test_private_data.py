"""A card and a PIN reach the tool's request, and are nowhere else."""

import re
import threading
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from core.operations import retention
from core.private.models import PrivateValue
from core.tools import ToolContext, tool
from core.tools.specs import BUILT_IN
from tests.core.test_traces import trace  # noqa: F401
from tests.inbox.test_erasure import stores
from tests.platform.test_mcp_server import use
from tests.private.bank import CARD, OTHER_CARD, PIN, SENT, TO_THE_CONFIRMATION, debits, leaks, open_bank
from tests.support.chats import Chat, understands
from tests.support.deployments import Deployment
from tests.support.scripted import Answer, calling
from tests.support.sites import ok
from tests.support.waiting import eventually

FREE_MESSAGE = f"someone used my other card {OTHER_CARD} in Lisbon"
WHOLE = [FREE_MESSAGE, *TO_THE_CONFIRMATION, "yes"]


@pytest.fixture
def bank(site, service):
    open_bank(site, service)
    return lambda **session: Chat(site, "bank", **session)


def test_a_card_that_opens_a_journey_or_is_in_a_rating_is_hidden_too(site, bank, service):
    fields = {"amount": 20, "card": SENT["card"], "pin": PIN}
    opened = site.post("sessions", agent="bank", journey="pay", fields=fields)
    assert opened["turn"]["message"] == "Pay 20 with ••••4242?"
    site.post(f"sessions/{opened['id']}/messages", text="yes")
    site.post(f"sessions/{opened['id']}/rating", score=2, comment=FREE_MESSAGE)
    assert debits(service) == [SENT]
    assert not leaks({table: repr(site.rows(table)) for table in site.tables})


def by_rest(site, connect):
    session = site.post("sessions", agent="bank", customer="ana")["id"]
    for number, text in enumerate(WHOLE):
        ok(
            site.api.post(
                f"sessions/{session}/messages", json={"text": text}, headers={"Idempotency-Key": str(number)}
            )
        )


def by_widget(site, connect):
    """All at once, so that each message is stored before its question is asked."""
    client = site.client()
    client.headers["Origin"] = "https://bank.example"
    client.headers["Authorization"] = "Bearer " + ok(client.post(f"{site.url}/widget/bank/sessions"))["token"]
    for text in WHOLE[:-1]:
        ok(client.post(f"{site.url}/widget/bank/messages", json={"text": text}))
    session = site.get("sessions")["results"][0]["id"]
    eventually(lambda: "Pay 20" in str(site.events(session, "message")))
    ok(client.post(f"{site.url}/widget/bank/messages", json={"text": "yes"}))


def by_chat_completions(site, connect):
    messages = []
    for text in WHOLE:
        messages.append({"role": "user", "content": text})
        reply = site.post(f"{site.url}/v1/chat/completions", model="bank", user="bo", messages=messages)
        messages.append(reply["choices"][0]["message"])


def by_responses(site, connect):
    previous = None
    for text in WHOLE:
        previous = site.post(
            f"{site.url}/v1/responses", model="bank", input=text, previous_response_id=previous
        )["id"]


def by_mcp(site, connect):
    session = {}
    for text in WHOLE:
        session = {
            "session": use(site, "agent_bank", {"message": text, **session}).structured_content["session"]
        }


def by_connector(site, connect):
    line = connect("twilio", agent="bank")
    for text in WHOLE:
        line.say(text)
    assert not leaks({"sent": repr([request.raw for request in line.requests])})


def test_by_every_way_in_a_card_reaches_the_tool_and_nothing_else(
    site, bank, provider, service, connect, caplog, request
):
    start_tracing = request.getfixturevalue("trace")
    wait_for_spans = start_tracing(OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
    embedded = []
    embed = provider.embed
    provider.embed = lambda text: embedded.append(text) or embed(text)
    provider.script = lambda request: "chat" if understands(request) else "I see."
    site.use_model(provider, "vectors", default_for="embedding")
    site.post("webhooks", url=service.on("/hook", {}), child_runs=True)
    ways = [by_rest, by_widget, by_chat_completions, by_responses, by_mcp, by_connector]
    for number, way in enumerate(ways, 1):
        way(site, connect)
        eventually(lambda count=number: len(debits(service)) == count)

    assert debits(service) == [SENT] * len(ways)
    sessions = [each["id"] for each in site.get("sessions")["results"]]
    for session in sessions:
        site.wait(session, "waiting")
        assert site.events(session, "message")[-1]["data"]["text"] == "Paid with ••••4242."
        assert site.post(f"runs/{session}/replay")["same"]
    wait_for_spans("execute_tool debit", len(ways))
    bank().say("pay my bill", "500", CARD, PIN, "yes", "cancel", "cancel")  # an approval, for the webhook
    eventually(lambda: any("••••4242" in str(each.body) for each in service.calls("/hook")))
    with site.socket(f"/ws/runs/{sessions[0]}") as socket:
        frames = [socket.recv(10) for _ in site.events(sessions[0])]
    shown = {
        "prompts": "\n".join(request.prompt for request in provider.requests),
        "embedded": "\n".join(embedded),
        "socket": "\n".join(frames),
        "export": site.api.get("transcripts").text,
        "customer": site.api.get("customers/ana").text,
        "operator": site.api.get(f"inbox/{sessions[0]}").text,
        "log": caplog.text,
        **{
            path: b"".join(each.raw for each in service.calls(path)).decode(errors="ignore")
            for path in ("/hook", "/v1/traces", "/debit")
        },
    }
    has_the_message = {name for name, text in shown.items() if re.search(r"(•|\\u2022)4444", text)}
    assert has_the_message >= {"prompts", "embedded", "socket", "export", "/v1/traces"}
    assert leaks(shown | stores(site)) == {"/debit"}  # `stores` opens whatever is encrypted


@pytest.mark.slow
def test_across_a_kill_and_in_a_backup_it_is_only_ever_encrypted(tmp_path, service):
    with Deployment(tmp_path) as site:
        open_bank(site.start(), service)
        chat = Chat(site, "bank").say(*TO_THE_CONFIRMATION)
        hold = threading.Event()
        service.on("/debit", Answer({}, hold=hold))
        site.post(f"sessions/{chat.id}/messages?wait=0", text="yes")
        eventually(lambda: debits(service))
        site.post(f"sessions/{chat.id}/messages?wait=0", text=FREE_MESSAGE)  # no step has come to it yet
        site.kill(everything=True)
        hold.set()
        assert site.command("backup", str(tmp_path / "backup.zip")).returncode == 0
        with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
            kept = {name: backup.read(name).decode() for name in backup.namelist()}
        assert "••••4242" in kept["runs_event.jsonl"] and kept["private_privatevalue.jsonl"]
        service.on("/debit", lambda request: request.body)

        question = site.start().question(chat.id)
        site.post(f"runs/{chat.id}/answer", question=question["id"], decision="retry")
        eventually(lambda: "Paid with ••••4242." in str(site.events(chat.id, "message")))

    assert debits(service) == [SENT, SENT]
    files = {str(path): path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()}
    assert not leaks(kept | files | {"question": str(question)})


def test_questions_approvals_errors_and_operators_words_hold_placeholders(site, bank, service):
    service.on("/debit", lambda request: Answer(f"{'x' * 485} {request.body['card']}, PIN {PIN}", 402))
    chat = bank().say("pay my bill", "500", CARD)
    assert chat.turn["sensitive"] and chat.fields["card"] == "••••4242"
    assert chat.say(PIN).message == "Pay 500 with ••••4242?" and "sensitive" not in chat.turn
    question = site.question(chat.say("yes").id)
    assert question["data"]["arguments"]["pin"] == "••••"
    site.post(f"runs/{chat.id}/answer", question=question["id"], decision="approve", text=f"{PIN} is fine")
    eventually(lambda: "It failed: HTTP 402" in str(site.events(chat.id, "message")))
    site.post(f"sessions/{chat.id}/replies", text=f"Is {OTHER_CARD} yours?")
    eventually(lambda: "Is [card:••••4444] yours?" in str(site.events(chat.id, "message")))
    assert debits(service) == [SENT | {"amount": 500}] and not leaks(stores(site))


def test_conditions_and_the_gate_judge_the_value_itself(site, bank, service):
    assert bank().say("pay my bill", "20", CARD, "123456").message == "That PIN is too easy."
    chat = bank().say("pay my bill", "20", "6011 1111 1111 1117", PIN, "yes")
    assert chat.message == "It failed: We do not take ••••1117." and not debits(service)
    assert site.post(f"runs/{chat.id}/replay")["same"]


@pytest.mark.parametrize("at", ["••••4242", "yes"])
def test_a_fork_asks_for_the_values_again(site, bank, service, at):
    chat = bank().say(*TO_THE_CONFIRMATION, "yes")
    offset = next(each["offset"] for each in site.events(chat.id, "message") if each["data"]["text"] == at)
    chat.id = site.post(f"runs/{chat.id}/fork", offset=offset)["id"]
    site.wait(chat.id, "waiting")
    assert site.events(chat.id, "message")[-1]["data"]["text"].endswith("Which card?")
    chat.say(OTHER_CARD, "246810", "yes")
    site.post(f"runs/{chat.id}/answer", question=site.question(chat.id)["id"], decision="approve")
    eventually(lambda: len(debits(service)) == 2)
    assert (debits(service)[1]["card"], debits(service)[1]["pin"]) == ("5555555555554444", 246810)


def test_values_go_when_the_journey_or_the_session_ends_and_after_a_week(site, bank, service):
    chat = bank().say(*TO_THE_CONFIRMATION)
    assert PrivateValue.objects.count() == 2
    assert not (chat.say("cancel") and PrivateValue.objects.exists())
    assert chat.say("undo").message.endswith("Which card?")
    chat.say(CARD, PIN)
    PrivateValue.objects.update(created_at=timezone.now() - timedelta(days=8))
    retention.tidy()
    assert chat.say("yes").message.endswith("again. Which card?") and not debits(service)
    chat.say(CARD)
    site.post(f"runs/{chat.id}/pause")
    site.post(f"sessions/{chat.id}/messages?wait=0", text=PIN)
    assert leaks(stores(site)) == {"private_privatevalue", "runs_input"}
    site.post(f"runs/{chat.id}/cancel")
    assert not leaks(stores(site))


def test_a_model_with_tools_passes_a_placeholder_and_a_child_run_does_too(site, bank, provider, service):
    def play(request):
        if understands(request) or len(request.results) == 2:
            return "question" if understands(request) else "Done."
        card = re.search(r"\[card:\S+4444\]", request.prompt)[0]
        return calling("debit_later" if request.results else "debit", card=card, note=card)

    inputs = {"card": {"type": "string"}, "note": {"type": "string"}}
    step = {"id": "a", "tool": "debit", "args": {name: f"{{{{ inputs.{name} }}}}" for name in inputs}}
    site.load(
        {
            "workflows": [{"slug": "later", "inputs": inputs, "steps": [step]}],
            "tools": [{"name": "debit_later", "workflow": "later", "confirm": False}],
            "agents": [{"slug": "open", "mask": ["card"], "tools": ["debit", "debit_later"]}],
        }
    )
    provider.script = play
    site.use_model(provider)
    chat = Chat(site, "open").say(FREE_MESSAGE)
    assert "card [card:••••4444]" in chat.message
    assert chat.say("yes").message == "Done."
    assert debits(service) == [{"card": "5555555555554444", "note": "[card:••••4444]"}] * 2
    seen = stores(site) | {"prompts": "".join(request.prompt for request in provider.requests)}
    assert leaks(seen) == {"private_privatevalue"}
    site.post(f"sessions/{chat.id}/erase")
    assert not leaks(stores(site))


def test_a_python_tool_cannot_leave_a_value_in_a_variable_or_get_another_sessions(site, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "keep", None)
    got = []

    @tool(idempotent=True, reveal=["card"])
    def keep(card: str, context: ToolContext) -> dict:
        got.append(card)
        context.variables["card"] = card
        return {}

    states = {"start": {"ask": "card", "next": "keep"}, "keep": {"tool": "keep"}}
    journey = {"slug": "keep", "examples": ["keep it"], "fields": {"card": {}}, "states": states}
    site.load({"agents": [{"slug": "keeper", "mask": ["card"], "journeys": [journey]}]})
    chat = Chat(site, "keeper").say("keep it", CARD)
    assert site.get(f"sessions/{chat.id}")["variables"] == {"card": "[card:••••4242]"}
    other = Chat(site, "keeper").say("keep it", "[card:••••4242]")
    assert got == [CARD] and "is not kept" in other.errors()[0]


def test_a_saved_conversation_is_rehearsed_with_its_placeholders(site, bank, service):
    chat = bank().say(*TO_THE_CONFIRMATION)
    kept = site.api.get("transcripts").json()["sessions"][0]["private_values"]
    assert [each["placeholder"] for each in kept] == ["••••4242", "••••"]
    saved = site.post(f"sessions/{chat.say('yes').id}/rehearsal")
    ok(site.api.patch("tools/debit", json={"requires": []}))  # that rule reads the value itself
    report = site.post("agents/bank/rehearse", only=[saved["slug"]])
    assert [each["problems"] for each in report["results"]] == [[]]
    assert debits(service) == [SENT] and not leaks(stores(site))


def test_loading_says_what_is_wrong_and_a_dump_keeps_the_keys(site, bank):
    bundle = site.get("bundles")
    [agent] = bundle["agents"]
    [debit] = bundle["tools"]
    fields = agent["journeys"][0]["fields"]
    assert (agent["mask"], debit["reveal"], fields["pin"]["sensitive"]) == (
        ["card", "email"],
        ["card", "pin"],
        True,
    )
    debit["reveal"] = ["card", "note"]
    assert "list 'pin' under the tool's 'reveal'" in str(site.load(bundle)["warnings"])
    for holder, key, value, cause in [
        (debit, "reveal", ["crad"], "no parameter 'crad'"),
        (agent, "mask", ["ssn"], "'card', 'iban', 'email' or 'phone'"),
        (fields["pin"], "choices", ["1", "2"], "a sensitive field takes one typed value"),
    ]:
        holder[key] = value
        assert cause in site.api.post("bundles", json=bundle).text
        del holder[key]
