"""client/examples, and the C samples of docs/c-library.md."""

import re
import textwrap

import numpy as np
import pytest
from scipy import integrate, stats

from support import ROOT, program, run
from support.pages import c_samples
from support.programs import compile_c

PAGE = (ROOT / "docs/c-library.md").read_text()
SAMPLES = c_samples(PAGE)
CUDA_SAMPLE, CUDA_SHOWN = re.search(
    r"```cuda\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL
).groups()


@pytest.fixture(params=["local", "daemon"])
def served(request):
    """The environment of a program whose default server is that one."""
    local = request.param == "local"
    return {"RANDD_SERVER": "local" if local else request.getfixturevalue("daemon").address}


def draw(probe, dtype, **request):
    probe.open("local")
    size = np.dtype(dtype).itemsize
    filled = probe.fill(**request, seed=42, dtype=f"f{8 * size}", capacity=size * request["count"])
    return np.frombuffer(filled.data, dtype).astype("f8")


@pytest.mark.parametrize(("body", "shown"), SAMPLES, ids=range(len(SAMPLES)))
def test_sample_prints_what_is_shown(tmp_path, served, body, shown):
    source = f"#include <randd.h>\n#include <stdio.h>\nint main(void)\n{{\n{body}}}\n"
    assert run(compile_c(tmp_path, source), env=served, cwd=tmp_path).stdout == shown


def test_first(served):
    body, shown = SAMPLES[0]
    assert body.count("\n") <= 10
    assert run(program("example-first"), env=served).stdout == shown


def test_read_blocks(served):
    mean = float(run(program("example-read-blocks"), env=served).stdout)
    shape, scale, count = 2.5, 2, 1e7
    assert abs(mean - shape * scale) < 5 * scale * np.sqrt(shape / count)


def test_event_loop(probe, served):
    means = np.loadtxt(run(program("example-event-loop"), env=served).stdout.splitlines())[:, 1]
    streams = [draw(probe, "f8", distribution="uniform", stream=n, count=10**6) for n in range(4)]
    np.testing.assert_allclose(means, np.mean(streams, axis=1), rtol=0, atol=1e-9)


@pytest.mark.parametrize("example", ["first", "read-blocks", "event-loop"])
def test_an_example_with_no_server_says_so(tmp_path, example):
    absent = {"RANDD_SERVER": "unix:absent"}
    failed = run(program(f"example-{example}"), status=1, env=absent, cwd=tmp_path)
    assert failed.stderr.startswith("cannot connect: unix:absent") and not failed.stdout


@pytest.mark.gpu
def test_a_kernel_of_the_callers_own_reads_the_values(probe, gpu_daemon):
    printed = run(program("example-gpu-pi"), env={"RANDD_SERVER": gpu_daemon.address}).stdout
    x, y = draw(probe, "f4", distribution="uniform", count=1 << 25).reshape(-1, 2).T
    assert printed.startswith(f"{np.sum(x * x + y * y < 1)} of {1 << 24} points")


def test_the_cuda_sample_is_part_of_its_example():
    source = (ROOT / "client/examples/gpu_counts.cu").read_text()
    assert textwrap.indent(CUDA_SAMPLE, "    ") in source


@pytest.mark.gpu
def test_the_cuda_sample_prints_what_is_shown():
    assert run(program("example-gpu-counts")).stdout == CUDA_SHOWN


def slab_tallies(name, *arguments, **options):
    return run(program(f"example-{name}"), *arguments, **options).stdout


def test_the_slabs_tallies_agree_with_theory_for_any_threads():
    photons = 400_000
    (printed,) = {
        slab_tallies("photon-slab", photons, env={"OMP_NUM_THREADS": n}) for n in (1, 3, 8)
    }
    found = {line[:13].strip(): float(line[13:].split()[0]) for line in printed.splitlines()}
    assert found["transmitted"] + found["reflected"] == photons

    def straight_through(energy, cosine):
        return 2 * cosine * stats.gamma.pdf(energy, 2) * np.exp(-energy / cosine)

    share = integrate.dblquad(straight_through, 0, 1, 0, np.inf)[0]
    assert f"exactly {share:.7f}" in printed
    assert abs(found["uncollided"] - share) < 5 * np.sqrt(share * (1 - share) / photons)
    # Paths have a standard deviation of about 2.5. Collisions come at the mean energy, 2, in a unit
    # of path, and vary by about 5.
    assert abs(found["mean path"] - 2) < 5 * 2.5 / np.sqrt(photons)
    assert abs(found["collisions"] / photons - 4) < 5 * 5 / np.sqrt(photons)


@pytest.mark.gpu
@pytest.mark.parametrize("grid", [(), (1, 256), (7, 33), (20_000, 256)])
def test_the_slabs_tallies_are_the_same_on_a_gpu(grid):
    assert slab_tallies("photon-slab-cuda", 3_000_000, *grid) == slab_tallies(
        "photon-slab", 3_000_000
    )
