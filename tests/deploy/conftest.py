"""A user with no privileges, and a prefix that it has installed."""

import os
import pwd
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import BUILD, ROOT, SANITIZERS, run
from support.tools import tool


class User:
    """nobody, with a home and none of this process's environment."""

    def __init__(self, home):
        entry = pwd.getpwnam("nobody")
        self.uid, self.gid = entry.pw_uid, entry.pw_gid
        self.home, self.prefix = home, home / "randd"
        os.chown(home, self.uid, self.gid)

    def command(self, *words, **variables):
        path = f"{self.prefix}/bin:/usr/local/bin:/usr/bin:/bin"
        variables = {"HOME": self.home, "PATH": path, **variables}
        become = (tool("setpriv"), f"--reuid={self.uid}", f"--regid={self.gid}", "--clear-groups")
        # In the background of a shell, the tests inherit an ignored SIGINT.
        clean = (
            "env",
            "--default-signal",
            "-i",
            "-C",
            self.home,
            *(f"{k}={v}" for k, v in variables.items()),
        )
        return [str(word) for word in (*become, *clean, *words)]

    def run(self, *words, env=None, **options):
        return run(*self.command(*words, **(env or {})), **options)

    def require_access(self, *paths):
        for path in paths:
            if self.run("test", "-r", path, status=None).returncode:
                pytest.skip(f"the user nobody cannot read {path}")


@pytest.fixture(scope="module")
def new_user():
    if os.geteuid() != 0:
        pytest.skip("needs root, to become another user")
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="randd-", dir="/tmp") as homes:
        os.chmod(homes, 0o755)

        def make():
            home = Path(tempfile.mkdtemp(dir=homes))
            home.chmod(0o755)
            return User(home)

        yield make


@pytest.fixture(scope="module")
def user(new_user):
    """Has installed the build into ~/randd, and has what the manual's samples need."""
    if SANITIZERS or not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("needs a whole build folder, with no sanitizer")
    made = new_user()
    made.require_access(ROOT / "LICENSE", BUILD / "bin/randd", sys.executable)
    # The top folder's script would also write a manifest into the build, which is root's.
    for part in "client", "deploy":
        made.run(tool("cmake"), "--install", BUILD / part, "--prefix", made.prefix)
    shutil.copy(ROOT / "client/examples/first.c", made.home)
    return made
