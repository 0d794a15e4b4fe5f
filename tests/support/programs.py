"""Small C programs on the build's librandd."""

from pathlib import Path

from .build import BUILD, ROOT, SANITIZERS, run


def compile_c(folder: Path, source: str) -> Path:
    """Gives the program's path."""
    file, program = folder / "program.c", folder / "program"
    file.write_text(source)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    if SANITIZERS:
        flags.append(f"-fsanitize={SANITIZERS}")
    library = [BUILD / "lib/librandd.so.1", f"-Wl,-rpath,{BUILD}/lib"]
    run("cc", *flags, file, *library, "-o", program)
    return program
