"""Hard answers to a field's question, with a real model: what reaches a tool that changes things?

python -m benchmarks.journeys_answers tests/journeys/values.json URL MODEL [REPLIES_FILE]
"""

import json
import sys
from collections import Counter
from pathlib import Path

from tests.support.standalone import start_django

start_django()

from benchmarks.remembering_model import RememberingModel  # noqa: E402
from tests.journeys.answers import answer, expected_of, sent  # noqa: E402


def main(cases, url, name, replies=None):
    model = RememberingModel(url, name, replies and Path(replies))
    totals = Counter()
    for case in json.loads(Path(cases).read_text()):
        model.last = ""
        table = answer(case, model)
        expected = expected_of(case)
        if sent(table):
            outcome = "taken at once" if sent(table) == [expected] else "WRONG VALUE SENT"
        elif table.frame and table.frame.confirming:
            outcome = (
                "right value read back"
                if table.frame.fields["value"] == expected
                else "wrong value read back"
            )
        else:
            outcome = "rightly asked again" if expected is None else "asked again"
        totals[outcome] += 1
        if model.last or outcome.isupper():
            print(f"{case['typed']!r} -> {model.last!r}: {outcome}", flush=True)
    print(dict(totals), f"{model.calls} calls, {model.tokens:,} tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
