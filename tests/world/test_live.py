"""On a real model, however weak."""

import pytest

from tests.world.clients import npc, post

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def answer(client, who, message):
    asked = client.frame["tick"]
    client.say(who, message)
    name = npc(client.frame, who)["name"]

    def reply(frame):
        lines = (line.split("] ", 1) for line in frame["player"]["inbox"])
        return [
            text
            for tick, text in lines
            if int(tick[1:]) > asked and text.startswith(f"{name} said to Player")
        ]

    print(line := reply(client.until(reply, 300))[0])
    return line.lower()


def test_a_character_answers_recalls_and_passes_on(site, live_model, client):
    quiet = {"god_min_think": 9999, "god_max_think": 9999, "world_tick_seconds": 1, "npc_hearing_radius": 20}
    unhurried = {"actions_per_thought": 1000, "hours_per_tick": 0.01, "day_drain": 0, "night_drain": 0}
    site.api.patch("worlds/default", json={"rules": unhurried})
    post(site, "settings", quiet)
    client.play()
    assert any(word in answer(client, "npc_he", "Who are you?") for word in ("bak", "bread", "sui", "mill"))
    client.pause()

    # Only Tang hears the secret; the others can know it only if she tells them.
    post(site, "settings", {"npc_hearing_radius": 0})
    client.until(lambda frame: frame["settings"]["npc_hearing_radius"] == 0)
    client.walk_to(*(npc(client.frame, "npc_tang")[axis] for axis in "xy"))
    client.act("interrupt", target_id="npc_tang", message="I hid my silver flute inside the old well.")
    post(site, "settings", {"npc_hearing_radius": 3})
    client.skip(400)
    minds = {each["id"]: site.get(f"worlds/default/characters/{each['id']}") for each in client.frame["npcs"]}
    told = [who for who, mind in minds.items() if who != "npc_tang" and "flute" in str(mind["memories"])]
    post(site, "settings", quiet)
    client.play()
    assert "well" in answer(client, "npc_tang", "Where did I hide my flute?")
    assert "well" in answer(client, told[0], "Do you know where my flute is hidden?")
    assert site.get("worlds/default/state")["mind"]["mode"] == "model"
