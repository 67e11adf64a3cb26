from itertools import pairwise

from tests.world.village import put, run, village
from world.rules import inputs, minds, recall, tick

QUICK = {"npc_min_think": 0, "npc_max_think": 0, "token_limit": 10**9}


def thinking(**settings):
    world = village(settings=QUICK | settings)
    inputs.apply(world, {"kind": "model", "model": True})
    return world


def answer(world, request, **reply):
    inputs.apply(world, {"kind": "thought", "who": request["who"], "serial": request["serial"]} | reply)


def say(world, who, message):
    put(world, "player", world.people[who].x, world.people[who].y)
    inputs.apply(
        world, {"kind": "player", "decision": {"action": "talk", "target_id": who, "message": message}}
    )


def next_request(world, who):
    world.mind["lanes"] = 10
    return next(request for _ in range(100) for request in run(world, 1).requests if request["who"] == who)


def test_even_the_most_talkative_model_is_asked_once_in_five_actions_and_never_for_a_sleeper():
    world, calls, actions = thinking(), 0, 0
    for _ in range(1000):
        outcome = run(world, 1)
        actions += sum(event["actor"] is not None for event in outcome.events)
        for request in outcome.requests:
            calls += 1
            person = world.people.get(request["who"])
            assert not (person and person.asleep)
            other = "npc_mu" if request["who"] == "npc_he" else "npc_he"
            answer(world, request, decision={"action": "talk", "target_id": other, "message": "Well?"})
    assert 0.05 < calls / actions <= 0.2


def test_a_character_has_one_thought_at_a_time_and_no_more_often_than_the_settings_allow():
    world, asked = thinking(npc_min_think=30, npc_max_think=30), []
    for _ in range(300):
        say(world, "npc_he", "Hello?")
        for request in run(world, 1).requests:
            asked += [world.tick] * (request["who"] == "npc_he")
            answer(world, request, decision={"action": "think", "note": "Hm"})
    assert len(asked) > 10
    assert min(later - earlier for earlier, later in pairwise(asked)) >= 10


def test_a_model_that_never_answers_leaves_everyone_living_by_routine():
    world = thinking()
    outcome = run(world, 200)
    assert len(outcome.requests) == world.mind["lanes"]
    assert len({event["actor"] for event in outcome.events if event["type"] == "npc_gathered"}) == 9


def test_a_failing_model_is_asked_ever_less_often_and_the_player_is_still_answered():
    world, calls = thinking(), 0
    say(world, "npc_he", "Hello?")
    for _ in range(200):
        for request in run(world, 1).requests:
            calls += 1
            answer(world, request, error="down")
    assert calls < 20
    assert minds.mode(world) == "failing"
    assert any("He said to Player" in line for line in world.inbox)


def test_at_the_token_limit_nobody_is_asked():
    world = thinking(token_limit=1000)
    answer(world, run(world, 1).requests[0], decision={"action": "rest"}, tokens=[900, 100])
    assert minds.mode(world) == "limit"
    assert run(world, 100).requests == []


def test_code_carries_out_an_errand_that_the_model_chose_and_can_say_why():
    world = thinking()
    request = next_request(world, "npc_sui")
    decision = request["view"]["options"]["gather herb and sell it"] | {"thought": "Herbs are dear"}
    answer(world, request, decision=decision, memories=["Lan needs herbs"])
    sold = None
    while not sold and world.tick < 80:
        events = run(world, 1).events
        sold = next(
            (event for event in events if (event["actor"], event["type"]) == ("Sui", "npc_sold")), None
        )
    assert sold["metadata"]["item"] == "herb"
    assert world.people["npc_sui"].why == {
        "by": "model",
        "text": "Gather herb, then sell it",
        "thought": "Herbs are dear",
        "memories": ["Lan needs herbs"],
    }


def test_an_answer_is_judged_against_the_world_as_it_is_by_then_and_the_character_is_told_why():
    world = thinking()
    request = next_request(world, "npc_he")
    answer(world, request, decision={"action": "use_item", "use_item": "potion"})
    assert "He does not have 1 potion." in [memory.text for memory in run(world, 1).memories]
    assert next_request(world, "npc_he")["view"]["refusal"] == "He does not have 1 potion."


def test_a_character_makes_no_small_talk_with_a_player_who_is_waiting_for_its_answer():
    world = thinking(world_tick_seconds=0.1)
    say(world, "npc_he", "Who are you?")
    said = []
    for _ in range(300):
        put(world, "player", world.people["npc_he"].x, world.people["npc_he"].y)
        said += [event["summary"] for event in run(world, 1).events if event["type"] == "npc_spoke"]
    assert any(line.startswith("He said to") for line in said)
    assert not any(line.startswith("He said to Player") for line in said)


def test_a_late_answer_is_carried_to_the_player():
    world = thinking()
    say(world, "npc_shi", "Hello?")
    request = next_request(world, "npc_shi")
    run(world, 26)
    put(world, "player", 0, 19)
    answer(world, request, decision={"action": "talk", "target_id": "player", "message": "Evening."})
    run(world, 40)
    assert any(line.endswith("Shi said to Player: Evening.") for line in world.inbox)


def test_each_evening_brings_a_reflection_and_a_plan():
    world, reflected = thinking(), set()
    for _ in range(31):
        tick.advance(world)
        for request in world.out.requests:
            reply = {"reflection": "I learnt much", "plan": "Bake"} if request["kind"] == "reflect" else {}
            answer(world, request, **reply or {"decision": {"action": "gather", "item": "wood"}})
        reflected |= {
            memory.npc_id for memory in world.take_outcome().memories if memory.text == "I learnt much"
        }
    assert len(reflected) >= 7
    assert {world.people[who].plan for who in reflected} == {"Bake"}


def test_a_thought_formed_before_its_memories_were_deleted_is_dropped():
    world = thinking()
    request = next_request(world, "npc_he")
    inputs.apply(world, {"kind": "forget", "who": "npc_he"})
    answer(world, request, decision={"action": "think", "note": "the secret"})
    assert world.people["npc_he"].asked is None
    assert all("secret" not in memory.text for memory in run(world, 3).memories)


def test_relevance_outweighs_recency_and_importance_breaks_ties():
    old_but_apt, recent, recent_and_grave = (0, 5), (1000, 5), (1000, 9)
    assert recall.rank(1000, [recent, old_but_apt, recent_and_grave], [0.05, 0.7, 0.05]) == [1, 2, 0]
