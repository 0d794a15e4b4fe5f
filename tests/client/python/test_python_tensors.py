"""out= and parameters that belong to other libraries, on the host and in GPU memory."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import run

# About a second of a GPU's clock.
LONG_SLEEP = 1_500_000_000


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OnlyInterface:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


def test_any_dlpack_array_on_the_host_is_filled():
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("this NumPy cannot export a read-only array")
    out = OnlyDLPack(np.zeros((4, 5), np.float32))
    assert randd.Generator(1).standard_normal(out=out) is out
    assert_array_equal(out.array, randd.Generator(1).normal(size=(4, 5), dtype="f32"))
    for bad in np.zeros((4, 5)).T, np.frombuffer(bytes(8)):
        with pytest.raises(randd.RefusedError, match="C-contiguous and writable"):
            randd.Generator(1).normal(out=OnlyDLPack(bad))
    with pytest.raises(TypeError, match="out has dtype float32, but dtype is float16"):
        randd.Generator(1).normal(out=out, dtype=np.float16)


def test_a_parameter_that_a_foreign_out_overlaps_is_read_first():
    shapes = np.linspace(0.5, 9, 1000)
    expected = randd.Generator(1).gamma(shapes)
    randd.Generator(1).gamma(shapes, out=OnlyDLPack(shapes))
    assert_array_equal(shapes, expected)


@pytest.mark.parametrize("make", [randd.Generator, randd.default_rng])
@pytest.mark.parametrize("library", ["dlpack", "torch"])
def test_parameters_on_the_host(make, library):
    rates = np.array([0.5, 3, 64])
    given, counts = OnlyDLPack(rates), OnlyDLPack(np.array([1, 2, 3]))
    if library == "torch":
        torch = pytest.importorskip("torch")
        given = torch.tensor(rates, dtype=torch.bfloat16, requires_grad=True)
    assert_array_equal(make(1).poisson(given), make(1).poisson(rates), strict=True)
    assert_array_equal(make(1).categorical(given, 9), make(1).categorical(rates, 9))
    assert_array_equal(make(1).binomial(counts, 0.5), make(1).binomial([1, 2, 3], 0.5))


@pytest.mark.parametrize("make", [randd.Generator, randd.default_rng])
@pytest.mark.parametrize("method", ["normal", "integers"])
def test_a_mask_inside_a_list_is_refused(make, method):
    with pytest.raises(TypeError, match="masked"):
        getattr(make(1), method)([[np.ma.array([1, 2], mask=[0, 1])]])


def test_with_no_gpu_a_cuda_array_is_refused_and_nothing_moves():
    script = """
import randd
class Array:
    __cuda_array_interface__ = {"shape": (4,), "typestr": "<f4", "data": (4096, False)}
generator = randd.Generator(1)
try:
    generator.normal(out=Array())
except randd.Error as error:
    print(generator.normal() == randd.Generator(1).normal(), error)
"""
    printed = run(sys.executable, "-c", script, env={"CUDA_VISIBLE_DEVICES": ""}).stdout
    assert printed.startswith("True") and ("CUDA" in printed or "GPU" in printed)


@pytest.fixture
def torch():
    yield pytest.importorskip("torch")
    randd.cuda_check()


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(params=["torch", "cupy", "dlpack", "interface"])
def to_gpu(request, torch, cupy):
    def tensor(array):
        return torch.tensor(array, device="cuda")

    return {
        "torch": tensor,
        "cupy": cupy.asarray,
        "dlpack": lambda array: OnlyDLPack(tensor(array)),
        "interface": lambda array: OnlyInterface(cupy.asarray(array)),
    }[request.param]


def to_host(array):
    array = getattr(array, "array", array)
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get()


def unreachable(kind=randd.Generator, **address):
    """Nothing here may need a daemon."""
    return kind(1, server="unix:/nonexistent/randd.sock", **address)


CALLS = [
    lambda g, **to: g.standard_normal((33, 1001), np.float32, **to),
    lambda g, **to: g.random(7, **to),
    lambda g, **to: g.uniform(-1, 3, 100_001, dtype=np.float16, **to),
    lambda g, **to: g.bernoulli(0.3, 999, dtype=bool, **to),
    lambda g, **to: g.integers(-5, 2**40, 999, **to),
    lambda g, **to: g.poisson(3, 999, dtype=np.int32, **to),
    lambda g, **to: g.poisson(np.geomspace(0.1, 1e4, 999), **to),
    lambda g, **to: g.gamma(0.3, size=(900, 70), box=np.s_[5:99, 3:], streams=[7, 2], **to),
    lambda g, **to: g.dirichlet([1, 2, 3], 99, **to),
    lambda g, **to: g.categorical([1, 0, 3], 99, **to),
    lambda g, **to: g.multinomial(50, [0.2, 0.3, 0.5], 99, **to),
    lambda g, **to: g.permutation(1000, **to),
    lambda g, **to: g.draw("log-gamma", 5, shape=0.01, **to),
    lambda g, **to: g.normal(size=(0, 3), **to),
]


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("kind", "engine"), [(randd.Generator, "xorwow"), (randd.NumPyGenerator, "philox")]
)
def test_out_gets_the_hosts_values(to_gpu, kind, engine):
    gpu, host = unreachable(kind, engine=engine), randd.Generator(1, engine=engine)
    for call in CALLS * 2:
        expected = call(host)
        out = to_gpu(np.zeros_like(expected))
        assert call(gpu, out=out) is out
        assert_array_equal(to_host(out), expected, strict=True)
        assert gpu.checkpoint() == host.checkpoint()
    assert (gpu.last_reply.backend, gpu.last_reply.transport) == ("gpu", "local")


@pytest.mark.gpu
def test_sobol_points_and_a_receipt(torch):
    out = torch.empty(64, 5, dtype=torch.float64, device="cuda")
    unreachable(engine="sobol").normal(dims=5, out=out)
    assert_array_equal(to_host(out), randd.Generator(1, engine="sobol").normal(size=64, dims=5))
    randd.replay(randd.Generator(1).receipt("gamma", 320, shape=2), out=out)
    assert_array_equal(to_host(out), randd.Generator(1).gamma(2, size=(64, 5)))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_tensors_dtype_is_the_default(torch, device):
    out = torch.empty(10_001, dtype=torch.bfloat16, device=device)
    wide = torch.tensor(randd.Generator(1).normal(size=10_001, dtype="f32"))
    for options in {}, {"dtype": torch.bfloat16}:
        assert torch.equal(
            randd.Generator(1).standard_normal(out=out, **options).cpu(), wide.bfloat16()
        )
    with pytest.raises(TypeError, match="bfloat16, but dtype is float32"):
        randd.Generator(1).standard_normal(out=out, dtype=torch.float32)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_autograd_is_told_of_a_fill(torch, device):
    weight, generator = torch.nn.Parameter(torch.zeros(9, device=device)), randd.Generator(1)
    with pytest.raises(randd.RefusedError, match="no_grad"):
        generator.normal(out=weight)
    with torch.no_grad():
        generator.normal(out=weight)
    mask = generator.random(out=torch.empty(9, device=device))
    loss = (weight * mask).sum()
    with pytest.raises(randd.RefusedError):
        generator.normal(0, -1, out=mask)
    loss.backward(retain_graph=True)
    generator.random(out=mask)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert generator.random(out=torch.zeros(9, device=device)).all()


@pytest.mark.gpu
def test_parameters_in_gpu_memory(to_gpu):
    n, p = (
        np.arange(5000, dtype=np.int32).reshape(50, 100),
        np.linspace(0, 1, 5000).reshape(50, 100),
    )
    gpu, host = unreachable(), randd.Generator(1)
    for given in (to_gpu(n), to_gpu(p)), (n, to_gpu(p)):
        out = gpu.binomial(*given, out=to_gpu(np.zeros(n.shape, np.int64)))
        assert_array_equal(to_host(out), host.binomial(n, p))
    randd.cuda_check()


@pytest.mark.gpu
@pytest.mark.parametrize("to_gpu", ["torch", "cupy"], indirect=True)
@pytest.mark.parametrize(
    "call",
    [
        lambda g, on: g.poisson(on(np.geomspace(0.1, 1000, 999))),
        lambda g, on: g.normal(on(np.arange(3.0)), on(np.ones((9, 1), np.float16)), (2, 9, 3)),
        lambda g, on: g.gamma(on(np.arange(1, 13, dtype=np.uint8).reshape(3, 4)).T),
        lambda g, on: g.integers(0, on(np.full(99, 127, np.int8)), endpoint=True),
        lambda g, on: g.uniform(on(np.zeros(9)), on(np.array(2.0)), dtype="f32"),
        lambda g, on: g.draw("beta", a=on(np.ones(9)), b=2, streams=on(np.arange(9)[::-1].copy())),
    ],
)
@pytest.mark.parametrize("kind", [randd.Generator, randd.NumPyGenerator])
def test_parameters_broadcast_and_the_result_is_their_librarys(to_gpu, kind, call):
    got = call(unreachable(kind), to_gpu)
    assert type(got) is type(to_gpu(np.zeros(1)))
    assert_array_equal(to_host(got), call(randd.Generator(1), np.asarray), strict=True)


@pytest.mark.gpu
@pytest.mark.parametrize("to_gpu", ["torch", "cupy"], indirect=True)
def test_tables_and_host_results_copy_from_the_gpu(to_gpu):
    gpu, host, weights = randd.Generator(1), randd.Generator(1), np.arange(9.0)
    assert_array_equal(gpu.categorical(to_gpu(weights), 99), host.categorical(weights, 99))
    assert_array_equal(gpu.poisson(to_gpu(weights), out=np.empty(9, int)), host.poisson(weights))
    shapes = to_gpu(weights)
    assert_array_equal(to_host(gpu.gamma(shapes, out=shapes)), host.gamma(weights))


@pytest.mark.gpu
@pytest.mark.parametrize("reported_by", ["check", "draw"])
def test_a_bad_element_is_reported_once_and_spoils_the_values(torch, reported_by):
    rates = torch.ones(10**7, device="cuda")
    rates[9_999_998] = float("nan")
    counts = randd.Generator(1).poisson(rates)
    assert (counts == -1).all()
    later = randd.Generator(2)
    with pytest.raises(randd.RefusedError, match=r"lambda\[9999998\]=nan"):
        randd.cuda_check() if reported_by == "check" else later.poisson(rates[:6].view(2, 3))
    assert later.checkpoint() == randd.Generator(2).checkpoint()
    assert (later.poisson(rates[:9]) >= 0).all()


@pytest.mark.gpu
def test_a_bad_element_in_the_last_draw_is_reported_at_exit(cupy):
    script = "import cupy, randd; randd.Generator(1).gamma(cupy.arange(2.0) - 1)"
    assert "shape[0]=-1" in run(sys.executable, "-c", script, status=None).stderr


@pytest.mark.gpu
@pytest.mark.parametrize("wrap", [lambda tensor: tensor, OnlyDLPack, OnlyInterface])
def test_a_fill_keeps_its_streams_order_and_waits_for_nothing(torch, wrap):
    shapes, out = (torch.ones(1 << 20, dtype=torch.float64, device="cuda") for _ in range(2))
    randd.Generator(1).gamma(shapes, out=out).add_(1).clone()  # loads the kernels
    torch.cuda.synchronize()
    with torch.cuda.stream(side := torch.cuda.Stream()):
        torch.cuda._sleep(LONG_SLEEP)
        shapes.add_(2)
        randd.Generator(1).gamma(wrap(shapes), out=wrap(out))
        assert not side.query()
        got = out.clone().cpu()
    assert_array_equal(got, randd.Generator(1).gamma(np.full(1 << 20, 3.0)))


@pytest.mark.gpu
def test_a_parameter_on_another_librarys_stream_is_waited_for(torch, cupy):
    with cupy.cuda.Stream(non_blocking=True):
        out = cupy.zeros(999)
        with torch.cuda.stream(torch.cuda.Stream()):
            shapes = torch.ones(999, device="cuda")
            randd.Generator(1).gamma(shapes.add_(0), out=out)
            torch.cuda._sleep(LONG_SLEEP // 10)
            randd.Generator(1).gamma(shapes.add_(2), out=out)
            shapes.zero_()
        assert_array_equal(out.get(), randd.Generator(1).gamma(np.full(999, 3.0)))


@pytest.mark.gpu
def test_a_draw_under_capture_is_refused_and_the_capture_lives(torch, gpu_daemon):
    generator = randd.Generator(1, server=gpu_daemon.address)
    out, dropped = (
        torch.ones(99, device="cuda"),
        torch.from_dlpack(generator.random(9, device="cuda")),
    )
    before, graph = generator.checkpoint(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in (
            lambda: generator.normal(out=out),
            lambda: generator.normal(out=OnlyDLPack(out)),
            lambda: generator.poisson(out),
            lambda: generator.normal(out[0], out=out),
            lambda: generator.categorical(out, 3),
            lambda: generator.normal(size=3, device="cuda"),
        ):
            with pytest.raises(randd.RefusedError, match="captur"):
                call()
        del dropped
        out.add_(1)
    graph.replay()
    assert (out == 2).all() and generator.checkpoint() == before


@pytest.mark.gpu
def test_dropping_a_daemons_tensor_waits_for_nothing(torch, gpu_daemon):
    array = randd.Generator(1, server=gpu_daemon.address).random(9, device="cuda")
    tensor = torch.from_dlpack(array)
    torch.cuda._sleep(LONG_SLEEP)
    del array, tensor
    assert not torch.cuda.current_stream().query()


@pytest.mark.gpu
def test_threads_share_a_generator_on_their_own_streams(torch):
    generator, start = randd.Generator(1), threading.Barrier(4)

    def draw(_):
        start.wait()
        with torch.cuda.stream(torch.cuda.Stream()):
            outs = [torch.empty(101, dtype=torch.float64, device="cuda") for _ in range(50)]
            return torch.cat([generator.random(out=out) for out in outs]).cpu().numpy()

    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(draw, range(4))))
    assert_array_equal(np.sort(drawn), np.sort(randd.Generator(1).random(drawn.size)))


@pytest.mark.gpu
def test_bad_tensors_name_the_cause_and_move_nothing(torch):
    out, generator = torch.empty(4, 6, device="cuda"), randd.Generator(1)
    for call, kind, cause in [
        (lambda: generator.normal(out=out.T), ValueError, "contiguous"),
        (lambda: generator.normal(size=24, out=out), ValueError, "shape"),
        (lambda: generator.normal(0, -1, out=out), ValueError, "stddev"),
        (lambda: generator.normal([0] * 5 + [np.nan], out=out), ValueError, r"mean\[5\]"),
        (lambda: generator.poisson(out=out), ValueError, "f32"),
        (lambda: generator.normal(out=out.cfloat()), TypeError, "complex64"),
        (lambda: generator.normal(out=out.to("meta")), TypeError, "meta"),
        (lambda: generator.normal(out[:, 0], out=out), ValueError, "broadcast"),
        (lambda: generator.normal(OnlyDLPack(out[0]), out=out), ValueError, "C-contiguous"),
        (lambda: generator.normal(OnlyDLPack(out)), ValueError, "give out"),
        (lambda: randd.Generator(1, engine="curand-philox").random(out=out), ValueError, "curand"),
    ]:
        with pytest.raises(kind, match=cause):
            call()
    assert generator.checkpoint() == randd.Generator(1).checkpoint()


on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)


@on_each_device
@pytest.mark.parametrize("axis", [0, -1])
def test_a_tensor_is_shuffled_as_an_array_is(torch, device, axis):
    items = np.arange(35).reshape(5, 7)
    tensors = [torch.tensor(items, device=device)]
    if device == "cuda":
        tensors.append(pytest.importorskip("cupy").asarray(items))
    randd.default_rng(1).shuffle(items, axis)
    for tensor in tensors:
        randd.default_rng(1).shuffle(tensor, axis)
        assert_array_equal(to_host(tensor), items)


@on_each_device
@pytest.mark.filterwarnings("ignore:Dynamo")
def test_a_compiled_function_draws_afresh_at_each_call(torch, device):
    def step(rng, x):
        noise = rng.normal(out=torch.empty_like(x))
        counts = rng.poisson(x + 3, out=torch.empty_like(x, dtype=torch.int64))
        return x + noise + counts + rng.categorical(x + 1, out=torch.empty_like(counts))

    compiled, x = torch.compile(step, backend="aot_eager"), torch.zeros(100, device=device)
    first, second = randd.default_rng(1), randd.default_rng(1)
    for _ in range(3):
        assert torch.equal(compiled(first, x), step(second, x))
