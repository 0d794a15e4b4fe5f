"""Runs the tests of the curand-* engines on host generators and on GPU generators."""

import pytest

from support import CUDA, Daemon
from support.curand import Curand


@pytest.fixture(scope="session", params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def server(backend):
    with Daemon("--backend", backend) as daemon:
        with daemon.connect() as wire:
            version = wire.welcome.curand_version
        if version == 0 and backend == "cpu" and not CUDA:
            pytest.skip("libcurand is not installed")
        assert version != 0, daemon.log
        yield daemon


@pytest.fixture
def wire(server):
    with server.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def curand(server, backend):
    return Curand(server, on_gpu=backend == "gpu")
