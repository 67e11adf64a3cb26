import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.llm import gateway, plugin, wire
from core.llm.gateway import ModelError, complete
from core.llm.replies import closed_object
from core.llm.targets import choose
from core.runs.models import Call
from tests.support.scripted import Answer
from tests.support.waiting import eventually

AMOUNT = closed_object(amount={"type": "integer"})


@pytest.fixture(autouse=True)
def model(site, provider, monkeypatch):
    monkeypatch.setattr(gateway, "BACKOFF_SECONDS", 0.001)
    return site.use_model(provider)


def ask(**options):
    return complete(None, "", choose(), "How much?", purpose="test", **options)


def refusal(status, message, **more):
    return Answer({"error": {"message": message}}, status, **more)


@pytest.mark.parametrize(
    "fault", [refusal(500, "oops"), refusal(429, "slow down"), Answer("Hal", finish=None)]
)
def test_a_passing_fault_is_retried_and_recorded(provider, fault):
    provider.reply(fault, "Twelve")

    assert ask().text == "Twelve"
    assert list(Call.objects.order_by("id").values_list("status", flat=True)) == ["failed", "succeeded"]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [(refusal(401, "bad key sk-scripted-key"), "auth"), (refusal(429, "insufficient_quota"), "quota")],
)
def test_a_lasting_fault_is_not_retried_and_shows_no_key(provider, fault, kind):
    provider.script = fault

    with pytest.raises(ModelError) as raised:
        ask()

    assert (raised.value.kind, len(provider.requests)) == (kind, 1)
    assert "sk-scripted-key" not in str(raised.value) + Call.objects.get().error


def test_a_call_ends_at_its_deadline(provider):
    provider.script = Answer("never", hold=threading.Event())

    with pytest.raises(ModelError, match="timed out"):
        ask(seconds=0.3)


def test_the_fallback_model_answers_when_the_first_cannot(site, provider, model):
    site.use_model(provider, "spare", default_for="")
    site.api.patch(f"models/{model['id']}", json={"fallback": "spare"})
    provider.script = lambda request: "Here" if request.body["model"] == "spare" else refusal(401, "no")

    assert ask().model == "spare"


@pytest.mark.parametrize(
    "text",
    ['<think>{"amount": 1}</think>{"amount": 12}', 'Sure!\n```json\n{"amount": 12}\n```', "{'amount': 12,}"],
)
def test_json_is_read_through_thinking_fences_and_slips(provider, text):
    provider.reply(text)

    assert ask(schema=AMOUNT).data == {"amount": 12}


@pytest.mark.parametrize("bad", [Answer('{"amount":12', finish="length"), '{"amount":12', {"amount": "lots"}])
def test_a_cut_or_invalid_answer_is_sent_back_not_mended(provider, bad):
    provider.reply(bad, {"amount": 1200})

    assert ask(schema=AMOUNT).data == {"amount": 1200}
    assert "That cannot be used" in provider.requests[1].prompt


def test_what_a_provider_refuses_is_dropped_and_remembered(provider):
    def picky(request):
        if "max_tokens" in request.body:
            return refusal(400, "Use 'max_completion_tokens' instead")
        if "temperature" in request.body:
            return refusal(400, "'temperature' is not supported")
        return (
            refusal(400, "response_format is unavailable")
            if "response_format" in request.body
            else {"amount": 3}
        )

    provider.script = picky
    ask(schema=AMOUNT)
    provider.requests.clear()

    assert ask(schema=AMOUNT).data == {"amount": 3}
    assert len(provider.requests) == 1


def test_a_model_that_thinks_its_tokens_away_is_given_room(provider):
    provider.reply(Answer("<think>Hmm", finish="length"), "Twelve")

    assert ask(max_tokens=20).text == "Twelve"
    assert provider.requests[1].body["max_tokens"] > 1000


def test_an_unpriced_model_has_no_cost_rather_than_zero(provider):
    provider.reply("Twelve")
    ask()

    assert Call.objects.get().cost is None


def test_the_concurrency_cap_holds(site, provider, model):
    site.api.patch(f"models/{model['id']}", json={"concurrency": 2})
    inside, most = [], []

    def count(request):
        inside.append(1)
        most.append(len(inside))
        threading.Event().wait(0.1)
        inside.pop()
        return "Done"

    provider.script = count
    with ThreadPoolExecutor(6) as pool:
        assert [reply.text for reply in pool.map(lambda _: ask(), range(6))] == ["Done"] * 6
    assert max(most) <= 2


def test_changing_a_base_url_clears_the_stored_key(site):
    provider = site.get("providers")["results"][0]
    assert provider["api_key_set"] and "api_key" not in provider

    changed = site.api.patch(f"providers/{provider['id']}", json={"base_url": "https://models.example/v1"})

    assert changed.json()["api_key_set"] is False


def test_a_reply_that_is_not_streamed_may_be_silent_until_the_models_time_out(provider, settings):
    settings.REPERTORY_SILENCE_SECONDS = 0.05
    provider.reply(Answer("Twelve", delay=0.3))

    assert ask(retries=0).text == "Twelve"


def test_a_worker_loads_its_models_client_without_calling_it(site, provider):
    wire._endpoint.cache_clear()
    plugin.warm_up()

    eventually(lambda: wire._endpoint.cache_info().currsize)
    assert provider.requests == []
