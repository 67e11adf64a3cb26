"""Ten office jobs with checkable answers, on a real model.

    python -m benchmarks.plans_jobs URL MODEL [--only NUMBER...]

A job is right if it succeeded with the expected numbers in its answer and exactly the expected changes made.
The one that cannot be done is right if it failed and changed nothing.
"""

import argparse
import re
from decimal import Decimal

from benchmarks import plans_office
from benchmarks.plans_setup import run_task, start_django

NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def is_right(job, run):
    if sorted(plans_office.effects.get(str(run.id), [])) != sorted(job.effects):
        return False
    if not job.possible:
        return run.status == "failed"
    if run.status != "succeeded":
        return False
    stated = {Decimal(text.replace(",", "")) for text in NUMBER.findall(run.result["answer"])}
    return stated.issuperset(job.numbers)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="counted from 1")
    parser.add_argument("--context", default="32000", help="the model's context, in tokens")
    options = parser.parse_args()
    start_django(
        OPENAI_BASE_URL=options.url, REPERTORY_MODEL=options.model, REPERTORY_CONTEXT_TOKENS=options.context
    )

    from orchestration import search
    from orchestration.files import Upload

    search.LESSONS_RECALLED = 0  # each job stands alone
    verdicts = []
    print("| Job | Ended | Right | Plans | Model calls | Tool calls | Tokens |\n" + "| --- " * 7 + "|")
    for number, job in enumerate(plans_office.JOBS, start=1):
        if options.only and number not in options.only:
            continue
        files = [Upload.of(name, data).plain() for name, data in job.files.items()]
        run = run_task(
            job.task, tools=plans_office.TOOLS, files=files, settings={"task_timeout_secs": 14_400}
        )
        verdicts.append((is_right(job, run), run))
        plans = (run.result or {}).get("rounds", "")
        right = "yes" if verdicts[-1][0] else "no"
        cells = [job.name, run.status, right, plans, run.llm_calls, run.tool_calls, f"{run.total_tokens:,}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    wrong = [run for right, run in verdicts if not right]
    print(f"\nRight: {len(verdicts) - len(wrong)} of {len(verdicts)}.")
    print(f"Called a success though wrong: {sum(run.status == 'succeeded' for run in wrong)}.")
    for run in wrong:
        print(f"\n{run.title}\n{(run.result or {}).get('answer', run.status)}")


if __name__ == "__main__":
    main()
