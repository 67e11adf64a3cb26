import pytest

from tests.desk.support import install


@pytest.fixture
def bank(site, service, settings):
    return install(site, service, settings)
