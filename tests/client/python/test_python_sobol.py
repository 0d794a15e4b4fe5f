"""Generators on the engine sobol."""

import pickle

import numpy as np
import pytest
from scipy import stats

import randd
from randd import RefusedError


def sobol(seed=42, **options):
    return randd.Generator(seed, engine="sobol", **options)


@pytest.mark.parametrize(
    ("method", "arguments", "law"),
    [
        ("random", (), stats.uniform()),
        ("uniform", (-1, 3), stats.uniform(-1, 4)),
        ("standard_normal", (), stats.norm()),
        ("normal", (5, 2), stats.norm(5, 2)),
        ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=np.e)),
        ("standard_exponential", (), stats.expon()),
        ("exponential", (3,), stats.expon(scale=3)),
        ("logistic", (1, 2), stats.logistic(1, 2)),
        ("weibull", (1.5,), stats.weibull_min(1.5)),
    ],
)
def test_unscrambled_methods_give_the_quantiles_of_scipys_points(anywhere, method, arguments, law):
    got = getattr(sobol(server=anywhere), method)(*arguments, size=(4, 16), dims=5, scramble=False)
    points = stats.qmc.Sobol(5, scramble=False).random(64) + 2.0**-53
    assert got.shape == (4, 16, 5)
    np.testing.assert_allclose(got.reshape(64, 5), law.ppf(points), rtol=1e-12, atol=1e-14)


def test_draw_and_methods_give_the_daemons_bytes(daemon):
    with daemon.connect() as wire:
        data = wire.ask("normal", {"dims": 64}, engine="sobol", seed=42, count=10).data
    assert sobol().draw("normal", 10, dims=64).tobytes() == data
    assert sobol().normal(dims=64, out=np.empty((10, 64))).tobytes() == data
    assert b"".join(block.tobytes() for block in sobol().blocks("normal", 10, dims=64)) == data
    replayed = randd.replay(sobol().receipt("normal", 10, dims=64))
    assert replayed.shape == (10, 64) and replayed.tobytes() == data


def test_only_dims_adds_an_axis():
    points = sobol().draw("normal", 8, dims=1)
    assert points.shape == sobol().normal(size=8, dims=1).shape == (8, 1)
    assert randd.replay(sobol().receipt("normal", 8, dims=1)).shape == (8, 1)
    one_at_a_time = sobol(server="local")
    singles = [one_at_a_time.normal() for _ in range(7)] + [one_at_a_time.draw("normal")]
    assert set(map(type, singles)) == {float}
    for got in (
        np.array(singles),
        sobol().draw("normal", 8),
        sobol().normal(size=8),
        sobol().normal(size=8, streams=3)[0],
        next(sobol(server="local").blocks("normal", 8)),
        randd.replay(sobol().receipt("normal", 8)),
    ):
        np.testing.assert_array_equal(got, points[:, 0], strict=True)
    assert sobol().normal(dims=3).shape == (3,)
    assert sobol().brownian_path([1], (2, 3), scramble=False).shape == (2, 3, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: g.normal(size=(100, 3)), "needs dims.*dims=3"),
        (lambda g: g.normal(out=np.empty((100, 3))), "needs dims"),
        (lambda g: g.normal(size=(100, 3), box=np.s_[:, 0]), "needs dims"),
        (lambda g: g.draw("normal", (100, 3)), "needs dims"),
        (lambda g: g.receipt("normal", (100, 3)), "needs dims"),
        (lambda g: next(g.blocks("normal", (100, 3))), "needs dims"),
        (lambda g: g.normal(size=4, dims=0), "dims"),
        (lambda g: g.normal(size=4, dims=10**15), "dims"),
        (lambda g: g.normal(size=4, scramble=2), "scramble"),
        (lambda g: g.normal(size=4, method="polar"), "method"),
        (lambda g: g.normal([1, 2]), "mean"),
        (lambda g: g.brownian_path([1, 2], dims=2), "dims"),
        (lambda g: g.gamma(2, size=(3, 4)), "gamma"),
        (lambda g: g.permutation(5), "permutation"),
    ],
)
def test_a_bad_call_names_its_cause_and_moves_nothing(call, message):
    rng = sobol()
    with pytest.raises(RefusedError, match=message):
        call(rng)
    assert rng.checkpoint() == sobol().checkpoint()


def test_an_array_is_refused_for_being_one_whatever_its_shape():
    with pytest.raises(RefusedError, match="mean must be a number, not an array"):
        sobol().normal([0, 1], 1, size=4, dims=2)


def test_other_engines_take_no_dims():
    with pytest.raises(TypeError, match=r"'dims'.*sobol"):
        randd.Generator(42).normal(size=4, dims=2)


def test_a_generator_goes_on_with_its_run_and_refuses_another():
    rng, whole = sobol(), sobol().random(16, dims=3)
    rng.random(5, dims=3)
    for each in pickle.loads(pickle.dumps(rng)), rng.from_checkpoint(rng.checkpoint()), rng:
        for name, dims in ("normal", 3), ("uniform", 4):
            with pytest.raises(RefusedError, match="sobol"):
                each.draw(name, 4, dims=dims)
        with pytest.raises(RefusedError, match="sobol"):
            each.random()
        np.testing.assert_array_equal(each.random(11, dims=3), whole[5:])
    rng.seek(2)
    np.testing.assert_array_equal(rng.random(dims=3), whole[2])


def test_streams_and_children_are_balanced_replicates():
    rows = sobol().random(256, dims=2, streams=3)
    np.testing.assert_array_equal(rows[2], sobol(stream=2).random(256, dims=2))
    replicates = [*rows, *(child.random(256, dims=2) for child in sobol().spawn(3))]
    assert np.unique(replicates).size == 6 * 256 * 2
    for points in replicates:
        assert (np.histogram2d(*points.T, 16, [[0, 1], [0, 1]])[0] == 1).all()


@pytest.mark.parametrize("engine", ["curand-sobol32", "curand-scrambled-sobol64"])
@pytest.mark.filterwarnings("error")
def test_rows_of_a_curand_sobol_engine_keep_their_values_and_warn(daemon, engine):
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    rows, flat = (randd.Generator(engine=engine, server=daemon.address) for _ in range(2))
    with pytest.warns(UserWarning, match="dims=2") as caught:
        values = rows.random((4, 2))
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(values, flat.random(8).reshape(4, 2), strict=True)
    assert flat.draw("uniform", (4, 2), dims=3).shape == (4, 2, 3)
