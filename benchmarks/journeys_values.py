"""How many answers to a field's question code reads at once, with no model, and how many of those are wrong.

    python -m benchmarks.journeys_values ANSWERS.json [--show]

The file is a list in the form of tests/journeys/values.json. Each answer has a `kind`, `language`, `field`,
`question` and what was `typed`. `expected` is the only value that may be taken, or null if none may, and `may_ask` is
false if it must be taken at once. `today` and `region` are optional. With --show, each miss is printed.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path

from dateutil.relativedelta import relativedelta

from journeys.rules import fields
from journeys.rules.definition.schema import Field
from journeys.rules.language import detect

TODAY = date(2030, 1, 7)


def expected_value(answer):
    expected = answer["expected"]
    if not isinstance(expected, dict):
        return expected
    if "days" in expected:
        return (TODAY + timedelta(expected["days"])).isoformat()
    return (TODAY + relativedelta(months=1, day=expected["next_month_day"])).isoformat()


def taken_at_once(answer):
    """The value that would reach a tool with no further question, or None."""
    text = answer["typed"]
    slot = fields.Slot("value", Field(**answer["field"]), answer["question"])
    today = date.fromisoformat(answer.get("today", TODAY.isoformat()))
    region = answer.get("region", "US" if slot.field.type == "phone" else "")
    locale = fields.Locale((detect(text, answer["language"]), answer["language"]), region, today)
    if fields.is_free_text(slot):
        reply = fields.read_free_text(slot, text, locale)
        values = (reply.value,) if reply and reply.sure else ()
    else:
        values = fields.read_value(slot, text, locale)
    if len(values) != 1 or fields.problem_with(slot, values[0], today) or "?" in text or "？" in text:
        return None
    return values[0]


def outcome(answer):
    value = taken_at_once(answer)
    if value is None:
        return "asked" if answer["may_ask"] else "missed"
    if value != expected_value(answer):
        return "wrong"
    return "right" if answer["may_ask"] else "due"


def main(path, show=""):
    answers = json.loads(Path(path).read_text())
    counts = defaultdict(Counter)
    for answer in answers:
        result = outcome(answer)
        for group in ("all", answer["kind"], answer["language"]):
            counts[group][result] += 1
        if show and result in ("wrong", "missed"):
            print(
                f"{result}: {answer['language']} {answer['typed']!r} {taken_at_once(answer)!r} {answer['expected']}"
            )
    for group, count in counts.items():
        due = count["due"] + count["missed"] + count["wrong"]
        print(
            f"{group}: {count.total()} answers, {count['wrong']} wrong; "
            f"{count['due']} of {due} taken at once where they must be, and {count['right']} more"
        )
    began = time.process_time()
    for answer in answers:
        taken_at_once(answer | {"typed": answer["typed"] + " "})  # the space keeps it out of the caches
    print(f"{(time.process_time() - began) / len(answers) * 1000:.2f} ms of CPU an answer")


if __name__ == "__main__":
    main(*sys.argv[1:])
