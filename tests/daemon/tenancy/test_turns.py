"""Tenants take turns by time. With one worker and one loop, what each gets shows its turns."""

import select
import selectors
from collections import Counter

import numpy as np
import pytest

from support import frame, parameters, pb, wait_for
from support.checks import KIB, MIB, gauge, held_memory, wait_until_empty

SLOW = {"distribution": "binomial", "params": {"n": 1000, "p": 0.4}, "engine": "mrg32k3a"}
COVARIANCE = {"mean": [0.0] * 1024, "cov": (np.eye(1024) + 0.5).ravel().tolist()}


@pytest.fixture
def daemon(start_server):
    return start_server(threads=1, loops=1)


@pytest.fixture
def connect(daemon, dial):
    return lambda number: dial(daemon.addresses[1], source=f"127.0.0.{number}")


def read_all(wires, enough):
    """Reads the connections of each name until enough(bytes by name), and returns those."""
    received = Counter()
    with selectors.DefaultSelector() as ready:
        for name, own in wires.items():
            for wire in own:
                ready.register(wire.socket, selectors.EVENT_READ, name)
        while not enough(received):
            for key, _ in ready.select():
                received[key.data] += len(key.fileobj.recv(MIB))
    return received


def test_many_connections_buy_no_turns(connect):
    wires = {"crowd": [connect(2) for _ in range(50)], "lone": [connect(1)]}
    for wire in wires["crowd"] + wires["lone"]:
        wire.request(**SLOW, endless=True)
    received = read_all(wires, lambda got: got["lone"] and got.total() > 24 * MIB)
    # Turns by connection would give it a fiftieth.
    assert received["lone"] > received["crowd"] / 8, received


def test_slow_blocks_buy_no_time(connect):
    heavy, light = connect(2), connect(1)
    heavy.request("uniform", engine="xorwow", streams=2**40, count=1, dtype="f32")
    heavy.expect("start")
    light.request("bits", endless=True)
    received = read_all({"heavy": [heavy], "light": [light]}, lambda got: got["light"] > 32 * MIB)
    # Turns by block would give them the same.
    assert received["heavy"] < received["light"] / 8, received


def test_weights_divide_the_time_from_a_reload_on(daemon, connect):
    wires = {"first": [connect(1) for _ in range(8)], "second": [connect(2) for _ in range(8)]}
    for wire in wires["first"] + wires["second"]:
        wire.request(**SLOW, endless=True)
    settings = daemon.config_path.read_text()
    for favoured, other, rule in (
        ("first", "second", "127.0.0.1 8"),
        ("second", "first", "127.0.0.2 8"),
    ):
        daemon.config_path.write_text(f"{settings}tenant-weight = {rule}\n")
        assert daemon.reload()
        read_all(wires, lambda got: got.total() > 16 * MIB)  # what the buffers held
        received = read_all(wires, lambda got: got.total() > 16 * MIB)
        assert received[favoured] > 2.5 * received[other] > 0, received


@pytest.mark.gpu
@pytest.mark.parametrize(("weight", "least"), [(1, 0.5), (8, 2.5)])
def test_a_gpus_time_goes_by_weight_and_not_by_connections(start_server, dial, weight, least):
    daemon = start_server(backend="gpu", tenant_weight=f"127.0.0.1 {weight}")
    wires = {
        name: [dial(daemon.addresses[1], source=source) for _ in range(count)]
        for name, source, count in [("few", "127.0.0.1", 2), ("crowd", "127.0.0.2", 16)]
    }
    # So slow that the GPU is the limit, and not this reader.
    params = {"weights": np.arange(1.0, 8193).tolist(), "k": 2048}
    for wire in wires["few"] + wires["crowd"]:
        wire.request("weighted-sample", params, endless=True)
    read_all(wires, lambda got: got["few"] and got.total() > 32 * MIB)
    received = read_all(wires, lambda got: got.total() > 64 * MIB)
    # Turns by connection would give an eighth.
    assert received["few"] > least * received["crowd"] > 0, received


def test_a_factorisation_takes_turns(connect):
    heavy, light = connect(2), connect(1)
    heavy.request("multivariate-normal", COVARIANCE, count=1)
    served = 0
    while not select.select([heavy.socket], [], [], 0)[0]:
        light.draw("bits", count=16 * KIB)  # too much for a loop
        served += 1
    assert served > 40


def test_a_factorisation_stops_when_its_client_goes(daemon, connect):
    wires = [connect(2) for _ in range(8)]
    message = frame(
        request={"distribution": "multivariate-normal", "parameters": parameters(COVARIANCE)}
    )
    for wire in wires:
        wire.socket.sendall(message)
    wait_for(lambda: held_memory(daemon) > 8 * 20 * MIB, "the tables")
    for wire in wires:
        wire.close()
    wait_until_empty(daemon)
    assert gauge(daemon, 'requests_total{outcome="done"}') == 0


def test_a_slow_block_stops_when_it_is_cancelled(start_server, dial):
    daemon = start_server(threads=1, block_size="64M", pool_size="256M")
    wire = dial(daemon.address)
    # Each block would take minutes.
    request = wire.request("uniform", engine="mrg32k3a", streams=2**40, count=1, origin=2**62 - 5)
    wire.expect("start")
    wait_for(lambda: gauge(daemon, "pool_used_bytes"), "a block to start")
    wire.send(cancel={"id": request})
    assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED
    wire.close()
    wait_until_empty(daemon)
    assert gauge(daemon, "generating_seconds_total") == 0  # which counts whole blocks
