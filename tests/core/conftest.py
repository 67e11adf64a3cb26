import pytest

from core.runs import control, kinds


@pytest.fixture
def start(site):
    """Start a run whose step, and whose parts, are functions of the test's."""

    def start(step, name="trial", budget=None, idle=False, **parts):
        kinds.register(kinds.Kind(name, name, step, parts=parts))
        return control.start(kinds.Launch(name, budget=budget and kinds.Budget(**budget), idle=idle)).id

    before = dict(kinds.KINDS)
    yield start
    site.reset()
    for name in kinds.KINDS.keys() - before.keys():
        del kinds.KINDS[name]
