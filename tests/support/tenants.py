"""Being more than one tenant, and seeing them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from .daemon import Daemon

NOBODY = 65534


@contextmanager
def as_user(daemon: Daemon, user: int = NOBODY) -> Iterator[None]:
    """Unix connections that are made meanwhile are that user's."""
    if os.geteuid() != 0:
        pytest.skip("only root can connect as two users")
    daemon.folder.chmod(0o755)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)


def status(daemon: Daemon) -> Any:
    return json.loads(daemon.randc("status", "--format", "json").stdout)


def tenant(daemon: Daemon, name: str) -> Any:
    """Its row of the status, or None."""
    return next((row for row in status(daemon)["tenants"] if row["name"] == name), None)
