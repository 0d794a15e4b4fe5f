"""pip installs the client into clean environments, where it draws numbers with no daemon."""

import shutil
import sys
import zipfile

import pytest

from support import ROOT, run
from support.programs import relative_runpaths

pytestmark = pytest.mark.repository

CLEAN = {"PYTHONPATH": None, "RANDD_LIBRARY": None, "LD_LIBRARY_PATH": None}
CHECK = """
import importlib.metadata, sys, randd
assert randd._library.lib._name.startswith(sys.prefix)
assert randd.get_include().startswith(sys.prefix)
assert randd.__version__ == importlib.metadata.version("randd-client")
print(randd.Generator(0).bits(2).tobytes().hex())
"""


def pip(*arguments):
    """Builds without optimising, which gives the same bytes in a fraction of the time."""
    env = {**CLEAN, "SKBUILD_CMAKE_BUILD_TYPE": "None"}
    run(sys.executable, "-m", "pip", *arguments, env=env, timeout=550)


def install_and_draw(folder, source):
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv/bin/python"
    pip("--python", python, "install", "--no-compile", source)
    # Random123's known answer: 6627e8d5 e169c58d.
    assert run(python, "-c", CHECK, cwd=folder, env=CLEAN).stdout == "d5e827668dc569e1\n"
    include = run(python, "-c", "import randd; print(randd.get_include())", cwd=folder, env=CLEAN)
    example = ROOT / "client/examples/photon_slab.c"
    run("cc", f"-I{include.stdout.strip()}", example, "-lm", "-o", folder / "slab")


def test_wheel(tmp_path):
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("randd_client-*-py3-none-linux_*.whl")
    files = zipfile.ZipFile(wheel).namelist()
    assert {"randd/py.typed", "randd/librandd.so", "randd/dask.py"} <= set(files)
    assert all(name.startswith(("randd/", "randd_client-")) for name in files)
    library = zipfile.ZipFile(wheel).extract("randd/librandd.so", tmp_path)
    assert relative_runpaths(library) == []
    install_and_draw(tmp_path, wheel)


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("git") and (ROOT / ".git").exists()), reason="no git checkout"
)
def test_git_url(tmp_path):
    install_and_draw(tmp_path, f"git+{ROOT.as_uri()}")
