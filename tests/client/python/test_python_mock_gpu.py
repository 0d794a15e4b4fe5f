"""Python's device="cuda", with the mock driver, whose memory the host can read."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from mock_server import end, start

from support import BUILD, PATIENCE, run
from support.build import environment

ENV = {"LD_LIBRARY_PATH": BUILD / "lib/mock-driver", "RANDD_TEST_FAKE_GPU": None}
PRELUDE = """
import atexit, ctypes, gc, sys, randd

class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )

def tensor_in(capsule, name=b"dltensor"):
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)
    return Tensor.from_address(address + (32 if name == b"dltensor_versioned" else 0))

@atexit.register
def give_back():  # the mock driver checks at exit that all was given back
    randd._native.release_dropped()
    randd._client._idle.clear()

generator = randd.Generator(1, server=sys.argv[1])
"""


@contextmanager
def child(script, mock):
    command = [sys.executable, "-c", PRELUDE + script, mock.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment(ENV)) as made:
        try:
            yield made
        finally:
            made.kill()


CONTINUING = """
for size in (2, 3), 2:
    capsule = generator.bits(size, device="cuda").__dlpack__()
    data = tensor_in(capsule).data
    print(generator.last_reply.transport, (ctypes.c_uint32 * 2).from_address(data)[:])
    del capsule
"""


def test_draws_continue_and_give_their_memory_back(mock):
    with child(CONTINUING, mock) as program:
        peer = mock.accept().welcome()
        mapping = peer.grant(1, 4096).id
        for offset, count in (0, 6), (6, 2):
            if offset:
                assert peer.expect("release").mapping == mapping
            request = peer.expect("request")
            assert (request.offset, request.count, request.mapping) == (offset, count, mapping)
            peer.send(start(request.id), peer.fill_slot(request, 0, 0, count), end(request.id))
        assert program.communicate(timeout=PATIENCE)[0] == "device [0, 1]\n" * 2
        assert program.returncode == 0


INTERRUPTED = """
import signal
signal.signal(signal.SIGTERM, signal.default_int_handler)
before = generator.checkpoint()
try:
    generator.bits(6, device="cuda")
except KeyboardInterrupt:
    print(generator.checkpoint() == before)
"""


def test_ctrl_c_interrupts_a_draw(mock):
    with child(INTERRUPTED, mock) as program:
        peer = mock.accept().welcome()
        peer.grant(1, 4096)
        peer.expect("request")
        program.terminate()
        assert program.communicate(timeout=PATIENCE)[0] == "True\n"


@pytest.fixture
def with_fake_gpu(start_daemon):
    daemon = start_daemon("--backend", "gpu", binary="randd-fake-gpu")
    env = {**ENV, "RANDD_TEST_FAKE_GPU": 1}
    return lambda script: run(sys.executable, "-c", PRELUDE + script, daemon.address, env=env)


DESCRIBED = """
sys.modules["ml_dtypes"] = None
# With DLPack's codes and bits, and the interface's typestr.
for method, dtype, code, typestr in [
    (generator.uniform, "f32", [2, 32], "<f4"),
    (generator.uniform, "f16", [2, 16], "<f2"),
    (generator.uniform, "bf16", [4, 16], None),
    (generator.binomial, "bool", [6, 8], "|b1"),
    (generator.binomial, "uint8", [1, 8], "|u1"),
    (generator.binomial, "int16", [0, 16], "<i2"),
]:
    array = method(0, 1, (5, 3), dtype=dtype, device="cuda")
    for version, name in (None, b"dltensor"), ((1, 0), b"dltensor_versioned"):
        capsule = array.__dlpack__(stream=1, max_version=version, dl_device=(2, 0))
        tensor = tensor_in(capsule, name)
        assert (tensor.device[:], tensor.dtype[:]) == ([2, 0], [*code, 1, 0])
        assert (tensor.ndim, tensor.shape[:2], tensor.strides[:2]) == (2, [5, 3], [3, 1])
    interface = {"version": 3, "shape": (5, 3), "typestr": typestr, "data": (tensor.data, False)}
    assert getattr(array, "__cuda_array_interface__", None) == (interface if typestr else None)
    assert "(5, 3)" in repr(vars(array))
try:
    array.__dlpack__(dl_device=(1, 0))
except BufferError:
    print("refused")
assert generator.random(0, device="cuda").__cuda_array_interface__["data"] == (0, False)
del array, capsule
"""


def test_both_protocols_describe_the_memory(with_fake_gpu):
    assert with_fake_gpu(DESCRIBED).stdout == "refused\n"


HELD = """
def draw():
    capsule = generator.bits(4, device="cuda").__dlpack__()
    return capsule, tensor_in(capsule).data

waits = ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), "mock_context_waits")
first, address = draw()
second, other = draw()
assert other != address
expected = randd.Generator(1, server="local").bits(4).tolist()
assert (ctypes.c_uint32 * 4).from_address(address)[:] == expected
del first
gc.collect()
print(waits.value)
third, again = draw()
print(waits.value, again == address)
del second, third
"""


def test_memory_is_held_by_a_capsule_and_waited_for_only_before_its_reuse(with_fake_gpu):
    assert with_fake_gpu(HELD).stdout == "0\n1 True\n"
