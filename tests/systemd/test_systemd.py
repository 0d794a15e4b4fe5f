"""The units, and the daemon's side of socket activation, notification and the watchdog."""

import ctypes
import os
import re
import shlex
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import PATIENCE, ROOT, Wire, free_port, pb, program, run, wait_for
from support.readers import CheckedReader
from support.tools import tool

UNITS = ROOT / "systemd"


class Manager:
    """systemd's end of the notify socket."""

    def __init__(self):
        name = f"randd-test-{os.urandom(8).hex()}"
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(f"\0{name}")
        self.env = {"NOTIFY_SOCKET": f"@{name}"}

    def receive(self):
        self.socket.settimeout(PATIENCE)
        return dict(line.split("=", 1) for line in self.socket.recv(4096).decode().splitlines())

    def wait_for(self, key):
        while key not in (message := self.receive()):
            pass
        return message

    def pending(self):
        self.socket.setblocking(False)
        messages = []
        while True:
            try:
                messages.append(self.socket.recv(4096).decode())
            except BlockingIOError:
                return messages


@pytest.fixture
def manager():
    made = Manager()
    yield made
    made.socket.close()


@pytest.fixture
def held(tmp_path_factory):
    """A listening socket that outlives the daemon, as systemd's does."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path_factory.mktemp("held") / "s"))
        listener.listen(128)
        yield listener


def passing(listener):
    """Daemon's arguments for handing this socket over by systemd's protocol."""
    script = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&1 >/dev/null'
    return {"wrapper": ["sh", "-c", script, "sh"], "stdout": listener, "listen": []}


def activate(start_daemon, address, *options, **daemon_options):
    wrapper = [tool("systemd-socket-activate"), "--listen", address, *options]
    daemon = start_daemon(wrapper=wrapper, listen=[], wait=False, **daemon_options)
    daemon.wait_for_log("^Listening on")
    return daemon


@pytest.mark.repository
def test_units_verify(tmp_path):
    service = (UNITS / "randd.service").read_text()
    (tmp_path / "randd.service").write_text(service.replace("=randd --", f"={program('randd')} --"))
    (tmp_path / "randd.socket").write_text((UNITS / "randd.socket").read_text())
    verify = (tool("systemd-analyze"), "verify", *tmp_path.iterdir())
    # Before systemd 250 there is no such flag, and a misspelt key is only a message.
    strict = (
        ["--recursive-errors=no"] if "--recursive-errors" in run(verify[0], "-h").stdout else []
    )
    done = run(*verify, *strict)
    assert "randd" not in done.stdout + done.stderr


@pytest.mark.repository
def test_hardening_is_tight_and_leaves_the_gpu_visible():
    service = UNITS / "randd.service"
    hiding = r"^(PrivateDevices|ProcSubset|ProtectClock)="
    assert not re.search(hiding, service.read_text(), re.MULTILINE)
    if "--offline" not in run(tool("systemd-analyze"), "-h").stdout:
        pytest.skip("scoring a unit file needs systemd 250")
    report = run("systemd-analyze", "security", "--offline=true", service).stdout
    assert float(re.findall(r"exposure level for randd.service: ([\d.]+)", report)[0]) <= 2.5


def service_setting(key):
    text = (UNITS / "randd.service").read_text().replace("\\\n", " ")
    return " ".join(re.findall(rf"^{key}=(.*)", text, re.MULTILINE))


@pytest.mark.repository
def test_the_service_waits_for_user_names():
    assert "nss-user-lookup.target" in service_setting("After").split()


@pytest.mark.repository
def test_only_bad_settings_close_the_sockets(tmp_path):
    """With a fake systemctl. `tests/deploy/fresh/run user service` does it under systemd."""
    sockets = ["randd.socket", "randd-tls.socket"]
    fake = tmp_path / "systemctl"
    fake.write_text(f'#!/bin/sh\n[ "$1" != show ] || set -- {" ".join(sockets)}\necho "$@"\n')
    fake.chmod(0o755)
    hook = shlex.split(service_setting("ExecStopPost").removeprefix("+").replace("$$", "$"))

    def after(status):
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "EXIT_STATUS": status}
        return run(*hook, env=env).stdout.split()

    (tmp_path / "conf").write_text("nonsense = 1\n")
    bad = run(program("randd"), "--config", tmp_path / "conf", status=None).returncode
    assert service_setting("RestartPreventExitStatus") == str(bad)
    asked = after(bad)
    # A call that blocked could wait for the service, which waits for it.
    assert asked[:2] == ["stop", "--no-block"] and asked[-2:] == sockets
    assert set(sockets) <= set(f"{service_setting('Requires')} {service_setting('Wants')}".split())
    assert [after(status) for status in (0, 1, "KILL", "ABRT", None)] == [[]] * 5


def test_the_first_connection_starts_the_daemon(start_daemon, manager, tmp_path_factory):
    path = tmp_path_factory.mktemp("activated") / "s"
    daemon = activate(start_daemon, path, "--setenv=NOTIFY_SOCKET", env=manager.env)
    assert "ready" not in daemon.log
    with Wire(f"unix:{path}") as wire:
        assert len(wire.draw("bits", dtype="u32", count=5)) == 20
    assert manager.wait_for("READY")["STATUS"]
    assert daemon.addresses == [f"unix:{path}"]
    assert daemon.stop() == 0
    assert path.is_socket()


def test_a_socket_named_tls_demands_a_certificate(start_daemon, certificates):
    address = f"127.0.0.1:{free_port()}"
    activate(start_daemon, address, "--fdname=tls", config=certificates.daemon_config())
    with Wire(address, tls=certificates.context(certificates.client)) as wire:
        assert len(wire.draw("bits", dtype="u32", count=5)) == 20
    with pytest.raises(OSError):
        Wire(address, tls=certificates.context(None))


def test_a_datagram_socket_is_refused(start_daemon):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams:
        daemon = start_daemon(wait=False, **passing(datagrams))
        assert daemon.wait() != 0
    assert "ListenStream" in daemon.log


def test_reload_and_stop_are_notified(start_daemon, manager):
    daemon = start_daemon(env=manager.env, config={"drain_timeout": "100s"})
    manager.wait_for("READY")
    for config, accepted in (({"drain_timeout": "200s"}, True), ({"nonsense": 1}, False)):
        assert daemon.reload(config) == accepted
        assert manager.receive()["RELOADING"] == "1"
        assert manager.receive()["READY"] == "1"
    assert daemon.stop() == 0
    assert int(manager.wait_for("STOPPING")["EXTEND_TIMEOUT_USEC"]) > 200e6


def test_a_restart_refuses_no_connection_and_readers_resume(start_daemon, held):
    address = f"unix:{held.getsockname()}"
    daemon = start_daemon("--backend=cpu", "--drain-timeout=50ms", **passing(held))
    with (
        CheckedReader(address, 0) as ring,
        CheckedReader(address, 1, "--transport=socket") as plain,
    ):
        for _ in range(3):
            ring.wait_for_more(48 << 20)  # more than the last daemon can have left in buffers
            plain.wait_for_more(8 << 20)
            daemon.process.send_signal(signal.SIGTERM)
            daemon.wait_for_log("stopping")
            with Wire(address, hello=False) as early:
                assert daemon.wait() == 0
                early.send(hello={"protocol_version": 1})
                daemon.start()
                early.expect("welcome")
                assert len(early.draw("bits", dtype="u32", count=5)) == 20
        ring.wait_for_more(48 << 20)
        plain.wait_for_more(8 << 20)


def test_a_stop_tells_clients_and_lets_requests_finish(start_daemon):
    daemon = start_daemon("--drain-timeout=1h", metrics=True)
    with daemon.connect() as wire:
        request = wire.request("bits", dtype="u32", count=1 << 20, window=1)
        wire.expect("start")
        first = wire.expect("block").bytes
        daemon.process.send_signal(signal.SIGTERM)
        assert wire.expect("stopping").deadline_ms > 3e6
        assert daemon.http("/readyz") == (503, "stopping\n")
        assert daemon.http("/healthz") == (200, "ok\n")
        wire.send(credit={"id": request, "bytes": 4 << 20})
        (rest,) = wire.collect(request)
        assert (rest.end.outcome, first + len(rest.data)) == (pb.End.OUTCOME_DONE, 4 << 20)
    assert daemon.wait() == 0


def test_a_stop_does_not_wait_past_its_deadline(start_daemon):
    daemon = start_daemon("--drain-timeout=100ms")
    with daemon.connect() as stalled:
        stalled.request("bits", endless=True)
        stalled.expect("start")
        assert daemon.stop() == 0


@contextmanager
def frozen(thread):
    """Stops one thread of a daemon, as a debugger would."""
    seize, interrupt, detach, any_thread = 0x4206, 0x4207, 17, 0x40000000
    ptrace = ctypes.CDLL(None, use_errno=True).ptrace
    ptrace.argtypes = [ctypes.c_long] * 4
    if ptrace(seize, thread, 0, 0) != 0:
        pytest.skip(f"ptrace: {os.strerror(ctypes.get_errno())}")
    try:
        ptrace(interrupt, thread, 0, 0)
        os.waitpid(thread, any_thread)
        yield
    finally:
        ptrace(detach, thread, 0, 0)


def idle_loop(daemon, which):
    for task in Path(f"/proc/{daemon.pid}/task").iterdir():
        serving = "loop" in (task / "comm").read_text()
        wanted = serving if which == "serving" else int(task.name) == daemon.pid
        if wanted and "(sleeping)" in (task / "status").read_text():
            return int(task.name)
    return None


@pytest.mark.parametrize("which", ["serving", "accepting"])
def test_one_stuck_loop_starves_the_watchdog(start_daemon, manager, which):
    env = {**manager.env, "WATCHDOG_USEC": 2_000_000}
    daemon = start_daemon("--loops=3", env=env, metrics=True)
    manager.wait_for("READY")
    manager.wait_for("WATCHDOG")
    with frozen(wait_for(lambda: idle_loop(daemon, which), "a loop's thread")):
        earlier = daemon.log.count("is stuck")
        daemon.wait_for_log("is stuck", earlier + 2)
        manager.pending()
        status, text = daemon.http("/healthz")
        assert status == 503 and "stuck" in text
        assert manager.pending() == []
    manager.wait_for("WATCHDOG")
    assert daemon.http("/healthz") == (200, "ok\n")


def test_the_journal_gets_priorities_and_no_timestamps(tmp_path):
    def error_line(inode_offset):
        with (tmp_path / "stream").open("w+") as stream:
            found = os.fstat(stream.fileno())
            env = {"JOURNAL_STREAM": f"{found.st_dev}:{found.st_ino + inode_offset}"}
            run(
                program("randd"),
                "--bad",
                status=2,
                stdout=subprocess.DEVNULL,
                stderr=stream,
                env=env,
            )
            stream.seek(0)
            return stream.read()

    assert error_line(0).startswith("<3>unknown flag")
    assert "error: unknown flag" in error_line(1)
