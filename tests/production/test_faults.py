from contextlib import closing

import pytest

from benchmarks.faults.trial import run_trial
from tests.conftest import needing
from tests.support.programs import Postgres


@pytest.mark.timeout(600)
def test_a_fleet_loses_and_doubles_nothing_under_each_kind_of_fault(tmp_path, redis):
    with closing(needing(Postgres)) as postgres:  # its own, since it is crashed
        report = run_trial(tmp_path, postgres, redis, runs=48, faults=10, lease=3, seed=1)

    assert not report.violations, "\n".join(report.violations)
    assert (report.figures["runs"], report.figures["documents"]) == (40, 8)
