from datetime import timedelta

from django.utils import timezone

from journeys.models import Visit
from tests.studio.conftest import JOURNEY

OPENING = ["I want to return something", "lamp"]


def talk(site, *texts, session=None):
    session = session or site.post("sessions", agent="help")["id"]
    return [site.post(f"sessions/{session}/messages", text=text) for text in texts][-1]


def test_it_counts_who_reached_and_who_left_each_state(site, journey):
    talk(site, *OPENING, "Refund")
    talk(site, *OPENING)
    Visit.objects.update(updated_at=timezone.now() - timedelta(hours=1))
    talk(site, OPENING[0])  # still there
    talk(site, *OPENING, session=site.post(f"{JOURNEY}/trials")["id"])
    figures = site.get(f"{JOURNEY}/analytics")
    assert (figures["started"], figures["completed"], figures["abandoned"]) == (3, 1, 1)
    states = {each["name"]: (each["reached"], each["abandoned"]) for each in figures["states"]}
    assert states == {"start": (3, 0), "offer": (2, 1), "refund": (1, 0)}
    assert {"from": "offer", "to": "refund", "taken": 1} in figures["transitions"]
    assert site.get(f"{JOURNEY}/analytics", trials="true")["started"] == 4


def test_a_taught_message_leaves_the_list_and_no_longer_needs_the_model(site, journey, provider):
    provider.script = "{}"
    site.use_model(provider)
    assert talk(site, *OPENING, "Cash would suit me")["metadata"]["llm_calls"] > 0
    talk(site, *OPENING, "cash would suit me")
    (miss,) = site.get(f"{JOURNEY}/analytics")["misses"]
    assert (miss["text"], miss["state"], miss["count"]) == ("cash would suit me", "offer", 2)

    draft = site.get(f"{JOURNEY}/draft")
    draft["document"]["states"]["offer"]["next"][0]["examples"] = [miss["text"]]
    site.api.put(f"{JOURNEY}/draft", json={key: draft[key] for key in ("document", "revision")})
    site.post(f"{JOURNEY}/publish")
    assert site.get(f"{JOURNEY}/analytics")["misses"] == []
    turn = talk(site, *OPENING, "Cash would suit me")
    assert (turn["message"], turn["metadata"]["llm_calls"]) == ("Refunded.", 0)


def test_a_turn_is_explained_with_its_guidelines_prompt_and_reply(site, journey, provider):
    journey.agent.guidelines.create(action="Be brief")
    provider.script = "Hello there."
    site.use_model(provider)
    session = site.post(f"{JOURNEY}/trials")["id"]
    turn = talk(site, "Tell me about your opening hours", session=session)
    why = site.get(f"sessions/{session}/turns/{turn['id']}")
    assert [each["action"] for each in why["guidelines"]] == ["Be brief"]
    assert sum(call["tokens"] for call in why["calls"]) == turn["metadata"]["total_tokens"] > 0
    assert "opening hours" in str(why["calls"][-1]["request"])
    assert why["calls"][-1]["response"]["text"] == "Hello there."
    assert site.api.get(f"sessions/{session}/turns/{session}").status_code == 404
