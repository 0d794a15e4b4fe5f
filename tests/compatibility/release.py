"""Builds a released commit from git history."""

import fcntl
from pathlib import Path

from support import BUILD, ROOT, run

RELEASE_1_0_0 = "15f3c71"


def unpack(commit: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    archive = run("git", "-C", ROOT, "archive", commit, text=False).stdout
    run("tar", "-x", "-C", folder, input=archive, text=False)


def compile_in(source: Path, *targets: str) -> Path:
    """Gives the build's folder. It has no CUDA: the bytes are the same."""
    build = source / "build"
    options = ["-G", "Ninja", "-DRANDD_CUDA=OFF", "-DRANDD_TESTS=OFF"]
    run("cmake", "-S", source, "-B", build, *options, timeout=300)
    run("cmake", "--build", build, "--target", *(targets or ["all"]), timeout=1500)
    return build


def built(commit: str) -> Path:
    """Gives the source's folder, which is kept for the next time. Its build is in build/."""
    source = BUILD / "releases" / commit
    # Each of pytest's workers asks for it.
    with open(BUILD / "releases.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not source.exists():
            unpack(commit, source)
        compile_in(source)
    return source
