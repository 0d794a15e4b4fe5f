"""Other compilers, optimisation levels and processors give the oracle's bytes."""

import platform

import pytest

from compatibility.oracle import record
from support import ROOT, run
from support.isa import ISAS, has_isa
from support.tools import tool

pytestmark = [pytest.mark.slow, pytest.mark.repository, pytest.mark.timeout(1800)]

AARCH64 = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
AARCH64 += ["-DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu", "-DCMAKE_EXE_LINKER_FLAGS=-static"]


def build(folder, compiler, flags, *options):
    source = ROOT / "tests/compatibility/core_only"
    options = [f"-DCMAKE_C_COMPILER={tool(compiler)}", f"-DCMAKE_C_FLAGS_RELEASE={flags}", *options]
    run(tool("cmake"), "-S", source, "-B", folder, "-G", "Ninja", *options, timeout=300)
    run(tool("cmake"), "--build", folder, "--parallel", 2, timeout=1500)
    return folder / "bin/write-values"


@pytest.mark.parametrize("flags", ["-O0", "-O3", "-O3 -march=native -ffast-math"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_native_build(tmp_path, compiler, flags):
    writer = build(tmp_path, compiler, flags)
    for isa in filter(has_isa, ISAS):
        record.assert_matches([writer], record.request_groups(), env={"RANDD_ISA": isa})
    record.assert_matches([writer, "upward"], record.request_groups())


@pytest.mark.skipif(platform.machine() == "aarch64", reason="the native builds are for aarch64")
@pytest.mark.parametrize("compiler", ["aarch64-linux-gnu-gcc", "clang"])
def test_aarch64_build(tmp_path, compiler):
    emulator = tool("qemu-aarch64")
    tool("aarch64-linux-gnu-gcc")  # clang links with its libraries too
    writer = build(tmp_path, compiler, "-O3", *AARCH64)
    for mode in [], ["upward"]:
        command = [emulator, writer, *mode]
        record.assert_matches(command, record.request_groups(), env={"RANDD_ISA": None})
