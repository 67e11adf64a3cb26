"""A small installation with every kind of run, and a scripted model for it: for fault, load and access checks."""

import json

from tests.support.chats import understands
from tests.support.scripted import Answer

WORDS = "Certainly, that is all in hand and I will let you know how it goes."
ORDERING, CONFIRMING = "I want to pay my bill", "Yes"
ROLES = ("Left", "Right", "Closer")


def bundle(service):
    """The agent `desk`, the team `trio` and the workflow `settle`. Each calls `charge`, which changes things."""
    ref = {"type": "object", "properties": {"ref": {"type": "string"}}, "required": ["ref"]}
    tools = [
        {
            "name": name,
            "description": name,
            "parameters": ref,
            "http": {"method": method, "url": f"{service}/{name}"},
        }
        for name, method in (("look", "GET"), ("charge", "POST"))
    ]
    states = {
        "start": {"next": [{"to": "confirm"}]},
        "confirm": {
            "say": "Ask whether to charge their card",
            "reply": "Shall I charge your card?",
            "next": [
                {"to": "charge", "when": "they agree", "label": CONFIRMING, "examples": ["yes"]},
                {"to": "declined", "when": "they refuse", "label": "No", "examples": ["no"]},
            ],
        },
        "charge": {"tool": "charge", "args": {"ref": "{{ variables.ref }}"}, "next": [{"to": "done"}]},
        "declined": {"say": "Say that nothing was charged", "reply": "Nothing was charged."},
        "done": {"say": "Say that it is paid", "reply": "It is paid."},
    }
    journey = {"slug": "pay", "title": "Pay a bill", "when": ["they want to pay"], "examples": [ORDERING]}
    writers = [
        {"slug": name.lower(), "name": name, "watch": ["UserRequirement"],
         "actions": [{"name": f"Write{name}", "prompt": "Write about {{ idea }}", "file": f"{name}.md"}]}
        for name in ROLES[:2]
    ]  # fmt: skip
    closer = {
        "slug": "closer", "name": "Closer", "watch": ["WriteLeft", "WriteRight"], "wait_for": "all",
        "actions": [{"name": "Charge", "tool": "charge", "args": {"ref": "{{ idea }}"}}],
    }  # fmt: skip
    given = {"ref": "{{ inputs.ref }}"}
    steps = [
        {"id": "one", "tool": "look", "args": given},
        {"id": "two", "tool": "look", "args": given},
        {"id": "pay", "tool": "charge", "args": given, "after": ["one", "two"]},
    ]
    return {
        "tools": tools,
        "agents": [{"slug": "desk", "name": "Desk", "journeys": [{**journey, "states": states}]}],
        "roles": [*writers, closer],
        "teams": [{"slug": "trio", "name": "Trio", "roles": [name.lower() for name in ROLES]}],
        "workflows": [{"slug": "settle", "description": "Pay", "inputs": ref["properties"], "steps": steps}],
    }


def least(schema):
    """The emptiest value that fits a schema: what a model says when it has nothing to add."""
    if options := schema.get("anyOf"):
        return None if {"type": "null"} in options else least(options[0])
    if options := schema.get("enum"):
        return next((each for each in (None, "none", "rest") if each in options), options[0])
    types = schema.get("type") if isinstance(schema.get("type"), list) else [schema.get("type")]
    if "null" in types:
        return None
    if "object" in types:
        return {name: least(schema["properties"][name]) for name in schema.get("required", ())}
    return {"array": [], "string": "", "boolean": False}.get(types[0], schema.get("minimum", 0))


def reply(request, **options):
    if understands(request):
        return Answer("chat", **options)
    return Answer(json.dumps(least(request.schema)) if request.schema else WORDS, **options)


def install(site, provider, service, **model):
    provider.script = reply
    for path in ("/look", "/charge"):
        service.on(path, {"ok": True})
    site.use_model(provider, **model)
    site.load(bundle(service.url))


def start_each(site, ref="one"):
    """A run of each kind, by kind, once it has done its work."""
    session = site.post("sessions", agent="desk", variables={"ref": f"session-{ref}"})["id"]
    for text in (ORDERING, CONFIRMING):
        site.post(f"sessions/{session}/messages", text=text)
    team = site.post("teams/trio/runs", idea=f"team-{ref}")["id"]
    task = site.post("tasks", workflow="settle", inputs={"ref": f"task-{ref}"})["id"]
    site.wait(team, "succeeded")
    site.wait(task, "succeeded")
    return {"session": session, "team": team, "task": task}
