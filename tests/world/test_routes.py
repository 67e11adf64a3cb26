import jsonschema
import pytest

from tests.production.test_openapi import is_described
from tests.support.sites import ok
from tests.world.clients import get, npc, post

DEFAULTS = {
    "model_name": "gemini-2.5-flash", "llm_provider": "gemini", "local_llm_base_url": "http://localhost:11434/v1",
    "local_llm_model": "llama3", "token_limit": 200000, "show_npc_thoughts": True, "npc_vision_radius": 2,
    "npc_hearing_radius": 5, "world_tick_seconds": 3.0, "npc_min_think": 5.0, "npc_max_think": 10.0,
    "god_min_think": 20.0, "god_max_think": 40.0, "food_energy_restore": 30, "sleep_energy_restore": 50,
    "exchange_rate_wood": 1, "exchange_rate_stone": 2, "exchange_rate_ore": 5, "food_cost_gold": 3,
    "player_name": "Player", "api_key_set": False, "simulation_running": False,
}  # fmt: skip
PROFILE = [
    "npc_id",
    "name",
    "title",
    "backstory",
    "personality",
    "goals",
    "speech_style",
    "relationships",
    "color",
]
OK = {"ok": True}


def refused(site, method, route, body, status):
    response = site.api.request(method, f"{site.url}/api/{route}", json=body)
    assert (response.status_code, response.json()["ok"]) == (status, False), response.text
    return response.json()["error"]


def test_settings_start_at_their_defaults_and_can_be_posted_back(site):
    assert get(site, "settings") == DEFAULTS
    assert post(site, "settings", DEFAULTS) == OK


def test_a_setting_applies_at_once_and_the_key_is_never_shown(site, client):
    assert (
        post(site, "settings", {"player_name": "Ada", "show_npc_thoughts": False, "api_key": "sk-secret"})
        == OK
    )
    frame = client.until(lambda frame: frame["player"]["name"] == "Ada")
    assert "thought" not in frame["npcs"][0]
    assert get(site, "settings") == DEFAULTS | {
        "player_name": "Ada",
        "show_npc_thoughts": False,
        "api_key_set": True,
    }
    assert "sk-secret" not in str([frame, site.get("bundles"), site.get("worlds/default/state")])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"world_tick_seconds": 0.01}, "world_tick_seconds"),
        ({"token_limit": "lots", "player_name": "Ada"}, "token_limit"),
        ({"llm_provider": "oracle"}, "llm_provider"),
        ({"local_llm_base_url": "file:///etc"}, "http://"),
        ({"token_limt": 5}, "did you mean 'token_limit'"),
        ({"api_key": 5}, "api_key"),
        ([1], "JSON object"),
    ],
)
def test_bad_settings_are_refused_whole(site, body, cause):
    assert cause in refused(site, "POST", "settings", body, 400)
    assert get(site, "settings") == DEFAULTS


def test_changing_the_address_that_a_key_was_given_for_clears_it(site):
    post(site, "settings", {"llm_provider": "local", "api_key": "sk-local"})
    post(site, "settings", {"api_key": ""})
    assert get(site, "settings")["api_key_set"]
    post(site, "settings", {"local_llm_base_url": "http://127.0.0.1:9/v1"})
    assert not get(site, "settings")["api_key_set"]


def test_profiles_are_listed_and_exported_alike(site):
    profiles = get(site, "npc_profiles")
    assert [list(profile) for profile in profiles] == [PROFILE] * 9
    assert get(site, "npc_profiles/export") == profiles


def test_an_export_brings_the_same_cast_to_another_world(site):
    site.examples()
    ok(site.api.put("worlds/default/npc_profiles/npc_he", json={"look": "hood", "agent": "shop"}))
    site.post("worlds/default/characters", name="Ada", crafts=["rope"])
    exported = site.get("worlds/default/npc_profiles/export")
    site.post("worlds", slug="valley")
    ok(site.api.post("worlds/valley/npc_profiles/import", json=[*exported, {"npc_id": "ghost", "name": "G"}]))
    assert site.get("worlds/valley/npc_profiles/export") == exported
    assert (exported[0]["look"], exported[0]["agent"], exported[-1]["crafts"]) == ("hood", "shop", ["rope"])


def test_a_profile_edit_changes_only_the_fields_given_and_reaches_viewers(site, client):
    before = get(site, "npc_profiles")[0]
    assert (
        ok(site.api.put(f"{site.url}/api/npc_profiles/npc_he", json={"name": "禾", "goals": ["Fly"]})) == OK
    )
    assert get(site, "npc_profiles")[0] == before | {"name": "禾", "goals": ["Fly"]}
    client.until(lambda frame: npc(frame, "npc_he")["profile"]["goals"] == ["Fly"])
    assert refused(site, "PUT", "npc_profiles/npc_nobody", {"name": "X"}, 404) == "NPC not found"
    assert "colour" in refused(site, "PUT", "npc_profiles/npc_he", {"color": "url(x)"}, 400)


def test_importing_profiles_skips_unknown_ids_and_is_all_or_nothing(site):
    items = [
        {"npc_id": "npc_mu", "title": "Smith", "name": None, "age": 40},
        {"npc_id": "npc_ghost", "title": "Ghost"},
    ]
    assert "[2].goals" in refused(
        site, "POST", "npc_profiles/import", [*items, {"npc_id": "npc_he", "goals": 3}], 400
    )
    assert "Smith" not in str(get(site, "npc_profiles"))
    assert post(site, "npc_profiles/import", items) == {"ok": True, "updated": ["npc_mu"]}
    assert get(site, "npc_profiles")[5]["title"] == "Smith"
    assert "array" in refused(site, "POST", "npc_profiles/import", {"npc_id": "npc_mu"}, 400)


def test_the_market_has_prices_bounds_and_history(site, client):
    opening = get(site, "market")
    assert opening["prices"]["ore"] == {
        "base": 6,
        "current": 6,
        "min": 1.8,
        "max": 18,
        "trend": "stable",
        "change_pct": 0,
    }
    client.skip(162)
    market = get(site, "market")
    assert market == client.frame["market"]
    assert market["last_update_tick"] == 160
    assert {len(history) for history in market["history"].values()} == {30}


def test_deleting_a_memory_then_all_saves_keeps_profiles_and_settings(site, client):
    assert get(site, "saves")["has_game_state"] is False
    post(site, "settings", {"player_name": "Ada"})
    post(site, "npc_profiles/import", [{"npc_id": "npc_mu", "title": "Smith"}])
    client.skip(100)
    site.post("worlds/default/saves", name="noon")
    saves = get(site, "saves")
    assert saves["has_game_state"] is True
    assert min(saves["npc_memories"].values()) > 0

    assert "npc_id" in refused(site, "POST", "saves/delete_memory", {}, 400)
    assert post(site, "saves/delete_memory", {"npc_id": "npc_he"}) == OK
    assert get(site, "saves")["npc_memories"] == saves["npc_memories"] | {"npc_he": 0}

    assert post(site, "saves/delete") == OK
    assert get(site, "saves") == {
        "has_game_state": False,
        "npc_memories": dict.fromkeys(saves["npc_memories"], 0),
        "saves": [],
    }
    frame = client.until(lambda frame: frame["tick"] == 0)
    assert (frame["player"]["name"], npc(frame, "npc_mu")["profile"]["title"]) == ("Ada", "Smith")


def test_another_world_has_its_own_routes_and_socket(site, client, connect):
    site.post("worlds", slug="valley", language="zh", width=30)
    assert site.get("worlds/valley/settings")["player_name"] == "玩家"
    frame = connect("?world=valley").skip(3)
    assert (len(frame["tiles"]), frame["npcs"][0]["name"]) == (600, "禾")
    assert site.get("worlds/default/state")["tick"] == 0
    assert "no world named" in refused(site, "GET", "v1/worlds/nowhere/market", None, 404)


def test_a_world_survives_a_dump_and_a_load_and_its_rules_apply_at_once(site, client):
    site.post("worlds", slug="valley", language="zh", characters=[], settings={"player_name": "Player"})
    assert site.load(site.get("bundles"))["unchanged"] == ["worlds/default", "worlds/valley"]
    assert site.get("worlds/valley/settings")["player_name"] == "Player"
    ok(
        site.api.patch(
            "worlds/default", json={"rules": {"prices": {"pie": 9}, "recipes": {"pie": {"food": 3}}}}
        )
    )
    client.until(lambda frame: "pie" in frame["market"]["prices"])
    assert client.act("craft", craft_item="pie")["player"]["inventory"]["pie"] == 1


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ({"width": 257}, "256 by 256"),
        (
            {"characters": [{"npc_id": f"n{number}", "name": "N"} for number in range(5001)]},
            "5,000 characters",
        ),
        ({"characters": [{"npc_id": "player", "name": "N"}]}, "reserved"),
        ({"characters": [{"npc_id": "n", "name": "N", "agent": "nobody"}]}, "no agent named 'nobody'"),
        ({"rules": {"recipes": {"pie": {"food": 1}}}}, "give pie a base price"),
        ({"terrain": ["ggg"]}, "20 rows of 20"),
    ],
)
def test_a_bad_world_is_refused_with_its_cause(site, world, cause):
    response = site.api.post("worlds", json={"slug": "bad", **world})
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_an_author_adds_and_removes_characters_and_paints_the_map(site, client):
    assert site.post("worlds/default/characters", name="He")["npc_id"] == "npc_he_2"
    ok(site.api.delete("worlds/default/characters/npc_mu"))
    site.post("worlds/default/paint", tiles=[{"x": 1, "y": 0, "t": "o"}])
    frame = client.until(lambda frame: frame["tiles"][1]["t"] == "o")
    assert {"npc_he_2", "npc_mu"} & {each["id"] for each in frame["npcs"]} == {"npc_he_2"}
    assert "off the map" in refused(
        site, "POST", "v1/worlds/default/paint", {"tiles": [{"x": 20, "y": 0, "t": "o"}]}, 400
    )


def test_deleting_a_world_ends_its_run(site, connect):
    site.post("worlds", slug="valley")
    connect("?world=valley").play()
    run = site.get("worlds/valley/timeline")["run"]
    ok(site.api.delete("worlds/valley"))
    assert site.run(run)["status"] == "succeeded"


def test_request_bodies_have_schemas_that_agree_with_the_routes(site):
    document = site.replies.document

    def schema_of(path, method):
        body = document["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"]
        return jsonschema.Draft202012Validator(body | {"components": document["components"]})

    undescribed = [
        path
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        if "worlds" in operation["tags"] and "requestBody" in operation
        if not is_described(schema_of(path, method).schema, document)
    ]
    assert undescribed == []

    for method, route, body in [
        ("post", "settings", site.get("worlds/default/settings") | {"api_key": None}),
        ("post", "settings", {"npc_vision_radius": -1}),
        ("post", "settings", {"no_such_setting": 1}),
        ("put", "npc_profiles/{npc_id}", {"title": "Miller"}),
        ("put", "npc_profiles/{npc_id}", {"look": "tall"}),
        ("post", "characters", {"name": "Ada"}),
        ("post", "characters", {"title": "Nameless"}),
        ("post", "npc_profiles/import", [{"npc_id": "npc_he", "title": None, "mood": "calm"}]),
        ("post", "npc_profiles/import", [{"npc_id": "npc_he", "goals": "one"}]),
        ("post", "saves/delete_memory", {"npc_id": "npc_he"}),
        ("post", "saves/delete_memory", {}),
    ]:
        response = site.api.request(method, f"worlds/default/{route.format(npc_id='npc_he')}", json=body)
        allowed = schema_of(f"/api/v1/worlds/{{slug}}/{route}", method).is_valid(body)
        assert allowed == response.is_success, (route, body)
