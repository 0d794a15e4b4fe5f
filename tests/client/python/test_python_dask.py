"""randd.dask gives Generator.draw's values, whatever the chunks and workers."""

import os
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, wait_for

distributed = pytest.importorskip("distributed")
lazy = pytest.importorskip("randd.dask")


@pytest.mark.parametrize(
    ("distribution", "params", "size", "chunks"),
    [
        ("normal", {}, 1001, 77),
        ("normal", {"dtype": np.float32}, (7, 11, 5), (3, 4, 2)),
        ("poisson", {"lambda_": 30}, (5, 100_000), (5, 33_333)),
        ("bits", {}, (1_500_000, 3), (-1, 2)),
        ("dirichlet", {"alpha": [1, 2, 3]}, (9, 10), (4, 3)),
        ("sphere", {"dims": 2}, 100, "auto"),
        ("uniform", {}, (0, 4), 2),
        ("uniform", {}, (), "auto"),
    ],
)
def test_equals_the_eager_draw_and_moves_alike(distribution, params, size, chunks):
    generator, eager = randd.Generator(1, name="x"), randd.Generator(1, name="x")
    assert generator.normal() == eager.normal()
    array = lazy.draw(generator, distribution, size, chunks=chunks, **params)
    expected = eager.draw(distribution, size, **params)
    assert (array.shape, array.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(array.compute(), expected, strict=True)
    assert generator.checkpoint() == eager.checkpoint()


def test_successive_arrays_stay_apart_in_one_graph():
    generator = randd.Generator(1)
    first, second = (lazy.draw(generator, "normal", 10, chunks=5) for _ in range(2))
    whole = randd.Generator(1).normal(size=20)
    assert_array_equal((first - second).compute(), whole[:10] - whole[10:])


def test_refusals_come_at_once():
    generator = randd.Generator(1)
    with pytest.raises(ValueError, match="stddev"):
        lazy.draw(generator, "normal", 10, stddev=-1)
    with pytest.raises(ValueError, match="hunks"):
        lazy.draw(generator, "normal", 10, chunks=((3, 3),))
    assert generator.checkpoint() == randd.Generator(1).checkpoint()
    with pytest.raises(ValueError, match="depend on the server"):
        lazy.draw(randd.Generator(1, engine="curand-xorwow"), "normal", 10)


def test_cluster_gives_one_array_for_three_chunkings_and_after_losing_a_worker(daemon):
    size, expected = (300, 400), randd.Generator(7).gamma(2.5, size=(300, 400))

    def array(chunks):
        generator = randd.Generator(7, server=daemon.address)
        return lazy.draw(generator, "gamma", size, chunks=chunks, shape=2.5)

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster, timeout=PATIENCE) as client:
        for chunks in [(300, 400), (7, 400), (101, 33)]:
            assert_array_equal(array(chunks).compute(), expected)

        held = array((50, 100)).persist()
        distributed.wait(held)
        victim = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
        os.kill(client.run(os.getpid, workers=[victim])[victim], signal.SIGKILL)
        wait_for(lambda: victim not in client.nthreads(), "the scheduler to miss the worker")
        assert_array_equal(held.compute(), expected)
