"""Small C programs on the build's librandd, and what a program tells the loader."""

import re
from pathlib import Path

from .build import BUILD, ROOT, SANITIZERS, run


def compile_c(folder: Path, source: str) -> Path:
    """Gives the program's path."""
    file, program = folder / "program.c", folder / "program"
    file.write_text(source)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    if SANITIZERS:
        flags.append(f"-fsanitize={SANITIZERS}")
    library = [BUILD / "lib/librandd.so.1", f"-Wl,-rpath,{BUILD}/lib", "-lm"]
    run("cc", *flags, file, *library, "-o", program)
    return program


def runpaths(file: Path | str) -> list[str]:
    lists = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", run("readelf", "-d", file).stdout)
    return [entry for listed in lists for entry in listed.split(":")]


def relative_runpaths(file: Path | str) -> list[str]:
    """The entries that the loader would look for from the working folder, as it does for ""."""
    return [entry for entry in runpaths(file) if not entry.startswith(("/", "$ORIGIN"))]


def write_scripts(folder: Path, **scripts: str) -> None:
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh -e\n{script}\n")
        (folder / name).chmod(0o755)
