"""randc against daemons: transports, TLS, losing a server, info and selftest."""

import os
import re
import socket
import subprocess
import threading
import zlib
from contextlib import suppress

import pytest

from support import CUDA, PATIENCE, program, randc

REQUEST = ("gamma", "shape=2", "--seed", 3, "--count", 700001, "--offset", 1, "--format", "raw")


@pytest.fixture(scope="module")
def expected():
    return randc(*REQUEST).stdout


@pytest.mark.parametrize("transport", ["auto", "socket", "shm"])
def test_each_transport_gives_the_same_bytes(daemon, expected, transport):
    done = daemon.randc(*REQUEST, "--transport", transport)
    assert done.stdout == expected and done.stderr == b""


def test_tcp_serves_all_but_shared_memory(start_daemon, expected):
    server = start_daemon(listen=["tcp"])
    assert randc(*REQUEST, env={"RANDD_SERVER": server.address}).stdout == expected
    assert b"Unix socket" in server.randc(*REQUEST, "--transport", "shm", status=2).stderr


def test_stripes_give_the_same_bytes(daemon, start_daemon):
    request = ("bits", "--seed", 1, "--count", "5e6", "--format", "raw")
    servers = f"{daemon.address},{start_daemon().address}"
    assert randc(*request, "--server", servers, "--stripe").stdout == randc(*request).stdout


@pytest.mark.parametrize("threads", [0, 3])
def test_a_server_that_never_greets_holds_up_neither_stripes_nor_threads(daemon, mock, threads):
    request = ("normal", "--seed", 1, "--count", "3e6", "--format", "npy")
    spread = ("--server", f"{mock.address},{daemon.address}", "--stripe", "--threads", threads)
    assert randc(*request, *spread, "--connect-timeout", 3600).stdout == randc(*request).stdout


def test_a_server_that_never_greets_does_not_hold_up_the_choice_of_a_seed(daemon, mock):
    request = ("bits", "--engine", "xorwow", "--count", "3e6", "--format", "raw")
    spread = ("--server", f"{mock.address},{daemon.address}", "--stripe")
    done = randc(*request, *spread, "--connect-timeout", 3600)
    assert done.stdout == randc(*request, "--seed", int(done.stderr.split()[-1])).stdout


def test_tls_options(start_daemon, certificates, expected):
    server = start_daemon(*certificates.daemon_flags(), listen=["tls"])
    client = ("--tls-cert", certificates.client.certificate, "--tls-key", certificates.client.key)
    trusting = server.randc(*REQUEST, *client, "--tls-ca", certificates.ca.certificate)
    assert trusting.stdout == expected
    foreign = certificates.foreign_ca.certificate
    assert b"certificate" in server.randc(*REQUEST, *client, "--tls-ca", foreign, status=1).stderr


def test_no_server_is_a_failure_unless_local_is_listed(tmp_path, expected):
    absent = f"unix:{tmp_path}/s"
    assert absent.encode() in randc(*REQUEST, "--server", absent, status=1).stderr
    done = randc(*REQUEST, "--server", f"{absent},local")
    assert done.stdout == expected and done.stderr.count(b"no daemon could be reached") == 1


def test_a_server_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert (
            address in randc("info", "--server", address, "--connect-timeout=0.05", status=1).stderr
        )


def test_a_lost_server_leaves_no_file(start_daemon, tmp_path):
    server = start_daemon()
    command = [program("randc"), "normal", "--count=1e8", "--failover-timeout=0.05"]
    command += ["--server", server.address, "--output", tmp_path / "values"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "seed" in process.stderr.readline()
        server.kill()
        assert "lost the server" in process.stderr.read()
        assert process.wait(PATIENCE) == 1
    assert os.listdir(tmp_path) == []


def test_info_describes_the_daemon(daemon):
    with daemon.connect() as wire:
        welcome = wire.welcome
    fields = dict(re.findall(r"^(\w[\w ]+): +(.*)$", daemon.randc("info").stdout, re.MULTILINE))
    assert fields["server"] == daemon.address
    assert (fields["software"], fields["backend"]) == (welcome.software, welcome.backend)
    assert fields["features"].split(", ") == list(welcome.features)
    assert int(fields["max requests"]) == welcome.max_requests


def test_selftest_passes_in_process():
    assert re.search(r"^9 passed, 0 failed", randc("selftest").stdout, re.MULTILINE)


@pytest.mark.parametrize("server", ["daemon", pytest.param("gpu_daemon", marks=pytest.mark.gpu)])
def test_selftest_covers_the_catalogue(request, server):
    report = request.getfixturevalue(server).randc("selftest").stdout
    listed = re.findall(r"^  (\S+)", randc("list").stdout.split("\n\n")[0], re.MULTILINE)
    assert set(re.findall(r"^ok +same as local: (\S+)", report, re.MULTILINE)) == set(listed)
    assert re.findall(r"^ok +same as local: (\S+) with arrays", report, re.MULTILINE) == listed
    on_sobol = re.findall(r"^  (\S+)", randc("list", "sobol").stdout.split("\n\n")[0], re.MULTILINE)
    assert re.findall(r"^ok +same as local on sobol: (\S+) with", report, re.MULTILINE) == on_sobol
    assert all("use a wider dtype" in line for line in re.findall(r"skipped +same.*", report))


def relay(listener, path, damage):
    """Passes each connection on to a daemon, and its replies back through damage."""

    def copy(source, sink, change):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                sink.sendall(change(data))
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def serve(client):
        with client, socket.socket(socket.AF_UNIX) as upstream:
            upstream.connect(str(path))
            threading.Thread(target=copy, args=(client, upstream, bytes), daemon=True).start()
            copy(upstream, client, damage)

    with suppress(OSError):
        while True:
            threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()


def test_selftest_finds_one_wrong_bit(daemon):
    places = (
        "bits --engine xorwow --stream 4294967301 --origin 17179869192",
        "laplace --stream 7 --offset 9",
    )
    targets = [
        randc(*place.split(), "--seed=1234", "--count=2", "--format", "raw").stdout
        for place in places
    ]

    def damage(data):
        for right in targets:
            data = data.replace(right, bytes([right[0] ^ 1]) + right[1:])
        return data

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=relay, args=(listener, daemon.socket_path, damage))
        thread.start()
        try:
            address = f"127.0.0.1:{listener.getsockname()[1]}"
            done = randc("selftest", "--server", f"{address},local", status=1)
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()
    assert re.findall(r"^FAILED +(.*): wrong values$", done.stdout, re.MULTILINE) == [
        "known answer: xorwow bits u32, far stream",
        "same as local: laplace f64",
    ]


def test_curand_receipts_need_a_matching_daemon(daemon):
    with daemon.connect() as wire:
        if not CUDA and not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    done = daemon.randc("normal", "dims=2", "--engine=curand-sobol32", "--count=4", "--receipt=-")
    *values, receipt = done.stdout.splitlines()
    assert done.stderr == "" and "seed" not in receipt
    assert daemon.randc("replay", receipt).stdout.splitlines() == values
    assert "libcurand" in randc("replay", receipt, status=2).stderr
    other = re.sub(r"curand=\d+", "curand=1", receipt.rpartition(":")[0])
    done = daemon.randc("replay", f"{other}:{zlib.crc32(other.encode()):08x}", status=1)
    assert done.stdout == "" and "cuRAND 1" in done.stderr
    assert (
        "takes no seed"
        in daemon.randc("bits", "--engine=curand-sobol32", "--seed=0", status=2).stderr
    )
