"""Field accuracy on schema-guided dialogues with a real model.

    python -m benchmarks.journeys_understanding SGD.json URL MODEL [--replies FILE] [--part trial] [--no-model]

Each service becomes a journey with the slots of its intents as fields. The customer's turns go through the
conversation rules, with the recorded system turn as the agent's last message. `--replies` keeps the model's
answers, so that a run can be taken up again. `--part trial` uses other dialogues, for working on the prompt.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from tests.support.standalone import start_django

start_django()

from benchmarks.remembering_model import RememberingModel  # noqa: E402
from core.matching.lexical import words  # noqa: E402
from journeys.rules.flow import frames, walk  # noqa: E402
from journeys.rules.state import Line  # noqa: E402
from tests.support.tabletop import Table, release  # noqa: E402

PARTS = ("report", "trial")


def part_of(number):
    """The prompt was worked out on the `trial` dialogues, and the figures come from the others."""
    if number % 7 in (0, 4) or number % 12 == 1 or number == 2:
        return "trial"
    return "report" if number % 7 == 2 or number % 14 == 5 else None


def fields_of(service):
    wanted = {
        name for each in service["intents"] for name in [*each["required_slots"], *each["optional_slots"]]
    }
    fields = {}
    for slot in (slot for slot in service["slots"] if slot["name"] in wanted):
        listed = slot["possible_values"]
        field = {"description": slot["description"], "choices": listed}
        if "True" in listed:
            field |= {"type": "boolean", "choices": []}
        elif listed and listed[0].isdigit():
            field["type"] = "integer"
        fields[slot["name"]] = field
    return fields


def values_after_each_turn(model, fields, turns):
    states = {
        "start": {"reply": "Go on.", "next": "record"},
        "record": {"tool": "record", "args": {name: f"{{{{ {name} }}}}" for name in fields}, "next": "start"},
    }
    journey = {"slug": "task", "fields": fields, "states": states}
    table = Table(release([journey], {"record": {"idempotent": True}}, handoff=False), model)
    values = {}
    history = []
    for turn in turns:
        if turn["speaker"] == "user":
            if not table.frame:
                context = table.context("")
                frames.begin(context, "task", dict(values), {})
                walk.walk(context)
            table.conversation.history = list(history)
            table.say(turn["text"])
            values = table.frame.fields if table.frame else values
            yield dict(values)
        history.append(Line(role="customer" if turn["speaker"] == "user" else "agent", text=turn["text"]))


def same(value, golds):
    def plainly(text):
        plain = " ".join(words(text))
        return {"yes": "true", "no": "false"}.get(plain, plain)

    return plainly(str(value)) in map(plainly, golds)


def judge(model, fields, dialogue, verbose):
    score = Counter()
    said = [each for each in dialogue["turns"] if each["speaker"] == "user"]
    for turn, values in zip(said, values_after_each_turn(model, fields, dialogue["turns"]), strict=True):
        gold = turn["values"]
        right = {name for name, value in values.items() if name in gold and same(value, gold[name])}
        score.update(
            turns=1, right=len(right), judged=len({*gold, *values}), given=len(values), gold=len(gold)
        )
        if verbose:
            wrong = {name: (values.get(name), gold.get(name)) for name in {*gold, *values} - right}
            print(f"{turn['text']}\n    {model and model.last!r}\n    {wrong or ''}", flush=True)
            if model:
                model.last = ""
    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("data", "url", "model"):
        parser.add_argument(name)
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--part", choices=PARTS, default="report")
    for flag in ("--no-model", "--verbose"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    data = json.loads(Path(options.data).read_text())
    model = None if options.no_model else RememberingModel(options.url, options.model, options.replies)
    services = {each["service_name"]: fields_of(each) for each in data["services"]}
    dialogues = [each for number, each in enumerate(data["dialogues"]) if part_of(number) == options.part]
    total = sum(
        (judge(model, services[each["service"]], each, options.verbose) for each in dialogues), Counter()
    )
    print(
        f"{total['turns']} turns, field accuracy {total['right'] / total['judged']:.1%}, "
        f"precision {total['right'] / max(1, total['given']):.1%}, recall {total['right'] / total['gold']:.1%}, "
        f"{model.calls if model else 0} calls, {model.tokens if model else 0:,} tokens"
    )


if __name__ == "__main__":
    main()
