import pytest

from journeys import documents, publishing
from journeys.models import Journey
from journeys.rules.definition import schema
from tests.support.chats import Chat

BROKEN = """\
format: 1
agents:
  - slug: demo
    journeys:
      - slug: demo
        fields: {city: {pattern: "("}}
        states:
          start: {ask: cty, next: [{to: lokup}]}
          lookup: {tool: get_wether, next: [{to: show, if: "result.ok = 1"}]}
          show: {reply: "{{ result.x "}
          end: {wiat: false}
"""


def test_each_mistake_in_a_journey_is_named_with_its_line(site):
    response = site.api.post("bundles", content=BROKEN, headers={"Content-Type": "application/yaml"})

    found = " | ".join(f"{each['line']} {each['message']}" for each in response.json()["error"]["details"])
    for wanted in [
        "6 this is not a regular expression",
        "8 there is no field 'cty'; did you mean 'city'?",
        "8 there is no state 'lokup'; did you mean 'lookup'?",
        "9 there is no tool 'get_wether'; did you mean 'get_weather'?",
        "compare with ==",
        "10 cannot read the template",
        "11 'end' is reserved",
        "11 unknown key 'wiat'; did you mean 'wait'?",
    ]:
        assert wanted in found
    assert not Journey.objects.exists()


@pytest.mark.parametrize(("count", "status"), [(2000, 200), (2001, 400)])
def test_a_journey_may_have_two_thousand_states(site, count, status):
    states = {f"s{n}": {"next": [f"s{n + 1}"] if n + 1 < count else []} for n in range(count)}
    bundle = {"format": 1, "agents": [{"slug": "long", "journeys": [{"slug": "long", "states": states}]}]}

    assert site.api.post("bundles", json=bundle).status_code == status


def test_a_draft_is_not_used_until_published_and_survives_dump_and_load(site, agent):
    agent({"start": {"reply": "Published."}})
    row = Journey.objects.get()
    documents.save_draft(
        row.agent,
        schema.Journey(slug="demo", examples=["start the demo"], states={"start": {"reply": "Draft."}}),
    )
    dumped = site.get("bundles")
    site.api.delete("agents/demo")
    site.load(dumped)

    assert site.get("bundles") == dumped
    assert Chat(site, "demo").say("start the demo").message == "Published."
    publishing.publish(Journey.objects.get())
    assert Chat(site, "demo").say("start the demo").message == "Draft."


def test_a_journey_left_out_of_a_bundle_is_withdrawn_but_kept(agent):
    agent(
        {"start": {}},
        others=[{"slug": "old", "examples": ["the old way"], "states": {"start": {"reply": "Old."}}}],
    )

    assert agent({"start": {}}).say("the old way").statuses == {}
    assert Journey.objects.get(slug="old").versions.count() == 1
