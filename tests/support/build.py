"""Finds and runs the programs of the build that $RANDD_BUILD names."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .wait import PATIENCE

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANDD_BUILD", ROOT / "build")).resolve()

_options = json.loads((BUILD / "share/build.json").read_text())
CUDA: bool = _options["cuda"] == "ON"
SANITIZERS: str = _options["sanitizers"]


def program(name: str) -> Path:
    path = BUILD / "bin" / name
    if not path.exists():
        raise FileNotFoundError(f"{path} has not been built")
    return path


def environment(changes: Mapping[str, object] | None) -> dict[str, str]:
    """This process's environment with changes; None removes a variable."""
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(
    *command: object,
    status: int | None = 0,
    env: Mapping[str, object] | None = None,
    **options: Any,
) -> subprocess.CompletedProcess[Any]:
    """Runs a command, captures its output as text, and checks its status unless that is None."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": PATIENCE}
    options = {**defaults, "text": True, **options}
    done = subprocess.run([str(word) for word in command], env=environment(env), **options)
    if status is not None and done.returncode != status:
        said = f"{done.stdout[-4000:] if options['text'] and done.stdout else ''}{done.stderr}"
        raise AssertionError(f"{done.args} exited with {done.returncode}, not {status}:\n{said}")
    return done


def randc(*arguments: object, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Like run. With `--format raw` or `npy`, the output is bytes."""
    options.setdefault("text", not {"raw", "npy"} & set(arguments))
    return run(program("randc"), *arguments, **options)
