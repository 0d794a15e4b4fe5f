"""librandd on a thread with a small stack. The probe always runs on one: see small_stack.h."""

import os
import sys

import pytest

from compatibility import golden
from support import SANITIZERS, program, run
from support.isa import ISAS, has_isa
from support.python_client import PYTHON_PATH

pytestmark = pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer needs more stack")

IN_A_THREAD = """
import hashlib, sys, threading
import numpy as np, randd

def draw():
    rng = randd.Generator(1)
    values = [rng.gamma(0.5), rng.normal(size=5001), rng.beta(0.5, 2, 5001), rng.poisson(50, 5001)]
    values += [rng.dirichlet([0.5] * 9, 999), rng.multivariate_normal(np.zeros(99), np.eye(99), 99)]
    print(hashlib.sha256(b"".join(np.array(x).tobytes() for x in values)).hexdigest())

threading.stack_size(int(sys.argv[1]))
threading.Thread(target=draw).start()
"""


@pytest.fixture(params=ISAS)
def isa(request):
    if not has_isa(request.param):
        pytest.skip(f"this CPU lacks {request.param}")
    return request.param


@pytest.fixture(params=["local", "daemon"])
def server(request):
    return "local" if request.param == "local" else request.getfixturevalue("daemon").address


def test_every_sampler_and_engine(start_probe, isa):
    probe = start_probe(RANDD_ISA=isa)
    probe.open("local")

    def draw(distribution, params, **fields):
        request = {"distribution": distribution, "params": params, **fields}
        size = probe.shape(**request).value_bytes * fields["streams"] * fields["count"]
        return probe.fill(**request, capacity=size).data

    hashes = {entry: golden.drawn_hash(draw, entry) for entry in golden.recorded()}
    assert golden.changed(hashes) == []


@pytest.mark.parametrize("way", ["tcp", "tls"])
def test_a_daemon_by_name(probe, start_daemon, certificates, tls_options, way):
    daemon = start_daemon(*(certificates.daemon_flags() if way == "tls" else ()), listen=[way])
    named = daemon.address.replace("127.0.0.1", "localhost")
    drawn = []
    for address in named, "local":
        probe.open(address, **tls_options())
        probe.describe()
        drawn.append(probe.fill(distribution="normal", count=1 << 17, capacity=1 << 20).data)
    assert drawn[0] == drawn[1]


def test_cursors_and_receipts(server, isa):
    printed = run(program("test-cursor-calls"), env={"RANDD_SERVER": server, "RANDD_ISA": isa})
    assert printed.stdout == "philox ok\nxorwow ok\nmrg32k3a ok\n"


def test_a_python_thread(server):
    env = {
        "RANDD_SERVER": server,
        "PYTHONPATH": PYTHON_PATH,
    }
    small = max(64 << 10, os.sysconf("SC_THREAD_STACK_MIN"))
    drawn = [run(sys.executable, "-c", IN_A_THREAD, size, env=env) for size in (small, 0)]
    assert drawn[0].stdout and drawn[0].stdout == drawn[1].stdout, drawn[0].stderr
