"""A cursor on a curand-* engine gives what the same series of calls gives on one generator."""

import os
import random
import subprocess
from contextlib import ExitStack

import pytest
from curand_checks import PARAMETERS, assert_same

from client import mock_server
from support import PATIENCE, pb, program
from support.curand import CALLS, PSEUDO, SOBOL, Call

GPU, ONCE, SLOW = pytest.mark.gpu, pytest.mark.repository, pytest.mark.slow
IN_PAIRS = ("curand-default", "curand-xorwow", "curand-mrg32k3a")
# cuRAND changes its method at 64 and at 2000.
RATES = [0.5, 20.0, 64.0, 1999.9999, 2000.0, 400000.0]


class RefusedError(Exception):
    pass


class Cursor:
    """Runs cursor_driver.c."""

    def __init__(self, address, engine, seed):
        self.process = subprocess.Popen(
            [program("test-cursor-driver"), engine, str(seed)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "RANDD_SERVER": address},
        )

    def send(self, command, call=None):
        words = (
            [*call[:3], *(f"{key}={value}" for key, value in call.params.items())] if call else []
        )
        self.process.stdin.write(" ".join(map(str, [command, *words])).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        """None at the end of a read."""
        status, size = self.process.stdout.readline().decode().split()
        data = self.process.stdout.read(int(size))
        if status not in ("ok", "end"):
            raise RefusedError(f"{status}: {data.decode()}")
        return data if status == "ok" else None

    def ask(self, command, call=None):
        self.send(command, call)
        return self.receive()

    def check(self, calls, expected):
        for i, (call, values) in enumerate(zip(calls, expected, strict=True)):
            assert_same(self.ask("draw", call), values, calls[max(0, i - 3) : i + 1])

    def close(self):
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        assert self.process.returncode == 0


@pytest.fixture
def open_cursor():
    with ExitStack() as cursors:

        def start(daemon, engine, seed=0):
            cursor = Cursor(daemon.address, engine, seed)
            cursors.callback(cursor.close)
            return cursor

        yield start


@pytest.fixture
def own_daemon(start_daemon, backend, curand):
    return lambda *flags: start_daemon("--backend", backend, *flags)


def plain(distribution, dtype, count, **params):
    return Call(distribution, dtype, count, {**PARAMETERS[distribution], **params})


def random_series(chance, engine, length, longest, ordering="default"):
    """It begins with uniforms, since a first run of Poisson counts has a rule of its own."""
    wrong_bits = ("bits", "u32" if engine.endswith("sobol64") else "u64")
    kinds = [kind for kind in CALLS if kind != wrong_bits]
    kind, dims = ("uniform", "f32"), 3
    for _ in range(length):
        params = {} if ordering == "default" else {"ordering": ordering}
        count = chance.randrange(1, chance.choice([4, 4, 600, 600, longest]))
        if "normal" in kind[0]:
            params |= {"mean": chance.choice([0.0, 3.0]), "stddev": chance.choice([1.0, 0.5])}
            count += count % 2 if engine in IN_PAIRS else 0
        if kind[0] == "poisson":
            params["lambda"] = chance.choice(RATES)
        if engine in SOBOL:
            params["dims"] = dims = chance.choice([dims, dims, dims, 1, 2, 40])
        yield Call(*kind, count, params)
        kind = chance.choice([kind, *kinds]) if chance.random() < 0.8 else kind


def series_cases():
    for engine in [*PSEUDO, *SOBOL]:
        for ordering in ["default", "legacy"] if engine in PSEUDO else ["default"]:
            # Some host generators take seconds to set up, and only MRG32k3a's orderings differ.
            is_usual = (ordering == "legacy") == (engine == "curand-mrg32k3a")
            is_quick = is_usual and engine not in ("curand-mt19937", "curand-default")
            yield pytest.param("cpu", engine, ordering, marks=ONCE if is_quick else SLOW)
            yield pytest.param("gpu", engine, ordering, marks=GPU)


@pytest.mark.parametrize(
    ("backend", "engine", "ordering"), list(series_cases()), indirect=["backend"]
)
def test_random_series_and_its_checkpoints(server, curand, open_cursor, engine, ordering):
    chance = random.Random(engine + ordering)
    seed = chance.getrandbits(64) if engine in PSEUDO else 0
    longest = 3000 if engine in SOBOL else 2_500_000 if curand.on_gpu else 100_000
    calls = list(random_series(chance, engine, 120, longest, ordering))
    expected = curand.series(calls, engine, seed)
    cursor, checkpoints = open_cursor(server, engine, seed), {}
    for start in range(0, 120, 30):
        checkpoints[start] = cursor.ask("checkpoint").decode()
        cursor.check(calls[start : start + 30], expected[start : start + 30])
    # The daemon's generator is past these, so it must make the calls again.
    for start in (90, 30):
        cursor.ask(f"restore {checkpoints[start]}")
        cursor.check(calls[start : start + 30], expected[start : start + 30])


def test_a_long_series_is_neither_sent_nor_made_again(own_daemon, curand, open_cursor):
    daemon = own_daemon("--curand-seek-limit", 0)
    chance, calls = random.Random(1), []
    for step in range(400):
        count = 2 * chance.randrange(1, 50)
        calls += [
            plain("uniform", "f32", count + step % 2),
            plain("normal", "f64", count, mean=step),
        ]
        calls += [plain("poisson", "i32", 3, **{"lambda": 1 + step * rate}) for rate in (0.1, 9)]
    expected = curand.series(calls, "curand-xorwow", 5)
    cursor = open_cursor(daemon, "curand-xorwow", 5)
    cursor.check(calls[:-1], expected[:-1])

    before = cursor.ask("checkpoint")
    daemon.kill()
    daemon.start()
    with pytest.raises(RefusedError, match=r"limit: .*no longer has the generator.*seek-limit"):
        cursor.ask("draw", calls[-1])
    assert cursor.ask("checkpoint") == before
    resumed = open_cursor(own_daemon(), "philox")
    resumed.ask(f"restore {before.decode()}")
    resumed.check(calls[-1:], expected[-1:])


def test_a_loop_has_a_short_checkpoint_and_outlives_its_daemon(own_daemon, curand, open_cursor):
    daemon = own_daemon("--block-size", "64K")
    calls = [plain("uniform", "f32", 1001), plain("normal", "f64", 500)] * 200
    calls += [plain("lognormal", "f64", 4_000_000), plain("bits", "u32", 5000)]
    expected = curand.series(calls, "curand-xorwow", 6)
    cursor = open_cursor(daemon, "curand-xorwow", 6)
    cursor.check(calls[:-2], expected[:-2])
    assert b":history=uf1001,nd500,r2x198,uf1001,nd500:" in cursor.ask("checkpoint")

    first_block = cursor.ask("read", calls[-2])
    daemon.kill()
    daemon.start()
    cursor.send("")
    assert_same(first_block + b"".join(iter(cursor.receive, None)), expected[-2], "the read")
    cursor.check(calls[-1:], expected[-1:])


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_a_receipt_replays_a_later_call(server, curand, open_cursor, transport):
    calls = [plain("normal", "f64", 7), plain("bits", "u32", 3), plain("uniform", "f64", 9000)]
    expected = curand.series(calls, "curand-mtgp32", 7)
    cursor = open_cursor(server, "curand-mtgp32", 7)
    cursor.check(calls[:2], expected[:2])
    receipt = cursor.ask("receipt", calls[2]).decode()
    cursor.check(calls[2:], expected[2:])
    replayed = server.randc("replay", receipt, "--transport", transport, "--format", "raw")
    assert_same(replayed.stdout, expected[2], receipt)


def test_an_odd_run_of_normals_counts_as_the_even_one(server, curand, open_cursor):
    def normals(count, mean=3.0):
        return plain("normal", "f32", count, mean=mean)

    bits = plain("bits", "u32", 5000)
    made = curand.series([bits, normals(8), bits, normals(2), bits], "curand-xorwow", 8)
    shifted = curand.series([bits, normals(8, mean=-1.0)], "curand-xorwow", 8)[1]
    calls = [bits, normals(3), normals(2), normals(2, mean=-1.0), bits, normals(1), bits]
    expected = [made[0], made[1][:3], made[1][3:5], shifted[5:7], made[2], made[3][:1], made[4]]
    cursor = open_cursor(server, "curand-xorwow", 8)
    cursor.check(calls[:-1], expected[:-1])
    checkpoint = cursor.ask("checkpoint").decode()
    for _ in range(2):
        cursor.check(calls[-1:], expected[-1:])
        cursor.ask(f"restore {checkpoint}")


def test_a_first_run_of_poisson_keeps_the_bytes_of_one_long_call(server, curand, open_cursor):
    small, large = (plain("poisson", "i64", 5000, **{"lambda": rate}) for rate in (20.0, 5000.0))
    calls = [small, large, plain("bits", "u32", 5000)]
    expected = curand.series(calls, "curand-xorwow", 9)
    expected[1] = curand.series([large, large], "curand-xorwow", 9)[1]
    open_cursor(server, "curand-xorwow", 9).check(calls, expected)


@ONCE
@pytest.mark.parametrize("engine", ["curand-xorwow", "curand-mrg32k3a", "curand-philox"])
def test_a_generator_that_has_skipped_goes_on_alike(server, curand, wire, engine):
    """The daemon sets cuRAND's offset to reach a first run's later values."""
    start = 5 << 18
    for seed, (kind, first) in enumerate(
        [("nd", ("normal", "f64")), ("nf", ("normal", "f32")), ("p", ("poisson", "i64"))]
    ):
        calls = [plain(*first, start + 6, ordering="legacy"), plain("bits", "u32", 300_000)]
        expected = curand.series(calls, engine, seed)[1]
        address = {"engine": engine, "seed": seed}
        wire.draw(first[0], calls[0].params, dtype=first[1], offset=start, count=6, **address)
        place = {"origin": start + 6, "history": f"{kind}{start + 6}", "count": 300_000}
        assert_same(wire.draw("bits", {"ordering": "legacy"}, **place, **address), expected, kind)


def test_the_digest_is_as_the_protocol_defines_it(wire, curand):
    calls = [plain("bits", "u32", 3), plain("normal", "f64", 2)] * 3 + [plain("bits", "u32", 9)]
    expected = curand.series(calls, "curand-philox", 10)[-1]
    digest = sum(digit * 37**i for i, digit in enumerate([5, 5, 1, 1, 1] * 3)) % (2**61 - 1)
    place = {"engine": "curand-philox", "seed": 10, "origin": 15}
    unknown = wire.ask("bits", history_digest=digest, count=4, **place)
    assert unknown.end.error.code == pb.CODE_UNKNOWN_NAME
    got = wire.draw("bits", history="b3,nd2,r2x50", count=4, **place)
    other = wire.ask("bits", history_digest=digest + 1, offset=4, count=5, **place)
    assert other.end.error.code == pb.CODE_UNKNOWN_NAME
    got += wire.draw("bits", history_digest=digest, offset=4, count=5, **place)
    assert_same(got, expected, place)


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"history": "b4"}, "INVALID", "origin"),
        ({"history": "b5,x"}, "INVALID", "entry 2"),
        ({"history": "b5", "engine": "philox"}, "INVALID", "curand-*"),
        ({"history": "b5", "engine": "curand-sobol32"}, "INVALID", "origin"),
        ({"history": "b1," * 2**20 + "b1"}, "LIMIT", "1048576"),
        ({"history": "b1,p1,r2x9999999", "origin": 20_000_000}, "LIMIT", "seek-limit"),
        ({"history": "b20000000000", "origin": 20_000_000_000}, "LIMIT", "seek-limit"),
    ],
    ids=range(7),
)
def test_a_bad_history_is_refused(wire, fields, code, cause):
    error = wire.ask(
        "bits", **{"engine": "curand-xorwow", "origin": 5, "count": 1, **fields}
    ).end.error
    assert (error.code, cause in error.message) == (getattr(pb, f"CODE_{code}"), True), error


def test_an_older_daemon_is_told_apart(open_cursor):
    with ExitStack() as stack:
        mock = mock_server.MockServer()
        stack.callback(mock.close)
        cursor = open_cursor(mock, "philox")
        first_run = (
            "randd-c1:1:curand-mtgp32:42:0:0:0:7:uniform:default:f32:1:1:1:gpu:10400:dc5f0d15"
        )
        cursor.ask(f"restore {first_run}")
        cursor.send("draw", plain("bits", "u32", 1))
        mock.accept().welcome(features=["curand"])
        with pytest.raises(
            RefusedError, match=r"unsupported: .*lacks the feature 'curand-history'"
        ):
            cursor.receive()
