"""Release 1.0.0, built from git history, beside today's build.

Each mix of old and new parts must give what the old parts give among themselves.
"""

import functools
import sys
from itertools import product
from pathlib import Path

import pytest

from compatibility import release
from compatibility.oracle import record
from support import BUILD, Daemon, program, run
from support.python_client import PYTHON_PATH

pytestmark = [pytest.mark.slow, pytest.mark.repository, pytest.mark.timeout(1800)]

OLD, NEW = "old", "new"
# A program, its librandd and its server. A new program may need the new library.
MIXES = [
    *((OLD, library, server) for library, server in product((OLD, NEW), (OLD, NEW, "local"))),
    (NEW, NEW, OLD),
]
MIXES.remove((OLD, OLD, OLD))
each_mix = pytest.mark.parametrize("mix", MIXES, ids="{0[0]}-on-{0[1]}-with-{0[2]}".format)


class Parts:
    def __init__(self, source, old_daemon, new_daemon):
        self.packages = {OLD: source / "client/python", NEW: PYTHON_PATH}
        self.builds = {OLD: source / "build", NEW: BUILD}
        self.servers = {OLD: old_daemon.address, NEW: new_daemon.address, "local": "local"}

    def environment(self, mix):
        own, library, server = mix
        return {
            "LD_LIBRARY_PATH": self.builds[library] / "lib",
            "RANDD_LIBRARY": self.builds[library] / "lib/librandd.so.1",
            "RANDD_SERVER": self.servers[server],
            "PYTHONPATH": self.packages[own],
        }

    def run(self, mix, name, *arguments, **options):
        command = self.builds[mix[0]] / "bin" / name
        return run(command, *arguments, env=self.environment(mix), text=False, **options)


@pytest.fixture(scope="module")
def parts(daemon):
    source = release.built(release.RELEASE_1_0_0)
    with Daemon(binary=str(source / "build/bin/randd")) as old_daemon:
        yield Parts(source, old_daemon, daemon)


@pytest.mark.parametrize("library", [OLD, NEW])
@pytest.mark.parametrize("own", [OLD, NEW])
def test_a_mix_loads_the_library_that_it_names(parts, own, library):
    env = parts.environment((own, library, "local"))
    loaded = run("ldd", parts.builds[own] / "bin/randc", env=env).stdout
    assert f"librandd.so.1 => {env['RANDD_LIBRARY']} " in loaded


COMMANDS = [
    "normal mean=5 stddev=2 --seed 42 --count 3",
    "gamma shape=0.3 --seed 1 --count 3e6 --format raw",
    "poisson lambda=40 --seed 2 --streams 5 --offset 7 --origin 3 --count 1e5 --format npy",
    "sphere dims=5 --dtype f32 --seed 3 --stream-name job --count 999 --format csv",
    "categorical weights=1,0,3 --engine mrg32k3a --seed 4 --count 70",
    "multivariate-normal mean=1,2 cov=2,1,1,3 --engine xorwow --seed 5 --count 70",
    "integers low=-5 high=4611686018427387905 --seed 6 --count 70",
    "normal stddev=-1 --seed 1",
    "guassian",
]


@each_mix
def test_randc(parts, mix, tmp_path):
    def outcome(mix, command):
        done = parts.run(mix, "randc", *command.split(), status=None)
        return done.returncode, done.stdout

    shared_memory = [f"{COMMANDS[1]} --transport shm"] * (mix[2] != "local")
    for command in COMMANDS + shared_memory:
        assert outcome(mix, command) == outcome((OLD, OLD, OLD), command), command
    for command in "info", "list", "list gamma", "selftest":
        assert outcome(mix, command)[0] == 0, command
    values, receipt = tmp_path / "values.raw", tmp_path / "receipt"
    drawn = ["beta", "a=2", "b=0.5", "--count", "999", "--output", values, "--receipt", receipt]
    for writer, reader in ((OLD, OLD, OLD), mix), (mix, (OLD, OLD, OLD)):
        parts.run(writer, "randc", *drawn)
        replayed = parts.run(reader, "randc", "replay", f"@{receipt}", "--format", "raw")
        assert replayed.stdout == values.read_bytes()


@each_mix
def test_examples(parts, mix):
    examples = [path.name for path in (parts.builds[OLD] / "bin").glob("example-*")]
    assert len(examples) == 5
    for name in examples:
        # The event loop's lines come in any order.
        printed, wanted = (parts.run(each, name).stdout.splitlines() for each in (mix, [OLD] * 3))
        assert sorted(printed) == sorted(wanted) != [], name


@each_mix
def test_python_package(parts, mix, tmp_path):
    def printed(mix):
        script = Path(__file__).with_name("released_user.py")
        arguments = [parts.servers[mix[2]], tmp_path / "pickle"]
        return run(sys.executable, script, *arguments, env=parts.environment(mix)).stdout

    wanted = printed((OLD, OLD, OLD))
    assert printed(mix) == wanted and "refused invalid" in wanted


@pytest.mark.parametrize(
    ("command", "lacked"),
    [
        ("poisson lambda=[1,5,9]", "feature 'arrays'"),
        ("normal --stream-ids 7,3 --count 2", "feature 'stream-ids'"),
        ("normal --shape 4,5 --box 1:2,0:3", "feature 'boxes'"),
        ("normal --dtype f16 --count 2", "feature 'narrow-dtypes'"),
        ("permutation n=10", "distribution 'permutation'"),
        ("normal dims=3 --engine sobol", "engine 'sobol'"),
    ],
)
def test_the_old_daemon_is_passed_over_for_what_it_lacks(parts, command, lacked):
    def outcome(*servers):
        listed = ",".join(parts.servers[each] for each in servers)
        arguments = [*command.split(), "--seed=1", "--transport=socket", "--server", listed]
        return parts.run((NEW, NEW, OLD), "randc", *arguments, status=None)

    assert f"lacks the {lacked}".encode() in outcome(OLD).stderr
    assert outcome(OLD, NEW).stdout == outcome(OLD, "local").stdout == outcome(NEW).stdout != b""


@pytest.mark.parametrize(
    "command", ["permutation n=9 --count 9", "multinomial n=9 weights=1,2,3 --count 4 --dtype i32"]
)
def test_the_old_client_draws_what_only_the_new_daemon_has(parts, command):
    def drawn(mix):
        return parts.run(mix, "randc", *command.split(), "--seed=1", "--format", "npy").stdout

    assert drawn((OLD, OLD, NEW)) == drawn((NEW, NEW, "local"))


def replay_on(build, server="local"):
    """Arguments for the oracle."""
    return {"command": [program("replay-calls"), server], "env": {"LD_LIBRARY_PATH": build / "lib"}}


def test_oracle_from_the_old_daemon(parts):
    record.assert_matches(groups=record.released_groups(), **replay_on(BUILD, parts.servers[OLD]))


def test_the_old_library_fails_the_oracle_in_just_the_corrected_series(parts):
    groups, rows = record.released_groups(), record.recorded()
    ask = functools.partial(record.digests, **replay_on(parts.builds[OLD], parts.servers[NEW]))
    for group, found, right in zip(groups, ask(groups=groups), ask(groups=groups, stand_ins=True)):
        assert record.difference(group, right, rows[group.name]) is None, group.name
        assert {a != b for a, b in zip(found, right)} == {"corrected" in group.name}, group.name


# A file in core/, an expression that sets up a constant, and a group that must see one ulp of it.
MUTANTS = [
    ("math/gamma.h", "1 / rd_sqrt(9 * g.d)", "gamma f64 philox"),
    ("math/gamma.h", "rd_select(g.d < 0x1p40, 3 * g.d, 0)", "f f64 edges-U0-passes"),
    ("distributions/von_mises.h", "2 * kappa", "von-mises f64 edges-U2"),
    ("distributions/truncated_normal.h", "beyond * beyond", "truncated-normal f64 edges-U2"),
    ("distributions/multivariate_normal.h", "rd_sqrt(variance)", "multivariate-normal f64 philox"),
    ("distributions/common/inversion.h", "1 / (1 + inversion.above[0])", "poisson i64 edges-J0"),
    ("distributions/common/hat.h", "1 / tail.fall", "negative-binomial i64 philox"),
    ("distributions/common/hat.h", "rd_fma(inward, tail.fall, height)", "binomial i64 edges-U2"),
    ("distributions/poisson.h", "1 / mean", "poisson i64 edges-U2"),
    ("distributions/geometric.h", "1 / rd_log1p(-p)", "geometric i64 edges-J0"),
    ("distributions/negative_binomial.h", "1 / (1 - n)", "negative-binomial i64 philox"),
    ("distributions/categorical.h", "relative_total(weights, largest)", "categorical i64 edges-J0"),
]


@pytest.fixture(scope="module")
def copy_to_mutate(tmp_path_factory):
    source = tmp_path_factory.mktemp("mutant") / "source"
    release.unpack(release.RELEASE_1_0_0, source)
    return source


@pytest.mark.parametrize(("file", "expression", "group"), MUTANTS)
def test_one_ulp_of_a_constant_fails_the_oracle(copy_to_mutate, file, expression, group):
    path = copy_to_mutate / "core" / file
    text = path.read_text()
    nudged = f"rd_from_bits(rd_bits({expression}) + (({expression}) != 0))"
    before, found, after = text.partition(expression)
    assert found
    path.write_text(before + nudged + after)
    try:
        build = release.compile_in(copy_to_mutate, "randd_client")
    finally:
        path.write_text(text)
    chosen = [each for each in record.all_groups() if each.name in (group, "normal f64 philox")]
    differences = record.differences(groups=chosen, **replay_on(build))
    assert list(differences) == [group]
    print(differences[group])
