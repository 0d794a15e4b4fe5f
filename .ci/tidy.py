"""Runs clang-tidy on each C file of a build once, however many times the build compiles it."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def first_commands(build: Path) -> dict[str, dict[str, str]]:
    commands: dict[str, dict[str, str]] = {}
    for command in json.loads((build / "compile_commands.json").read_text()):
        file = command["file"]
        if file.endswith(".c") and not file.endswith(".pb-c.c"):
            # The flags of gcc's that clang refuses rather than ignores.
            for flag in " -fsched-pressure", " -fno-loop-unroll-and-jam":
                command["command"] = command["command"].replace(flag, "")
            commands.setdefault(file, command)
    return commands


def passes(database: str, file: str) -> bool:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", "-p", database, file]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    commands = first_commands(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(lambda file: passes(database, file), commands))
    print(f"{sum(results)} of {len(results)} files pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
