import pytest

from tests.knowledge.bases import Base, Embeddings


@pytest.fixture
def base(site):
    return Base(site)


@pytest.fixture
def model(site, provider):
    return Embeddings(site, provider)
