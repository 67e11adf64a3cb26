"""Field accuracy on schema-guided dialogues with a real model, beside the same model given one plain prompt.

    python -m benchmarks.journeys_understanding SGD.json URL MODEL [--replies FILE] [--trial] [DESIGN...]

Each service becomes a journey with the slots of its intents as fields. The customer's turns go through the
conversation rules, with the recorded system turn as the agent's last message. `--replies` keeps the model's
answers, so that a run can be taken up again. `--trial` uses other dialogues, for comparing prompt designs.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai

from core.jsonutil import digest
from core.llm.replies import closed_object, read_json
from tests.support.standalone import start_django

start_django()

from journeys.rules import cues, frames, memory, walk  # noqa: E402
from journeys.rules.definition.release import Script  # noqa: E402
from journeys.services import PROMPTS  # noqa: E402
from tests.support.tabletop import Table  # noqa: E402


class Model:
    def __init__(self, url, name, path):
        self.client, self.name, self.path = (
            openai.OpenAI(base_url=url, api_key="none", timeout=900),
            name,
            path,
        )
        self.known = dict(map(json.loads, path.read_text().splitlines())) if path and path.exists() else {}

    def ask(self, messages, schema, score):
        if (key := digest([messages, schema])) not in self.known:
            shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
            reply = self.client.chat.completions.create(
                model=self.name, messages=messages, response_format=shape, temperature=0, max_tokens=200
            )
            self.known[key] = reply.choices[0].message.content, reply.usage.total_tokens
            if self.path:
                with self.path.open("a") as file:
                    file.write(json.dumps([key, self.known[key]]) + "\n")
        score.update(calls=1, tokens=self.known[key][1])
        try:
            return read_json(self.known[key][0])
        except ValueError:
            return {}


def fields_of(service):
    wanted = {
        name for each in service["intents"] for name in [*each["required_slots"], *each["optional_slots"]]
    }
    fields = {}
    for slot in (slot for slot in service["slots"] if slot["name"] in wanted):
        listed = slot["possible_values"]
        kind = "boolean" if "True" in listed else "integer" if listed and listed[0].isdigit() else "string"
        fields[slot["name"]] = {
            "type": kind,
            "description": slot["description"],
            "choices": listed * (kind != "boolean"),
        }
    return fields


def script_of(fields):
    states = {
        "start": {"reply": "Go on.", "next": "record"},
        "record": {"tool": "record", "args": {name: f"{{{{ {name} }}}}" for name in fields}, "next": "start"},
    }
    agent = {
        "slug": "sgd",
        "handoff": False,
        "journeys": [{"slug": "task", "fields": fields, "states": states}],
    }
    return Script({"agent": agent, "tools": {"record": {"idempotent": True}}})


EXAMPLE = [
    {
        "role": "user",
        "content": "Find shop (name of the shop), size (the size wanted), colour (the colour wanted).\n"
        'Customer: "Hi, I need a red one, from Elm Yard."',
    },
    {"role": "assistant", "content": '{"shop": "Elm Yard", "size": null, "colour": "red"}'},
]
# How the shipped prompt and schema are changed for each design.
DESIGNS = {
    "shipped": lambda messages, schema: (messages, schema),
    "example": lambda messages, schema: ([messages[0], *EXAMPLE, messages[-1]], schema),
    "optional-keys": lambda messages, schema: (messages, {**schema, "required": []}),
}


def ours(design, model, fields, turns, score):
    def ask(prompt, schema, values):
        return model.ask(*DESIGNS[design](PROMPTS.messages(prompt, **values), closed_object(**schema)), score)

    table, values, heard = Table(script_of(fields), ask if design in DESIGNS else None), {}, ""
    for each in turns:
        heard += f" {each['text']}"
        if each["speaker"] != "user":
            memory.remember(table.talk, "agent", each["text"])
            continue
        if not table.talk.frame:
            frames.begin(scene := table.scene(""), "task", dict(values))
            walk.walk(scene)
        table.say(each["text"])
        values = table.talk.frame.fields if table.talk.frame else values
        texts = [
            (name, value)
            for _, given in table.calls
            for name, value in given.items()
            if isinstance(value, str)
        ]
        score["invented"] += sum(is_invented(fields[name], value, heard) for name, value in texts)
        table.calls.clear()
        yield dict(values)


def plain(design, model, fields, turns, score):
    listing = "\n".join(
        f"{name}: {each['description']} {each['choices'] or ''}".strip() for name, each in fields.items()
    )
    system = (
        f"Extract these fields from the conversation as JSON. Use null for those not yet given.\n{listing}"
    )
    schema = closed_object(**{name: {"type": ["string", "null"]} for name in fields})
    heard = ""
    for each in turns:
        heard += f"{'Customer' if each['speaker'] == 'user' else 'Agent'}: {each['text']}\n"
        if each["speaker"] == "user":
            answer = model.ask(
                [{"role": "system", "content": system}, {"role": "user", "content": heard}], schema, score
            )
            values = {
                name: value
                for name, value in answer.items()
                if value and value.lower() not in ("null", "none")
            }
            score["invented"] += sum(
                is_invented(fields[name], value, heard) for name, value in values.items()
            )
            yield values


def is_invented(field, value, heard):
    is_text = field["type"] == "string"
    return is_text and value not in field["choices"] and value.casefold() not in heard.casefold()


def same(value, golds):
    def plainly(text):
        return {"yes": "true", "no": "false"}.get(cues.flat(text), cues.flat(text))

    return plainly(str(value)) in map(plainly, golds)


def judge(design, model, fields, dialogue, verbose):
    score = Counter()
    said = [each for each in dialogue["turns"] if each["speaker"] == "user"]
    found = (plain if design == "plain" else ours)(design, model, fields, dialogue["turns"], score)
    for each, values in zip(said, found, strict=True):
        gold = each["values"]
        right = sum(name in gold and same(value, gold[name]) for name, value in values.items())
        score.update(turns=1, right=right, judged=len({*gold, *values}), given=len(values), gold=len(gold))
        if verbose:
            print(f"{each['text']}\n    {values}\n    {gold}")
    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("designs", nargs="*", default=["shipped", "plain", "no-model"])
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--trial", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    data, model = json.loads(options.data.read_text()), Model(options.url, options.model, options.replies)
    services = {each["service_name"]: fields_of(each) for each in data["services"]}
    dialogues = (
        data["dialogues"][1::12]
        if options.trial
        else [each for n, each in enumerate(data["dialogues"]) if (n % 7 in (0, 4) or n == 2) and n % 12 != 1]
    )
    for design in options.designs:
        with ThreadPoolExecutor(1 if options.verbose else 4) as pool:
            scores = [
                pool.submit(judge, design, model, services[each["service"]], each, options.verbose)
                for each in dialogues
            ]
        total = sum((each.result() for each in scores), Counter())
        print(
            f"{design}: {total['turns']} turns, field accuracy {total['right'] / total['judged']:.1%}, "
            f"precision {total['right'] / max(1, total['given']):.1%}, recall {total['right'] / total['gold']:.1%}, "
            f"{total['invented']} invented texts, {total['calls']} calls, {total['tokens']:,} tokens",
            flush=True,
        )


if __name__ == "__main__":
    main()
