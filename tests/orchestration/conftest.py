import pytest

from tests.orchestration.support import Planner, Shop


@pytest.fixture
def shop(site, service):
    return Shop(site, service)


@pytest.fixture
def planner(site, provider):
    site.use_model(provider)
    return Planner(provider)
