"""Programs from outside the project."""

import os
import shutil

import pytest

from .build import ROOT


def tool(name: str) -> str:
    """Its path, where tests/run puts it or elsewhere. Skips the test if it is missing."""
    unpacked = ROOT / "build/tools/usr"
    found = shutil.which(
        name, path=f"{os.environ['PATH']}:/usr/sbin:{unpacked}/bin:{unpacked}/sbin"
    )
    if not found:
        pytest.skip(f"{name} is not installed")
    return found
