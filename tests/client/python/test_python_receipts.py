"""Generator.receipt and randd.replay."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import randc

RATES, IDS = np.geomspace(0.1, 1000, 900).reshape(300, 3), np.arange(300)[::-1]


@pytest.mark.parametrize(
    ("distribution", "size", "options"),
    [
        ("normal", 5, {"stddev": 2, "dtype": np.float16}),
        ("dirichlet", 4, {"alpha": [1, 2], "streams": 3}),
        ("poisson", None, {"lambda_": [0, 3, 50], "dtype": np.uint8}),
        ("integers", 2, {"high": [2**62 + 1, 3], "streams": [7]}),
        ("sphere", (6, 10), {"box": np.s_[1:3, 4:], "streams": [7, 3]}),
        ("normal", 3, {"streams": []}),
    ],
)
def test_a_small_receipt_is_enough_here_and_in_randc(daemon, distribution, size, options):
    generator = randd.Generator(1, name="job")
    generator.normal()
    receipt = generator.receipt(distribution, size, **options)
    expected = generator.draw(distribution, size, **options)
    assert_array_equal(randd.replay(receipt, server=daemon.address), expected, strict=True)
    out = np.empty_like(expected)
    assert randd.replay(receipt, out=out) is out and out.tobytes() == expected.tobytes()
    assert randc("replay", receipt, "--format", "raw").stdout == expected.tobytes()


def test_a_replay_asks_for_large_arrays_and_checks_them():
    generator = randd.Generator(1)
    receipt = generator.receipt("poisson", lambda_=RATES, streams=IDS)
    expected = generator.poisson(RATES, streams=IDS)
    assert len(receipt) < 500
    assert_array_equal(randd.replay(receipt, lambda_=RATES, stream_ids=IDS), expected, strict=True)
    with pytest.raises(randd.RefusedError, match="pass it as lambda_="):
        randd.replay(receipt, stream_ids=IDS)
    with pytest.raises(randd.RefusedError, match="pass it as stream_ids="):
        randd.replay(receipt, lambda_=RATES)
    for rates, ids in (RATES[::-1], IDS), (RATES, IDS + 1), (RATES, IDS[1:]):
        with pytest.raises(randd.FailedError) as caught:
            randd.replay(receipt, lambda_=rates, stream_ids=ids)
        assert caught.value.status == "mismatch"
    with pytest.raises(randd.RefusedError, match="lam"):
        randd.replay(receipt, lam=RATES, stream_ids=IDS)
    with pytest.raises(randd.RefusedError, match="no parameter 'streams'.* ids as stream_ids="):
        randd.replay(receipt, lambda_=RATES, streams=IDS)


@pytest.mark.parametrize("size", [(2, 3), (200, 3)])
def test_arrays_broadcast_to_size_and_are_checked_whatever_their_length(size):
    receipt = randd.Generator(1).receipt("normal", size, mean=[1, 2, 3])
    expected = randd.Generator(1).normal([1, 2, 3], size=size)
    assert_array_equal(randd.replay(receipt, size, mean=[1.0, 2.0, 3.0]), expected, strict=True)
    with pytest.raises(randd.FailedError, match="mean has other values"):
        randd.replay(receipt, size, mean=[1, 2, 4])
    with pytest.raises(randd.RefusedError, match="give size"):
        randd.replay(receipt, mean=[1, 2, 3])
    with pytest.raises(randd.RefusedError, match="the receipt has"):
        randd.replay(receipt, 5)


def test_a_damaged_receipt_is_refused():
    with pytest.raises(randd.RefusedError, match="receipt"):
        randd.replay(randd.Generator(1).receipt("normal").replace("seed=1", "seed=2"))
