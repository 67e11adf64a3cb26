import pytest

from core.llm import gateway
from core.runs import control, kinds
from tests.core.loop_caller import Shop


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


@pytest.fixture
def shop(site, provider, monkeypatch):
    monkeypatch.setattr(gateway, "BACKOFF_SECONDS", 0.001)
    site.use_model(provider)
    return Shop()
