import pytest

from support.python_client import use_python_client

collect_ignore_glob = use_python_client()


@pytest.fixture(params=["local", "socket", "shm"])
def anywhere(request, daemon):
    import randd

    return "local" if request.param == "local" else randd.Server(daemon.address, request.param)
