"""Whole retail conversations between a model as the agent and a model as the customer.

    python -m benchmarks.tau.conversations TAU_RETAIL.json AGENT_URL CUSTOMER_URL MODEL [--tasks 0:12]

The customer sees only the task's `customer` text. A task passes if the records end as its right calls leave them.
"""

import argparse
import json
from pathlib import Path

import openai

from tests.support.standalone import start_django

start_django()

from benchmarks.tau.setup import bundle, serve  # noqa: E402
from benchmarks.tau.shop import Shop, after_the_right_calls  # noqa: E402
from tests.support.chats import Chat  # noqa: E402
from tests.support.inprocess import InProcessSite  # noqa: E402
from tests.support.scripted import Service  # noqa: E402

END = "###END###"
MAX_TURNS = 30
PATIENCE = 3600
CUSTOMER = f"""You are a customer writing to a shop's chat assistant. Write one message at a time, in your own words.
Tell only what the step needs, and invent nothing that is not in your notes. If the notes have you change your mind at
some point, do so at that point. When all is done, or you have been transferred, write {END} alone.

Your notes:
"""


def converse(chat, client, model, task):
    notes = "\n".join(text for text in task["customer"].values() if text)
    messages = [
        {"role": "system", "content": CUSTOMER + notes},
        {"role": "user", "content": "How can I help?"},
    ]
    for _ in range(MAX_TURNS):
        text = client.chat.completions.create(model=model, messages=messages).choices[0].message.content
        if END in text:
            return
        print(f"  customer: {text}\n  agent: {chat.say(text).message} {chat.labels or ''}", flush=True)
        messages += [{"role": "assistant", "content": text}, {"role": "user", "content": chat.message}]


def main():
    from django.conf import settings

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("data", "agent_url", "customer_url", "model"):
        parser.add_argument(name)
    parser.add_argument("--tasks", default="0:12")
    options = parser.parse_args()
    data = json.loads(Path(options.data).read_text())
    settings.REPERTORY_TURN_CALL_SECONDS = PATIENCE
    customer = openai.OpenAI(base_url=options.customer_url, api_key="none", timeout=PATIENCE)
    site = InProcessSite()
    with Service() as service:
        site.use_model(options.agent_url, options.model, context_tokens=128_000, timeout=PATIENCE)
        site.load(bundle("retail", data, service.url))
        for task in data["tasks"][slice(*map(int, options.tasks.split(":")))]:
            shop = Shop(data["records"])
            serve(service, shop.call)
            chat = Chat(site, "retail", wait=PATIENCE)
            converse(chat, customer, options.model, task)
            is_right = shop.records == after_the_right_calls(data["records"], task)
            said = " ".join(turn["message"] for turn in chat.turns).replace(",", "")
            unsaid = [each for each in task["must_say"] if each not in said]
            print(
                f"task {task['id']}: {'right' if is_right else 'WRONG'} records, {len(chat.turns)} turns, "
                f"{chat.spent('llm_calls')} model calls, {chat.spent('tool_calls')} tool calls, "
                f"{chat.spent('total_tokens'):,} tokens; not said: {unsaid}",
                *chat.errors(),
                flush=True,
            )


if __name__ == "__main__":
    main()
