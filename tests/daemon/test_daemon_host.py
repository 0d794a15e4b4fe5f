"""What the host, rather than a client, can do to the daemon."""

import fcntl
import os
import resource
import signal

import pytest

from support import Daemon, connect, pb, randc, wait_for
from support.checks import GIB, MIB, assert_done, assert_failed, assert_serves, gauge
from support.philox import philox_bits
from support.ring import Ring


def test_a_limit_on_file_size_refuses_a_ring(start_daemon, dial):
    daemon = start_daemon("--backend=cpu")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (MIB, MIB))
    wire = dial(daemon.address)
    wire.send(map={"id": 1})
    assert_failed(wire.expect("end"), pb.CODE_LIMIT, "too large")
    assert_done(Ring(wire, slots=1).ask("bits", count=MIB), philox_bits(MIB))


def test_an_unread_log_drops_and_counts_its_lines(dial, socket_path):
    os.mkfifo(socket_path.with_name("log"))
    log = os.open(socket_path.with_name("log"), os.O_RDWR | os.O_NONBLOCK)
    os.write(log, bytes(fcntl.fcntl(log, fcntl.F_GETPIPE_SZ)))
    redirect = ["sh", "-c", f'exec "$@" 2>{socket_path.with_name("log")}', "sh"]
    with Daemon("--backend=cpu", wrapper=redirect, wait=False, metrics=True) as daemon:
        port = daemon.command[daemon.command.index("--metrics") + 1]
        (daemon.folder / "log").write_text(f"metrics on {port}\n")
        wait_for(daemon.socket_path.exists, "the socket")
        wait_for(
            lambda: (
                randc("info", "--server", f"unix:{daemon.socket_path}", status=None).returncode == 0
            ),
            "an answer",
        )

        def reload_and_count():
            for _ in range(50):
                daemon.process.send_signal(signal.SIGHUP)
                assert_serves(wire)
            return gauge(daemon, "log_lines_dropped_total")

        wire = dial(f"unix:{daemon.socket_path}")
        wait_for(reload_and_count, "a line to be dropped")
        assert daemon.http("/healthz")[0] == 200
        assert daemon.stop() == 0
    os.close(log)


@pytest.mark.parametrize(("slots", "size"), [(64, "32M"), (4, "1G")])
def test_rings_are_no_larger_than_librandd_takes(start_daemon, dial, slots, size):
    daemon = start_daemon("--backend=cpu", f"--ring-slots={slots}", f"--ring-slot-size={size}")
    ring = Ring(dial(daemon.address))
    assert ring.shape.bytes == GIB
    ring.close()
    arguments = ("bits", "--count", 1000, "--seed", 3)
    assert daemon.randc(*arguments, "--transport", "shm").stdout == randc(*arguments).stdout


def test_a_stop_does_not_wait_for_a_stuck_gpu(start_server, dial):
    daemon = start_server(
        binary="randd-fake-gpu",
        env={"RANDD_TEST_FAULT": "hang:1"},
        backend="gpu",
        gpu_timeout="1d",
        drain_timeout="20ms",
    )
    wire = dial(daemon.address)
    request = wire.request("bits", count=1000)
    daemon.wait_for_log("fake GPU hangs")
    assert daemon.stop() == 0
    assert "exiting without waiting" in daemon.log
    assert not daemon.socket_path.exists()
    assert_failed(wire.collect(request)[0].end, pb.CODE_STOPPING)


def test_a_stop_does_not_wait_for_a_stuck_reload(start_server):
    daemon = start_server(drain_timeout=0)
    daemon.config_path.unlink()
    os.mkfifo(daemon.config_path)
    daemon.process.send_signal(signal.SIGHUP)
    with daemon.config_path.open("w"):
        assert daemon.stop() == 0
    with pytest.raises(ConnectionRefusedError):
        connect(daemon.address)


@pytest.mark.parametrize(
    ("exclusive", "settings", "found"),
    [
        ("01", {}, "no GPU: a GPU in exclusive-process mode is left to the jobs"),
        ("0", {}, "gpu (a fake GPU, device 1)"),
        ("01", {"device": 1}, "gpu (a fake GPU, device 1)"),
        ("01", {"require_gpu": "true"}, "gpu (a fake GPU, device 0)"),
        ("01", {"backend": "gpu"}, "gpu (a fake GPU, device 0)"),
    ],
)
def test_an_exclusive_gpu_is_left_to_the_jobs(start_server, dial, exclusive, settings, found):
    env = {"RANDD_TEST_EXCLUSIVE": exclusive}
    daemon = start_server(binary="randd-fake-gpu", env=env, **{"backend": "auto", **settings})
    assert found in daemon.log
    assert_done(dial(daemon.address).ask("bits", count=MIB), philox_bits(MIB))
    assert daemon.stop() == 0
    assert ("fake GPU 0 made" in daemon.log) == ("device 0" in found)
