"""deploy/haproxy.cfg, run by HAProxy in front of three daemons."""

import re
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from support import ROOT, Wire, free_port, randc, run, wait_for
from support.readers import CheckedReader
from support.tools import tool

SHIPPED = ROOT / "deploy/haproxy.cfg"
CLIENTS = 6


def port(address):
    return address.rsplit(":", 1)[1]


def answers(address, tls):
    try:
        Wire(address, tls=tls).close()
    except OSError:
        return False
    return True


@contextmanager
def proxy(folder, daemons, tls=None):
    """The shipped file with only its addresses changed."""
    address = f"127.0.0.1:{free_port()}"
    replicas = iter(daemons)

    def replica(_):
        daemon = next(replicas)
        return f"127.0.0.1:{port(daemon.address)} port {port(daemon.metrics_address)}"

    text = SHIPPED.read_text().replace("bind :17380", f"bind {address}")
    text = re.sub(r"\S+:17380 port 17381", replica, text)
    assert re.findall(r"^ +(?:bind|server \S+) (\S*):", text, re.MULTILINE) == ["127.0.0.1"] * 4
    (folder / "haproxy.cfg").write_text(text)
    with subprocess.Popen(
        [tool("haproxy"), "-db", "-n", "200", "-f", folder / "haproxy.cfg"]
    ) as it:
        try:
            wait_for(lambda: it.poll() is not None or answers(address, tls), "HAProxy")
            assert it.poll() is None
            yield address
        finally:
            it.kill()


def in_flight(daemon):
    return daemon.metrics()["randd_requests_in_flight"]


def test_the_shipped_file_is_valid():
    run(tool("haproxy"), "-c", "-dW", "-f", SHIPPED)


def test_bytes_stay_right_while_replicas_are_killed_and_restarted(start_daemon, tmp_path):
    options = {"listen": ["tcp"], "metrics": True}
    daemons = [start_daemon("--backend=cpu", "--drain-timeout=0", **options) for _ in range(3)]
    draw = ("uniform", "--seed", 3, "--count", 1000, "--format", "raw")
    expected = randc(*draw, "--server", "local").stdout

    with proxy(tmp_path, daemons) as address, ExitStack() as stack:
        readers = [stack.enter_context(CheckedReader(address, n)) for n in range(CLIENTS)]

        def all_served_by(living):
            """Bytes that were buffered before a kill prove nothing, so this comes first."""
            for reader in readers:
                reader.wait_for_more(1)
            return sum(map(in_flight, living)) >= CLIENTS

        def check_clients(living):
            wait_for(lambda: all_served_by(living), "every client to be served")
            for reader in readers:
                reader.wait_for_more(2 << 20)
            assert randc(*draw, "--server", address).stdout == expected

        check_clients(daemons)
        assert all(map(in_flight, daemons))
        for victim, number in zip(daemons * 2, [signal.SIGKILL] * 3 + [signal.SIGTERM] * 2):
            # The busiest may be another, if HAProxy has not yet seen this one come back.
            if not in_flight(victim):
                victim = max(daemons, key=in_flight)
            victim.stop(number)
            check_clients([daemon for daemon in daemons if daemon is not victim])
            victim.start()

        for daemon in daemons:
            daemon.kill()
        daemons[0].start()
        check_clients(daemons[:1])


def test_tls_passes_through(start_daemon, certificates, tmp_path):
    options = {"listen": ["tls"], "metrics": True, "config": certificates.daemon_config()}
    daemons = [start_daemon("--backend=cpu", **options) for _ in range(3)]
    trusted = certificates.context(certificates.client)
    with proxy(tmp_path, daemons, trusted) as address:
        with Wire(address, tls=trusted) as wire:
            assert len(wire.draw("bits", dtype="u32", count=100)) == 400
        with pytest.raises(OSError):
            Wire(address, tls=certificates.context(certificates.foreign_client))
