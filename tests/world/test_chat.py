"""A character with a chat agent."""

import pytest

from tests.support.sites import ok
from tests.support.waiting import eventually
from tests.world.clients import BRISK, npc, post

STALL = """
format: 1
tools:
  - name: reserve
    parameters: {type: object, properties: {item: {type: string}}, required: [item]}
    http: {method: POST, url: "URL"}
agents:
  - slug: stall
    name: Stall
    journeys:
      - slug: order
        title: Order from the city
        when: [they want to order something]
        examples: [I want to order something]
        fields:
          item: {type: string, choices: [silk, tea]}
        states:
          start: {next: [{to: ask}]}
          ask: {ask: item, reply: "Silk or tea, {{ variables.player }}?", next: [{to: reserve}]}
          reserve: {tool: reserve, args: {item: "{{ item }}"}, next: [{to: done}]}
          done: {reply: "Your {{ item }} comes on day {{ result.day }}."}
"""


@pytest.fixture
def merchant(site, service, client):
    site.load(STALL.replace("URL", service.on("/reserve", {"day": 9})))
    post(site, "settings", BRISK | {"npc_hearing_radius": 20, "player_name": "Ada"})
    ok(site.api.put("worlds/default/npc_profiles/npc_shangren", json={"agent": "stall"}))
    client.play()
    return "npc_shangren"


def test_talking_to_the_merchant_follows_a_journey_and_the_run_replays(site, service, client, merchant):
    client.say(merchant, "I want to order something")
    client.hear("Shangren said to Ada: Silk or tea, Ada?")
    assert npc(client.frame, merchant)["choices"][:2] == ["silk", "tea"]
    client.say(merchant, "tea")
    client.hear("Shangren said to Ada: Your tea comes on day 9.")
    assert [request.body for request in service.calls("/reserve")] == [{"item": "tea"}]

    run = site.get("worlds/default/timeline")["run"]
    site.post(f"runs/{run}/cancel")
    [session] = site.post(f"runs/{run}/replay")["children"]
    assert session["same"] and session["compared"]
    eventually(lambda: site.run(session["run"])["status"] == "cancelled")


def test_if_the_agent_is_gone_the_character_still_answers_and_its_sheet_says_why(site, client, merchant):
    ok(site.api.delete("agents/stall"))
    client.say(merchant, "I want to order something")
    eventually(lambda: "stall" in site.get(f"worlds/default/characters/{merchant}")["refusal"])
    client.hear("Shangren said to Ada")
