"""The sharding example, against whole arrays from randc."""

import hashlib
import sys

import pytest

from support import ROOT, randc, run


def whole(*request):
    return randc(*request, "--seed", 42, "--format", "raw").stdout


@pytest.mark.parametrize("device", [None, "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_model_is_the_same_for_1_2_and_8_shards(device):
    pytest.importorskip("torch" if device else "ml_dtypes")
    weight = ("normal", "stddev=0.03125", "--dtype", "bf16", "--stream-name", "layer-0/weight")
    masks = ("bernoulli", "p=0.9", "--dtype", "bool", "--stream-name", "layer-0/dropout")
    model = whole(*weight, "--count", 4100 * 1024) + whole(*masks, "--count", 3 * 64 * 4100)
    example = ROOT / "client/python/examples/sharded_model.py"
    printed = run(sys.executable, example, *(["--device", device] if device else [])).stdout
    digest = hashlib.sha256(model).hexdigest()
    assert printed.splitlines() == [f"{count} shards: {digest}" for count in (1, 2, 8)]
