import pytest

from tests.inbox.support import install


@pytest.fixture
def bank(site, service, settings):
    return install(site, service, settings)
