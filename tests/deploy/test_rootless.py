"""Who is one tenant across user namespaces, as docs/clusters.md tells."""

import subprocess
from contextlib import ExitStack

import pytest

from support import run

pytestmark = pytest.mark.repository

ROOTLESS = ("unshare", "--user", "--map-root-user")


def as_uid(uid):
    return ("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups")


@pytest.mark.parametrize(
    ("around_daemon", "around_clients", "uids", "tenants"),
    [
        ((), ROOTLESS, (20001, 20002), 2),
        ((), ROOTLESS, (20001, 20001), 1),
        (ROOTLESS, (), (20001, 20002), 1),
        (ROOTLESS, ROOTLESS, (20001, 20002), 1),
    ],
)
def test_tenants_are_uids_as_the_daemon_sees_them(
    start_daemon, user, around_daemon, around_clients, uids, tenants
):
    if run(*as_uid(uids[0]), *ROOTLESS, "true", status=None).returncode:
        pytest.skip("users may not make user namespaces")
    daemon = start_daemon(wrapper=around_daemon, metrics=True)
    daemon.folder.chmod(0o755)
    read = [user.prefix / "bin/randc", "bits", "--seed=1", "--count=endless", "--format=raw"]
    with ExitStack() as clients:
        for uid in uids:
            command = [*as_uid(uid), *around_clients, *read, "--server", daemon.address]
            client = clients.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            clients.callback(client.kill)
            assert client.stdout.read(1)
        assert daemon.metrics()["randd_tenants"] == tenants
