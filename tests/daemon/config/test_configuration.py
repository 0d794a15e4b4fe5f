"""Flags, the configuration file and SIGHUP, as an operator meets them."""

import re
import shutil
import ssl

import pytest

from support import ROOT, Wire, pb, program, run


def check(*flags, status=0):
    return run(program("randd"), "--check-config", *flags, status=status)


def settings(*flags):
    return check(*flags).stdout.splitlines()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "randd.conf"


def test_help_and_version_need_no_valid_file():
    assert "--max-connections" in run(program("randd"), "--config", "/no/file", "--help").stdout
    assert re.fullmatch(r"randd \d+\.\d+\.\d+\n", run(program("randd"), "--version").stdout)


def test_every_flag_is_a_key(file, certificates):
    flags = certificates.daemon_flags()
    flags += ["--listen=unix:/tmp/a #b", "--listen=[::1]:5", "--metrics=127.0.0.1:6", "--device=1"]
    flags += ["--socket-group=0", "--socket-mode=660", "--allow-plaintext", "--threads=3"]
    flags += ["--tenant-rate=1G", "--tenant-weight=CN=a b,O=c;d 2", "--deny=root, ::1"]
    flags += [f"--tls-client-crl={certificates.ca.revoke()}"]
    file.write_text(check(*flags).stdout)
    assert settings("--config", file) == settings(*flags)
    in_help = set(re.findall(r"^  --([a-z-]+)", run(program("randd"), "-h").stdout, re.MULTILINE))
    in_file = {line.split()[0] for line in settings("--config", file)}
    assert in_help - in_file == {"config", "check-config", "help"}


def test_flags_win(file):
    file.write_text("threads = 2\nloops = 3\nlisten = [::1]:1, [::1]:2\nrequire-gpu = true\n")
    lines = settings("--threads=5", "--config", file, "--listen=[::1]:3", "--require-gpu=no")
    assert {"threads = 5", "loops = 3", "require-gpu = false"} <= set(lines)
    assert [line for line in lines if line.startswith("listen")] == ["listen = [::1]:3"]


def test_a_file_saved_on_windows_takes_effect(start_daemon, file):
    file.write_bytes(b'\xef\xbb\xbfMax_Frame_Size = "2m"\r\n  MAX-REQUESTS = 7 ; few\r\n')
    with start_daemon("--config", file).connect() as wire:
        assert (wire.welcome.max_frame_bytes, wire.welcome.max_requests) == (2 << 20, 7)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max-conections = 5", "unknown key 'max-conections'; did you mean max-connections?"),
        ("max-host-memory = 512X", "max-host-memory: '512X' is not a size"),
        ("listen = 127.0.0.1:99999", "listen: "),
        ("listen = 0.0.0.0:17380", "listen: '0.0.0.0:17380' is plain TCP"),
        ("socket-group = no-such-group", "socket-group: 'no-such-group' is not a group"),
    ],
)
def test_a_bad_line_is_named(file, line, cause):
    file.write_text(f"# settings\n\n{line}\n")
    assert f"{file}:3: {cause}" in check("--config", file, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--thread=2"], "unknown flag '--thread=2'; did you mean --threads?"),
        (["-x"], "unknown flag '-x'"),
        (["--threads"], "--threads needs a value"),
        (["--threads", "-1"], "--threads: '-1' is not a whole number"),
        (["extra"], "unexpected argument 'extra'"),
        (["--config", "/no/file"], "/no/file: No such file"),
        (["--config", "/"], "Is a directory"),
        (["--config", "/dev/zero"], "too large"),
    ],
)
def test_a_bad_flag_is_named(flags, cause):
    assert cause in check(*flags, status=2).stderr


def test_check_config_loads_the_certificates(certificates):
    flags = ["--tls-certificate", certificates.server.certificate]
    flags += ["--tls-client-ca", certificates.ca.certificate]
    assert check(*flags, "--tls-key", certificates.server.key).stdout
    assert "client.key" in check(*flags, "--tls-key", certificates.client.key, status=2).stderr


def test_a_locked_key_is_refused_with_no_prompt(certificates, tmp_path):
    locked = tmp_path / "locked.key"
    lock = ("-aes128", "-passout", "pass:test")
    run("openssl", "pkey", "-in", certificates.server.key, *lock, "-out", locked)
    flags = ["--tls-certificate", certificates.server.certificate, "--tls-key", locked]
    said = check(*flags, "--tls-client-ca", certificates.ca.certificate, status=2).stderr
    assert "locked.key" in said and "pass phrase" not in said


def test_the_sample_is_valid_with_its_keys_switched_on(file, certificates):
    sample = ROOT / "deploy/randd.conf"
    assert settings("--config", sample) == settings()
    file.write_text(re.sub(r"^#(?=\w)", "", sample.read_text(), flags=re.MULTILINE))
    flags = [*certificates.daemon_flags(), f"--tls-client-crl={certificates.ca.revoke()}"]
    assert "require-gpu = true" in settings("--config", file, *flags)


def test_sighup_changes_limits_and_keeps_connections(start_daemon):
    daemon = start_daemon(config={"max_requests": 5}, metrics=True)
    with daemon.connect() as old:
        assert daemon.reload({"max_requests": 9, "max_connections": 2, "threads": 7})
        assert "threads changes only at a restart" in daemon.log
        with daemon.connect() as new, daemon.connect(hello=False) as third:
            assert new.welcome.max_requests == 9
            assert third.expect("fatal").code == pb.CODE_LIMIT
        assert len(old.draw("bits", dtype="u32", count=3)) == 12
    assert daemon.metrics()["randd_connections_limit"] == 2


def test_sighup_keeps_all_old_settings_if_one_is_bad(start_daemon):
    daemon = start_daemon(config={"max_requests": 5}, metrics=True)
    assert not daemon.reload({"max_requests": 9, "stall_timeout": "soon"})
    assert f"{daemon.config_path}:2: stall-timeout" in daemon.log
    daemon.config_path.unlink()
    assert not daemon.reload()
    with daemon.connect() as wire:
        assert wire.welcome.max_requests == 5
    assert daemon.metrics()['randd_reloads_total{result="failed"}'] == 2


def test_flags_still_win_after_sighup(start_daemon):
    daemon = start_daemon("--max-requests=4", config={})
    assert daemon.reload({"max_requests": 9})
    with daemon.connect() as wire:
        assert wire.welcome.max_requests == 4


def test_sighup_swaps_certificates_or_keeps_the_old(start_daemon, certificates, tmp_path):
    renewed = certificates.ca.issue("renewed", "IP:127.0.0.1")
    certificate = shutil.copy(certificates.server.certificate, tmp_path)
    key = shutil.copy(certificates.server.key, tmp_path)
    config = {**certificates.daemon_config(), "tls_certificate": certificate, "tls_key": key}
    daemon = start_daemon(listen=["tls"], config=config)
    trusted = certificates.context(certificates.client)

    def presents(identity):
        with Wire(daemon.address, tls=trusted) as wire:
            shown = wire.socket.getpeercert(binary_form=True)
        return shown == ssl.PEM_cert_to_DER_cert(identity.certificate.read_text())

    with Wire(daemon.address, tls=trusted) as old:
        shutil.copy(renewed.certificate, certificate)
        assert not daemon.reload({**config, "max_requests": 3})  # its key has not arrived yet
        assert presents(certificates.server)
        with Wire(daemon.address, tls=trusted) as wire:
            assert wire.welcome.max_requests != 3
        shutil.copy(renewed.key, key)
        assert daemon.reload()
        assert presents(renewed)
        assert len(old.draw("bits", dtype="u32", count=3)) == 12

    assert daemon.reload({**config, "tls_client_ca": certificates.foreign_ca.certificate})
    with pytest.raises(OSError):
        Wire(daemon.address, tls=trusted)
    Wire(daemon.address, tls=certificates.context(certificates.foreign_client)).close()
