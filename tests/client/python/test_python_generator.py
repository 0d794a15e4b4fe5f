"""Generator's places, shapes, errors and manners."""

import copy
import gc
import hashlib
import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, name_hash, randc, run, wait_for
from support.curand import Call, Curand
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


def test_missing_server_fails_or_visibly_falls_back(tmp_path):
    missing = f"unix:{tmp_path}/none"
    with pytest.raises(randd.FailedError) as caught:
        randd.Generator(1, server=randd.Server(missing, failover_timeout=0.1)).random()
    assert pickle.loads(pickle.dumps(caught.value)).status == "connection"
    generator = randd.Generator(1, server=f"{missing},local")
    assert_array_equal(generator.random(1 << 21), randd.Generator(1).random(1 << 21))
    assert generator.last_reply.fell_back


@pytest.mark.parametrize("place", ["local", "daemon"])
def test_threads_give_the_same_values(daemon, place):
    def started():
        return sum(
            path.read_text() == "librandd\n" for path in Path("/proc/self/task").glob("*/comm")
        )

    before, count = started(), 2_000_001
    server = randd.Server(daemon.address if place == "daemon" else place, threads=3)
    generator = randd.Generator(1, server=server)
    whole = randd.Generator(1).normal(size=2 * count)
    assert_array_equal(generator.normal(size=count), whole[:count])
    assert started() == before + 3
    blocks = [block.copy() for block in generator.blocks("normal", count)]
    assert_array_equal(np.concatenate(blocks), whole[count:])


@pytest.mark.parametrize("threads", [-1, 257, 2**32])
def test_threads_out_of_range_are_refused(threads):
    with pytest.raises(randd.RefusedError, match=f"threads must be from 0 to 256, not {threads}"):
        randd.Server("local", threads=threads)


@pytest.mark.parametrize("threads", [1.5, "8", None])
def test_threads_must_be_an_integer(threads):
    with pytest.raises(TypeError, match="threads must be an integer"):
        randd.Server("local", threads=threads)


def test_a_server_that_never_greets_does_not_hold_up_a_striped_draw(daemon, mock):
    server = randd.Server(f"{mock.address},{daemon.address}", stripe=True, connect_timeout=3600)
    values = randd.Generator(1, server=server).draw("normal", 2_000_000)
    assert_array_equal(values, randd.Generator(1).normal(size=2_000_000))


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


def test_tls(start_daemon, certificates):
    daemon = start_daemon(listen=["tls"], config=certificates.daemon_config())
    files = {"tls_cert": certificates.client.certificate, "tls_key": certificates.client.key}
    server = randd.Server(daemon.address, tls_ca=certificates.ca.certificate, **files)
    assert randd.Generator(1, server=server).random() == randd.Generator(1).random()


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


def test_threads_share_a_generator_without_losing_a_value(daemon):
    generator = randd.Generator(1, server=daemon.address)
    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(lambda _: generator.random(101), range(100)))
    assert_array_equal(np.sort(np.ravel(drawn)), np.sort(randd.Generator(1).random(10100)))


def test_other_threads_run_during_a_draw():
    # Were the GIL held, this thread would see out either untouched or finished.
    out = np.zeros(1 << 23)
    with ThreadPoolExecutor(1) as pool:

        def seen_half_filled():
            out[[0, -1]] = 0
            draw = pool.submit(randd.Generator(1).beta, 2, 2, out=out)
            seen = set()
            while not draw.done():
                seen.add(np.count_nonzero(out[:: 1 << 14]))
            draw.result()
            out[:: 1 << 14] = 0
            return len(seen) > 20

        wait_for(seen_half_filled, "to see a draw in progress")


INTERRUPTED = """
import sys, threading, time, numpy, randd
generator = randd.Generator(1, server=randd.Server(sys.argv[1], threads=int(sys.argv[2])))
out = numpy.zeros(1 << 29)
def announce():
    while out[0] == 0:
        time.sleep(0.001)
    print("drawing", flush=True)
threading.Thread(target=announce).start()
try:
    generator.beta(0.5, 0.5, out=out)
except KeyboardInterrupt:
    print(out[-1], generator.beta(0.5, 0.5) == out[0])
"""


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("remote", [False, True])
def test_ctrl_c_interrupts_a_draw_and_moves_nothing(daemon, remote, threads):
    command = [sys.executable, "-c", INTERRUPTED, daemon.address if remote else "local", threads]
    # A shell starts background jobs with SIGINT ignored.
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert child.stdout.readline() == "drawing\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=PATIENCE)[0] == "0.0 True\n"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_are_told_to_take_a_stream(daemon):
    generator = randd.Generator(1, server=daemon.address)
    generator.random()
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def work(number):
        with pytest.raises(randd.FailedError) as caught:
            generator.random()
        results.put((number, str(caught.value), generator.child(number).random()))

    workers = [context.Process(target=work, args=(number,)) for number in range(4)]
    for worker in workers:
        worker.start()
    for _ in workers:
        number, message, value = results.get(timeout=PATIENCE)
        assert "generator.child(" in message and value == generator.child(number).random()
    for worker in workers:
        worker.join()
    assert generator.random() == randd.Generator(1).random(2)[1]


def test_generators_share_a_connection(start_daemon):
    daemon = start_daemon()
    parent = randd.Generator(1, server=daemon.address)
    parent.random()
    before, children = daemon.descriptors(), parent.spawn(50)
    for child in children:
        child.random()
    assert daemon.descriptors() == before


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


def test_curand_engines(daemon):
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    generator = randd.Generator(3, engine="curand-philox", server=daemon.address)
    got = np.concatenate([generator.uniform(size=3), generator.random(3)])
    curand = Curand(daemon, on_gpu=generator.last_reply.backend == "gpu")
    expected = curand.generate("uniform", {}, engine="curand-philox", dtype="f64", seed=3, count=6)
    assert_array_equal(got, expected[:, 0])
    assert not generator.last_reply.portable

    sobol = randd.Generator(engine="curand-sobol32", server=daemon.address)
    expected = curand.generate("uniform", {"dims": 5}, engine=sobol.engine, dtype="f64", count=8)
    assert_array_equal(sobol.draw("uniform", 8, dims=5), expected)
    assert sobol.seed is None


@pytest.mark.parametrize("server", ["daemon", pytest.param("gpu_daemon", marks=pytest.mark.gpu)])
def test_uniforms_and_then_normals_from_one_curand_generator(request, server):
    daemon = request.getfixturevalue(server)
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")
    generator = randd.Generator(3, engine="curand-philox", server=daemon.address)
    got = [generator.random(10), generator.normal(size=6), generator.uniform(0, 1, 4, dtype="f32")]
    generator = pickle.loads(pickle.dumps(generator))
    receipt = generator.receipt("normal", 8, mean=1, stddev=2)
    got.append(np.concatenate([b.copy() for b in generator.blocks("normal", 8, mean=1, stddev=2)]))
    calls = [
        Call("uniform", "f64", 10, {}),
        Call("normal", "f64", 6, {"mean": 0, "stddev": 1}),
        Call("uniform", "f32", 4, {}),
        Call("normal", "f64", 8, {"mean": 1, "stddev": 2}),
    ]
    curand = Curand(daemon, on_gpu=generator.last_reply.backend == "gpu")
    for values, expected in zip(got, curand.series(calls, "curand-philox", seed=3), strict=True):
        assert_array_equal(values, expected[:, 0], strict=True)
    assert_array_equal(randd.replay(receipt, server=daemon.address), got[-1], strict=True)


# OpenSSL is set up first, so this handler runs after librandd's and before OpenSSL's.
EXITING = """
import ctypes, hashlib, pickle, ssl, sys, randd
ssl.create_default_context()
server, digest, libc = pickle.load(sys.stdin.buffer), hashlib.sha256(), ctypes.CDLL(None)
@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def finish(_):
    for block in blocks:
        digest.update(block)
    digest.update(randd.Generator(2, server=server).normal(size=2_000_000))
    print(digest.hexdigest(), flush=True)
libc.__cxa_atexit(finish, None, None)
blocks = randd.Generator(1, server=server).blocks("normal", 4_000_000)
digest.update(next(blocks))
libc.exit(0)
"""


def test_at_exit_threads_leave_tls_to_the_caller(start_daemon, certificates):
    daemon = start_daemon(listen=["tls"], config=certificates.daemon_config(), metrics=True)
    files = {"tls_cert": certificates.client.certificate, "tls_key": certificates.client.key}
    server = randd.Server(daemon.address, tls_ca=certificates.ca.certificate, threads=2, **files)
    command = [sys.executable, "-c", EXITING]
    printed = subprocess.check_output(command, input=pickle.dumps(server), timeout=PATIENCE)
    values = [randd.Generator(1).normal(size=4_000_000), randd.Generator(2).normal(size=2_000_000)]
    assert printed.decode().strip() == hashlib.sha256(np.concatenate(values)).hexdigest()
    # The read keeps its client, so the second draw has another, whose threads must not connect.
    accepted = [n for name, n in daemon.metrics().items() if "connections_accepted" in name]
    assert sum(accepted) <= (1 + 2) + 1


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
