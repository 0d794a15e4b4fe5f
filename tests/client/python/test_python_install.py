"""The package is installed into clean environments outside the tree, and draws with no daemon."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support import ROOT, run
from support.programs import relative_runpaths, runpaths

pytestmark = pytest.mark.repository

CLEAN = dict.fromkeys(["PYTHONPATH", "RANDD_PYTHON_PATH", "LD_LIBRARY_PATH"])
# Without optimising, the bytes are the same and the build takes a fraction of the time.
QUICK = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}
NO_CUDA = {"CMAKE_ARGS": "-DRANDD_CUDA=OFF"}
# NumPy 1 has no wheels for later Pythons.
OLD_NUMPY = {10: ["numpy==1.24.*"], 11: ["numpy==1.24.*"], 12: ["numpy<2"]}
NUMPYS = [*OLD_NUMPY.get(sys.version_info.minor, []), "numpy>=2"]

CHECK = """
import importlib.metadata, sys, numpy, randd
assert randd._native.__file__.startswith(sys.prefix)
assert randd.__version__ == importlib.metadata.version("randd-client")
rng = randd.default_rng(42)
assert isinstance(rng, numpy.random.Generator)
assert rng.poisson(numpy.full(100_000, 3.0)).sum() > rng.normal(size=10).sum()
print(randd.Generator(0).bits(2).tobytes().hex(), randd.get_include())
print(open("/proc/self/maps").read(), file=sys.stderr)
"""


def install(environment, *requirements, env=None):
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", *requirements, env=CLEAN | (env or {}), timeout=550)
    return python


def draw(python):
    """Gives the files that it had loaded."""
    environment = python.parents[1]
    done = run(python, "-c", CHECK, cwd=environment, env=CLEAN)
    words, include = done.stdout.split()
    # Random123's known answer: 6627e8d5 e169c58d.
    assert words == "d5e827668dc569e1"
    assert include.startswith(str(environment))
    run("cc", f"-I{include}", "-fsyntax-only", ROOT / "client/examples/photon_slab.c")
    return {Path(word) for word in done.stderr.split() if word.startswith("/")}


def build_wheel(folder, env):
    """The script also has auditwheel and abi3audit check it."""
    if not shutil.which("dpkg"):
        pytest.skip("the script takes the licences from Debian's packages")
    said = run(ROOT / "deploy/build-wheel", folder, env=CLEAN | env, timeout=1500).stdout
    (wheel,) = folder.glob("randd_client-*-cp310-abi3-manylinux_*.whl")
    assert "built with no CUDA" in said
    return wheel


def test_the_wheel_needs_only_numpy(tmp_path):
    """It is built beside an nvcc that fails."""
    wheel = build_wheel(tmp_path, {**QUICK, "CUDACXX": shutil.which("false")})
    with zipfile.ZipFile(wheel) as archive:
        files = archive.namelist()
        module = archive.extract("randd/_native.abi3.so", tmp_path)
    assert {"randd/py.typed", "randd/_typed.pyi", "randd/_native.pyi"} <= set(files)
    assert all(name.startswith(("randd/", "randd_client-", "randd_client.libs/")) for name in files)
    licences = {Path(name).name for name in files if ".dist-info/licenses/" in name}
    assert {"LICENSE", "openssl.LICENSE", "protobuf-c.LICENSE"} <= licences
    # That is where the kernels are, in a wheel that has them.
    assert "$ORIGIN" in runpaths(module)
    assert relative_runpaths(module) == []
    assert ".symtab" not in run("readelf", "--sections", module).stdout

    for number, numpy in enumerate(NUMPYS):
        loaded = draw(install(tmp_path / f"venv{number}", wheel, numpy))
        bundled = [path.name for path in loaded if path.parent.name == "randd_client.libs"]
        assert {name.split("-")[0] for name in bundled} == {"libssl", "libcrypto", "libprotobuf"}


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_the_python_tests_pass_on_the_installed_wheel(tmp_path):
    wheel = build_wheel(tmp_path, NO_CUDA)
    requirements = [f"--requirement={ROOT}/{part}/requirements.txt" for part in ("tests", ".ci")]
    python = install(tmp_path / "venv", wheel, *requirements)
    (folder,) = tmp_path.glob("venv/lib/python*/site-packages")
    tests = [Path(__file__).parent, "--ignore", __file__, "-m", "not gpu", "-p", "no:cacheprovider"]
    env = CLEAN | {"RANDD_PYTHON_PATH": folder}
    run(python, "-m", "pytest", "-q", *tests, cwd=tmp_path, env=env, timeout=2000)


@pytest.mark.slow
@pytest.mark.parametrize("source", [ROOT, f"git+{ROOT.as_uri()}"], ids=["folder", "git"])
def test_pip_builds_it_from_source(tmp_path, source):
    if source != ROOT and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("no git checkout")
    python = install(tmp_path / "venv", source, env=QUICK | NO_CUDA)
    (module,) = (path for path in draw(python) if path.name == "_native.abi3.so")
    assert relative_runpaths(module) == []
