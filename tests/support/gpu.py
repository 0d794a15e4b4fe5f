"""Whether the GPU tests can run."""

import functools
import subprocess
import sys

from .build import CUDA

# The driver is asked, not the daemon: a daemon that fails to find a GPU must fail the tests.
# It is asked in another process, because CUDA does not survive the tests' forks.
_PROBE = "import ctypes; raise SystemExit(ctypes.CDLL('libcuda.so.1').cuInit(0) != 0)"


@functools.cache
def missing_gpu() -> str:
    """The reason why GPU tests cannot run, if there is one."""
    if subprocess.run([sys.executable, "-c", _PROBE], capture_output=True).returncode != 0:
        return "no GPU: no NVIDIA driver answers"
    return "" if CUDA else "no GPU: this build has no CUDA"
