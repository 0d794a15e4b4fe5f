"""Mixed load with every byte checked, while a daemon and some clients are killed again and again.

pytest tests/daemon/soak -s --soak-seconds 1200
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from neighbours import KINDS, Neighbour, missing

from support import PATIENCE, wait_for
from support.build import environment
from support.gpu import missing_gpu
from support.python_client import PYTHON_PATH

MIB = 1 << 20
CONFIG = {"pool_size": "32M", "drain_timeout": "1s"}
# Either capability would free root's daemon from the limit on descriptors in flight.
UNPRIVILEGED = ["setpriv", "--bounding-set=-sys_admin,-sys_resource"]
HELD_FOR_CLIENTS = [
    "connections",
    "tenants",
    "requests_in_flight",
    "mappings",
    "pool_used_bytes",
    "host_memory_used_bytes",
    "gpu_memory_used_bytes",
]


class Soak:
    def __init__(self, doomed, servers, seed):
        self.doomed, self.servers = doomed, servers
        self.choose = random.Random(seed)
        self.tally = Counter()

    def start_client(self, stack, memory="host"):
        script = Path(__file__).with_name("soak_client.py")
        seed = str(self.choose.getrandbits(64))
        env = {
            "PYTHONPATH": PYTHON_PATH,
        }
        client = stack.enter_context(
            subprocess.Popen(
                [sys.executable, script, seed, memory, *self.servers],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment(env),
                text=True,
            )
        )
        stack.callback(client.kill)
        assert client.stdout.readline() == "ready\n"
        return client

    def kill_a_client(self):
        with ExitStack() as stack:
            client = self.start_client(stack)
            time.sleep(self.choose.random() / 2)
            client.kill()
            assert client.wait() == -signal.SIGKILL
        self.tally["killed clients"] += 1

    def restart_a_daemon(self):
        """Returns the time by which the old one had ended."""
        number = self.choose.choice([signal.SIGKILL, signal.SIGTERM])
        assert self.doomed.stop(number) == (0 if number == signal.SIGTERM else -number)
        ended = time.monotonic()
        self.doomed.start()
        self.tally["restarts"] += 1
        return ended

    def finish_client(self, client):
        output, _ = client.communicate(timeout=PATIENCE)
        assert client.returncode == 0
        report = json.loads(output)
        self.tally.update(report["tally"])
        # A client has opened a connection to each of its servers by then.
        warm = report["history"][20:]
        for resource, slack in (("memory", 64 * MIB), ("descriptors", 8)):
            assert_flat([sample[resource] for sample in warm], slack, f"a client's {resource}")

    def run_round(self, seconds):
        with ExitStack() as stack:
            memories = ["host", "host"] + ([] if missing_gpu() else ["host", "device"])
            clients = [self.start_client(stack, memory) for memory in memories]
            end = time.monotonic() + seconds
            while time.monotonic() < end and all(client.poll() is None for client in clients):
                self.restart_a_daemon()
                self.kill_a_client()
            for client in clients:
                self.finish_client(client)


def every_transport(daemon):
    unix, tcp = daemon.addresses
    return [f"auto={unix}", f"shm={unix}", f"socket={unix}", f"socket={tcp}"]


def start_crowd(stack, daemon, names):
    """The hoarders go first, since they fill an idle daemon far sooner than a busy one."""
    hoarders = [stack.enter_context(Neighbour(n, daemon)) for n in names if KINDS[n].hoards]
    for neighbour in hoarders:
        neighbour.wait_until_loading()
    # Fails at once if they have left no room, where the others would keep trying.
    daemon.connect().close()
    others = [stack.enter_context(Neighbour(n, daemon)) for n in names if not KINDS[n].hoards]
    return hoarders + others


def held(daemon):
    metrics = daemon.metrics()
    return {gauge: metrics[f"randd_{gauge}"] for gauge in HELD_FOR_CLIENTS}


def come_to_rest(daemon, held_at_start):
    with suppress(TimeoutError):
        wait_for(lambda: held(daemon) == held_at_start, "rest")
    assert held(daemon) == held_at_start


def assert_flat(samples, slack, what):
    half = len(samples) // 2
    if half:
        assert max(samples[half:]) <= max(samples[:half]) + slack, f"{what} grew: {samples}"


@pytest.mark.repository
@pytest.mark.timeout(0)
def test_soak(start_daemon, pytestconfig):
    """One of the two daemons lives through it all, so that whatever it leaks adds up."""
    seconds = pytestconfig.getoption("--soak-seconds")
    rounds = 2 if seconds < 60 else 6
    steady, doomed = (
        start_daemon(listen=["unix", "tcp"], config=CONFIG, metrics=True) for _ in range(2)
    )
    (unix, tcp), (doomed_unix, doomed_tcp) = steady.addresses, doomed.addresses
    servers = [
        *every_transport(steady),
        f"shm={doomed_unix},{unix}",
        f"socket={doomed_tcp},{tcp}",
        f"auto={doomed_unix}",
    ]
    held_at_start = held(steady)
    soak = Soak(doomed, servers, pytestconfig.getoption("--soak-seed"))
    memory, descriptors = [], []
    for done in range(1, rounds + 1):
        soak.run_round(seconds / rounds)
        come_to_rest(steady, held_at_start)
        memory.append(steady.memory())
        descriptors.append(steady.descriptors())
        print(
            f"\nRound {done} of {rounds}: {soak.tally['bytes']} bytes checked", end="", flush=True
        )

    print(f"\n{dict(sorted(soak.tally.items()))}")
    print(f"The daemon at rest: {[size // MIB for size in memory]} MiB, {descriptors} descriptors")
    assert_flat(memory, 32 * MIB, "the daemon's memory")
    # The connection that asked for the metrics may not have closed yet.
    assert_flat(descriptors, 1, "the daemon's descriptors")
    assert soak.tally["by socket"] and soak.tally["by shm"]
    assert missing_gpu() or (soak.tally["on gpu"] and soak.tally["by device"])
    assert steady.metrics()["randd_degraded"] == 0


@pytest.mark.repository
@pytest.mark.timeout(0)
@pytest.mark.slow
@pytest.mark.parametrize("hardware", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_soak_beside_every_heavy_neighbour(start_daemon, pytestconfig, hardware):
    """The clients are the light tenant. They have no other daemon, so any refusal ends them."""
    seconds = pytestconfig.getoption("--soak-seconds")
    on_gpu = hardware == "gpu"
    daemon = start_daemon(
        "--require-gpu" if on_gpu else "--backend=cpu",
        listen=["unix", "tcp"],
        metrics=True,
        wrapper=UNPRIVILEGED if os.geteuid() == 0 and shutil.which("setpriv") else [],
    )
    soak = Soak(daemon, every_transport(daemon), pytestconfig.getoption("--soak-seed"))
    reasons = {name: missing(name, daemon) for name in KINDS if on_gpu or name != "device-fill"}
    with ExitStack() as stack:
        crowd = start_crowd(stack, daemon, [name for name in reasons if not reasons[name]])
        end, ended = time.monotonic() + seconds, 0
        while not ended or time.monotonic() < end:
            for neighbour in crowd:
                neighbour.wait_until_loading(since=ended)
            with ExitStack() as clients:
                lasting = soak.start_client(clients)
                # An array in GPU memory belongs to one daemon, so this one ends before the restart.
                brief = soak.start_client(clients, "device" if on_gpu else "host")
                time.sleep(min(seconds, 10))
                soak.kill_a_client()
                soak.finish_client(brief)
                assert daemon.metrics()["randd_degraded"] == 0
                ended = soak.restart_a_daemon()
                for neighbour in crowd:
                    neighbour.wait_until_served(since=ended)
                soak.finish_client(lasting)
        print(f"\n{dict(sorted(soak.tally.items()))}")
        for neighbour in crowd:
            print(neighbour.name, neighbour.report()["tally"])

    assert soak.tally["by socket"] and soak.tally["by shm"] and not soak.tally["found none"]
    assert not on_gpu or (soak.tally["on gpu"] and soak.tally["by device"])
    if left_out := [f"{name} ({reason})" for name, reason in reasons.items() if reason]:
        pytest.skip(f"it passed, but without {', '.join(left_out)}")
