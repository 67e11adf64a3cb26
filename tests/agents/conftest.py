import pytest

from tests.agents.teams import script


@pytest.fixture
def model(site, provider):
    """The scripted provider as the site's model."""
    provider.script = script()
    site.use_model(provider)
    return provider
