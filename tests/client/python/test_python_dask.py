"""randd.dask gives Generator.draw's values, whatever the chunks and workers."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, wait_for

distributed = pytest.importorskip("distributed")
lazy = pytest.importorskip("randd.dask")
dask, cloudpickle = pytest.importorskip("dask"), pytest.importorskip("cloudpickle")
da = pytest.importorskip("dask.array")

RATES = np.geomspace(0.1, 1000, 60).reshape(6, 10)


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
        ("normal", {}, (3, 2, 3, 2, 2, 2, 2, 2, 2, 3), (2, 1, 2, 2, 1, 2, 2, 2, 2, 2)),
        ("normal", {"dtype": "bfloat16"}, (6, 10), (4, 3)),
        ("poisson", {"lambda_": 3, "dtype": np.uint8}, (6, 10), ((2, 0, 4), (3, 7))),
        ("poisson", {"lambda_": RATES}, None, (4, 3)),
        ("poisson", {"lambda_": RATES[:0]}, None, 3),
        ("poisson", {"lambda_": RATES[0].tolist()}, (2, 6, 10), (1, 4, 3)),
        ("poisson", {"lambda_": RATES[:1]}, (1, 10), ((0, 1), (5, 0, 5))),
        ("normal", {"mean": RATES[:, :1], "stddev": RATES[0]}, None, (4, 3)),
        ("normal", {"mean": RATES[:3, :3].reshape(3, *[1] * 8, 3)}, (3, 2, *[1] * 7, 3), 2),
        ("integers", {"low": -3, "high": [2**53 + 1, 2**62 + 1, 7]}, (4, 3), 2),
        ("permutation", {"n": 1000}, None, 77),
        ("permutation", {"n": 10, "inverse": 1}, (7, 9), (3, 4)),
        ("multinomial", {"n": 9, "weights": [1, 2, 3]}, (9, 10), (4, 3)),
        ("weighted-sample", {"weights": [1, 2, 3], "k": 1}, 9, 4),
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


@pytest.mark.parametrize(
    ("engine", "distribution", "params", "size"),
    [
        ("philox", "permutation", {"n": 100}, None),
        ("sobol", "normal", {}, 50),
        ("sobol", "normal", {"dims": 1}, 50),
        ("sobol", "uniform", {"dims": 5, "scramble": False}, (9, 10)),
        ("sobol", "brownian-path", {"times": [1, 2, 3]}, (9, 10)),
    ],
)
def test_goes_on_with_an_epoch_or_a_run_of_points(engine, distribution, params, size):
    generator, eager = (randd.Generator(1, engine=engine) for _ in range(2))
    for each in generator, eager:
        each.draw(distribution, 3, **params)
    for chunks in 4, 7:
        array = lazy.draw(generator, distribution, size, chunks=chunks, **params)
        assert_array_equal(array.compute(), eager.draw(distribution, size, **params), strict=True)
        assert generator.checkpoint() == eager.checkpoint()


def test_sobol_refuses_several_axes_without_dims_and_a_second_run():
    generator = randd.Generator(1, engine="sobol")
    with pytest.raises(randd.RefusedError, match="needs dims"):
        lazy.draw(generator, "normal", (8, 2))
    lazy.draw(generator, "normal", 8)
    with pytest.raises(randd.RefusedError, match="sobol"):
        lazy.draw(generator, "uniform", 8)


def test_successive_arrays_stay_apart_in_one_graph():
    generator = randd.Generator(1)
    first, second = (lazy.draw(generator, "normal", 10, chunks=5) for _ in range(2))
    whole = randd.Generator(1).normal(size=20)
    assert_array_equal((first - second).compute(), whole[:10] - whole[10:])


@pytest.mark.parametrize("chunks", ["auto", (1, 10), (4, 3)])
def test_parameters_may_be_dask_arrays(daemon, chunks):
    generator, eager = randd.Generator(1, server=daemon.address), randd.Generator(1)
    n, p = da.arange(60, chunks=20).reshape(6, 10), da.linspace(0, 1, 10, chunks=7)
    array = lazy.draw(generator, "binomial", chunks=chunks, n=n, p=p)
    assert_array_equal(array.compute(), eager.binomial(n.compute(), p.compute()), strict=True)
    assert generator.checkpoint() == eager.checkpoint()


def test_arrays_are_copied_and_stay_apart_in_one_graph():
    means = np.zeros(10)
    first = lazy.draw(randd.Generator(1), "normal", chunks=5, mean=means)
    means += 4
    second = lazy.draw(randd.Generator(1), "normal", chunks=5, mean=means)
    np.testing.assert_allclose((second - first).compute(), means)


def test_a_chunk_costs_only_itself():
    side = 1 << 20
    rows, columns = np.arange(side)[:, None], da.arange(1, side + 1, chunks=side // 4)
    chunks = ((side - 3, 3), (side - 2, 2))
    array = lazy.draw(randd.Generator(1), "normal", chunks=chunks, mean=rows, stddev=columns)
    scalar = randd.Generator(1)
    scalar.seek(side * side - 1, "normal")
    assert array.blocks[1, 1].compute()[-1, -1] == scalar.normal(side - 1, side)


def test_a_task_holds_only_its_part_of_an_array():
    means = np.arange(1 << 20, dtype=float).reshape(1024, 1024)
    array = lazy.draw(randd.Generator(1), "normal", chunks=128, mean=means)
    (one,) = dask.optimize(array.blocks[3, 5])
    assert len(cloudpickle.dumps(dict(one.dask))) < means.nbytes / 32


def test_a_bad_element_is_named_in_the_callers_array():
    generator, rates = randd.Generator(1), RATES.copy()
    rates[5, 7] = -1
    with pytest.raises(ValueError, match=r"lambda\[5, 7\]=-1"):
        lazy.draw(generator, "poisson", (2, 6, 10), lambda_=rates)
    with pytest.raises(ValueError, match="broadcast"):
        lazy.draw(generator, "poisson", (10, 6), lambda_=da.from_array(rates))
    assert generator.checkpoint() == randd.Generator(1).checkpoint()
    array = lazy.draw(generator, "poisson", (2, 6, 10), chunks=4, lambda_=da.from_array(rates))
    with pytest.raises(ValueError, match=r"lambda\[5, 7\]=-1"):
        array.compute()


def test_a_daemon_without_boxes_leaves_the_chunk_to_the_worker(mock):
    array = lazy.draw(randd.Generator(1, server=mock.address), "normal", (4, 6), chunks=(4, 3))
    with ThreadPoolExecutor(1) as pool:
        chunk = pool.submit(array.blocks[0, 1].compute)
        with closing(mock.accept().welcome(features=[]).socket):
            assert_array_equal(
                chunk.result(PATIENCE), randd.Generator(1).normal(size=(4, 6))[:, 3:]
            )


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
