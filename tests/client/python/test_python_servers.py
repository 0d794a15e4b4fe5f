"""A generator's servers and connections."""

import gc
import hashlib
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, wait_for
from support.curand import Call, Curand


def test_missing_server_fails_or_visibly_falls_back(tmp_path):
    missing = f"unix:{tmp_path}/none"
    with pytest.raises(randd.FailedError) as caught:
        randd.Generator(1, server=randd.Server(missing, failover_timeout=0.1)).random()
    assert pickle.loads(pickle.dumps(caught.value)).status == "connection"
    generator = randd.Generator(1, server=f"{missing},local")
    assert_array_equal(generator.random(1 << 21), randd.Generator(1).random(1 << 21))
    assert generator.last_reply.fell_back


@pytest.mark.parametrize("place", ["local", "daemon"])
def test_threads_give_the_same_values(daemon, place):
    def started():
        return sum(
            path.read_text() == "librandd\n" for path in Path("/proc/self/task").glob("*/comm")
        )

    before, count = started(), 2_000_001
    server = randd.Server(daemon.address if place == "daemon" else place, threads=3)
    generator = randd.Generator(1, server=server)
    whole = randd.Generator(1).normal(size=2 * count)
    assert_array_equal(generator.normal(size=count), whole[:count])
    assert started() == before + 3
    blocks = [block.copy() for block in generator.blocks("normal", count)]
    assert_array_equal(np.concatenate(blocks), whole[count:])


@pytest.mark.parametrize("threads", [-1, 257, 2**32])
def test_threads_out_of_range_are_refused(threads):
    with pytest.raises(randd.RefusedError, match=f"threads must be from 0 to 256, not {threads}"):
        randd.Server("local", threads=threads)


@pytest.mark.parametrize("threads", [1.5, "8", None])
def test_threads_must_be_an_integer(threads):
    with pytest.raises(TypeError, match="threads must be an integer"):
        randd.Server("local", threads=threads)


def test_a_server_that_never_greets_does_not_hold_up_a_striped_draw(daemon, mock):
    server = randd.Server(f"{mock.address},{daemon.address}", stripe=True, connect_timeout=3600)
    values = randd.Generator(1, server=server).draw("normal", 2_000_000)
    assert_array_equal(values, randd.Generator(1).normal(size=2_000_000))


def test_tls(start_daemon, certificates):
    daemon = start_daemon(listen=["tls"], config=certificates.daemon_config())
    files = {"tls_cert": certificates.client.certificate, "tls_key": certificates.client.key}
    server = randd.Server(daemon.address, tls_ca=certificates.ca.certificate, **files)
    assert randd.Generator(1, server=server).random() == randd.Generator(1).random()


def test_generators_share_a_connection(start_daemon):
    daemon = start_daemon()
    parent = randd.Generator(1, server=daemon.address)
    parent.random()
    before, children = daemon.descriptors(), parent.spawn(50)
    for child in children:
        child.random()
    assert daemon.descriptors() == before


def test_curand_engines(daemon):
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    generator = randd.Generator(3, engine="curand-philox", server=daemon.address)
    got = np.concatenate([generator.uniform(size=3), generator.random(3)])
    curand = Curand(daemon, on_gpu=generator.last_reply.backend == "gpu")
    expected = curand.generate("uniform", {}, engine="curand-philox", dtype="f64", seed=3, count=6)
    assert_array_equal(got, expected[:, 0])
    assert not generator.last_reply.portable

    sobol = randd.Generator(engine="curand-sobol32", server=daemon.address)
    expected = curand.generate("uniform", {"dims": 5}, engine=sobol.engine, dtype="f64", count=8)
    assert_array_equal(sobol.draw("uniform", 8, dims=5), expected)
    assert sobol.seed is None


@pytest.mark.parametrize("server", ["daemon", pytest.param("gpu_daemon", marks=pytest.mark.gpu)])
def test_uniforms_and_then_normals_from_one_curand_generator(request, server):
    daemon = request.getfixturevalue(server)
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    generator = randd.Generator(3, engine="curand-philox", server=daemon.address)
    got = [generator.random(10), generator.normal(size=6), generator.uniform(0, 1, 4, dtype="f32")]
    generator = pickle.loads(pickle.dumps(generator))
    receipt = generator.receipt("normal", 8, mean=1, stddev=2)
    got.append(np.concatenate([b.copy() for b in generator.blocks("normal", 8, mean=1, stddev=2)]))
    calls = [
        Call("uniform", "f64", 10, {}),
        Call("normal", "f64", 6, {"mean": 0, "stddev": 1}),
        Call("uniform", "f32", 4, {}),
        Call("normal", "f64", 8, {"mean": 1, "stddev": 2}),
    ]
    curand = Curand(daemon, on_gpu=generator.last_reply.backend == "gpu")
    for values, expected in zip(got, curand.series(calls, "curand-philox", seed=3), strict=True):
        assert_array_equal(values, expected[:, 0], strict=True)
    assert_array_equal(randd.replay(receipt, server=daemon.address), got[-1], strict=True)


# OpenSSL is set up first, so this handler runs after librandd's and before OpenSSL's. That
# goes through the extension, since a wheel has its own copy.
EXITING = """
import ctypes, hashlib, pickle, sys, randd
assert ctypes.CDLL(randd._native.__file__).OPENSSL_init_ssl(ctypes.c_uint64(0), None)
server, digest, libc = pickle.load(sys.stdin.buffer), hashlib.sha256(), ctypes.CDLL(None)
@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def finish(_):
    for block in blocks:
        digest.update(block)
    digest.update(randd.Generator(2, server=server).normal(size=2_000_000))
    print(digest.hexdigest(), flush=True)
libc.__cxa_atexit(finish, None, None)
blocks = randd.Generator(1, server=server).blocks("normal", 4_000_000)
digest.update(next(blocks))
libc.exit(0)
"""


def test_at_exit_threads_leave_tls_to_the_caller(start_daemon, certificates):
    daemon = start_daemon(listen=["tls"], config=certificates.daemon_config(), metrics=True)
    files = {"tls_cert": certificates.client.certificate, "tls_key": certificates.client.key}
    server = randd.Server(daemon.address, tls_ca=certificates.ca.certificate, threads=2, **files)
    command = [sys.executable, "-c", EXITING]
    printed = subprocess.check_output(command, input=pickle.dumps(server), timeout=PATIENCE)
    values = [randd.Generator(1).normal(size=4_000_000), randd.Generator(2).normal(size=2_000_000)]
    assert printed.decode().strip() == hashlib.sha256(np.concatenate(values)).hexdigest()
    # The read keeps its client, so the second draw has another, whose threads must not connect.
    accepted = [n for name, n in daemon.metrics().items() if "connections_accepted" in name]
    assert sum(accepted) <= (1 + 2) + 1


def test_an_interrupted_draw_keeps_its_connection(start_daemon):
    daemon = start_daemon(metrics=True)
    generator = randd.Generator(1, server=daemon.address)
    for _ in range(3):
        with pytest.raises(randd.RefusedError):
            generator.multivariate_normal([0, 0], [[1, 2], [2, 1]])
        blocks = generator.blocks("normal")
        next(blocks)
        with pytest.raises(KeyboardInterrupt):
            blocks.throw(KeyboardInterrupt)
        gc.collect()
    assert sum(n for name, n in daemon.metrics().items() if "connections_accepted" in name) == 1


def test_idle_connections_are_given_back(start_daemon):
    daemon, together = start_daemon(), threading.Barrier(8)
    randd.Generator(1, server=daemon.address).random(1 << 20)
    with_one = daemon.descriptors()

    def read(stream):
        for _ in randd.Generator(1, stream=stream, server=daemon.address).blocks("bits", 9):
            together.wait()
            most = daemon.descriptors()
            together.wait()
        return most

    with ThreadPoolExecutor(8) as pool:
        assert min(pool.map(read, range(8))) >= with_one + 7
        wait_for(lambda: daemon.descriptors() <= with_one, "the spare connections to close")
