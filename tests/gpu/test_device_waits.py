"""These calls wait for the whole device, and hold up every thread's launches meanwhile."""

import re

import pytest

from support import ROOT

WAITS = re.compile(r"\b(cudaFree|cudaDeviceSynchronize|cudaHostUnregister|cudaMemcpy)\((?!NULL)")
FUNCTION = re.compile(r"^\w[\w *]*?(\w+)\(")


@pytest.mark.repository
def test_only_a_stop_or_unpinning_waits_for_the_device():
    found = set()
    for file in [*(ROOT / "gpu").glob("*.c*"), *(ROOT / "daemon").rglob("*.c*")]:
        function = None
        for line in file.read_text().splitlines():
            function = start[1] if (start := FUNCTION.match(line)) else function
            found |= {(function, call) for call in WAITS.findall(line)}
    assert found == {
        ("rd_launcher_close", "cudaFree"),
        ("close_backend", "cudaFree"),
        ("release", "cudaFree"),
        ("rd_cuda_unpin", "cudaHostUnregister"),  # CUDA has no other way
    }
