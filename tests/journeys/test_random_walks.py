"""Random graphs, customers and model answers, legal and illegal."""

import itertools
import random

import pytest

from journeys.rules import frames
from journeys.rules.definition.release import Script
from tests.support.tabletop import Table

FIELDS = {"a": {"type": "integer"}, "b": {"suggestions": ["red", "blue"]}, "c": {"type": "boolean"}}
TOOLS = {
    "look": {"idempotent": True},
    "act": {"parameters": {"properties": {"d": {"type": "string"}}, "required": ["d"]}},
}
TEXTS = [
    "alpha",
    "beta",
    "yes",
    "no",
    "3",
    "make that 4",
    "red and blue",
    "actually blue",
    "cancel",
    "why?",
    "zzz",
    "yes, but 5",
]


def random_state(rng, names):
    state = rng.choice(
        [
            {},
            {"reply": "{{ a }}", "wait": rng.random() < 0.6},
            {"say": "Speak"},
            *({"ask": name} for name in FIELDS),
            {"tool": "look", "args": {"b": "{{ b }}"}},
            {"tool": "act", "args": rng.choice([None, {"d": "{{ a }}"}])},
            {"journey": rng.choice(["alpha", "beta"])},
            {"set": {"a": "{{ (a or 0) + 1 }}"}},
        ]
    )
    conditions = [
        {},
        {},
        {"if": "a"},
        {"if": "not c"},
        {"if": "result.ok"},
        {"when": "they confirm"},
        {"when": "they decline"},
    ]
    edges = [
        {"to": rng.choice([*names, "end"]), **rng.choice(conditions)}
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))
    ]
    return {**state, "next": edges, "forget": rng.sample(list(FIELDS), rng.random() < 0.2)}


def random_table(rng):
    names = ["start", *(f"s{n}" for n in range(rng.randint(1, 7)))]
    journeys = [
        {
            "slug": slug,
            "examples": [slug],
            "fields": FIELDS,
            "states": {name: random_state(rng, names) for name in names},
        }
        for slug in ("alpha", "beta")
    ]

    def model(prompt, schema, values):
        wild = [None, "end", "s1", "red", "purple", 4, True, ["blue", "red"], {"x": 1}]
        return {
            key: rng.choice(each.get("enum", wild) if rng.random() < 0.7 else wild)
            for key, each in schema.items()
        }

    def tool(name, arguments):
        return rng.choice([({"ok": True}, None), ({"ok": False}, None), (None, "It broke.")])

    return Table(
        Script({"agent": {"slug": "x", "journeys": journeys}, "tools": TOOLS}),
        rng.choice([model, model, None]),
        tool,
    )


@pytest.mark.parametrize("seeds", [range(start, start + 150) for start in (0, 150)], ids=str)
def test_every_turn_ends_and_the_path_follows_edges_or_a_recorded_correction(seeds):
    corrections = 0
    for seed in seeds:
        rng = random.Random(seed)
        table, paths = random_table(rng), {}
        for text in ["alpha", *rng.choices(TEXTS, k=14)]:
            choice = rng.choice(table.talk.choices) if table.talk.choices and rng.random() < 0.3 else None
            turn = table.say(choice.label if choice else text, choice)
            table.talk.handoff = ""
            assert turn.sayings, seed
            assert not table.talk.frame or table.talk.frame.phase in ("wait", "stuck"), seed
            assert len(table.talk.tasks) <= frames.MAX_SUSPENDED + 1
            for visit, update in turn.updates.items():
                path, states = paths.setdefault(visit, []), table.script.graphs[update.journey].states
                moves = [step for step in update.steps if step["to"] != "end"]
                assert [step["to"] for step in moves] == update.passed, seed
                for (before, after), step in zip(
                    itertools.pairwise([*(path[-1:] or [None]), *update.passed]), moves, strict=True
                ):
                    legal = (
                        path
                        if step.get("correction")
                        else [edge.to for edge in states[before].next]
                        if before
                        else ["start"]
                    )
                    assert after in legal, seed
                    corrections += bool(step.get("correction"))
                    path.append(after)
            assert not any("purple" in arguments.values() for _, arguments in table.calls), seed
    assert corrections
