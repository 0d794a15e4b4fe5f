"""What `cmake --install` gives to programs outside the tree, as docs/c-library.md tells."""

import re
import shutil

import pytest

from support import BUILD, ROOT, SANITIZERS, run
from support.build import CUDA
from support.pages import c_samples, samples
from support.tools import tool

pytestmark = [
    pytest.mark.repository,
    pytest.mark.skipif(bool(SANITIZERS), reason="the libraries need a sanitizer's runtime"),
]

PAGE = (ROOT / "docs/c-library.md").read_text()
LISTED = (ROOT / "client/lib/exported-symbols.txt").read_text().split()
FIRST_VALUES = samples(PAGE, "text")[0]

CXX_PROGRAM = """
#include <randd.h>
#include <cstdio>
int main()
{
    double x[3];
    randd_cursor_options options = {};
    options.size = sizeof options;
    options.seed = 42;
    randd_cursor *cursor = randd_cursor_open(nullptr, &options);
    if (randd_normal_f64(cursor, 0, 1, x, 3) == RANDD_OK)
        std::printf("%g %g %g\\n", x[0], x[1], x[2]);
    randd_cursor_close(cursor);
}
"""


def sample(language):
    (text,) = samples(PAGE, language)
    return text


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and then moved, so that no path in it can be absolute."""
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("this is not a whole build folder")
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD / "client/lib", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def libraries(prefix):
    return next(prefix.rglob("librandd.so")).parent


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("finder", ["pkg-config", "cmake"])
def test_a_program_builds_shared_and_static(prefix, libraries, tmp_path, finder, language):
    recipe = sample("sh" if finder == "pkg-config" else "cmake")
    shutil.copy(ROOT / "client/examples/first.c", tmp_path)
    if language == "c++":
        (tmp_path / "first.cpp").write_text(CXX_PROGRAM)
        recipe = (
            recipe.replace("first.c", "first.cpp").replace("cc ", "c++ ").replace(" C)", " CXX)")
        )
    if finder == "pkg-config":
        run("sh", "-ec", recipe, cwd=tmp_path, env={"PKG_CONFIG_PATH": libraries / "pkgconfig"})
    else:
        (tmp_path / "CMakeLists.txt").write_text(recipe)
        run("cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
        run("ninja", cwd=tmp_path)
    assert run(tmp_path / "first", env={"LD_LIBRARY_PATH": libraries}).stdout == FIRST_VALUES
    assert run(tmp_path / "first-static").stdout == FIRST_VALUES
    assert "[librandd.so.1]" in run("readelf", "-d", tmp_path / "first").stdout
    assert "librandd" not in run("readelf", "-d", tmp_path / "first-static").stdout


@pytest.mark.parametrize("finder", ["pkg-config", "cmake"])
def test_the_samplers_header_needs_no_library_of_ours(prefix, libraries, tmp_path, finder):
    page = (ROOT / "docs/sample-header.md").read_text()
    source, shown = c_samples(page)[0]
    (tmp_path / "walk.c").write_text(source)
    if finder == "pkg-config":
        env = {"PKG_CONFIG_PATH": libraries / "pkgconfig"}
        run("sh", "-ec", samples(page, "sh")[0], cwd=tmp_path, env=env)
    else:
        (tmp_path / "CMakeLists.txt").write_text(samples(page, "cmake")[0])
        run("cmake", "-G", "Ninja", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
        run("ninja", cwd=tmp_path)
    assert run(tmp_path / "walk").stdout == shown
    assert "librandd" not in run("readelf", "-d", tmp_path / "walk").stdout


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_header_stands_alone(prefix, language, standard):
    strict = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only")
    run("cc", "-x", language, f"-std={standard}", *strict, prefix / "include/randd.h")


@pytest.mark.skipif(not CUDA, reason="this build has no CUDA")
def test_the_kernels_are_installed_beside_the_library(libraries):
    assert (libraries / "librandd-cuda.so.1").is_file()


def test_the_direction_numbers_licence_is_installed(prefix):
    assert "Kuo" in (prefix / "share/doc/librandd1/sobol-directions.LICENSE").read_text()


def test_the_exported_symbols_are_the_headers_and_the_lists(libraries):
    def defined(*arguments):
        lines = run("nm", "--defined-only", "--extern-only", *arguments).stdout.splitlines()
        return sorted(line.split()[2] for line in lines if len(line.split()) == 3)

    header = run("cc", "-E", "-P", ROOT / "include/randd.h").stdout
    assert sorted(re.findall(r"\b(randd_\w+)\(", header)) == LISTED
    assert defined(libraries / "librandd.a") == LISTED
    versioned = sorted(f"{name}@@RANDD_1" for name in LISTED)
    assert defined("--dynamic", libraries / "librandd.so") == ["RANDD_1", *versioned]


def test_the_library_needs_no_cuda_and_cannot_print_or_exit(libraries):
    needed = re.findall(
        r"NEEDED.*\[(lib[^.]+)", run("readelf", "-d", libraries / "librandd.so").stdout
    )
    assert set(needed) <= {
        "libprotobuf-c",
        "libssl",
        "libcrypto",
        "libm",
        "libc",
        "libdl",
        "libpthread",
    }
    imports = set(re.findall(r"U (\w+)", run("nm", "-Du", libraries / "librandd.so").stdout))
    assert "malloc" in imports
    assert not imports & {
        "stdout",
        "stderr",
        "printf",
        "puts",
        "exit",
        "abort",
        "signal",
        "sigaction",
    }


def test_every_call_has_a_manual_page_with_the_headers_prototype(prefix):
    man = prefix / "share/man"
    shown = {}
    header = run("cc", "-E", "-P", f"-I{prefix}/include", prefix / "include/randd/sample.h").stdout
    inline = re.findall(r"\b(randd_\w+)\(", header)
    for page in (ROOT / "client/lib/man").glob("*.3"):
        done = run(tool("groff"), "-man", "-ww", "-Tascii", "-P-cbou", man / "man3" / page.name)
        assert not done.stderr
        shown[page.name] = done.stdout.split("SYNOPSIS")[1].split("Build with")[0]
        assert set(re.findall(r"\b(randd_\w+)\(", done.stdout)) <= {
            *LISTED,
            *inline,
            "randd_sample",
        }
    for name in LISTED:
        alias = re.fullmatch(r"\.so man3/(.*)\n", (man / f"man3/{name}.3").read_text())
        assert f"{name}(" in shown[alias[1] if alias else f"{name}.3"]
    for language in "-xc", "-xc++":
        check = ("cc", language, "-fsyntax-only", f"-I{prefix}/include", "-")
        run(*check, input="".join(shown.values()))
