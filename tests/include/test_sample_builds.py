"""<randd/sample.h> gives the daemon's bytes, or does not compile, whatever builds it."""

import platform
import re

import pytest

from include.sample import builds, checks, functions
from support import CUDA, ROOT, run
from support.tools import tool

pytestmark = pytest.mark.repository
needs_nvcc = pytest.mark.skipif(not CUDA, reason="this build has no CUDA")
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the flags are x86-64's")

FUSING = "-march=native -ffp-contract=fast"
HOST_BUILDS = [
    "gcc -std=c11 -O0",
    "gcc -std=gnu11 -O2",
    f"gcc -std=c11 -O3 {FUSING}",
    "g++ -std=c++17 -O1 -march=native",
    f"g++ -std=c++20 -O2 {FUSING}",
    "clang -std=c11 -O2",
    f"clang++ -std=c++17 -O3 {FUSING}",
    f"clang++ -std=c++20 -O0 {FUSING}",
]
MORE_HOST_BUILDS = [
    f"{compiler} {level} {flags}"
    for compiler in ("gcc", "gcc-11 -std=c11", "g++", "clang", "clang++")
    for level in ("-O0", "-Og", "-O1", "-O2", "-O3", "-Os")
    for flags in ("", FUSING)
]
MORE_HOST_BUILDS += [f"gcc -O3 -flto {FUSING}", "gcc -O2 -fno-math-errno -fno-trapping-math"]
MORE_HOST_BUILDS += ["gcc -O2 -masm=intel", "gcc -O2 -fsanitize=undefined -fno-sanitize-recover"]
MORE_HOST_BUILDS += [
    "nvcc",
    "nvcc -O3 -std=c++20 -Xcompiler=-march=native",
    "nvcc -O2 -ccbin clang++",
]


@pytest.mark.parametrize(
    "command", [*HOST_BUILDS, *(pytest.param(x, marks=pytest.mark.slow) for x in MORE_HOST_BUILDS)]
)
def test_on_the_host(tmp_path, command):
    checks.check_all(builds.on_host(tmp_path, command))


@pytest.mark.slow
@needs_x86
@pytest.mark.parametrize(
    ("command", "emulator"),
    [
        ("aarch64-linux-gnu-gcc -O3", "qemu-aarch64"),
        ("clang --target=aarch64-linux-gnu -O2 -ffp-contract=fast", "qemu-aarch64"),
        ("gcc -O2", "qemu-x86_64 -cpu Nehalem"),  # which has no FMA
    ],
)
def test_on_other_processors(tmp_path, command, emulator):
    if "aarch64" in command:
        tool("aarch64-linux-gnu-gcc")  # clang links with its libraries too
    checks.check_all(builds.emulated(tmp_path, command, emulator))


@pytest.mark.gpu
@pytest.mark.parametrize("command", ["nvcc", "nvcc --use_fast_math", "cupy"])
def test_in_a_kernel(tmp_path, command):
    checks.check_all(builds.on_device(tmp_path, command))


@pytest.mark.gpu
def test_an_rng_passes_between_a_kernel_and_the_host(tmp_path):
    kernel, host = builds.on_device(tmp_path, "cupy"), builds.on_host(tmp_path, "gcc -O1")
    checks.check_series(kernel, earlier=host)
    checks.check_series(host, earlier=kernel)


def inexact(ptx):
    """What could differ from IEEE's result. The f32 sums and comparisons that may flush are of
    numbers near 1, and a product by a power of two is exact."""
    found = re.findall(r"^\s*(?:@\S+ )?(\w+\.\S*f(?:32|64))\s+([^;]*);", ptx, re.MULTILINE)
    assert len(found) > 10_000
    return {
        name
        for name, operands in found
        if re.search(r"\.(approx|full)", name)
        or (".ftz" in name and not name.startswith(("add", "sub", "setp", "neg", "abs")))
        or (re.fullmatch(r"mul\.f\d\d", name) and not operands.endswith(13 * "0"))
    }


@needs_nvcc
def test_nvcc_has_no_warning_and_nothing_to_fuse_flush_or_estimate(tmp_path):
    command = "nvcc --use_fast_math -arch=compute_75 -c --keep"
    builds.compile_driver(tmp_path, command, f"--keep-dir={tmp_path}")
    ptx = (tmp_path / "driver.ptx").read_text()
    assert "mul.f64" in inexact(ptx)  # the caller's own
    assert inexact(without_callers_arithmetic(ptx)) == set()


def without_callers_arithmetic(ptx):
    own = functions.own_number(functions.EXPRESSIONS[0])
    parts = re.split(r"^(?=\.(?:visible |weak )?\.?func )", ptx, flags=re.MULTILINE)
    numbers = (re.search(r"call_(\d+)E?P", part.partition("(")[0]) for part in parts)
    return "".join(part for part, n in zip(parts, numbers) if not n or int(n[1]) < own)


@needs_nvcc
def test_nvrtc_with_cupys_options_has_none_either():
    log, ptx = builds.nvrtc(builds.source(), "--std=c++11", "-ftz=true")
    assert log == ""
    assert inexact(without_callers_arithmetic(ptx)) == set()


KERNEL = """
#include <randd/sample.h>
extern "C" __global__ void draw(double *out)
{
    randd::bit_generator bits(42, threadIdx.x);
    out[threadIdx.x] = randd_rng_gamma(&bits.rng, 1 + bits() % 4, 1);
}
"""


@needs_nvcc
@pytest.mark.parametrize("standard", [14, 17, 20])
def test_nvrtc_with_other_standards(standard):
    log, ptx = builds.nvrtc(KERNEL, f"--std=c++{standard}")
    assert log == "" and ".local" not in ptx and ".entry draw" in ptx


UNSAFE = ["-ffast-math", "-Ofast", "-ffinite-math-only", "-funsafe-math-optimizations"]
UNSAFE += ["-freciprocal-math", "-fassociative-math -fno-signed-zeros -fno-trapping-math"]


@pytest.mark.parametrize("flags", UNSAFE)
@pytest.mark.parametrize("compiler", ["gcc -xc", "gcc-11 -xc -std=c11", "g++ -xc++", "clang -xc"])
def test_unsafe_flags_stop_the_compile_with_the_reason(compiler, flags):
    name, *options = f"{compiler} -O2 {flags} -fsyntax-only {builds.INCLUDE} -".split()
    source = "#include <randd/sample.h>\n"
    said = run(tool(name), *options, input=source, status=1).stderr
    assert "randd needs IEEE arithmetic" in said and "add -fno-fast-math" in said
    run(tool(name), *options, "-fno-fast-math", input=source)


@pytest.mark.parametrize("flags", [*UNSAFE, "-fno-honor-nans"])
@pytest.mark.parametrize("target", ["aarch64", "x86_64"])
def test_clang_stops_for_either_processor(target, flags):
    header = ROOT / "include/randd/sample/flags.h"
    command = tool("clang"), f"--target={target}-linux-gnu", "-O1", "-xc", "-S", "-o-", header
    assert "randd needs IEEE" in run(*command, *flags.split(), status=1).stderr
    run(*command, *builds.WARNINGS, *FUSING.split()[1:])


@needs_x86
@pytest.mark.parametrize("flag", ["-mfpmath=387", "-fsingle-precision-constant"])
def test_other_precisions_stop_the_compile(flag):
    command = tool("gcc"), "-xc", flag, "-fsyntax-only", builds.INCLUDE, "-"
    assert "randd needs IEEE" in run(*command, input="#include <randd/sample.h>", status=1).stderr


def test_every_name_has_our_prefix():
    """clang lists what the header declares and defines, beyond the system's headers."""
    ours = "#include <randd/sample.h>\n"
    headers = "".join(each.read_text() for each in (ROOT / "include/randd").rglob("*.h"))
    system = "".join(f"#include <{x}>\n" for x in re.findall(r"#include <(\w+\.h)>", headers))

    def names(source):
        command = tool("clang"), "-xc", "-O2", builds.INCLUDE, "-"
        macros = run(*command, "-dM", "-E", input=source).stdout
        tree = run(*command, "-fsyntax-only", "-Xclang", "-ast-dump", input=source).stdout
        top = r"^(?:[|`]-\w+|[| ] [|`]-EnumConstant)Decl "
        top += r"(?!.* implicit ).*?(\w+)(?: definition| '.*)$"
        return {*re.findall(r"#define (\w+)", macros), *re.findall(top, tree, re.MULTILINE)}

    added = names(ours) - names(system)
    assert {"randd_rng", "randd_gamma_at", "rd_philox", "RD_F32", "RD_PI"} <= added
    assert [x for x in added if not re.match("(randd|rd|RANDD|RD)_", x)] == []


@needs_x86
def test_it_has_no_global_state_and_needs_only_libm(tmp_path):
    made = builds.compile_driver(tmp_path, "gcc -std=c11 -O0 -c")
    symbols = [line.split()[-2:] for line in run("nm", made).stdout.splitlines()]
    assert {kind for kind, _ in symbols} <= set("tTUr")
    needed = {name for kind, name in symbols if kind == "U"}
    needed -= {"__cpu_model", "_GLOBAL_OFFSET_TABLE_"}  # the compiler's own
    assert needed <= {"fma", "fmaf", "sqrt", "sqrtf", "floor", "round", "memcpy", "memset"}
