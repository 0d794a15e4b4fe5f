"""SciPy, pandas, scikit-learn and Numba, with a generator of ours in the place of NumPy's."""

import itertools
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import ROOT, run

stats = pytest.importorskip("scipy.stats")


@pytest.fixture(params=[randd.default_rng, randd.Generator])
def make(request):
    return request.param


def repeatable(make, use):
    """What use gives, after checking that it depends on the seed alone and moves the generator."""
    rng = make(42)
    first, second = np.asarray(use(rng)), np.asarray(use(rng))
    assert_array_equal(use(make(42)), first)
    assert not np.array_equal(first, second) and not np.array_equal(first, use(make(43)))
    return first


def assert_follows(values, law):
    assert stats.kstest(np.ravel(values), law.cdf).pvalue > 1e-6


def test_rvs_gives_our_values(make):
    assert_array_equal(stats.norm.rvs(size=9, random_state=make(42)), make(42).standard_normal(9))
    got = stats.poisson.rvs([1, 50], size=(4, 2), random_state=make(42))
    assert_array_equal(got, make(42).draw("poisson", (4, 2), lambda_=[1, 50]))


@pytest.mark.parametrize(
    "law",
    [
        stats.gamma(0.7, scale=2),
        stats.beta(2, 5),
        stats.t(4),
        stats.ncx2(3, 2),
        stats.truncnorm(-1, 3),
        stats.skewnorm(4),
        stats.geninvgauss(0.5, 1.5),
        stats.vonmises(2),
    ],
    ids=lambda law: law.dist.name,
)
def test_rvs_follows_its_law(make, law):
    assert_follows(repeatable(make, lambda rng: law.rvs(2000, random_state=rng)), law)


def test_every_distribution_of_scipy_takes_it():
    examples = pytest.importorskip("scipy.stats._distr_params")
    slow = {
        "studentized_range",
        "kstwo",
        "ksone",
        "gausshyper",
        "dpareto_lognorm",
        "rel_breitwigner",
    }
    for name, shapes in examples.distcont + examples.distdiscrete:
        if isinstance(name, str) and name not in slow:
            law = getattr(stats, name)(*shapes)
            for size in None, (1, 2):
                ours = law.rvs(size, random_state=randd.default_rng(1))
                theirs = law.rvs(size, random_state=np.random.default_rng(1))
                assert type(ours) is type(theirs) and np.shape(ours) == np.shape(theirs), name


def test_a_multivariate_law_of_scipy(make):
    wishart = stats.wishart(5, [[2, 1], [1, 3]])
    matrices = repeatable(make, lambda rng: wishart.rvs(2000, random_state=rng))
    assert_follows(matrices[:, 1, 1], stats.chi2(5, scale=3))


@pytest.mark.parametrize("engine", ["Sobol", "Halton", "LatinHypercube"])
def test_qmc_scrambles_with_it(engine):
    def points(rng):
        return getattr(stats.qmc, engine)(2, seed=rng).random(256)

    assert stats.qmc.discrepancy(repeatable(randd.default_rng, points)) < 1e-3
    assert (np.sort(points(randd.Generator(42))[:, 0] * 256).astype(int) == range(256)).all()


def test_bootstrap_finds_the_error_of_a_mean(make):
    data = np.linspace(0, 1, 200)

    def means(rng):
        result = stats.bootstrap([data], np.mean, n_resamples=2000, random_state=rng)
        return result.bootstrap_distribution

    assert_follows(repeatable(make, means), stats.norm(0.5, data.std() / np.sqrt(200)))


def test_unuran_takes_words_and_follows_its_law(make):
    from scipy.stats.sampling import TransformedDensityRejection

    class Bell:
        def pdf(self, x):
            return np.exp(-x * x / 2)

        def dpdf(self, x):
            return -x * self.pdf(x)

    def values(rng):
        return TransformedDensityRejection(Bell(), random_state=rng).rvs(5000)

    assert_follows(repeatable(make, values), stats.norm)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("weights", [None, "weight"])
def test_pandas_samples_rows_by_choice(make, replace, weights):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"weight": np.arange(1024) % 2 * 1.0})
    rows = repeatable(make, lambda rng: frame.sample(50, None, replace, weights, rng).index)
    p = None if weights is None else frame.weight / 512
    assert_array_equal(rows, make(42).choice(1024, 50, replace, p))


def test_pandas_samples_millions_of_rows_by_weight():
    pandas = pytest.importorskip("pandas")
    weights = pandas.Series(np.arange(5_000_000) % 3, dtype=float)
    sample = weights.sample(10_000, weights=weights, random_state=randd.default_rng(42))
    assert sample.index.is_unique and sample.min() == 1
    assert stats.binomtest(int((sample == 2).sum()), 10_000, 2 / 3).pvalue > 1e-6
    assert_follows(sample.index, stats.uniform(0, len(weights)))


def test_scikit_learn_takes_a_random_state_on_the_bit_generator(make):
    pytest.importorskip("sklearn")
    from sklearn.datasets import make_blobs
    from sklearn.model_selection import train_test_split

    def blob(rng):
        legacy = np.random.RandomState(rng.bit_generator)
        return make_blobs(2000, centers=[[3, 3]], cluster_std=2, random_state=legacy)[0]

    def split(rng):
        legacy = np.random.RandomState(rng.bit_generator)
        return np.concatenate(train_test_split(np.arange(100), random_state=legacy))

    assert_follows(repeatable(make, blob), stats.norm(3, 2))
    assert sorted(repeatable(make, split)) == list(range(100))


@pytest.fixture(scope="module")
def compiled():
    """Gives n words, and then n normals by Numba's own algorithm."""
    numba = pytest.importorskip("numba")

    @numba.njit
    def draw(rng, n):
        words = rng.integers(0, 2**64 - 1, n, np.uint64, True)
        return words, rng.standard_normal(n)

    return draw


def test_numba_follows_its_law(make, compiled):
    assert_follows(repeatable(make, lambda rng: compiled(rng, 5000)[1]), stats.norm)


def test_numba_and_the_methods_share_no_words(make, compiled):
    stream = randd.Generator(42).bits(100_000, dtype=np.uint32).tolist()
    places = {low | high << 32: at for at, (low, high) in enumerate(itertools.pairwise(stream))}
    rng, taken = make(42), []
    for count in 1, 3, 100, 1001:
        taken += compiled(rng, count)[0].tolist()
        taken += rng.bits(count, dtype=np.uint64).tolist()
        taken += np.frombuffer(rng.bytes(8 * count), "<u8").tolist()
        rng = type(rng).from_checkpoint(rng.checkpoint())
    assert (np.diff([places[word] for word in taken]) >= 2).all()


NUMBA_WITHOUT_WORDS = """
import os, numba, pytest, randd
draw = numba.njit(lambda rng: rng.random())
sobol, words = randd.Generator(1, engine="sobol"), randd.default_rng(1)
for _ in range(2):
    with pytest.raises(numba.TypingError, match="sobol gives no single words"):
        draw(sobol)
    print(draw(words), flush=True)
if os.fork() == 0:
    with pytest.raises(numba.TypingError, match="fork"):
        draw(words)
    os._exit(0)
assert os.wait()[1] == 0
"""


def test_numba_is_refused_a_generator_that_gives_no_words(tmp_path):
    pytest.importorskip("numba")
    project = pytest.importorskip("tomllib").loads((ROOT / "pyproject.toml").read_text())["project"]
    # The build's package is not installed, so this stands for what pip would write.
    (installed := tmp_path / "hook-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: hook\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        f"[numba_extensions]\ninit = {project['entry-points']['numba_extensions']['init']}\n"
    )
    printed = run(sys.executable, "-c", NUMBA_WITHOUT_WORDS, cwd=tmp_path).stdout
    words = randd.Generator(1).bits(2, dtype=np.uint64)
    assert [float(line) for line in printed.split()] == ((words >> 11) * 2.0**-53).tolist()


def test_dasks_own_generator_draws_each_chunk_from_a_child():
    array = pytest.importorskip("dask.array")
    lazy = array.random.default_rng(randd.default_rng(1)).normal(size=9, chunks=3)
    children = [randd.default_rng(each) for each in np.random.SeedSequence(1).spawn(3)]
    assert lazy.compute().tolist() == [x for child in children for x in child.normal(size=3)]
