"""Fitting a prompt to a model's context."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from core.llm.transcript import Tool, user_message
from core.llm.truncation import fit_transcript, message_tokens
from core.runs.models import Call
from tests.core.loop_caller import BY_ID, piece, refusal
from tests.support.scripted import Raw, calling


def test_estimates_count_tools_and_calls(shop, provider):
    message = {"tool_calls": [piece("get_order", json.dumps({"id": "A7 " * 200}))]}
    provider.reply(Raw({"choices": [{"message": message}]}))

    shop.run(tools=[Tool("get_order", "Look it up. " * 100, BY_ID)], max_steps=1)

    assert Call.objects.get().prompt_tokens > 300 and Call.objects.get().completion_tokens > 150


def test_a_shortened_result_can_be_read_in_full(shop, provider):
    shop.result = lambda call: f"{call.arguments['id']} begins " + "and goes on " * 400 + "to its end"
    provider.reply(
        *(calling("get_order", id=order) for order in "ABC"), calling("read_result", id="call_1"), "Done."
    )

    shop.run(tokens=3600)

    assert ["read_result" in request.tools for request in provider.requests] == [
        False,
        False,
        False,
        True,
        True,
    ]
    oldest, _, newest = provider.requests[3].results
    assert 'call read_result with {"id":"call_1"' in oldest and newest.endswith("to its end")
    assert provider.requests[4].results[-1] == shop.transcript[2]["content"]
    assert len(shop.batches) == 3 and json.dumps(shop.transcript).count("A begins") == 1


def test_a_result_larger_than_the_share_is_read_page_by_page(shop, provider):
    whole = " ".join(f"行{number}" for number in range(1200))
    shop.result = lambda call: whole
    pages = []

    def read_on(request):
        page, _, note = request.results[-1].partition("\n[… ")
        pages.append(page)
        return calling("read_result", **json.loads(re.search(r"\{.*\}", note)[0])) if note else "Done."

    provider.reply(calling("get_order", id="A7"))
    provider.script = read_on

    assert shop.run(tokens=1500).text == "Done."
    assert "".join(pages) == whole and len(pages) > 2


def test_a_prompt_that_the_provider_finds_too_long_is_cut_further(shop, provider):
    shop.result = lambda call: "word " * 2000
    provider.reply(calling("get_order", id="A7"))
    provider.script = lambda request: (
        refusal("maximum context length") if len(request.raw) > 6000 else "Done."
    )

    assert shop.run().text == "Done."


SIZES = st.sampled_from([1, 30, 400, 6000])


@given(st.lists(st.tuples(SIZES, SIZES, st.lists(SIZES, max_size=3)), min_size=1, max_size=12), st.booleans())
def test_a_fitted_transcript_fits_and_keeps_calls_with_their_results(turns, ends_with_user):
    transcript = [user_message("The task.", pinned=True)]
    for number, (asked, written, results) in enumerate(turns):
        arguments = json.dumps({"text": "字" * written})
        calls = [
            {"id": f"{number}.{n}", "name": "write", "arguments": arguments} for n in range(len(results))
        ]
        transcript.append(user_message(f"Question {number} " + "word " * asked))
        transcript.append({"role": "assistant", "content": "Well.", "calls": calls})
        for call, size in zip(calls, results, strict=True):
            transcript.append({"role": "tool", "call_id": call["id"], "content": "data " * size})
    if ends_with_user:
        transcript.append(user_message("Question last"))
    before = json.dumps(transcript)

    messages = fit_transcript(transcript, 1500, "read_result").messages

    assert json.dumps(transcript) == before
    assert sum(map(message_tokens, messages)) <= 1500
    assert messages[0]["content"] == "The task."
    newest = "Question last" if ends_with_user else f"Question {len(turns) - 1}"
    assert any(message["content"].startswith(newest) for message in messages)
    expected = [name for message in messages if message["role"] != "tool"
                for name in (None, *(call["id"] for call in message.get("calls", [])))]  # fmt: skip
    assert [message.get("call_id") for message in messages] == expected
