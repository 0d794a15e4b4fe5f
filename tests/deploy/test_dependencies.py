"""The system packages that the scripts and the manual ask for."""

import os
import re
import shutil

import pytest

from support import ROOT, run
from support.pages import samples

pytestmark = pytest.mark.repository


def packages(group):
    listed = (ROOT / "deploy/dependencies.txt").read_text()
    return set(re.findall(rf"^{group} (\S+)", listed, re.MULTILINE))


@pytest.mark.parametrize("sudo", ["absent", "refusing"])
def test_quickstart_with_no_root_names_the_missing_packages(tmp_path, sudo):
    missing = {"libuv1-dev", "protobuf-compiler"}
    fakes = {
        "apt-get": "echo apt-get was run; exit 1",
        "dpkg-query": f"case $4 in {'|'.join(missing)}) exit 1;; esac; echo installed",
        **({"sudo": "exit 1"} if sudo == "refusing" else {}),
    }
    for name, text in fakes.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    for name in "dirname", "sed":
        (tmp_path / name).symlink_to(shutil.which(name))
    # bash takes its idea of the user from the environment, if that has one.
    env = {"PATH": tmp_path, "EUID": os.geteuid() or 1}
    done = run(ROOT / "deploy/quickstart", env=env, status=1)
    assert set(done.stderr.split("apt-get install ")[1].split()) == missing
    assert "apt-get was run" not in done.stderr


def test_the_python_page_lists_all_that_the_client_is_built_with():
    """`tests/deploy/fresh/run python` follows the page on a bare system."""
    (commands,) = samples((ROOT / "docs/python.md").read_text(), "sh")
    listed = re.findall(r"apt-get install (.*)", commands.replace("\\\n", ""))[0].split()
    for_the_daemon = {"libuv1-dev", "libsystemd-dev", "libinih-dev", "libmicrohttpd-dev"}
    for_randc = {"libjansson-dev"}
    fetched_by_pip = {"cmake", "ninja-build"}
    needed = packages("build") - for_the_daemon - for_randc - fetched_by_pip
    assert set(listed) == needed | packages("python")
