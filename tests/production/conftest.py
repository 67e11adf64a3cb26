import pytest

from tests.support import workload


@pytest.fixture
def runs(site, provider, service):
    """The owner's runs, one of each kind, in a site that has the examples."""
    site.examples()
    workload.install(site, provider, service)
    return workload.start_each(site)
