"""Where the daemon listens, and what it says as it starts."""

import os
import re
import socket
import stat

import pytest

from support import program, run
from support.checks import assert_serves

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def failed_start(*flags, status=1):
    return run(program("randd"), *flags, status=status, env=NO_GPU).stderr


def test_the_start_up_line_says_why_there_is_no_gpu(start_daemon):
    daemon = start_daemon(env=NO_GPU)
    assert re.search(r"cpu.*no GPU: \w+ \w+", daemon.log, re.IGNORECASE), daemon.log
    with daemon.connect() as wire:
        assert wire.welcome.backend in daemon.log
        assert "gpu" not in wire.welcome.features
        assert wire.ask("bits", count=1 << 18).start.backend == "cpu"


@pytest.mark.parametrize("flags", [["--require-gpu"], ["--backend", "gpu"]])
def test_it_does_not_start_without_a_gpu_that_was_demanded(socket_path, flags):
    assert "GPU" in failed_start("--listen", f"unix:{socket_path}", *flags)
    assert not socket_path.exists()


def test_the_default_socket_is_in_the_runtime_folder_and_goes_at_the_end(start_daemon):
    daemon = start_daemon("--backend", "cpu", listen=[])
    assert daemon.addresses == [f"unix:{daemon.socket_path}"]
    with daemon.connect() as wire:
        assert_serves(wire)
    assert daemon.stop() == 0
    assert not daemon.socket_path.exists()


def test_a_stale_socket_file_is_taken_over(start_server, dial):
    daemon = start_server()
    daemon.kill()
    assert daemon.socket_path.exists()
    daemon.start()
    assert_serves(dial(daemon.address))


@pytest.mark.parametrize("transport", [0, 1], ids=["unix", "tcp"])
def test_a_live_address_is_left_alone(server, dial, transport):
    address = server.addresses[transport]
    said = failed_start("--listen", address)
    assert address in said and "already" in said
    assert_serves(dial(address))


def test_a_file_that_is_not_a_socket_is_left_alone(socket_path):
    socket_path.write_text("precious")
    assert str(socket_path) in failed_start("--listen", f"unix:{socket_path}")
    assert socket_path.read_text() == "precious"


def test_a_failed_start_leaves_no_socket_file(server, socket_path):
    failed_start("--listen", f"unix:{socket_path}", "--listen", server.addresses[1])
    assert not socket_path.exists()


def test_a_stop_leaves_a_successors_socket_file(start_server, dial):
    old = start_server(listen=["unix"])
    old.socket_path.unlink()
    start_server(listen=[old.address])
    assert old.stop() == 0
    assert_serves(dial(old.address))


def test_a_path_is_never_cut_short(socket_path, start_server, dial):
    longest = str(socket_path).ljust(107, "x")
    assert "107" in failed_start("--listen", f"unix:{longest}x", status=2)
    assert not list(socket_path.parent.iterdir())
    assert_serves(dial(start_server(listen=[f"unix:{longest}"]).address))


def test_a_missing_folder_is_named(socket_path):
    assert f"{socket_path}/inner" in failed_start("--listen", f"unix:{socket_path}/inner")


def test_socket_mode_and_group(start_server):
    assert stat.S_IMODE(start_server().socket_path.stat().st_mode) == 0o666
    group = 4242 if os.geteuid() == 0 else os.getgid()
    facts = start_server(socket_mode="0660", socket_group=group).socket_path.stat()
    assert (stat.S_IMODE(facts.st_mode), facts.st_gid) == (0o660, group)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_port_zero_takes_a_free_port_and_logs_it(start_server, dial, host):
    if host == "[::1]":
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this host has no IPv6 loopback")
    daemon = start_server(listen=[f"{host}:0"])
    for address in daemon.addresses:
        assert not address.endswith(":0")
        assert_serves(dial(address))


@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0"])
def test_plain_tcp_beyond_loopback_needs_a_flag(address):
    flags = ["--check-config", "--listen", address]
    assert "--allow-plaintext" in failed_start(*flags, status=2)
    failed_start(*flags, "--allow-plaintext", status=0)


def test_the_flag_is_checked_at_a_real_start_too(start_server, dial):
    # The check does not know this spelling of loopback, so nothing else is ever opened.
    address = "127.1:0"
    assert "--allow-plaintext" in failed_start("--listen", address, status=2)
    assert_serves(dial(start_server(listen=[address], allow_plaintext=True).address))
