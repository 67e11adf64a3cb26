"""Random graphs, customers and model answers, legal and illegal."""

import itertools
import random

import pytest

from journeys.rules.flow import frames
from journeys.rules.understanding.offer import WORDS
from tests.support.tabletop import Table, release

pytestmark = pytest.mark.slow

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

    def model(prompt, values):
        if prompt == "judge":
            return rng.choice([*values["options"], "none", "s1"])
        offer = values["offer"]
        lines = [*WORDS, "start alpha", "start beta", "unclear alpha beta", "take s1", "nonsense"]
        lines += [f"take {name}" for name in offer.transitions]
        lines += [f"clear {name}" for name in "abcd"]
        lines += [
            f"set {name} = {rng.choice(['red', 'blue', 'purple', 4, 'yes', 'zzz'])}" for name in "aabbcd"
        ]
        return "\n".join(rng.choices(lines, k=rng.randint(1, 3)))

    def tool(name, arguments):
        return rng.choice([({"ok": True}, None), ({"ok": False}, None), (None, "It broke.")])

    return Table(
        release(journeys, TOOLS),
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
            choice = (
                rng.choice(table.conversation.choices)
                if table.conversation.choices and rng.random() < 0.3
                else None
            )
            turn = (table.press(choice.label) if choice else table.say(text)).turn
            table.conversation.handoff = ""
            assert turn.sayings and not [each for each in table.alerts if "Error" in each], seed
            assert not table.conversation.frame or table.conversation.frame.phase in ("wait", "stuck"), seed
            assert len(table.conversation.tasks) <= frames.MAX_SUSPENDED + 1
            for visit, update in turn.updates.items():
                path, states = paths.setdefault(visit, []), table.release.graphs[update.journey].states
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
