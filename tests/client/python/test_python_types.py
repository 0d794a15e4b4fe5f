"""mypy --strict on a user's programs, with the package found as an installed one is."""

import re
import sys
from pathlib import Path

import pytest

import randd
from support import run

pytest.importorskip("mypy")
pytestmark = pytest.mark.repository

PROGRAM = Path(__file__).with_name("typed_program.py")

WRONG = """
rng.normal("x")
rng.normal(["x"])
rng.normal(mean=1)
rng.normal(size=2.5)
rng.normal(out=[0.0])
rng.normal(method="ziggurat")
rng.normal().shape
rng.poisson(3)[0]
rng.gamma()
rng.dirichlet([1, 2], dims=3)
rng.choice(["a", "b"]) + 1
rng.normal(size=3, device="cuda").sum()
rng.nromal()
randd.Generator("42")
randd.default_rng(4.2)
one: float = rng.normal(size=3)
wide: NDArray[np.float64] = rng.normal(size=3, dtype=np.float32)
"""
PROLOGUE = """\
import numpy as np
from numpy.typing import NDArray
import randd
rng = randd.default_rng(1)"""


def test_mypy_accepts_a_right_program_and_rejects_each_wrong_line(tmp_path):
    public = [name for name in dir(randd.Generator) if not name.startswith("_")]
    (tmp_path / "right.py").write_text(PROGRAM.read_text())
    (tmp_path / "wrong.py").write_text(PROLOGUE + WRONG)
    (tmp_path / "names.py").write_text(
        PROLOGUE + "".join(f"\nreveal_type(rng.{x})" for x in public)
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--config-file=", "--no-error-summary"]
    said = run(
        *mypy, "right.py", "wrong.py", "names.py", cwd=tmp_path, status=1, timeout=400
    ).stdout

    errors = re.findall(r"^(\S+):(\d+): error: (.*)", said, re.MULTILINE)
    assert [error for error in errors if error[0] != "wrong.py"] == []
    lines = (PROLOGUE + WRONG).splitlines()
    assert {lines[int(number) - 1] for _, number, _ in errors} == set(WRONG.strip().splitlines())

    revealed = re.findall(r'^names.py:\d+: note: Revealed type is "(.*)"', said, re.MULTILINE)
    assert len(revealed) == len(public)
    assert [name for name, each in zip(public, revealed) if re.search(r"(^|-> )Any$", each)] == []


def test_the_types_are_true(tmp_path):
    """The program's assert_type checks values when it is run."""
    run(sys.executable, PROGRAM, cwd=tmp_path)
