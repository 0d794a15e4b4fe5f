"""The hashes that were recorded with 1.0.0 itself, of long requests with plain parameters."""

import pytest

from compatibility import golden


def served_hashes(daemon):
    with daemon.connect() as wire:
        return {entry: golden.drawn_hash(wire.draw, entry) for entry in golden.recorded()}


def test_cpu_daemon(start_daemon):
    assert golden.changed(served_hashes(start_daemon("--backend", "cpu"))) == []


@pytest.mark.gpu
def test_gpu_daemon(gpu_daemon):
    assert golden.changed(served_hashes(gpu_daemon)) == []
