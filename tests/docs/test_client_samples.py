"""Every C sample of the manual, the man pages and client/examples compiles as C and as C++."""

import re

import pytest

from support import ROOT, run
from support.pages import samples
from support.tools import tool

pytestmark = pytest.mark.repository

COMPILERS = {
    "gcc": ["-xc", "-std=gnu11"],
    "clang": ["-xc", "-std=gnu11"],
    "g++": ["-xc++", "-std=c++20", "-Wno-missing-field-initializers"],
    "clang++": ["-xc++", "-std=c++20", "-Wno-missing-field-initializers"],
}


def found():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        yield page, samples(page.read_text(), "c")
    for page in ROOT.glob("client/lib/man/*.3"):
        examples = re.findall(r"^\.EX\n(.*?)^\.EE", page.read_text(), re.MULTILINE | re.DOTALL)
        yield page, [example.replace("\\-", "-").replace("\\e", "\\") for example in examples]
    for file in ROOT.glob("client/examples/*.c"):
        yield file, [file.read_text()]


SAMPLES = {
    f"{file.name}-{number}": text
    for file, texts in sorted(found())
    for number, text in enumerate(texts)
}


def test_each_kind_of_sample_is_found():
    assert {"c-library.md-0", "cursors.md-0", "librandd.3-0", "first.c-0"} <= set(SAMPLES)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", SAMPLES)
def test_sample_compiles(name, compiler):
    source = SAMPLES[name]
    if "#include" not in source:
        source = f"#include <randd.h>\n#include <stdio.h>\nint main(void)\n{{\n{source}}}\n"
    strict = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{ROOT}/include")
    run(tool(compiler), *COMPILERS[compiler], *strict, "-", input=source)
