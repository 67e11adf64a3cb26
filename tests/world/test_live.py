"""On a real model, however weak."""

import pytest

from tests.support.sites import ok
from tests.world.clients import npc, post

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]
QUIET = dict.fromkeys(["npc_max_think", "god_min_think", "god_max_think"], 10**6) | {"npc_min_think": 0}


def answer(site, client, who, message):
    client.say(who, message)
    client.until(lambda frame: any(event["type"] == "player_spoke" for event in frame["events"]))
    opening, client.events = f"{npc(client.frame, who)['name']} said to Player", []
    client.play()
    client.until(lambda frame: any(event["summary"].startswith(opening) for event in client.events), 300)
    line = npc(client.pause(), who)["last_message"]
    print(f"{message} {opening}: {line}", flush=True)
    assert site.get(f"worlds/default/characters/{who}")["why"]["by"] == "model"
    return line.lower()


def test_a_character_recalls_what_it_was_told_passes_it_on_and_speaks_as_itself(
    site, embeddings, live_model, client
):
    ok(site.api.patch("worlds/default", json={"rules": {"hours_per_tick": 0.01}}))
    post(site, "settings", QUIET | {"npc_hearing_radius": 20})
    herself = answer(site, client, "npc_he", "What work do you do?")

    # With no range for hearing, only Tang learns the secret; others can know it only if they are told.
    post(site, "settings", {"npc_hearing_radius": 0})
    client.until(lambda frame: frame["settings"]["npc_hearing_radius"] == 0)
    client.walk_to(*(npc(client.frame, "npc_tang")[axis] for axis in "xy"))
    client.act("talk", target_id="npc_tang", message="I hid my silver flute inside the old well.")
    post(site, "settings", {"npc_hearing_radius": 3})
    client.skip(400)
    others = [each["id"] for each in client.frame["npcs"] if each["id"] != "npc_tang"]
    told = [who for who in others if "flute" in str(site.get(f"worlds/default/characters/{who}")["memories"])]
    post(site, "settings", {"npc_hearing_radius": 20})

    hearsay = answer(site, client, told[-1], "Do you know where my flute is hidden?")
    recalled = answer(site, client, "npc_tang", "Where did I hide my flute?")
    assert "well" in hearsay and "well" in recalled
    assert any(word in herself for word in ("bak", "bread", "sui", "mill"))
