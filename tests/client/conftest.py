from contextlib import ExitStack, closing

import pytest
from client_probe import Probe
from mock_server import MockServer


@pytest.fixture
def start_probe():
    with ExitStack() as probes:
        yield lambda **env: probes.enter_context(Probe(env))


@pytest.fixture
def probe(start_probe):
    return start_probe()


@pytest.fixture
def start_mock():
    with ExitStack() as mocks:
        yield lambda **options: mocks.enter_context(closing(MockServer(**options)))


@pytest.fixture
def mock(start_mock):
    return start_mock()


@pytest.fixture
def tls_options(certificates):
    """Options for a client that trusts the tests' authority and has this identity, or none."""

    def options(identity=certificates.client):
        own = {"tls_cert": identity.certificate, "tls_key": identity.key} if identity else {}
        return {"tls_ca": certificates.ca.certificate, **own}

    return options
