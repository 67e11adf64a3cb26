import tempfile
from pathlib import Path

import pytest

from tests.agents.teams import script
from tests.conftest import needing
from tests.support.programs import find


@pytest.fixture
def model(site, provider):
    """The scripted provider as the site's model."""
    provider.script = script()
    site.use_model(provider)
    return provider


@pytest.fixture
def sandbox_on(settings):
    needing(lambda: find("bwrap", "bubblewrap"))
    settings.REPERTORY_SANDBOX = "bubblewrap"


@pytest.fixture
def open_folder():
    """A temporary folder that any user can read and write, which `tmp_path` is not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)
