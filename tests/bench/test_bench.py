"""The benchmark runs, reports, and notices wrong bytes. No time is asserted."""

import json
import re
import shlex
import shutil
import statistics
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from compatibility.oracle import added
from support import ROOT, program, run
from support.pages import samples
from support.python_client import PYTHON_PATH, needs_python_package

HERE = Path(__file__).parent
DOCUMENT = ROOT / "docs" / "performance.md"

# One row of each kind that needs no GPU.
SAMPLE = [
    "shm/one-client",
    "shm/short-rows",
    "randc/shm-two-cores",
    "socket/unix-1",
    "socket/tcp-8",
    "socket/overlap",
    "tls/one-connection",
    "tls/8-threads",
    "stripe/mute",
    "clients/2",
    "latency/unix-median",
    "latency/tcp-busy",
    "latency/pipelined",
    "size-auto/8B",
    "size-socket/32KiB",
    "core/two-core-daemon",
    "core/cursor",
    "single/header",
    "single/cursor",
    "arrays/avx2-binomial",
    "arrays/scattered",
    "arrays/box",
    "arrays/threads",
    "permutation/avx2-small",
    "sobol/avx2",
    "catalogue-best/sphere",
    "tenant/half-send-16mib",
    "tenant/half-send-64b",
    "tenant/one-stall",
    "scale/memory-randc",
    "scale/time-weights",
    "memory/idle-connections",
    "idle/cpu",
]

SKIP_A_VALUE = """
import randd
def default_rng(*arguments, make=randd.default_rng, **keywords):
    rng = make(*arguments, **keywords)
    rng.random()
    return rng
randd.default_rng = default_rng
"""


def bench(folder, *arguments, status=0, env=None):
    """Gives the table and the JSON of a quick run."""
    results = folder / "results.json"
    flags = ["--quick", "--deadline", 120, "--python", sys.executable, "--json", results]
    env = {"PYTHONPATH": f"{ROOT}/tests"} | (env or {})
    done = run(program("randd-bench"), *flags, *arguments, status=status, env=env, timeout=500)
    return done.stdout, json.loads(results.read_text())


def bench_with_fake_gpu(folder, *arguments, status=0, **variables):
    env = {"PYTHONPATH": str(HERE / "fake_torch"), **variables}
    daemon = ["--daemon", program("randd-fake-gpu")]
    return by_name(bench(folder, *daemon, *arguments, status=status, env=env)[1])


def by_name(results):
    return {row["name"]: row for row in results["rows"]}


def faulty_daemon(folder, fault):
    script = folder / "faulty-randd"
    command = shlex.join([sys.executable, str(HERE / "faulty_daemon.py"), fault])
    script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    script.chmod(0o755)
    return script


def test_rows_of_every_kind_give_a_ratio_of_medians(tmp_path):
    table, results = bench(tmp_path, *SAMPLE)
    assert sorted(by_name(results)) == sorted(SAMPLE)
    assert results["host"]["cpu"] in table
    for row in results["rows"]:
        assert row["verdict"] in ("met", "MISSED", "measured", "missing"), row
        assert re.search(f"^{row['name']} .* {row['verdict']}", table, re.MULTILINE)
        assert row["subject"]["repeats"], row
        if row["ratio"] is not None:
            ours, theirs = (statistics.median(row[side]["repeats"]) for side in ("subject", "peer"))
            assert row["ratio"] == pytest.approx(ours / theirs, rel=1e-3)
    unix = by_name(results)["socket/unix-1"]
    assert unix["verdict"] == ("met" if unix["ratio"] >= 0.9 else "MISSED")


@pytest.mark.parametrize("fault", ["flip", "swap"])
def test_wrong_bytes_fail_their_row_and_no_other(tmp_path, fault):
    daemon = faulty_daemon(tmp_path, fault)
    spoilt, sound = ["socket/unix-1", "latency/unix-median"], "latency/tcp-median"
    table, results = bench(tmp_path, "--daemon", daemon, *spoilt, sound, status=1)
    rows = by_name(results)
    for name in spoilt:
        assert rows[name]["error"].startswith("wrong bytes")
        assert rows[name]["ratio"] is None
    assert "wrong bytes" in table
    assert rows[sound]["ratio"] > 0


@needs_python_package
def test_python_rows_run_beside_their_peers(tmp_path):
    rows = by_name(bench(tmp_path, "python", env={"PYTHONPATH": HERE / "host_torch"})[1])
    assert len(rows) == 16
    assert [name for name, row in rows.items() if not row["ratio"]] == []
    beside_a_daemon = [row for name, row in rows.items() if name.endswith("-daemon")]
    assert [row["subject"]["note"] for row in beside_a_daemon] == ["local"] * 5


@needs_python_package
def test_wrong_values_fail_the_python_rows(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SKIP_A_VALUE)
    env = {"PYTHONPATH": f"{PYTHON_PATH}:{tmp_path}"}
    names = ["python/standard-1", "python/normal-10-daemon", "python/threads"]
    rows = bench(tmp_path, *names, status=1, env=env)[1]["rows"]
    env = {"PYTHONPATH": HERE / "host_torch", "HOST_TORCH_SPOIL": 1}
    rows += bench(tmp_path, "python/cuda-2p10", "python/cuda-steps", status=1, env=env)[1]["rows"]
    assert ["wrong bytes" in row["error"] for row in rows] == [True] * 5


def test_a_row_that_hangs_ends_at_its_deadline(tmp_path):
    daemon = faulty_daemon(tmp_path, "hang")
    _, results = bench(tmp_path, "--daemon", daemon, "--deadline", 1, "socket/unix-1", status=1)
    assert results["rows"][0]["error"] == "not done after 1 s"


def test_a_missing_peer_is_shown_as_missing(tmp_path):
    _, results = bench(tmp_path, "--python", tmp_path / "absent", "catalogue-best/uniform")
    (row,) = results["rows"]
    assert row["verdict"] == "missing"
    assert "cannot run" in row["peer"]["note"]
    assert row["subject"]["median"] > 0


def test_auto_is_set_against_the_better_fixed_back_end(tmp_path):
    # With a threshold, the share that the GPU makes does not depend on timing.
    rows = bench_with_fake_gpu(
        tmp_path, "--set", "gpu-threshold=1M", "auto-idle/4KiB", "auto-busy/4MiB"
    )
    assert len(rows) == 2
    for row in rows.values():
        fixed = re.fullmatch(r"cpu (\S+), gpu (\S+) GB/s", row["peer"]["note"]).groups()
        assert row["peer"]["median"] == pytest.approx(max(map(float, fixed)), rel=0.01)
        assert row["ratio"] > 0
    assert rows["auto-idle/4KiB"]["subject"]["note"] == "0% made by the GPU"
    assert rows["auto-busy/4MiB"]["subject"]["note"] == "100% made by the GPU"


def test_a_read_and_the_training_job_are_measured_beside_each_other(tmp_path):
    rows = bench_with_fake_gpu(tmp_path, "busy")
    assert list(rows) == ["busy/read", "busy/job", "busy/read-gpu", "busy/job-gpu"]
    assert all(row["ratio"] > 0 for row in rows.values())
    for name in "busy/read-gpu", "busy/job-gpu":
        assert rows[name]["subject"]["note"].endswith("100% made by the GPU and 0% by the CPU")


@pytest.mark.parametrize("name", ["busy/read", "busy/job", "auto-busy/4KiB"])
def test_a_training_job_that_dies_fails_the_row(tmp_path, name):
    rows = bench_with_fake_gpu(tmp_path, name, status=1, FAKE_TORCH_PRODUCTS="27")
    assert "the GPU fell off the bus" in rows[name]["error"]


def test_rows_that_need_a_gpu_or_the_job_say_which_is_missing(tmp_path):
    _, results = bench(tmp_path, "--set", "backend=cpu", "busy/read", "auto-idle/4KiB")
    assert [row["subject"]["note"] for row in results["rows"]] == ["the daemon has no GPU"] * 2
    rows = bench_with_fake_gpu(tmp_path, "--python", tmp_path / "absent", "busy", "auto-busy")
    assert {row["verdict"] for row in rows.values()} == {"missing"}
    assert "cannot run" in rows["busy/job"]["subject"]["note"]


def test_every_neighbour_loads_the_daemon_or_says_why_it_cannot(tmp_path):
    _, results = bench(tmp_path, "--set", "backend=cpu", "tenant/*-64b")
    assert len(results["rows"]) == 16
    for row in results["rows"]:
        if row["verdict"] == "missing":
            assert re.search("no GPU|no libcurand|only root", row["subject"]["note"])
        else:
            assert row["subject"]["note"].startswith("cpu, socket; the neighbour had")
            assert row["ratio"] > 0


def test_a_neighbour_that_gets_nothing_fails_its_row(tmp_path):
    arguments = ["--set", "max-frame-size=64K", "--deadline", 8, "tenant/slow-kernel-64b"]
    _, results = bench(tmp_path, *arguments, status=1)
    assert results["rows"][0]["error"].startswith("the neighbour is not loading the daemon")


def test_settings_reach_the_daemon(tmp_path):
    _, results = bench(tmp_path, "--set", "no-such-key=1", "socket/unix-1", status=1)
    assert results["rows"][0]["error"] == "randd ended with status 2"


def test_added_names_the_rows_of_what_the_first_release_lacks():
    def names(*patterns):
        lines = run(program("randd-bench"), "--list", *patterns).stdout.splitlines()
        return {line.split()[0] for line in lines}

    chosen = names("added")
    assert chosen > names("permutation", "sobol", "catalogue-*/zipf", "catalogue-*/multinomial")
    assert not chosen & names("arrays", "catalogue-*/categorical", "catalogue-*/bits")


def test_a_pattern_that_matches_nothing_is_refused():
    assert "no row matches 'sokcet'" in run(program("randd-bench"), "sokcet", status=2).stderr


@pytest.mark.repository
def test_numpy_has_a_counterpart_of_every_released_distribution(tmp_path):
    _, results = bench(tmp_path, "catalogue-best")
    assert len(results["rows"]) >= 50
    alone = {row["name"]: row["peer"]["note"] for row in results["rows"] if row["ratio"] is None}
    later = [description["name"] for description in added.stored()]
    assert alone.items() <= {(f"catalogue-best/{name}", f"NumPy has no {name}") for name in later}


@pytest.mark.repository
def test_the_documented_commands_merge_runs_into_the_document(tmp_path):
    (commands,) = samples(DOCUMENT.read_text(), "sh")
    measure, measure_again, publish = (shlex.split(line) for line in commands.splitlines())
    few_rows = ["--effort", 0.1, "latency/unix-median", "clients/[12]", "size-socket/8B"]
    few_rows += ["tenant/half-send-*"]
    for name, *arguments in (measure + few_rows, measure_again):
        run(program(Path(name).name), *arguments, cwd=tmp_path)
    again = json.loads((tmp_path / "again.json").read_text())
    (row,) = again["rows"]
    row.update(ratio=12345.0, verdict="MISSED")
    again["arguments"] += ["--python", "/home/someone/bin/python3"]
    (tmp_path / "again.json").write_text(json.dumps(again))

    document = Path(shutil.copy(DOCUMENT, tmp_path))
    run(sys.executable, ROOT / publish[0], *publish[1:], "--document", document, cwd=tmp_path)
    text = document.read_text()
    (line,) = [line for line in text.splitlines() if row["title"] in line]
    assert line.endswith("| 12345x | <= 1.3x **missed** |")
    assert "latency/unix-median --python python3`" in text
    (line,) = [line for line in text.splitlines() if line.startswith("| half-sends")]
    assert re.search(r"x \(\S+ GB/s\).* us \(\S+ alone\)", line)
    for chart in ("performance-sizes.svg", "performance-clients.svg"):
        assert f"({chart})" in text
        labels = "".join(ElementTree.parse(tmp_path / chart).getroot().itertext())
        assert "bare Unix socket" in labels


@pytest.mark.repository
def test_a_quick_run_is_not_published(tmp_path):
    bench(tmp_path, "core/cursor")
    document = shutil.copy(DOCUMENT, tmp_path)
    publish = [sys.executable, ROOT / "tools/publish_performance.py", "--document", document]
    assert "--quick" in run(*publish, tmp_path / "results.json", status=1).stderr


@pytest.mark.gpu
def test_gpu_rows_run(tmp_path):
    _, results = bench(tmp_path, "kernel/normal-f32", "device", "shm/normal", "library/sobol-3d")
    assert [row["name"] for row in results["rows"] if row["ratio"] is None] == []


@pytest.mark.gpu
def test_the_neighbours_that_need_a_gpu_or_curand_run(tmp_path):
    _, results = bench(tmp_path, "tenant/device-fill-16mib", "tenant/seeds-curand")
    for row in results["rows"]:
        assert row["ratio"] or "only root" in row["subject"]["note"], row


@pytest.mark.gpu
def test_gpu_rows_of_arrays_run_beside_their_peers(tmp_path):
    _, results = bench(tmp_path, "arrays/gpu-*")
    assert len(results["rows"]) == 6
    for row in results["rows"]:
        assert row["ratio"] or "No module named" in row["peer"]["note"], row


@pytest.mark.gpu
def test_gpu_rows_of_permutations_and_sobol_run_beside_their_peers(tmp_path):
    _, results = bench(tmp_path, "permutation/gpu", "sobol/gpu")
    for row in results["rows"]:
        assert row["ratio"] or "No module named" in row["peer"]["note"], row


@pytest.mark.gpu
def test_gpu_rows_of_python_run_beside_their_peers(tmp_path):
    _, results = bench(tmp_path, "python/cuda-*")
    assert len(results["rows"]) == 4
    for row in results["rows"]:
        assert row["ratio"] or "No module named" in row["subject"]["note"], row
