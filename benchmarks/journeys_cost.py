"""Model calls and tokens of the weather scenarios on a real model, alone and in a very large agent.

python -m benchmarks.journeys_cost URL MODEL
"""

import itertools
import sys

from tests.support.standalone import start_django

start_django(embeddings=True)

from tests.journeys.test_weather import SCENARIOS  # noqa: E402
from tests.support.chats import Chat  # noqa: E402
from tests.support.crowds import crowd  # noqa: E402
from tests.support.inprocess import InProcessSite  # noqa: E402


def main(url, model):
    from django.conf import settings

    settings.REPERTORY_TURN_CALL_SECONDS = 300
    site = InProcessSite()
    site.examples()
    site.use_model(url, model)
    site.load({"agents": [crowd(site.get("agents/weather"))]})
    for agent, (texts, path, calls, tokens) in itertools.product(["weather", "crowd"], SCENARIOS):
        chat = Chat(site, agent, wait=600).say(*texts)
        print(
            f"{agent} {texts}: {'right' if chat.statuses and chat.path == path else 'WRONG'} path, "
            f"{chat.spent('llm_calls')} calls, {chat.spent('total_tokens')} tokens (ceilings alone: {calls}, {tokens})",
            *(f"\n    {turn['message']}" for turn in chat.turns),
            *chat.errors(),
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
