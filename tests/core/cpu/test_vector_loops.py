"""The compiler has vectorised the samplers' loops. Nothing else shows it but their speed."""

import platform
import re

import pytest

from support import BUILD, run

pytestmark = [
    pytest.mark.repository,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 code"),
]


@pytest.mark.parametrize(("isa", "register"), [("avx2", "%ymm"), ("avx512", "%zmm")])
def test_nearly_every_loop_uses_whole_vectors(isa, register):
    objects = list(BUILD.glob(f"core/CMakeFiles/randd_core_{isa}.dir/distributions/*.o"))
    if not objects:
        pytest.skip("this is not a whole build folder")
    functions = {
        f"{path.name} {name}": body
        for path in objects
        for name, body in re.findall(
            r"<(run_[\w.]+)>:\n(.*?)\n\n",
            run("objdump", "-d", "--no-show-raw-insn", path).stdout + "\n",
            re.DOTALL,
        )
    }
    # A spare sampler only returns, and gcc makes a function that equals another into a jump to it.
    loops = {name: body for name, body in functions.items() if body.count("\n") > 5}
    scalar = [name for name, body in loops.items() if body.count(register) < 8]
    # Each compiler leaves a few: gcc 11 categorical's, and clang 14 those of small counts.
    assert len(loops) > 50 and len(scalar) < len(loops) / 10, scalar
