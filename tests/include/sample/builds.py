"""Compiles driver.c as a user would compile a program of their own."""

import ctypes
import re
import shlex
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from support import ROOT, run
from support.tools import tool

from .batch import Runner
from .functions import dispatcher

INCLUDE = f"-I{ROOT}/include"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wsign-conversion"]
WARNINGS += ["-Wdouble-promotion", "-Wcast-qual", "-Wundef", "-Werror"]
NVCC_WARNINGS = ["--Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]


def source() -> str:
    return Path(__file__).with_name("driver.c").read_text() + dispatcher()


def nvcc() -> str:
    return tool("nvcc")


def compile_driver(folder: Path, command: str, *flags: object, more: str = "") -> Path:
    compiler, *options = shlex.split(command)
    file = folder / f"driver.{'cu' if compiler == 'nvcc' else 'cpp' if '++' in compiler else 'c'}"
    file.write_text(source() + more)
    warnings = NVCC_WARNINGS if compiler == "nvcc" else WARNINGS
    made = folder / "driver.out"
    run(tool(compiler), *options, *warnings, INCLUDE, file, *flags, "-o", made, timeout=550)
    return made


def on_host(folder: Path, command: str) -> Runner:
    shared = ["-shared", "-Xcompiler=-fPIC" if command.startswith("nvcc") else "-fPIC", "-lm"]
    function = ctypes.CDLL(str(compile_driver(folder, command, *shared))).run_on_host

    def runner(*arrays: Any) -> None:
        function(ctypes.c_uint64(len(arrays[0])), *(ctypes.c_void_p(x.ctypes.data) for x in arrays))

    return runner


ON_FILES = """
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    void *a[5] = {0};
    size_t bytes[5] = {0};
    for (int i = 0; i + 1 < argc; i++) {
        int file = open(argv[i + 1], O_RDWR);
        bytes[i] = (size_t)lseek(file, 0, SEEK_END);
        a[i] = mmap(NULL, bytes[i], PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    run_on_host(bytes[0] / sizeof(series), a[0], a[1], a[2], a[3], a[4]);
}
"""


def emulated(folder: Path, command: str, emulator: str) -> Runner:
    """As a program of its own, which maps its arrays from files."""
    program = compile_driver(folder, command, "-static", "-lm", more=ON_FILES)
    name, *options = emulator.split()

    def runner(*arrays: Any) -> None:
        files = [folder / str(n) for n in range(len(arrays))]
        for each, file in zip(arrays, files):
            each.tofile(file)
        run(tool(name), *options, program, *files, timeout=550)
        for each, file in zip(arrays, files):
            each[...] = np.fromfile(file, each.dtype).reshape(each.shape)

    return runner


def in_kernel(kernel: Any) -> Runner:
    """kernel is CuPy's."""
    cupy = pytest.importorskip("cupy")

    def runner(*arrays: Any) -> None:
        copies, count = [cupy.asarray(each) for each in arrays], len(arrays[0])
        kernel((count // 64 + 1,), (64,), (np.uint64(count), *copies))
        for each, copy in zip(arrays, copies):
            each[...] = copy.get()

    return runner


def on_device(folder: Path, command: str) -> Runner:
    """command is nvcc's, or "cupy" and the options of a RawKernel."""
    cupy = pytest.importorskip("cupy")
    compiler, *options = command.split()
    if compiler == "cupy":
        return in_kernel(cupy.RawKernel(source(), "run_in_threads", (INCLUDE, *options)))
    cubin = compile_driver(folder, command, "-cubin", "-arch=native")
    return in_kernel(cupy.RawModule(path=str(cubin)).get_function("run_in_threads"))


def nvrtc(text: str, *options: str) -> tuple[str, str]:
    """Gives the log, and the PTX unless it fails."""
    top = re.search(r"TOP=(.*)", run(nvcc(), "--dryrun", "-E", "a.cu").stderr)
    found = sorted(Path(top[1]).glob("lib*/libnvrtc.so.*")) if top else []
    if not found:
        pytest.skip("NVRTC is not installed beside nvcc")
    library, program, size = ctypes.CDLL(str(found[0])), ctypes.c_void_p(), ctypes.c_size_t()
    library.nvrtcCreateProgram(ctypes.byref(program), text.encode(), b"driver.cu", 0, None, None)
    given = [each.encode() for each in (INCLUDE, *options)]
    failed = library.nvrtcCompileProgram(
        program, len(given), (ctypes.c_char_p * len(given))(*given)
    )

    def read(part: str) -> str:
        getattr(library, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(library, f"nvrtcGet{part}")(program, buffer)
        return buffer.value.decode()

    return read("ProgramLog"), "" if failed else read("PTX")
