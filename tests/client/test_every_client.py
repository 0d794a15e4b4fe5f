"""C, randc, Python and the example that has only stock protobuf give the same bytes."""

import subprocess
import sys

import pytest

from support import PATIENCE, ROOT, SANITIZERS, randc, run
from support.build import environment
from support.python_client import PYTHON_PATH
from support.tools import tool

EXAMPLE = (sys.executable, ROOT / "client/examples/plain_client.py")
ADDRESS = {"seed": 2**63 + 42, "stream": 7, "stream_name": "pricing/asián", "streams": 2}
COUNT = 100_001

# The distribution, its parameters, the dtype, the engine, and the same call in Python.
CASES = [
    ("normal", {"mean": -5, "method": "polar"}, "f32", "philox", "normal(-5, method='polar'"),
    ("integers", {"low": -3, "high": 2**62 + 1}, "i64", "xorwow", "integers(-3, 2**62 + 1"),
    ("dirichlet", {"alpha": [0.5, 2.0, 3.0]}, "f64", "mrg32k3a", "dirichlet([0.5, 2, 3]"),
]


@pytest.fixture(scope="module")
def example_env(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    run(tool("protoc"), f"--python_out={folder}", "-I", "proto", "randd.proto", cwd=ROOT)
    return {"PYTHONPATH": folder}


def words_for(distribution, parameters, dtype, engine):
    options = {**ADDRESS, "count": COUNT, "dtype": dtype, "engine": engine}
    return [
        distribution,
        *(f"{name}={str(value).strip('[]')}" for name, value in parameters.items()),
        *(f"--{name.replace('_', '-')}={value}" for name, value in options.items()),
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_c_randc_and_the_example_agree(daemon, probe, example_env, case):
    distribution, parameters, dtype, engine, _ = case
    words = words_for(*case[:-1])
    expected = run(*EXAMPLE, daemon.address, *words, env=example_env, text=False).stdout
    assert len(expected) == 2 * COUNT * len(parameters.get("alpha", [1])) * int(dtype[1:]) // 8
    assert daemon.randc(*words, "--format", "raw").stdout == expected
    probe.open(daemon.address)
    request = {"distribution": distribution, "params": parameters, "dtype": dtype, "engine": engine}
    assert probe.fill(**request, **ADDRESS, count=COUNT, capacity=len(expected)).data == expected


@pytest.mark.skipif(bool(SANITIZERS), reason="Python cannot load a sanitized library")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_python_agrees(daemon, case):
    *_, dtype, engine, call = case
    script = f"""
import sys, randd
generator = randd.Generator({ADDRESS["seed"]}, name={ADDRESS["stream_name"]!r}, engine={engine!r},
                            stream={ADDRESS["stream"]}, server={daemon.address!r})
values = generator.{call}, size={COUNT}, streams=2, dtype="{dtype[0]}{int(dtype[1:]) // 8}")
sys.stdout.buffer.write(values.tobytes())
"""
    env = {
        "PYTHONPATH": PYTHON_PATH,
    }
    expected = daemon.randc(*words_for(*case[:-1]), "--format", "raw").stdout
    assert run(sys.executable, "-c", script, env=env, text=False).stdout == expected


def test_the_example_reports_a_refusal(daemon, example_env):
    done = run(*EXAMPLE, daemon.address, "normal", "stddev=-1", env=example_env, status=2)
    assert "stddev=-1 is out of range" in done.stderr


def test_the_example_goes_on_after_losing_a_daemon(start_daemon, example_env):
    first, second = start_daemon(), start_daemon(listen=["tcp"])
    words = ("bits", "--seed=1", "--streams=3", "--count=2000001")
    command = [*EXAMPLE, f"{first.address},{second.address}", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(example_env)) as example:
        begun = example.stdout.read(1000)
        first.kill()
        assert begun + example.stdout.read() == randc(*words, "--format", "raw").stdout
        assert example.wait(PATIENCE) == 0
