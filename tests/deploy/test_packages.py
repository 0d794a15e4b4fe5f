"""The .deb packages, in a throwaway copy of this machine's root."""

import os
import subprocess
from pathlib import Path

import pytest

from support import BUILD, randc, run
from support.programs import relative_runpaths
from support.tools import tool

pytestmark = pytest.mark.repository

# Everything written lands in upper, on a tmpfs that ends with this process's namespace.
MOUNT_AND_HOLD = """
mount -t tmpfs scratch "$1"; cd "$1"; mkdir upper work root
mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
mount -t tmpfs run root/run; mount -t tmpfs tmp root/tmp
mount -t proc proc root/proc; mount --rbind /dev root/dev
cp "$2"/*.deb root/tmp
echo mounted; read -r end
"""

SERVE = """
install -d -o nobody /run/randd
mkfifo /tmp/log
setpriv --reuid=nobody --clear-groups randd --config /etc/randd/randd.conf \
    --listen unix:/run/randd/randd.sock 2>/tmp/log &
exec 3</tmp/log
grep -q 'ready$' <&3
trap 'kill $!; wait $!' EXIT
"""

CONSUMER = """
#include <randd.h>
int main(void) { return randd_connect(randd_open("unix:/run/randd/randd.sock", 0)); }
"""


class Root:
    def __init__(self, holder, folder):
        self.enter = ("nsenter", "--target", holder.pid, "--mount", "--net", "--root")
        self.folder = folder
        self.upper = Path(f"/proc/{holder.pid}/root{folder}/upper")

    def sh(self, script, **options):
        clean = ("env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "sh", "-ec", script)
        return run(*self.enter, tool("chroot"), self.folder / "root", *clean, **options).stdout

    def traces(self):
        paths = (str(path.relative_to(self.upper)) for path in self.upper.rglob("*"))
        return sorted(path for path in paths if "rand" in path)


@pytest.fixture
def root(tmp_path):
    if os.geteuid() != 0 or run("unshare", "--mount", "--net", "true", status=None).returncode:
        pytest.skip("needs root, with the right to make namespaces")
    if run(tool("dpkg-query"), "-W", "librandd1", status=None).returncode == 0:
        pytest.skip("the packages are installed on this machine")
    packages, folder = tmp_path / "packages", tmp_path / "scratch"
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", packages, timeout=500)
    folder.mkdir()
    command = ["unshare", "--mount", "--net", "sh", "-ec", MOUNT_AND_HOLD, "sh", folder, packages]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            pytest.skip("cannot mount an overlay on the root")
        yield Root(holder, folder)


def test_packages_install_serve_upgrade_and_purge(root):
    root.sh("dpkg -i /tmp/*.deb")
    assert "librandd1 (=" in root.sh("dpkg-query -W -f '${Depends}' librandd-dev")
    needs = root.sh("dpkg-query -W -f '${Depends}' librandd1")
    assert "libssl" in needs and "libuv" not in needs and "cuda" not in needs
    assert root.sh("systemctl is-enabled randd.socket randd.service").split() == ["enabled"] * 2
    assert "randd" not in root.sh("systemd-analyze verify randd.socket randd.service 2>&1")

    installed = [*root.upper.glob("usr/bin/rand?"), *root.upper.rglob("librandd.so.1.*")]
    assert [relative_runpaths(file) for file in installed] == [[]] * 3

    for package in "randd", "librandd1", "librandd-dev":
        assert f"/doc/{package}/sobol-directions.LICENSE" in root.sh(f"dpkg -L {package}")

    draw = "normal --seed 42 --count 5"
    served = root.sh(f"{SERVE} randc {draw} --server unix:/run/randd/randd.sock")
    assert served == randc(*draw.split(), "--server", "local").stdout
    root.sh("cc -x c - -o /tmp/consumer $(pkg-config --cflags --libs randd)", input=CONSUMER)
    root.sh(f"rm /tmp/log; {SERVE} /tmp/consumer")

    root.sh("echo 'loops = 3' >>/etc/randd/randd.conf; systemctl disable randd.service")
    root.sh("dpkg -i /tmp/randd_*.deb")
    assert "loops = 3" in root.sh("randd --config /etc/randd/randd.conf --check-config")
    assert root.sh("systemctl is-enabled randd.service", status=1) == "disabled\n"

    assert "usr/bin/randd" in root.traces()
    assert "warning" not in root.sh("dpkg --purge randd librandd-dev librandd1 2>&1")
    assert root.traces() == []
    root.sh("test ! -e /run/randd")
