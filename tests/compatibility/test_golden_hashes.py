"""The streams of version 1 keep their bytes."""

import shutil
import sys

import pytest

from compatibility import golden
from support import BUILD, ROOT, program, run


def served_hashes(daemon):
    with daemon.connect() as wire:
        return {entry: golden.drawn_hash(wire.draw, entry) for entry in golden.recorded()}


def test_cpu_daemon(start_daemon):
    assert golden.changed(served_hashes(start_daemon("--backend", "cpu"))) == []


@pytest.mark.gpu
def test_gpu_daemon(gpu_daemon):
    assert golden.changed(served_hashes(gpu_daemon)) == []


@pytest.mark.repository
@pytest.mark.parametrize("isa", golden.ISAS)
def test_instruction_set(isa):
    if not golden.has_isa(isa):
        pytest.skip(f"this CPU lacks {isa}")
    written = golden.written_by([program("write-values")], env={"RANDD_ISA": isa})
    assert golden.changed_in(written) == []


@pytest.mark.repository
@pytest.mark.parametrize("rounding", ["nearest", "upward", "downward", "toward-zero"])
def test_flush_to_zero_with_rounding_mode(rounding):
    assert golden.changed_in(golden.written_by([program("write-values"), rounding])) == []


@pytest.mark.repository
def test_every_sampler_has_a_hash_with_every_engine():
    wanted, found = set(), set()
    for entry, result in golden.written_by([program("write-values")]).items():
        found.add((entry.distribution, entry.engine, result.sampler))
        wanted |= {(entry.distribution, entry.engine, each) for each in range(result.samplers)}
    # The one sampler that an engine refuses outright: integers of a span above 2^32.
    assert wanted - found == {("integers", "mrg32k3a", 2)}


def test_every_distribution_has_a_hash_with_every_dtype_and_engine(daemon):
    with daemon.connect() as wire:
        catalogue = wire.catalogue()
    portable = {engine.name for engine in catalogue.engines if engine.portable}
    assert {(entry.distribution, entry.dtype, entry.engine) for entry in golden.recorded()} == {
        (entry.name, dtype, engine)
        for entry in catalogue.distributions
        for dtype in entry.dtypes
        for engine in portable & set(entry.engines)
    }


@pytest.mark.repository
def test_the_recorder_appends_just_what_is_missing(tmp_path):
    for folder in ("compatibility", "statistical", "support"):
        shutil.copytree(ROOT / "tests" / folder, tmp_path / "tests" / folder)
    recorder = shutil.copy(ROOT / "tests/record_golden_hashes.py", tmp_path / "tests")
    copy = tmp_path / golden.FILE.relative_to(ROOT)
    lines = golden.FILE.read_text().splitlines(keepends=True)
    copy.write_text("".join(lines[:-1]))
    run(sys.executable, recorder, env={"RANDD_BUILD": BUILD})
    assert copy.read_text().splitlines(keepends=True) == lines
