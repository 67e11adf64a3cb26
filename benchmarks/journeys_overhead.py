"""What Repertory adds to a provider that answers at once: a turn, the 500th turn, and the first token.

python -m benchmarks.journeys_overhead [--fleet]
"""

import statistics
import sys
import tempfile
import time

from tests.support import browsers
from tests.support.chats import Chat
from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Answer, Provider

CITIES = ["Shanghai", "Tokyo", "London", "Chicago", "Beijing"]
WATCH = """() => new MutationObserver(() => {
    const word = document.querySelector(".chat-scroll").textContent.match(/first(\\d+)\\s*$/);
    if (word) (window.seen ??= {})[word[1]] ??= performance.timeOrigin + performance.now();
}).observe(document.querySelector(".chat-scroll"), { subtree: true, childList: true })"""


def turns(site, provider):
    provider.script = "It is mild and dry."
    chat, times = Chat(site, "weather").say("What's the weather in Beijing?"), []
    for number in range(510):
        began = time.perf_counter()
        chat.say(f"And {CITIES[number % 5]}?")
        times.append((time.perf_counter() - began) * 1000)
    assert chat.spent("llm_calls") == 511 and not chat.errors()
    print(
        f"a turn: median {statistics.median(times):.1f} ms, "
        f"95th percentile {statistics.quantiles(times, n=20)[-1]:.1f} ms"
    )
    early, late = (statistics.median(times[at - 10 : at + 10]) for at in (20, 500))
    tokens = [chat.turns[at]["metadata"]["total_tokens"] for at in (20, 500)]
    print(
        f"around turn 20: {early:.1f} ms, {tokens[0]} tokens; around turn 500: {late:.1f} ms, {tokens[1]} tokens"
    )


def first_tokens(site, provider):
    sent = []

    def script(request):
        sent.append(time.time() * 1000)
        return Answer(f"first{len(sent)} second", pace=0.25)

    provider.script = script
    with browsers.Chromium() as browser, browsers.open_page(browser, site.url) as page:
        page.goto(site.command("signin").stdout.strip())
        page.evaluate(WATCH)
        for number in range(21):
            text = f"And {CITIES[number % 5]}?" if number else "What's the weather in Beijing?"
            page.get_by_label("Message", exact=True).fill(text)
            page.keyboard.press("Enter")
            page.get_by_text(f"first{number + 1} second Another city?").wait_for()
        seen = page.evaluate("window.seen")
    delays = [seen[str(number)] - at for number, at in enumerate(sent[1:], 2)]
    print(
        f"first token, from provider to page: median {statistics.median(delays):.1f} ms, most {max(delays):.1f} ms"
    )


def main(*options):
    servers = [Postgres(durable=True), Redis()] if "--fleet" in options else []
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            Provider() as provider,
            Deployment(folder, *servers, REPERTORY_EMBEDDINGS="1", REPERTORY_LEASE_SECONDS="15") as site,
        ):
            site.start().use_model(provider)
            turns(site, provider)
            first_tokens(site, provider)
    finally:
        for server in servers:
            server.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
