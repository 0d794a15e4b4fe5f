"""No program or library loads a library from the working folder."""

import re

import pytest

from support import BUILD, ROOT, program, run
from support.programs import relative_runpaths
from support.tools import tool

pytestmark = pytest.mark.repository


def check_runpaths(prefix):
    programs = [file for file in prefix.glob("bin/*") if file.name != "randd-job"]  # a script
    files = [*programs, *prefix.glob("lib*/**/lib*.so*")]
    files += [*prefix.glob("lib/python/randd/*.so"), *prefix.glob("share/randd/python/randd/*.so")]
    assert {"randc", "randd", "librandd.so.1"} <= {file.name for file in files}
    assert [file for file in files if relative_runpaths(file)] == []


def test_the_build_tree():
    check_runpaths(BUILD)


def test_an_installed_tree(tmp_path):
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("this is not a whole build folder")
    for part in "client", "deploy":
        run("cmake", "--install", BUILD / part, "--prefix", tmp_path)
    check_runpaths(tmp_path)
    assert str(tmp_path) in run("ldd", tmp_path / "bin/randc").stdout


def test_randc_ignores_a_library_in_its_working_folder(tmp_path):
    for name in "libc.so.6", "libm.so.6":
        (tmp_path / name).write_text("not a library")
    assert run(program("randc"), "normal", "--seed", 42, cwd=tmp_path).stdout.startswith("1.036")


def test_a_dependency_outside_the_systems_folders(tmp_path):
    """As from a cluster's modules: the daemon and the library then need a RUNPATH too."""
    system = run("cc", "-print-file-name=libprotobuf-c.so").stdout.strip()
    (tmp_path / "libprotobuf-c.so").symlink_to(system)
    fields = f"Name: a\nDescription: a\nVersion: 1\nLibs: -L{tmp_path} -lprotobuf-c\n"
    (tmp_path / "libprotobuf-c.pc").write_text(fields)
    build = tmp_path / "build"
    options = ("-GNinja", "-DRANDD_CUDA=OFF", "-DRANDD_TESTS=OFF")
    run(tool("cmake"), "-S", ROOT, "-B", build, *options, env={"PKG_CONFIG_PATH": tmp_path})
    commands = run("ninja", "-C", build, "-t", "commands", "randd", "randd_client").stdout
    runpaths = re.findall(r'-rpath,"?([^\s"]+)', commands.replace("\\", ""))
    assert sorted(runpaths) == [f"$ORIGIN:{tmp_path}", str(tmp_path)]
