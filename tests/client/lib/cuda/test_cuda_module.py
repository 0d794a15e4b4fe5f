"""How librandd finds librandd-cuda, and the programs that test it on a GPU."""

import shutil

import pytest

from support import BUILD, ROOT, SANITIZERS, program, run
from support.build import CUDA
from support.gpu import missing_gpu

MODULE = BUILD / "lib/librandd-cuda.so.1"
HAS_MODULE = pytest.mark.skipif(not CUDA, reason="this build has no CUDA")

FILL = """
#include <randd.h>
#include <stdio.h>
int main(void)
{
    double x;
    randd_request request = {.size = sizeof request, .distribution = "normal", .count = 1};
    randd_client *client = randd_open("local", NULL);
    randd_status status = randd_cuda_fill(client, &request, &x, sizeof x, NULL);
    printf("%s: %s", randd_status_name(status), randd_message(client));
    return randd_cuda_check(client, -1) || randd_fill(client, &request, &x, sizeof x);
}
"""


@pytest.fixture
def fill(tmp_path):
    """Runs a fill with a copy of librandd in tmp_path, and gives what it says."""
    if SANITIZERS:
        pytest.skip("the library needs a sanitizer's runtime")
    library = shutil.copy(BUILD / "lib/librandd.so.1", tmp_path)
    link = ("-xnone", library, f"-Wl,-rpath,{tmp_path},--enable-new-dtags")
    run("cc", f"-I{ROOT}/include", "-xc", "-", *link, "-o", tmp_path / "fill", input=FILL)
    return lambda: run(tmp_path / "fill").stdout


@pytest.mark.repository
def test_with_no_module(fill):
    said = fill()
    assert said.startswith("unsupported") and "librandd-cuda.so.1" in said and "nvcc" in said


@pytest.mark.repository
def test_a_module_of_another_release(fill, tmp_path):
    source = 'const char *rd_cuda_module_entry = "0.9.1";'
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / MODULE.name, input=source)
    assert fill().startswith("unsupported: librandd-cuda.so.1 is of release 0.9.1")


@HAS_MODULE
@pytest.mark.repository
def test_with_no_driver(fill, tmp_path):
    if "no NVIDIA driver" not in missing_gpu():
        pytest.skip("this machine has a GPU")
    shutil.copy(MODULE, tmp_path)
    said = fill()
    assert said.startswith("unsupported: GPU memory needs") and "install NVIDIA's driver" in said


@HAS_MODULE
@pytest.mark.repository
def test_the_module_shows_one_name_and_needs_no_toolkit():
    defined = run("nm", "--dynamic", "--defined-only", MODULE).stdout
    assert defined.split()[2:] == ["rd_cuda_module_entry"]
    assert "[libcu" not in run("readelf", "-d", MODULE).stdout


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["checks", "streams"])
def test_on_a_gpu(name):
    done = run(program(f"test-cuda-{name}"), status=None, timeout=300)
    assert done.returncode == 0, done.stdout[:6000] + done.stderr
