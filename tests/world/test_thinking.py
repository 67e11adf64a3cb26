import threading

import pytest

from tests.support.scripted import Answer
from tests.support.waiting import eventually
from tests.world.clients import BRISK, npc, post
from world import memories, runs
from world.rules.records import Recollection

SECRET = "The miller's key is under the blue stone."


@pytest.fixture
def village(site, provider):
    """A brisk village in which everyone is within earshot."""
    site.use_model(provider)
    post(site, "settings", BRISK | {"npc_hearing_radius": 20, "token_limit": 10**9})


def sensible(request):
    """Takes the first choice offered; when spoken to, says what it remembers about a key."""
    if not request.schema:
        return (
            "Player told you: Under the blue stone."
            if f"Player told you: {SECRET}" in request.prompt
            else "I hear you."
        )
    fields = request.schema["properties"]
    return {name: field.get("enum", [f"My {name}"])[0] for name, field in fields.items()}


def test_a_character_answers_from_its_profile_and_later_recalls_what_it_was_told(
    site, village, provider, client
):
    provider.script = sensible
    client.play()
    client.say("npc_shi", SECRET)
    client.hear("Shi said to Player: I hear you.")
    assert any(
        "white stag" in request.prompt and request.prompt.endswith(SECRET) for request in provider.requests
    )
    client.pause()
    client.skip(200)
    client.play()
    client.say("npc_shi", "Where is the key?")
    assert client.hear("Shi said to Player: Under the blue stone.").startswith("[")


def test_model_thoughts_god_and_tokens_show_in_frames(site, village, provider, client):
    provider.script = lambda request: Answer(sensible(request), usage=(100, 10))
    post(site, "settings", {"god_min_think": 0, "god_max_think": 0})
    client.play()
    frame = client.until(
        lambda frame: frame["god"]["commentary"] and any(each["thought"] for each in frame["npcs"])
    )
    assert {"commentary": "My commentary"} in [
        event["metadata"] for event in client.events if event["type"] == "god_commentary"
    ]
    usage, agents = frame["token_usage"], frame["token_usage"]["per_agent"]
    assert (
        usage["total_tokens_used"]
        == agents["npcs"]["total"] + agents["god"]["total"]
        == usage["completion_tokens"] * 11
    )
    assert min(agents["npcs"]["total"], agents["god"]["total"]) > 0


def test_a_model_may_give_any_decision_of_the_protocol(village, provider, client):
    provider.script = {"action": "think", "note": "Nice day", "thought": "Idle"}
    client.play()
    client.until(lambda frame: any(event["metadata"] == {"note": "Nice day"} for event in frame["events"]))
    provider.script = {"action": "talk", "message": "Well met", "target_id": "player"}
    client.say("npc_mu", "Hello")
    assert client.hear("Mu said to Player: Well met")


def test_ticks_go_on_while_the_model_hangs(village, provider, client):
    provider.script = Answer({"action": "rest"}, hold=threading.Event())
    client.play()
    eventually(lambda: provider.requests)
    frame = client.until(lambda frame: frame["tick"] >= 25)
    assert any(each["is_processing"] for each in frame["npcs"])
    assert any(event["type"] == "npc_gathered" for event in client.events)


@pytest.mark.parametrize(
    "script", [Answer(status=500), "{not a decision", Answer({"action": "rest"}, finish="length")]
)
def test_a_failing_model_is_reported_and_routines_take_over_until_it_recovers(
    village, provider, client, script
):
    provider.script = script
    client.play()
    assert client.until(lambda frame: frame["mind"]["mode"] == "failing")["mind"]["error"]
    provider.script = sensible
    client.until(lambda frame: frame["mind"]["mode"] == "model")


def test_at_the_token_limit_calls_stop_and_raising_it_starts_them_again(site, village, provider, client):
    provider.script = lambda request: Answer(sensible(request), usage=(390, 10))
    post(site, "settings", {"token_limit": 1000})
    client.play()
    tick = client.until(lambda frame: frame["token_usage"]["paused"])["tick"]
    assert client.until(lambda frame: frame["tick"] > tick + 15)["token_usage"]["total_tokens_used"] == 1200
    assert len(provider.requests) == 3
    client.send("control", command="set_limit", value=9000)
    client.until(lambda frame: frame["token_usage"]["total_tokens_used"] > 1200)


def test_a_local_provider_is_used_at_once_and_is_not_sent_another_providers_key(site, provider, client):
    provider.script = sensible
    post(site, "settings", {"api_key": "gemini-key"})
    post(site, "settings", BRISK | {"llm_provider": "local", "local_llm_base_url": provider.url})
    client.play()
    request = eventually(lambda: provider.requests)[0]
    assert request.body["model"] == "llama3"
    assert "gemini-key" not in str(request.headers)


def test_recall_finds_an_old_memory_by_its_meaning(site, embeddings):
    world = runs.find("default")
    chatter = [f"Mu said to He: I sold {number} wood today" for number in range(40)]
    lines = ["Player said to He: My dog is called Biscuit.", *chatter]
    memories.store(
        world.pk,
        [Recollection("npc_he", slot, slot * 20, "heard", text, 6) for slot, text in enumerate(lines)],
    )
    assert memories.recall(world.pk, "npc_he", 900, "Do you remember the name of our puppy?", 1) == lines[:1]


def test_gossip_is_recalled_once_without_its_messengers_or_unrelated_talk(site, embeddings):
    world, news = runs.find("default"), "Player said: “I hid my silver flute inside the old well.”"
    lines = [
        f"Shan said to Kuang: {news}",
        f"Mu said to He: Have you heard? {news}",
        "Mu said to He: Fine day.",
    ]
    memories.store(
        world.pk, [Recollection("npc_he", slot, slot, "heard", text, 6) for slot, text in enumerate(lines)]
    )
    assert memories.recall(world.pk, "npc_he", 9, "Do you know where my flute is hidden?", 4) == [news]
    assert len(memories.recall(world.pk, "npc_he", 9, "Who are you?", 4)) == 2


def test_with_no_model_the_player_still_gets_an_answer(site, client):
    post(site, "settings", BRISK | {"npc_hearing_radius": 20})
    client.until(lambda frame: frame["settings"]["npc_hearing_radius"] == 20)
    client.say("npc_lan", SECRET)
    assert client.play()["mind"]["mode"] == "no_model"
    line = client.hear("Lan said to Player")
    assert line.endswith(npc(client.frame, "npc_lan")["last_message"])
