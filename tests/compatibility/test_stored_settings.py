"""randd-1.conf must keep its meaning, as a file and as flags."""

import shutil
from pathlib import Path

import pytest

from support import program, run

STORED = Path(__file__).with_name("randd-1.conf")
LINES = [line for line in STORED.read_text().splitlines() if not line.startswith("#")]
FLAGS = [f"--{line.replace(' = ', '=')}" for line in LINES]


@pytest.mark.parametrize("given", [["--config", STORED], FLAGS], ids=["file", "flags"])
def test_version_1_settings_keep_their_values(given, certificates, tmp_path):
    shutil.copy(certificates.server.certificate, tmp_path / "server.pem")
    shutil.copy(certificates.server.key, tmp_path / "server.key")
    shutil.copy(certificates.ca.certificate, tmp_path / "ca.pem")
    shutil.copy(certificates.ca.revoke(), tmp_path / "revoked.pem")
    printed = run(program("randd"), "--check-config", *given, cwd=tmp_path).stdout.splitlines()
    assert [line for line in printed if line in LINES] == LINES


def test_every_key_is_stored():
    printed = run(program("randd"), "--check-config").stdout.splitlines()
    assert {line.split()[0] for line in printed} <= {line.split()[0] for line in LINES}
    assert not set(printed) & set(LINES)
