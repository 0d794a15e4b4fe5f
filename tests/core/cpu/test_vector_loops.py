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
    code = run("objdump", "-d", "--no-show-raw-insn", *objects).stdout
    functions = re.findall(r"<run_(\w+)>:\n(.*?)\n\n", code, re.DOTALL)
    # gcc makes a function that equals another into a jump to it.
    loops = {name: body for name, body in functions if body.count("\n") > 5}
    scalar = [name for name, body in loops.items() if body.count(register) < 8]
    # Each compiler leaves a few: gcc 11 categorical's, and clang 14 those of small counts.
    assert len(loops) > 50 and len(scalar) < len(loops) / 10, scalar
