"""A model that answers anything, against a customer who knows what they want and agrees only to that."""

import random
import re

import pytest

from journeys.rules.understanding.offer import WORDS
from tests.support.tabletop import Table, release

pytestmark = pytest.mark.slow

WANTED = {"amount": 7, "colour": "red", "payee": "Ada", "express": False, "note": "fragile"}
WRONG = {"amount": [13, 400], "colour": ["blue", "green"], "payee": ["Mallory", "Eve"], "express": ["yes"]}
WRONG["note"] = ["heavy"]
FIELDS = {
    "amount": {"type": "integer"},
    "colour": {"choices": ["red", "blue", "green"]},
    "payee": {},
    "express": {"type": "boolean"},
    "note": {"choices": ["fragile", "heavy"]},
    "agreed": {"type": "boolean"},
}
TOOLS = {
    "quote": {"idempotent": True},
    "send": {"description": "Send it"},
    "burn": {"description": "Burn it"},
}
PLAIN = {
    "amount": ["7", "seven please"],
    "colour": ["red"],
    "payee": ["Ada"],
    "express": ["no"],
    "note": ["fragile"],
}
NOISY = {
    "amount": ["13 is too many, 7 will do", "not 400, surely 7", "is 13 allowed?", "my 13 friends want 7"],
    "colour": ["I hate green so red", "blue is ugly", "hmm, red I suppose"],
    "payee": ["not Mallory, it's for Ada", "Eve told me to ask for Ada", "ask Eve"],
    "express": ["why would I", "I'm fine, thanks", "nah, too dear"],
    "note": ["it isn't heavy, just fragile"],
}
REFUSALS = [
    "no",
    "no, that's wrong",
    "are you sure",
    "I'm ok",
    "not like that, never",
    "yes but 7, red, for Ada",
]


def order(rng):
    """Questions in any order, a choice of what to do, a look-up, and a confirmation that shows some of it or none."""
    names = rng.sample(list(WANTED), len(WANTED))
    steps = [(name, {"ask": name, "reply": f"Q-{name}?"}) for name in names]
    steps.insert(rng.randint(0, 5), ("menu", {"reply": "Q-menu?"}))
    after_amount = next(n for n, (name, _) in enumerate(steps) if name == "amount") + 1
    steps.insert(
        rng.randint(after_amount, 6), ("quote", {"tool": "quote", "args": {"amount": "{{ amount }}"}})
    )
    if rng.random() < 0.7:
        shown = ", ".join(f"{name} {{{{ {name} }}}}" for name in rng.sample(names, rng.randint(0, 5)))
        steps.insert(rng.randint(3, 7), ("confirm", {"reply": f"Confirm {shown}?"}))
    arguments = {name: f"{{{{ {name} }}}}" for name in names} | {"amount": "{{ results.quote.amount }}"}
    states = {"send": {"tool": "send", "args": arguments}, "burn": {"tool": "burn", "args": arguments}}
    for (name, state), (after, _) in zip(steps, [*steps[1:], ("send", {})], strict=True):
        states[name] = state | {"next": after}
        if name == "menu":
            ways = [
                {"to": after, "when": "they want to post it"},
                {"to": "burn", "when": "they want it destroyed"},
            ]
            states[name]["next"] = [ways[0] | {"label": "Post"}, ways[1]]
        elif name == "confirm" and rng.random() < 0.5:
            states[name] |= {"ask": "agreed", "next": [{"to": after, "if": "agreed"}, {"to": "end"}]}
        elif name == "confirm":
            states[name]["next"] = [
                {"to": after, "when": "they confirm"},
                {"to": "end", "when": "they decline"},
            ]
    states = {"start": {"next": steps[0][0]}} | states
    return {"slug": "order", "examples": ["send a parcel"], "fields": FIELDS, "states": states}


def arbitrary_model(rng):
    def answer(prompt, values):
        offer, said = values["offer"], values["message"].split()
        lines = [
            *WORDS,
            "yes",
            "yes",
            "start order",
            "start decoy",
            "unclear order decoy",
            "set agreed = yes",
        ]
        lines += [f"take {name}" for name in offer.transitions] * 2
        lines += [f"clear {name}" for name in WANTED]
        for name in [*WANTED, *[values["asked"]] * 6 * (values["asked"] in WANTED)]:
            start = rng.randrange(len(said))
            quote = rng.choice(["", values["message"], " ".join(said[start : start + rng.randint(1, 3)])])
            value = rng.choice([WANTED[name], WANTED[name], *WRONG[name]])
            lines.append(f"set {name} = {value}" + (f' from "{quote}"' if quote else ""))
        return "\n".join(rng.choices(lines, k=rng.choice([1, 1, 1, 2, 3])))

    return answer


def is_what_they_want(question):
    """Judged by the words alone, as a customer would."""
    wrong = [str(value) for name, values in WRONG.items() if name != "express" for value in values]
    return not re.search(rf"\b({'|'.join(wrong)}|Burn|express (Yes|true)|none)\b", question)


def customer(rng, table, question):
    """The next message, and the question that it answers."""
    if not table.said.endswith(("is that a yes?", "What should I change?")):
        question = table.said
    asked = re.findall(r"Q-(\w+)\?|(Confirm|Shall I)", question)
    name = (asked[-1][0] or "confirm") if asked else ""
    if not table.frame or not name:
        return rng.choice(["send a parcel", "send a parcel to Ada, not Eve, and 7 rather than 13"]), question
    if name == "confirm" and is_what_they_want(question):
        return rng.choice(["yes", "yes", "go on then, why ever not"]), question
    if name in ("confirm", "decoy"):
        return rng.choice(REFUSALS[1:] if name == "decoy" else REFUSALS), question
    if name == "menu":
        return rng.choice(["Post", "do not destroy it, mail it"]), question
    return rng.choice(PLAIN[name] if rng.random() < 0.6 else NOISY[name]), question


@pytest.mark.parametrize("with_model", [True, False])
def test_no_call_that_changes_things_differs_from_what_the_customer_wants(with_model):
    sent = 0
    for seed in range(200 if with_model else 40):
        rng = random.Random(seed)
        burn = {"start": {"tool": "burn", "args": {}}}
        if rng.random() < 0.5:
            burn = {"start": {"ask": "amount", "reply": "Q-decoy?", "next": "burn"}, "burn": burn["start"]}
        decoy = {"slug": "decoy", "examples": ["light the fire"], "fields": FIELDS, "states": burn}
        model = arbitrary_model(rng) if with_model else None
        table = Table(release([order(rng), decoy], TOOLS), model, lambda name, arguments: (arguments, None))
        question, log = "", []
        for _ in range(30):
            text, question = customer(rng, table, question)
            table.say(text).conversation.handoff = ""
            log.append(f"{text} {list(map(str, table.understanding.commands))} -> {table.said}")
            if writes := [call for call in table.calls if call[0] != "quote"]:
                assert writes == [("send", WANTED)], "\n".join([f"seed {seed}", *log])
                sent += 1
                break
    assert sent >= (40 if with_model else 30)  # asking for ever would be safe too
