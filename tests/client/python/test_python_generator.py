"""Generator's places, shapes, errors and manners."""

import copy
import gc
import hashlib
import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import ROOT, name_hash, randc, run
from support.pages import samples
from support.programs import compile_c


def test_published_values():
    assert randd.Generator(0).bits(4).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    rows = randd.Generator(1234, engine="xorwow").random(dtype=np.float32, streams=3)
    np.testing.assert_allclose(rows, [0.145468, 0.820181, 0.550399], atol=6e-7)


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_same_bytes_as_randc(daemon, transport):
    generator = randd.Generator(
        42, name="é/x", stream=7, server=randd.Server(daemon.address, transport)
    )
    expected = randc(
        *("normal", "mean=5", "stddev=2", "--seed", 42, "--stream-name", "é/x", "--stream", 7),
        *("--count", 1_000_001, "--format", "raw"),
    )
    assert generator.normal(5, 2, 1_000_001).tobytes() == expected.stdout
    assert generator.stream == name_hash("é/x") + 7
    reply = generator.last_reply
    assert (reply.server, reply.transport, reply.portable) == (daemon.address, transport, True)


def test_draws_continue():
    generator = randd.Generator(1)
    pieces = [[generator.normal()], generator.normal(size=0), generator.standard_normal(3)]
    assert_array_equal(np.concatenate(pieces), randd.Generator(1).normal(size=4))
    assert_array_equal(generator.bits(2), randd.Generator(1, origin=8).bits(2))


def test_seed_from_the_os_can_be_repeated():
    first, second = randd.Generator(), randd.Generator()
    assert first.seed != second.seed
    assert_array_equal(first.random(4), randd.Generator(first.seed).random(4))


def test_rows_are_streams():
    generator = randd.Generator(1, stream=10)
    rows = np.concatenate([generator.sphere(size=n, streams=3) for n in (2, 5)], axis=1)
    assert_array_equal(rows, [randd.Generator(1, stream=s).sphere(size=7) for s in (10, 11, 12)])


def test_out_is_filled_and_returned():
    out = np.zeros((2, 4, 3), np.float32)
    assert randd.Generator(1).sphere(out=out, streams=2) is out
    assert_array_equal(out, randd.Generator(1).sphere(size=4, streams=2, dtype="f32"))
    assert randd.Generator(1).standard_normal(out.shape, np.float32, out) is out
    assert_array_equal(out.ravel(), randd.Generator(1).normal(size=24, dtype="float32"))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda g: g.normal(scale=-1), randd.RefusedError, "stddev"),
        (lambda g: g.poisson(float("nan")), ValueError, "lambda"),
        (lambda g: g.poisson(1e10, dtype=np.int32), ValueError, "lambda"),
        (lambda g: g.integers(2**64 + 5), ValueError, "high"),
        (lambda g: g.integers(2.5), ValueError, "high"),
        (lambda g: g.integers(-(2**63) - 1, 0), ValueError, "low"),
        (lambda g: g.draw("poisson", **{"lambda": 1, "lambda_": 2}), ValueError, "twice"),
        (lambda _: randd.Generator(1, server=["local"]), TypeError, "server must be a string"),
        (lambda g: g.draw("gamma"), ValueError, "shape"),
        (lambda g: g.normal(method="zig"), ValueError, "method"),
        (lambda g: g.normal("1"), TypeError, "loc must be a number"),
        (lambda g: g.normal(size=-1), ValueError, "size"),
        (lambda g: g.normal(size=1.5), TypeError, "size"),
        (lambda g: g.normal(size=(2**40, 2**40)), ValueError, "number of values"),
        (lambda g: g.normal(streams=0), ValueError, "streams"),
        (lambda g: g.normal(sigma=1), TypeError, "sigma"),
        (lambda g: g.normal(dtype=np.int64), ValueError, "i64"),
        (lambda g: g.normal(dtype=">f8"), TypeError, "byte order"),
        (lambda g: g.integers(5, dtype=np.complex64), TypeError, "complex64"),
        (lambda g: g.normal(out=[0.0]), TypeError, "NumPy array"),
        (lambda g: g.normal(size=3, out=np.empty(4)), ValueError, "shape"),
        (lambda g: g.sphere(out=np.empty((3, 4))), ValueError, "shape"),
        (lambda g: g.random(out=np.empty(4, np.float32)), TypeError, "dtype"),
        (lambda g: g.normal(out=np.empty(8)[::2]), ValueError, "contiguous"),
        (lambda g: g.normal(out=np.frombuffer(bytes(8))), ValueError, "writable"),
        (lambda g: g.normal(device="tpu"), ValueError, "device"),
        (lambda g: g.normal(device="cuda", out=np.empty(4)), ValueError, "out"),
        (lambda g: g.normal(size=4, device="cuda"), randd.Error, "GPU|CUDA"),
        (lambda g: g.multivariate_normal([0, 0], [[1, 2], [2, 1]]), ValueError, "cov"),
        (lambda g: g.multivariate_normal([0, 0], [1, 0, 0, 1]), ValueError, "cov"),
        (lambda g: g.categorical([]), ValueError, "weights"),
        (lambda g: g.categorical([[1, 2]]), ValueError, "weights"),
        (lambda g: g.draw("zipf", 1), ValueError, "zipf"),
        (lambda g: g.draw("normal", 1, mean=[1, 2]), ValueError, "mean"),
        (lambda g: g.restore("x" + g.checkpoint()), ValueError, "checkpoint"),
        (lambda _: randd.Generator(-1), ValueError, "seed"),
        (lambda _: randd.Generator(2**64), ValueError, "seed"),
        (lambda _: randd.Generator(1.0), TypeError, "seed"),
        (lambda _: randd.Generator(1, name="a\0b"), ValueError, "NUL"),
        (lambda _: randd.Generator(1, engine="pcg"), ValueError, "pcg"),
    ],
)
def test_bad_input_names_the_cause_and_moves_nothing(call, kind, cause):
    generator = randd.Generator(1)
    generator.random()
    before = generator.checkpoint()
    with pytest.raises(kind, match=cause):
        call(generator)
    assert generator.checkpoint() == before


@pytest.mark.parametrize("copied", [False, True])
@pytest.mark.parametrize(("first", "index"), [(1, 2), (3, 1)])
def test_a_gamma_passes_over_a_value_only_if_it_is_coupled(first, index, copied):
    generator = randd.Generator(1)
    generator.gamma(first)
    if copied:
        generator = pickle.loads(pickle.dumps(generator))
    assert generator.gamma(2) == randd.Generator(1).gamma(2, size=3)[index]


def test_a_checkpoint_from_1_0_0_resumes_inside_its_draw():
    stored = "randd-c1:1:philox:1:0:0:0:1:gamma:-:f64:1:4:2:a34010d3"
    assert (
        randd.Generator.from_checkpoint(stored).gamma(2) == randd.Generator(1).gamma(2, size=2)[1]
    )


@pytest.mark.parametrize("bounds", [(5, 5), (0,), (0, -10)])
@pytest.mark.parametrize("size", [0, (3, 0, 4)])
def test_no_integers_from_an_empty_range_is_as_in_numpy(bounds, size):
    ours, numpys = randd.Generator(1), np.random.default_rng(1)
    np.testing.assert_array_equal(
        ours.integers(*bounds, size=size), numpys.integers(*bounds, size=size), strict=True
    )
    for other in None, 1:
        with pytest.raises(ValueError, match="above low"):
            ours.integers(*bounds, size=other)


def test_a_pickle_from_1_0_0_has_no_threads():
    stored = (
        b"ccopy_reg\n_reconstructor\np0\n(crandd._generator\nGenerator\np1\nc__builtin"
        b"__\nobject\np2\nNtp3\nRp4\n(Vrandd-c1:1:philox:1:0:0:0:6dc10d3c\np5\ng0\n(cran"
        b"dd._client\nServer\np6\ng2\nNtp7\nRp8\n(dp9\nVaddress\np10\nVlocal\np11\nsVtransp"
        b"ort\np12\nVauto\np13\nsVstripe\np14\nI01\nsVconnect_timeout\np15\nNsVsilence_ti"
        b"meout\np16\nNsVfailover_timeout\np17\nNsVtls_ca\np18\nNsVtls_cert\np19\nNsVtls"
        b"_key\np20\nNsbI0\ntp21\nb."
    )
    generator = pickle.loads(stored)
    assert generator.server == randd.Server("local", stripe=True)
    assert generator.random() == randd.Generator(1).random()


def test_a_pickle_from_1_0_0_in_a_later_protocol():
    stored = (
        b"\x80\x02crandd._generator\nGenerator\n)\x81X\x22\x00\x00\x00"
        b"randd-c1:1:philox:1:0:0:0:6dc10d3cNK\x02\x87b."
    )
    generator = pickle.loads(stored)
    assert type(generator) is randd.Generator and generator.random() == randd.Generator(1).random()
    assert generator.spawn(1)[0].stream == generator.child(2).stream


class Subclass(randd.Generator):
    pass


def test_the_manuals_loader_opens_a_subclass_that_1_0_0_pickled_in_protocol_0():
    stored = (
        f"(dp0\nVrng\np1\nccopy_reg\n_reconstructor\np2\n(c{__name__}\nSubclass\np3\nc__builtin__\n"
        "object\np4\nNtp5\nRp6\n(Vrandd-c1:1:philox:1:0:0:0:6dc10d3c\np7\nNI0\ntp8\nbs."
    ).encode()
    (sample,) = samples((ROOT / "docs/compatibility.md").read_text(), "python")
    exec(sample, names := {})
    generator = names["Loader"](io.BytesIO(stored)).load()["rng"]
    assert type(generator) is Subclass and generator.random() == randd.Generator(1).random()


def test_checkpoint_resumes_on_a_new_daemon(start_daemon):
    first = start_daemon()
    generator = randd.Generator(5, name="job", engine="xorwow", server=first.address)
    head, checkpoint = generator.gamma(2, size=1001), generator.checkpoint()
    first.stop()
    resumed = randd.Generator.from_checkpoint(checkpoint, server=start_daemon().address)
    whole = randd.Generator(5, name="job", engine="xorwow").gamma(2, size=2000)
    assert_array_equal(np.concatenate([head, resumed.gamma(2, size=999)]), whole)
    other = randd.Generator(0)
    other.restore(checkpoint)
    assert (other.seed, other.stream, other.engine) == (5, name_hash("job"), "xorwow")
    assert_array_equal(other.gamma(2, size=999), whole[1001:])


def compile_and_run(folder, body):
    source = f"#include <randd.h>\n#include <stdio.h>\nint main(void) {{ {body} }}\n"
    return run(compile_c(folder, source)).stdout


def test_checkpoint_written_by_c_resumes(tmp_path):
    checkpoint, *following = compile_and_run(
        tmp_path,
        r"""
        randd_cursor_options options = {.size = sizeof options, .seed = 9, .stream_name = "run"};
        randd_cursor *cursor = randd_cursor_open(NULL, &options);
        double x[5];
        const char *checkpoint;
        if (randd_gamma_f64(cursor, 2, 1, x, 5) || randd_normal_f64(cursor, 0, 1, x, 3) ||
            randd_checkpoint(cursor, &checkpoint) || puts(checkpoint) < 0 ||
            randd_normal_f64(cursor, 0, 1, x, 2) || randd_exponential_f64(cursor, 1, x + 2, 1))
            return 1;
        printf("%a\n%a\n%a\n", x[0], x[1], x[2]);
        """,
    ).splitlines()
    generator = randd.Generator.from_checkpoint(checkpoint)
    assert generator.checkpoint() == checkpoint
    drawn = [generator.normal(), generator.normal(), generator.exponential()]
    assert drawn == list(map(float.fromhex, following))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_copy_continues_alike(daemon, clone):
    generator = randd.Generator(1, name="a", server=daemon.address)
    generator.normal(size=3)
    generator.spawn(2)
    twin = clone(generator)
    assert twin.server == generator.server
    assert twin.normal() == generator.normal()
    assert twin.spawn(1)[0].stream == generator.child(2).stream


@pytest.mark.parametrize(("engine", "bits"), [("philox", 63), ("mrg32k3a", 50)])
def test_spawn_follows_the_documented_rule(engine, bits):
    parent = randd.Generator(8, name="job", stream=2, engine=engine)
    parent.random(5)
    for number, child in enumerate(parent.spawn(2) + parent.spawn(1)):
        stream = name_hash(f"randd.spawn/{name_hash('job', bits) + 2}/{number}", bits)
        assert_array_equal(child.bits(4), randd.Generator(8, stream=stream, engine=engine).bits(4))


def test_nested_spawns_and_rows_do_not_collide():
    family = [randd.Generator(1)]
    for parent in family[0].spawn(8):
        family += [parent, *parent.spawn(8)]
    words = np.array([member.bits(4, dtype="u64", streams=8) for member in family])
    assert len(np.unique(words)) == words.size


def test_blocks_are_views_of_the_same_values(anywhere):
    generator, count, copies = randd.Generator(1, server=anywhere), 1_500_001, []
    for block in generator.blocks("sphere", count, dtype=np.float32):
        assert not block.flags.owndata and not block.flags.writeable
        copies.append(block.copy())
    assert len(copies) > 1
    copies.append([generator.sphere(dtype=np.float32)])
    assert_array_equal(np.concatenate(copies), randd.Generator(1).sphere(3, count + 1, dtype="f32"))


def test_leaving_endless_blocks_keeps_the_place(anywhere):
    generator = randd.Generator(1, server=anywhere)
    blocks = generator.blocks("normal", mean=2)
    seen = len(next(blocks)) + len(next(blocks))
    assert generator.normal(2) == randd.Generator(1).normal(2, size=seen + 1)[-1]
    with pytest.raises(RuntimeError, match="moved"):
        next(blocks)


def test_blocks_go_on_after_losing_a_daemon(start_daemon):
    first, second = start_daemon(), start_daemon()
    server = randd.Server(f"{first.address},{second.address}", "socket")
    generator, count, digest = randd.Generator(1, server=server), 20_000_000, hashlib.sha256()
    for number, block in enumerate(generator.blocks("bits", count)):
        digest.update(block)
        if number == 0:
            first.kill()
    assert generator.last_reply.server == second.address
    assert digest.digest() == hashlib.sha256(randd.Generator(1).bits(count)).digest()


def test_stale_blocks_stay_readable(anywhere):
    stale = list(randd.Generator(1, server=anywhere).blocks("bits", 10_000_000))
    gc.collect()
    randd.Generator(2, server=anywhere).random(1 << 20)
    assert sum(len(block.tobytes()) for block in stale) == 40_000_000


def test_seek_moves_within_a_run_or_into_another():
    whole = randd.Generator(3).gamma(2.5, size=10, dtype=np.float32)
    rng = randd.Generator(3)
    rng.seek(7, "gamma", shape=2.5, dtype=np.float32)
    assert rng.gamma(2.5, dtype=np.float32) == whole[7]
    rng.seek(0)
    rng.seek(4)
    assert rng.gamma(2.5, dtype=np.float32) == whole[4]
    rng.seek(3, "normal")  # after five gammas, which took three draws of four words
    assert rng.normal() == randd.Generator(3, origin=12).normal(size=4)[3]
    rng.seek(3, "normal", origin=0)
    assert rng.normal() == randd.Generator(3).normal(size=4)[3]
    with pytest.raises(TypeError, match="need a distribution"):
        rng.seek(1, shape=2)


def test_an_rng_carries_the_place_and_bad_bytes_change_nothing():
    rng, other = randd.Generator(3, name="job"), randd.Generator(0)
    rng.normal(size=3)
    other.set_rng(rng.get_rng().tobytes())
    for bad, cause in (bytes(63), "this has 63"), (np.full(8, -1), "damaged"):
        with pytest.raises(randd.RefusedError, match=cause):
            other.set_rng(bad)
    assert (other.seed, other.stream, other.normal()) == (3, rng.stream, rng.normal())
