"""Gives randc a file for an array parameter, and tells what it made of it."""

import io
import re
import tempfile
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import numpy as np

from support import randc

Words = tuple[str, ...]

WEIGHTS = ("categorical", "weights")
COV = ("multivariate-normal", "mean=0,0", "cov")


def give(content: str | bytes, words: Words, column: object, status: int) -> CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "my numbers")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = path if column is None else f"{path}:{column}"
        request = ("--seed", 1, "--count", 0, "--receipt", "-")
        return randc(*words[:-1], f"{words[-1]}=@{source}", *request, status=status)


def read(
    content: str | bytes, words: Words = WEIGHTS, column: object = None, warning: str = "^$"
) -> list[float]:
    """The numbers in the receipt. stderr must match the warning."""
    done = give(content, words, column, status=0)
    assert re.search(warning, done.stderr), done.stderr
    numbers = done.stdout.split(f":{words[-1]}=")[1].split(":")[0]
    return [float(x) for x in numbers.rstrip(",").split(",")]


def refusal(content: str | bytes, words: Words = WEIGHTS, column: object = None) -> str:
    return give(content, words, column, status=2).stderr


def saved(array: Any, version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def drawn(*arguments: object, **options: Any) -> Any:
    """The array that randc writes for seed 1. It must have nothing to say."""
    done = randc(*arguments, "--seed", 1, "--format", "npy", **options)
    assert done.stderr == b""
    return np.load(io.BytesIO(done.stdout))


def refused(*arguments: object, **options: Any) -> str:
    done = randc(*arguments, status=2, text=False, **options)
    assert done.stdout == b"" and done.stderr.count(b"\n") == 1
    return str(done.stderr.decode())
