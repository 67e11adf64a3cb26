import contextlib

import pytest

from tests.world.clients import Client


@pytest.fixture
def connect(site):
    with contextlib.ExitStack() as stack:
        yield lambda query="", **options: stack.enter_context(Client(site, query, **options))


@pytest.fixture
def page(page):
    page.emulate_media(reduced_motion="reduce")  # without a GPU, animating the map takes a whole core
    return page


@pytest.fixture
def client(connect):
    return connect()
