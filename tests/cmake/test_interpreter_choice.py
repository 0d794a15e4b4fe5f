"""The Python package is built if it can be, and a search that failed is not remembered."""

import os
import sys
from pathlib import Path

import pytest

from support import ROOT, run
from support.tools import tool

pytestmark = pytest.mark.repository


def test_a_later_run_finds_the_numpy_that_the_first_lacked(tmp_path):
    """As when tests/run follows deploy/quickstart."""
    build = tmp_path / "build"

    def has_package(python_folder):
        options = ("-GNinja", "-DRANDD_CUDA=OFF", "-DRANDD_TESTS=OFF", "-DRANDD_DAEMON=OFF")
        env = dict.fromkeys(["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"])
        env["PATH"] = f"{python_folder}:{os.environ['PATH']}"
        said = run(tool("cmake"), "-S", ROOT, "-B", build, *options, env=env).stdout
        is_built = "randd_python:" in run("ninja", "-C", build, "-t", "targets", "all").stdout
        assert ("Leaving out the Python package, which needs" in said) != is_built
        return is_built

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    assert not has_package(tmp_path / "bare/bin")
    assert has_package(Path(sys.executable).parent)
    if not pytest.importorskip("numpy").__version__.startswith("1."):
        assert has_package(tmp_path / "bare/bin")
