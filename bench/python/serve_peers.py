"""Runs the Python sides of randd-bench.

Each line of input is MODULE CALLS BYTES [ARGUMENT]..., and 0 calls only ask whether the module
can run. Each answer is one line: `ready -`, `timed SECONDS BYTES NOTE`, `missing WHY` or
`failed WHY`.
"""

import importlib
import os
import sys
from pathlib import Path

MAX_ANSWER_LENGTH = 400


def answer(command: str) -> str:
    name, calls, call_bytes, *arguments = command.split()
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        return f"missing {error}"
    if int(calls) == 0:
        reason = module.missing(arguments) if hasattr(module, "missing") else None
        return f"missing {reason}" if reason else "ready -"
    seconds, made_bytes, note = module.run(int(calls), int(call_bytes), arguments)
    return f"timed {seconds} {made_bytes} {note}"


def main() -> None:
    # NumPy's linear algebra is to stay on the one core that it is compared with.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # This build's package is the one to measure, whatever is installed, unless another is named.
    own = Path(__file__).resolve().parents[2] / "lib/python"
    sys.path.insert(0, os.environ.get("RANDD_PYTHON_PATH") or str(own))
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for command in sys.stdin:
        try:
            text = answer(command)
        except Exception as error:
            text = f"failed {type(error).__name__}: {error}"
        line = " ".join(text.split()).encode("ascii", "replace").decode()
        print(line[:MAX_ANSWER_LENGTH], file=answers, flush=True)


if __name__ == "__main__":
    main()
