"""Model calls for each character action, with an instant scripted model. `python -m benchmarks.world_calls`"""

import argparse
import random
import tempfile

from tests.support.deployments import Deployment
from tests.support.scripted import Provider, Request
from tests.world.clients import Client, post

# The default pace, thirty times faster.
PACE = {
    "world_tick_seconds": 3,
    "npc_min_think": 5,
    "npc_max_think": 10,
    "god_min_think": 20,
    "god_max_think": 40,
}


def any_choice(request: Request) -> object:
    if not request.schema:
        return "Is that so? Tell me more."
    fields = request.schema["properties"]
    return {name: random.choice(field.get("enum", ["Some words."])) for name, field in fields.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=480)
    ticks = parser.parse_args().ticks
    with tempfile.TemporaryDirectory() as folder, Provider() as provider, Deployment(folder) as site:
        provider.script = any_choice
        site.start().use_model(provider)
        post(
            site, "settings", {name: seconds / 30 for name, seconds in PACE.items()} | {"token_limit": 10**9}
        )
        with Client(site) as client:
            before, sleepers = client.play(), 0
            while client.frame["tick"] < ticks:
                pairs, before = zip(before["npcs"], client.receive()["npcs"], strict=True), client.frame
                sleepers += sum(
                    now["resting"] == "sleep" and now["is_processing"] and not was["is_processing"]
                    for was, now in pairs
                )
        calls, actions = len(provider.requests), sum(event["actor"] is not None for event in client.events)
    print(
        f"{calls} calls, the god's included, for {actions} actions in {ticks} ticks: {calls / actions:.3f} each"
    )
    print(f"Calls for sleepers: {sleepers}")


if __name__ == "__main__":
    main()
