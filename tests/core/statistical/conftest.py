import pytest

from .source import Source


@pytest.fixture
def source(daemon):
    with Source(daemon.address) as connection:
        yield connection


@pytest.fixture(scope="session")
def catalogue(daemon):
    with Source(daemon.address) as connection:
        return connection.catalogue()
