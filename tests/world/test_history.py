from django.utils import timezone

from core.operations.retention import prune
from core.runs.models import Input
from tests.support.sites import ok
from tests.world.clients import BRISK, get, post, still
from world import history
from world.models import Entry, Snapshot


def test_any_past_tick_is_replayed_exactly_with_its_inputs_and_edits(site, client):
    client.skip(20)
    client.ask("god_command", command="set_weather", value="storm")
    post(site, "settings", {"npc_vision_radius": 4})
    client.until(lambda frame: frame["settings"]["npc_vision_radius"] == 4)
    early, late = client.skip(10), client.skip(45)
    client.skip(40)
    assert [site.get(f"worlds/default/timeline/{tick}") for tick in (30, 75)] == [still(early), still(late)]
    assert site.api.get("worlds/default/timeline/999").status_code == 404


def test_the_reason_for_a_past_action_can_be_looked_up(site, client):
    client.skip(12)
    then = site.get("worlds/default/characters/npc_he")
    client.skip(24)
    assert site.get("worlds/default/characters/npc_he")["why"]["text"] == "It is night" != then["why"]["text"]
    assert site.get("worlds/default/characters/npc_he", tick=12) == then


def test_after_a_rewind_the_same_future_unfolds(site, client):
    then, future = client.skip(60), client.skip(70)
    site.post("worlds/default/rewind", tick=60)
    assert client.until(lambda frame: frame["tick"] == 60) == still(then)
    assert max(memory["tick"] for memory in site.get("worlds/default/characters/npc_he")["memories"]) <= 60
    assert still(client.skip(70)) == still(future)
    assert site.get("worlds/default/timeline/7")["tick"] == 7


def test_a_named_save_is_restored_with_its_memories(site, client):
    then, memories = client.skip(40), get(site, "saves")["npc_memories"]
    site.post("worlds/default/saves", name="dusk")
    assert site.api.post("worlds/default/saves", json={"name": "dusk"}).status_code == 409
    client.skip(40)
    site.post("worlds/default/saves/restore", name="dusk")
    assert client.until(lambda frame: frame["tick"] == 40) == still(then)
    assert get(site, "saves")["npc_memories"] == memories
    site.post("worlds/default/saves/remove", name="dusk")
    assert site.api.post("worlds/default/saves/restore", json={"name": "dusk"}).status_code == 404


def test_a_far_rewind_brings_back_the_memories_forgotten_since(site, client):
    def remembered(**when):
        return site.get("worlds/default/characters/npc_he", **when)["memories"]

    client.skip(60)
    post(site, "saves/delete_memory", {"npc_id": "npc_he"})
    client.skip(30)
    then = remembered()
    client.skip(500)
    assert any(memory not in remembered() for memory in then)
    assert remembered(tick=90) == then
    fork = site.post("worlds/default/fork", tick=90)["slug"]
    assert site.get(f"worlds/{fork}/characters/npc_he")["memories"] == then
    site.post("worlds/default/rewind", tick=90)
    assert remembered() == then


def test_in_a_crowded_world_a_rewind_keeps_older_memories_and_only_a_save_brings_back_lost_ones(site, client):
    def remembered(who, slug="default", **when):
        return site.get(f"worlds/{slug}/characters/{who}", **when)["memories"]

    cast = [{"npc_id": f"npc_{number}", "name": f"Villager {number}"} for number in range(100)]
    ok(site.api.patch("worlds/default", json={"characters": cast}))
    client.until(lambda frame: len(frame["npcs"]) == 100)
    client.skip(51)
    site.post("worlds/default/saves", name="then")
    kept, lost = remembered("npc_1"), remembered("npc_2")
    post(site, "saves/delete_memory", {"npc_id": "npc_2"})
    client.skip(20)
    assert kept and lost and remembered("npc_1") != kept

    assert remembered("npc_1", tick=51) == kept
    assert remembered("npc_1", site.post("worlds/default/fork", tick=51)["slug"]) == kept
    site.post("worlds/default/rewind", tick=50)
    assert remembered("npc_1") == [memory for memory in kept if memory["tick"] <= 50]
    assert remembered("npc_2") == []
    site.post("worlds/default/saves/restore", name="then")
    assert remembered("npc_2") == lost


def test_a_save_brings_back_its_map_cast_and_log_and_leaves_the_settings(site, client):
    def present():
        state = site.get("worlds/default/state")
        return state["tiles"], state["npcs"], get(site, "npc_profiles"), site.get("worlds/default/events")

    client.skip(20)
    site.post("worlds/default/saves", name="before")
    then = present()
    site.post("worlds/default/paint", tiles=[{"x": 0, "y": 0, "t": "o"}])
    site.post("worlds/default/characters", name="Newcomer")
    ok(site.api.delete("worlds/default/characters/npc_mu"))
    post(site, "settings", {"token_limit": 5})
    client.skip(20)
    site.post("worlds/default/saves/restore", name="before")
    assert present() == then
    assert then[-1]["events"]
    assert get(site, "settings")["token_limit"] == 5


def test_a_fork_goes_its_own_way(site, client, connect):
    then = client.skip(30)
    site.post("worlds/default/saves", name="then")
    client.skip(30)
    forks = [
        site.post("worlds/default/fork", **source)["slug"] for source in ({"tick": 30}, {"save": "then"})
    ]
    assert forks == ["default-2", "default-3"]
    for slug in forks:
        fork = connect(f"?world={slug}")
        assert fork.frame == still(then)
        assert still(fork.skip(30)) == still(client.frame)
        fork.ask("god_command", command="spawn_resource", resource_type="ore", x=10, y=10, quantity=1)
    assert site.get("worlds/default/state") == still(client.frame)


def test_a_finished_run_replays_to_the_same_events_with_no_model_call(site, client, provider):
    provider.script = {"action": "gather", "item": "wood", "thought": "Wood"}
    site.use_model(provider)
    post(site, "settings", BRISK)
    client.play()
    client.send("god_command", command="set_weather", value="rainy")
    client.until(lambda frame: frame["tick"] > 55 and frame["token_usage"]["total_tokens_used"])
    client.send("control", command="fast_forward", value=60)
    client.until(lambda frame: frame["tick"] > 115)
    run = site.get("worlds/default/timeline")["run"]
    site.post(f"runs/{run}/cancel")
    assert site.run(run)["usage"]["llm_calls"] > 0
    # Calls that were in flight at the cancel are still being counted, so a new call is told by its answer.
    provider.script = {"action": "talk", "message": "I was asked again"}
    report = site.post(f"runs/{run}/replay")
    assert (report["same"], report["complete"]) == (True, True)
    assert [event["kind"] for event in report["events"]].count("checkpoint") >= 2
    assert "asked again" not in str(report["events"])
    next(entry for entry in Entry.objects.all() if "rainy" in str(entry.inputs)).delete()
    assert site.post(f"runs/{run}/replay")["same"] is False


def test_old_history_is_thinned_and_what_is_kept_still_replays(site, client, monkeypatch):
    monkeypatch.setattr(history, "DENSE_SNAPSHOTS", 2)
    monkeypatch.setattr(history, "HORIZON_TICKS", 600)
    monkeypatch.setattr("world.step.INPUTS_KEPT", 0)
    ok(site.api.patch("worlds/default", json={"characters": [{"npc_id": "one", "name": "One"}]}))
    client.until(lambda frame: len(frame["npcs"]) == 1)
    then = client.skip(870)
    client.skip(380)
    assert site.get("worlds/default/timeline")["snapshots"] == [800, 1000, 1100, 1200, 1250]
    assert site.get("worlds/default/timeline/870") == still(then)
    assert (Snapshot.objects.count(), Entry.objects.count(), Input.objects.count()) == (5, 1, 0)
    report = site.post(f"runs/{site.get('worlds/default/timeline')['run']}/replay")
    assert (report["same"], report["events"][-1]["data"]["tick"]) == (True, 1250)
    assert min(event["data"]["tick"] for event in report["events"]) > 800


def test_retention_deletes_a_worlds_earlier_runs_but_never_its_present(site, client):
    client.skip(5)
    site.post("worlds/default/rewind", tick=3)
    site.post(f"runs/{site.get('worlds/default/timeline')['run']}/cancel")
    assert prune(timezone.now()) == 1
    assert site.get("worlds/default/state")["tick"] == 3
