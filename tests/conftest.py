"""The fixtures. `site` is a server inside the test process; `embedded` and `fleet` are separate processes."""

import gc
import os

import pytest
from hypothesis import settings as hypothesis

from config.cli import tune_interpreter
from tests.support import browsers
from tests.support.deployments import Deployment
from tests.support.inprocess import InProcessSite
from tests.support.programs import Missing, Postgres, Redis
from tests.support.scripted import Provider, Service

SERVERS = {"site", "embedded", "fleet", "deployment", "postgres", "redis", "browser"}

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="the rules, and one run of each kind")


def pytest_configure():
    tune_interpreter()  # this process is a server too


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every module and test


def pytest_collection_modifyitems(config, items):
    # These take minutes, and would otherwise be left running alone at the end.
    items.sort(key=lambda item: item.path.name not in ("test_faults.py", "test_fuzzing.py"))
    left_out = {item for item in items if is_left_out(item, config)}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def is_left_out(item, config):
    if item.get_closest_marker("live"):
        return not os.environ.get("REPERTORY_LIVE_URL") or config.getoption("quick")
    if not config.getoption("quick") or item.get_closest_marker("quick"):
        return False
    return bool(item.get_closest_marker("slow") or SERVERS.intersection(item.fixturenames))


def needing(start):
    """What `start` returns. A missing program skips the test, except in CI."""
    try:
        return start()
    except Missing as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def _site(django_db_blocker):
    from tests.support.openapi import reply_checker

    django_db_blocker.unblock()
    site = InProcessSite(reply_checker())
    yield site
    site.close()


@pytest.fixture
def site(_site):
    """An empty embedded installation with a real server and Celery worker. The ORM sees its database."""
    _site.begin()
    yield _site
    _site.reset()


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def service():
    with Service() as server:
        yield server


@pytest.fixture
def live_model(site):
    site.use_model(os.environ["REPERTORY_LIVE_URL"], os.environ.get("REPERTORY_LIVE_MODEL", "default"))


@pytest.fixture
def embeddings(site, settings):
    from core.matching.embedders import local

    def load():
        local.start()
        if not local.settled.wait(120) or local.error:
            raise Missing(f"The embedding model could not be downloaded ({local.error}). Try: ./run doctor")

    needing(load)
    settings.REPERTORY_EMBEDDINGS = True
    return local


@pytest.fixture(scope="session")
def postgres():
    server = needing(Postgres)
    yield server
    server.close()


@pytest.fixture
def redis():
    server = needing(Redis)
    yield server
    server.close()


@pytest.fixture
def embedded(tmp_path):
    """`repertory serve` as a process, with the examples loaded."""
    with Deployment(tmp_path) as deployment:
        yield deployment.start()


@pytest.fixture
def fleet(tmp_path, postgres, redis):
    """PostgreSQL, Redis, `serve --no-worker` and one `worker` process, with the examples loaded."""
    with Deployment(tmp_path, postgres, redis) as deployment:
        yield deployment.start()


@pytest.fixture(params=["embedded", "fleet"])
def deployment(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def browser():
    with needing(browsers.Chromium) as chromium:
        yield chromium


@pytest.fixture
def page(browser, site):
    """A page signed in as the owner. An uncaught script error fails the test."""
    with browsers.open_page(browser, site.url, site.cookies()) as opened:
        yield opened
