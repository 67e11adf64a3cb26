"""Break a fleet again and again while it works, then check that nothing was lost, doubled or left stuck.

python -m benchmarks.faults [--runs N] [--faults N] [--lease SECONDS] [--seed N]

It starts its own PostgreSQL, Redis, two web processes and three workers on loopback.
"""

import argparse
import sys
import tempfile
from contextlib import closing

from benchmarks.faults.trial import SLACK_SECONDS, run_trial
from tests.support.programs import Postgres, Redis

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--runs", type=int, default=1000)
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--lease", type=float, default=3)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

with (
    closing(Postgres(durable=True)) as postgres,
    closing(Redis()) as redis,
    tempfile.TemporaryDirectory() as folder,
):
    report = run_trial(folder, postgres, redis, **vars(options))
for name, figure in report.figures.items():
    print(f"{name:<44}{figure}")
print(f"{'longest that due work lay unclaimed':<44}{report.longest_wait:.1f} s (at most {SLACK_SECONDS})")
print(f"{'  which was':<44}{report.what_waited}")
print(f"{'  after':<44}{', '.join(report.before_it)}")
print(*report.violations[:50] or ["No violations."], sep="\n")
sys.exit(bool(report.violations) or report.longest_wait > SLACK_SECONDS)
