"""Mixed load on two daemons, while one of them and some clients are killed again and again.

    pytest tests/daemon/soak -s --soak-seconds 1200

The other daemon lives through it all, so that whatever it leaks adds up.
"""

import json
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from support import BUILD, PATIENCE, ROOT, wait_for
from support.build import environment
from support.gpu import missing_gpu

MIB = 1 << 20
CONFIG = {"pool_size": "32M", "drain_timeout": "1s"}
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
    def __init__(self, steady, doomed, seed):
        self.steady, self.doomed = steady, doomed
        self.choose = random.Random(seed)
        self.tally = Counter()
        self.held_at_start = self.held()
        (unix, tcp), (doomed_unix, doomed_tcp) = steady.addresses, doomed.addresses
        self.servers = [
            f"auto={unix}",
            f"shm={unix}",
            f"socket={unix}",
            f"socket={tcp}",
            f"shm={doomed_unix},{unix}",
            f"socket={doomed_tcp},{tcp}",
            f"auto={doomed_unix}",
        ]

    def start_client(self, stack, memory="host"):
        script = Path(__file__).with_name("soak_client.py")
        seed = str(self.choose.getrandbits(64))
        env = {"PYTHONPATH": ROOT / "client/python", "RANDD_LIBRARY": BUILD / "lib/librandd.so.1"}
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
        number = self.choose.choice([signal.SIGKILL, signal.SIGTERM])
        assert self.doomed.stop(number) == (0 if number == signal.SIGTERM else -number)
        self.doomed.start()
        self.tally["restarts"] += 1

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

    def held(self):
        metrics = self.steady.metrics()
        return {gauge: metrics[f"randd_{gauge}"] for gauge in HELD_FOR_CLIENTS}

    def come_to_rest(self):
        with suppress(TimeoutError):
            wait_for(lambda: self.held() == self.held_at_start, "rest")
        assert self.held() == self.held_at_start


def assert_flat(samples, slack, what):
    half = len(samples) // 2
    if half:
        assert max(samples[half:]) <= max(samples[:half]) + slack, f"{what} grew: {samples}"


@pytest.mark.repository
@pytest.mark.timeout(0)
def test_soak(start_daemon, pytestconfig):
    seconds = pytestconfig.getoption("--soak-seconds")
    rounds = 2 if seconds < 60 else 6
    steady, doomed = (
        start_daemon(listen=["unix", "tcp"], config=CONFIG, metrics=True) for _ in range(2)
    )
    soak = Soak(steady, doomed, pytestconfig.getoption("--soak-seed"))
    memory, descriptors = [], []
    for done in range(1, rounds + 1):
        soak.run_round(seconds / rounds)
        soak.come_to_rest()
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
