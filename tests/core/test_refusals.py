"""A refusal gives the one rule that was broken, and a wrong name the nearest right one."""

import re

import pytest

from support import ROOT, randc


@pytest.fixture(params=["local", "daemon"])
def server(request):
    return "local" if request.param == "local" else request.getfixturevalue("daemon").address


def refusal(command, server="local"):
    return randc(*command.split(), "--server", server, status=2).stderr.strip()


MRG, I32, F32 = " --engine mrg32k3a", " --dtype i32", " --dtype f32"
RARE = "must be 0 or at least 2^-32"
RULES = {
    "normal stddev=-1": "stddev=-1 is out of range; its range is: 0 to 1e306",
    "normal stddev=1e37" + F32: "stddev=1e37 is out of range for f32; its range is: 0 to 1e36",
    "poisson": "lambda is required; its range is: 0 to 1e15",
    "poisson lambda=1e-12" + MRG: f"lambda=1e-12 is out of range: with mrg32k3a, it {RARE}",
    "binomial n=5 p=2": "p=2 is out of range; its range is: 0 to 1",
    "binomial n=1e10 p=0.5" + I32: "in i32, n must be below 2^31 or n p at most 2.14e9",
    "negative-binomial n=1e15 p=0.1": "p=0.1 is out of range: mean + 30 standard deviations + "
    "50 / p must be at most 1e15",
    "negative-binomial n=1e-20 p=0.1" + MRG: f"with mrg32k3a, -n log(p) {RARE}",
    "hypergeometric ngood=3 nbad=4 nsample=8": "it must be at most ngood + nbad",
    "zipf a=1": "a=1 is out of range; its range is: 1.0000000000000002 to 1e300",
    "zipf a=2 --dtype u8": "and u8 ends at 255; use a wider dtype",
    "gamma shape=1e300 scale=1e9": "is out of range: shape * scale must be at most 1e306",
    "lognormal mean=80 stddev=2" + F32: "in f32, |mean| + 6.77 stddev must be at most 87",
    "integers low=5 high=5": "high=5 is out of range: it must be above low",
    "integers low=-1 high=5 --dtype u64": "in u64, low must not be negative",
    "integers high=1e10" + MRG: "with mrg32k3a, high - low must be at most 2^32",
    "uniform low=1 high=1": "high=1 is out of range: it must be above low, unless closed=1",
    "triangular low=0 mode=3 high=2": "mode=3 is out of range: it must lie from low to high",
    "truncated-normal low=2 high=1": "high=1 is out of range: it must not be below low",
    "truncated-normal low=0.1 high=0.1000000001" + F32: "the dtype has no number from low to high",
    "categorical weights=0,0,0": "(length 3) is out of range: the weights must not all be 0",
    "categorical weights=1,2,1e-20" + MRG: "weights[2]=1e-20 is out of range: with mrg32k3a, its "
    f"share of the sum {RARE}",
    "dirichlet alpha=1,2,1e-305": "[2]=1e-305 is out of range: it must be 0 or at least 1e-300",
    "poisson lambda=3,5,-1": "lambda[2]=-1 is out of range; its range is: 0 to 1e15",
    "uniform low=0,2,0": "high=1 with low[1]=2 is out of range: it must not be below low",
    "integers high=257 --dtype u8": "values can reach 256, and u8 ends at 255; use a wider dtype",
    "uniform low=1.001 high=1.002 --dtype bf16": "no number from low to high; use a wider dtype",
    "multivariate-normal mean=0,0,0 cov=1,2,2,1": "its length must be the square of that of mean",
    "multivariate-normal mean=1,2 cov=1,0,nan,1": "cov[1][0]=nan is out of range; its range is: "
    "1 to 1048576 numbers, each -1e308 to 1e308",
    "multivariate-normal mean=1,2 cov=1,2,2,1": "cov[1][0]=2 is out of range: the matrix must be "
    "positive semi-definite, and the other elements rule this one out",
}


@pytest.mark.parametrize("command", RULES)
def test_the_message_ends_with_the_broken_rule(server, command):
    assert refusal(command, server).endswith(RULES[command])


@pytest.mark.parametrize(
    "command",
    [
        "integers low=5 high=5",
        "integers high=0 --dtype u32",
        "integers low=9 high=-3 --dtype i32 --engine mrg32k3a --streams 2",
        "uniform low=5 high=5",
    ],
)
def test_an_empty_range_serves_a_count_of_0_and_no_other(server, command):
    assert randc(*command.split(), "--count", 0, "--server", server).stdout == ""
    for count in "1", "endless":
        assert "high=" in refusal(f"{command.removesuffix(' --streams 2')} --count {count}", server)


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("guassian", "normal"),
        ("Normal", "normal"),
        ("log-normal", "lognormal"),
        ("poison", "poisson"),
        ("expo", "exponential"),
        ("chisquare", "chi-square"),
        ("multivariate_normal", "multivariate-normal"),
        ("randint", "integers"),
        ("normal sigma=2", "stddev"),
        ("normal mu=2", "mean"),
        ("normal stdev=2", "stddev"),
        ("poisson lam=2", "lambda"),
        ("uniform max=2", "high"),
        ("normal method=boxmuller", "box-muller"),
        ("normal --cuont 3", "--count"),
        ("normal --size=3", "--count"),
        ("normal --out x.npy", "--output"),
        ("list gama", "gamma"),
        ("lsit gamma", "list"),
        ("self-test", "selftest"),
        ("normal --dtype float32", "f32"),
        ("normal --seed 1 --engine phillox", "philox"),
        ("normal --seed 1 --engine xorwoww --stream-name job", "xorwow"),
    ],
)
def test_the_nearest_name_comes_first(server, command, meant):
    assert refusal(command, server).split("; ")[1].startswith(f"did you mean {meant}? ")


@pytest.mark.parametrize(
    "command", ["zipf", "x" * 300, "exponential rate=2", "normal variance=4", "bits --dtype f32"]
)
def test_no_name_is_offered_that_means_something_else(command):
    assert "did you mean" not in refusal(command)


def test_an_unknown_distribution_s_message_lists_them_all(server):
    listed = refusal("x" * 64, server).rpartition("there are: ")[2].split(", ")
    lines = re.findall(r"^RD_DISTRIBUTION\((\w+)", (ROOT / "core/catalogue.def").read_text(), re.M)
    assert listed == [name.replace("_", "-") for name in lines]
