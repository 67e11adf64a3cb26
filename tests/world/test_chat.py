"""A character with a chat agent."""

import threading

import pytest

from core.runs.models import Part, Run
from tests.support.scripted import Answer
from tests.support.sites import ok
from tests.support.waiting import eventually
from tests.world.clients import BRISK, npc, post
from world.parts import chat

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


@pytest.fixture
def slow_order(service, client, merchant):
    """The merchant's agent is in the middle of a tool call, which ends when this is set."""
    reserved = threading.Event()
    service.on("/reserve", Answer({"day": 9}, hold=reserved))
    client.say(merchant, "I want to order something")
    client.hear("Silk or tea")
    client.say(merchant, "tea")
    eventually(lambda: service.calls("/reserve"))
    eventually(lambda: Part.objects.filter(name="chat", generation__gt=0, lease_until=None).exists())
    yield reserved
    reserved.set()


def test_no_worker_holds_a_chat_while_its_agent_is_slow_and_the_reply_wakes_it(client, slow_order):
    waiting = Part.objects.get(name="chat")
    later = client.frame["tick"] + 10
    client.until(lambda frame: frame["tick"] > later)
    assert Part.objects.filter(id=waiting.id, generation=waiting.generation, lease_until=None).exists()
    slow_order.set()
    client.hear("Your tea comes on day 9.")


def test_a_chat_stops_waiting_when_its_session_is_cancelled(site, merchant, slow_order):
    site.post(f"runs/{Run.objects.get(kind='session').id}/cancel")
    eventually(lambda: "no answer" in site.get(f"worlds/default/characters/{merchant}")["refusal"])


def test_a_chat_stops_waiting_at_its_time_limit(site, service, client, merchant, monkeypatch):
    client.say(merchant, "I want to order something")
    client.hear("Silk or tea")
    service.on("/reserve", Answer({"day": 9}, hold=(reserved := threading.Event())))
    monkeypatch.setattr(chat, "SECONDS", 0.3)
    client.say(merchant, "tea")
    eventually(lambda: "no answer" in site.get(f"worlds/default/characters/{merchant}")["refusal"])
    reserved.set()


def test_if_the_agent_is_gone_the_character_still_answers_and_its_sheet_says_why(site, client, merchant):
    ok(site.api.delete("agents/stall"))
    client.say(merchant, "I want to order something")
    eventually(lambda: "stall" in site.get(f"worlds/default/characters/{merchant}")["refusal"])
    client.hear("Shangren said to Ada")
