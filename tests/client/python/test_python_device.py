"""Values in GPU memory, through DLPack; and the DataLoader example."""

import hashlib
import importlib.util
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import ROOT, run
from support.curand import Curand


@pytest.mark.gpu
def test_pytorch_and_cupy_share_the_values(gpu_daemon):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    remote, local = randd.Generator(1, server=gpu_daemon.address), randd.Generator(1)
    for name, options in [
        ("normal", {"size": (1001, 999), "dtype": np.float32}),
        ("sphere", {"size": 5, "streams": 3}),
        ("poisson", {"size": 7}),
    ]:
        array = getattr(remote, name)(device="cuda", **options)
        tensor, other = torch.from_dlpack(array), cupy.from_dlpack(array)
        assert tensor.is_cuda and tensor.data_ptr() == other.data.ptr
        del array
        expected = getattr(local, name)(**options)
        assert_array_equal(tensor.cpu().numpy(), expected, strict=True)
        assert_array_equal(other.get(), expected, strict=True)
    assert remote.last_reply.transport == "device"
    assert torch.from_dlpack(remote.normal(size=(0, 3), device="cuda")).shape == (0, 3)


@pytest.mark.gpu
def test_narrow_dtypes_reach_pytorch_and_cupy(gpu_daemon):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")

    def both(name, *arguments, dtype, wide):
        remote, local = randd.Generator(1, server=gpu_daemon.address), randd.Generator(1)
        array = getattr(remote, name)(*arguments, size=10_001, dtype=dtype, device="cuda")
        return array, getattr(local, name)(*arguments, size=10_001, dtype=wide)

    array, wide = both("normal", dtype="bfloat16", wide=np.float32)
    tensor = torch.from_dlpack(array).cpu()
    assert tensor.dtype == torch.bfloat16 and torch.equal(tensor, torch.tensor(wide).bfloat16())
    for dtype in np.float16, bool, np.uint8, np.int8, np.uint16, np.int16:
        if dtype is np.float16:
            array, wide = both("normal", dtype=dtype, wide=np.float32)
        else:
            array, wide = both("bernoulli", 0.3, dtype=dtype, wide=np.int32)
        assert_array_equal(torch.from_dlpack(array).cpu().numpy(), wide.astype(dtype), strict=True)
        assert_array_equal(cupy.asarray(array).get(), wide.astype(dtype), strict=True)


@pytest.mark.gpu
def test_arrays_ids_and_a_box_in_gpu_memory(gpu_daemon):
    cupy = pytest.importorskip("cupy")
    remote, local = randd.Generator(1, server=gpu_daemon.address), randd.Generator(1)
    rates = np.geomspace(0.1, 1000, 3 * 500 * 128).reshape(3, 500, 128)
    options = {"size": (1000, 500), "streams": [7, 3, 900], "box": np.s_[500:, :128]}
    receipt = remote.receipt("poisson", lambda_=rates, **options)
    expected = local.poisson(rates, **options)
    for array in (
        remote.poisson(rates, device="cuda", **options),
        randd.replay(receipt, server=gpu_daemon.address, device="cuda", lambda_=rates),
    ):
        assert_array_equal(cupy.from_dlpack(array).get(), expected, strict=True)
    assert remote.checkpoint() == local.checkpoint()


@pytest.mark.parametrize("device", [None, pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(
    ("engine", "call"),
    [
        ("philox", lambda g, **on: g.draw("permutation", 700, n=1000, **on)),
        ("philox", lambda g, **on: g.multinomial(50, [0.2, 0.3, 0], 99, **on)),
        ("philox", lambda g, **on: g.weighted_sample([1, 2, 3], 2, 99, dtype="i4", **on)),
        ("sobol", lambda g, **on: g.normal(size=99, dims=7, streams=2, **on)),
        ("sobol", lambda g, **on: g.random(99, np.float32, **on)),
        ("sobol", lambda g, **on: g.brownian_path([1, 2, 3], 99, **on)),
    ],
)
def test_joint_values_and_sobol_points_in_gpu_memory(request, device, engine, call):
    cupy = device and pytest.importorskip("cupy")
    address = request.getfixturevalue("gpu_daemon" if device else "daemon").address
    remote, local = (randd.Generator(1, engine=engine, server=at) for at in (address, "local"))
    calls = [call, call] + [lambda g, **on: g.permutation(1000, **on)] * (engine == "philox")
    for each in calls:
        got = each(remote, device=device)
        assert_array_equal(cupy.from_dlpack(got).get() if cupy else got, each(local), strict=True)
    assert remote.checkpoint() == local.checkpoint()


@pytest.mark.gpu
def test_memory_is_reused_only_after_queued_work(gpu_daemon):
    torch = pytest.importorskip("torch")
    remote, local = randd.Generator(2, server=gpu_daemon.address), randd.Generator(2)
    pointers, copies = [], []
    for _ in range(8):
        tensor = torch.from_dlpack(remote.random(1 << 20, device="cuda"))
        pointers.append(tensor.data_ptr())
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(20_000_000)
            copies.append(tensor.clone())
        del tensor
    torch.cuda.synchronize()
    assert len(set(pointers)) < len(pointers)
    for copy in copies:
        assert_array_equal(copy.cpu().numpy(), local.random(1 << 20))


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("engine", "distribution", "dtype", "params"),
    [
        ("curand-xorwow", "normal", "f32", {"mean": 3.0, "stddev": 2.0}),
        ("curand-mtgp32", "poisson", "i64", {"lambda": 20.0}),
        ("curand-sobol32", "uniform", "f64", {"dims": 3}),
    ],
)
def test_curand_engines_in_gpu_memory(gpu_daemon, engine, distribution, dtype, params):
    cupy = pytest.importorskip("cupy")
    generator = randd.Generator(engine=engine, server=gpu_daemon.address)
    arrays = [
        cupy.from_dlpack(generator.draw(distribution, n, dtype=dtype, device="cuda", **params))
        for n in (3, 2_000_001)
    ]
    expected = Curand(gpu_daemon, on_gpu=True).generate(
        distribution, params, engine=engine, dtype=dtype, seed=generator.seed or 0, count=2_000_004
    )
    assert_array_equal(np.concatenate([a.get().ravel() for a in arrays]), expected.ravel())


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.parametrize("server", ["daemon", pytest.param("gpu_daemon", marks=pytest.mark.gpu)])
def test_dataloader_example_is_the_same_for_0_and_8_workers(request, server):
    example = ROOT / "client/python/examples/dataloader.py"
    address = request.getfixturevalue(server).address
    printed = run(sys.executable, example, 0, 8, env={"RANDD_SERVER": address}).stdout
    noise = randd.Generator(42, name="noise/epoch-0").normal(size=3072, dtype="f32", streams=64)
    digest = hashlib.sha256(noise).hexdigest()
    assert printed == f"0 workers: {digest}\n8 workers: {digest}\n"
