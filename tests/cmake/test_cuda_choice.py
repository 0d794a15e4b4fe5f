"""Which nvcc the build takes, what it does with one that fails, and which GPUs it builds for."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import CUDA, ROOT, run
from support.tools import tool

pytestmark = pytest.mark.repository
NEEDS_NVCC = pytest.mark.skipif(not CUDA, reason="this build has no CUDA")

UNSET = dict.fromkeys(["CUDACXX", "CUDAHOSTCXX", "CUDAARCHS", "CUDAFLAGS"])


def configure(folder, *options, status=0, **env):
    """Gives CMake's warnings and errors, on one line."""
    command = (tool("cmake"), "-S", ROOT, "-B", folder / "build", "-GNinja", "-DRANDD_TESTS=OFF")
    done = run(*command, *options, status=status, env={**UNSET, **env}, timeout=300)
    return " ".join(done.stderr.split())


def kernel_commands(folder):
    entries = json.loads((folder / "build/compile_commands.json").read_text())
    return [entry["command"] for entry in entries if entry["file"].endswith(".cu")]


def gpu_code(folder):
    codes = re.findall(r"code=\[(.*?)\]", kernel_commands(folder)[0])
    return set(",".join(codes).split(","))


def script(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def refusing_nvcc(folder, name):
    return script(folder / name / "bin/nvcc", f"echo 'unsupported GNU version: {name}' >&2; exit 1")


def path_with(program):
    return f"{program.parent}:{os.environ['PATH']}"


@pytest.mark.parametrize("winner", ["option", "variable", "path"])
def test_the_order_of_choice(tmp_path, winner):
    nvcc = {name: refusing_nvcc(tmp_path, name) for name in ("option", "variable", "path", "home")}
    options = [f"-DCMAKE_CUDA_COMPILER={nvcc['option']}"] if winner == "option" else []
    variable = None if winner == "path" else f"{nvcc['variable']} --some-flag"
    env = {"CUDACXX": variable, "PATH": path_with(nvcc["path"]), "CUDA_HOME": tmp_path / "home"}
    said = configure(tmp_path, *options, **env)
    assert "Building without CUDA" in said and f"unsupported GNU version: {winner}" in said
    assert kernel_commands(tmp_path) == []


def test_on_does_not_fall_back(tmp_path):
    said = configure(tmp_path, "-DRANDD_CUDA=ON", status=1, CUDACXX=refusing_nvcc(tmp_path, "on"))
    assert "unsupported GNU version: on" in said


def test_the_scripts_show_the_fall_back(tmp_path):
    shell = f"source deploy/prepare.sh; configure {tmp_path}/build -DRANDD_TESTS=OFF"
    env = {"CUDACXX": refusing_nvcc(tmp_path, "any"), "RANDD_CMAKE_OPTIONS": None}
    assert "Building without CUDA" in run("bash", "-ec", shell, cwd=ROOT, env=env).stderr


@NEEDS_NVCC
def test_a_host_compiler_that_nvcc_refuses_and_then_one_that_it_takes(tmp_path):
    too_new = script(tmp_path / "new/g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')
    said = configure(tmp_path, CUDAHOSTCXX=too_new)
    assert "Building without CUDA" in said and "unsupported GNU version" in said
    assert kernel_commands(tmp_path) == []

    configure(tmp_path)
    nvcc = kernel_commands(tmp_path)[0].split()[0]
    known = [int(gpu) for gpu in re.findall(r"\d+", run(nvcc, "--list-gpu-code").stdout)]
    built = [int(code[3:]) for code in gpu_code(tmp_path) if code.startswith("sm_")]
    for gpu in known:
        runs = [code for code in built if code // 10 == gpu // 10 and code <= gpu]
        assert len(runs) == (gpu >= 75), gpu
    assert f"compute_{max(built)}" in gpu_code(tmp_path)


@pytest.fixture
def second_toolkit(tmp_path):
    """The usual toolkit under another name, as a cluster's module would be."""
    steps = run(tool("nvcc"), "--dryrun", "-c", "none.cu", cwd=tmp_path).stderr
    usual = Path(re.findall(r"\bTOP=(.*)", steps)[0]).resolve()
    if not (usual / "bin/nvcc.profile").exists():
        pytest.skip("the toolkit is not in one folder")
    second = tmp_path / "module"
    shutil.copytree(usual, second, symlinks=True, copy_function=os.symlink)
    (second / "bin/nvcc").unlink()
    shutil.copy(usual / "bin/nvcc", second / "bin")
    return second, usual


@NEEDS_NVCC
@pytest.mark.parametrize("way", ["CUDACXX", "PATH"])
def test_a_second_toolkit_with_chosen_gpus(tmp_path, second_toolkit, way):
    second, usual = second_toolkit
    nvcc = second / "bin/nvcc"
    if way == "PATH":
        configure(tmp_path, "-DCMAKE_CUDA_ARCHITECTURES=86-real", PATH=path_with(nvcc))
    else:
        configure(tmp_path, f"-DCMAKE_PREFIX_PATH={usual}", CUDACXX=nvcc, CUDAARCHS="86-real")
        configure(tmp_path)  # as ninja does, in another shell
    assert kernel_commands(tmp_path)[0].startswith(f"{nvcc} ")
    assert gpu_code(tmp_path) == {"sm_86"}
    link = run("ninja", "-C", tmp_path / "build", "-t", "commands", "-s", "bin/randd").stdout
    assert re.search(rf"{second}/\S*libcudart_static.a", link) and str(usual) not in link
