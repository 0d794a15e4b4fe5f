"""A user's program. mypy checks each assert_type, and a run checks each value against the same."""

from typing import TYPE_CHECKING, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

import randd

if TYPE_CHECKING:
    from typing_extensions import assert_type
else:

    def assert_type(value, wanted):
        if get_origin(wanted) is get_origin(NDArray[Any]):
            # Its last argument is a dtype of the element or, in later NumPy, the element.
            last = get_args(wanted)[-1]
            (element,) = get_args(last) or (last,)
            assert type(value) is np.ndarray and element in (Any, value.dtype.type), repr(value)
        else:
            assert wanted is Any or isinstance(value, get_origin(wanted) or wanted), repr(value)


F64 = NDArray[np.float64]
F32 = NDArray[np.float32]
I64 = NDArray[np.int64]


class Tensor:
    """What a checker sees of PyTorch's."""

    def __array__(self) -> NDArray[Any]:
        raise NotImplementedError

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        raise NotImplementedError


def reals(rng: randd.Generator, rates: F64, out: F32) -> None:
    assert_type(rng.normal(), float)
    assert_type(rng.normal(1, np.float32(2)), float)
    assert_type(rng.random(dtype=np.float32), float)
    assert_type(rng.normal(size=3), F64)
    assert_type(rng.normal(0, 1, (2, np.int64(3))), F64)
    assert_type(rng.normal(size=rates.shape), F64)
    assert_type(rng.normal([[0, 1.5]], range(1, 3)), F64)
    assert_type(rng.gamma(rates), F64)
    assert_type(rng.gamma(2, scale=rates, dtype=np.float32), F32)
    assert_type(rng.standard_normal(3, np.float32), F32)
    assert_type(rng.standard_normal(np.int32(3), dtype="float32"), F32)
    assert_type(rng.uniform(size=3, dtype=out.dtype), F32)
    assert_type(rng.uniform(size=3, dtype="f16"), NDArray[Any])
    assert_type(rng.normal(out=out), F32)
    assert_type(rng.random(None, np.float32, out), F32)
    assert_type(rng.normal(streams=2), F64)
    assert_type(rng.normal(streams=np.arange(2)), F64)
    assert_type(rng.normal(size=(4, 4), box=np.s_[1, :2]), F64)
    assert_type(rng.normal(size=4, box=1), Any)
    assert_type(rng.normal(size=4, device="cpu"), F64)
    assert_type(randd.Generator(1, engine="sobol").normal(dims=2), F64)


def counts(rng: randd.Generator, rates: F64) -> None:
    assert_type(rng.poisson(3), int)
    assert_type(rng.poisson(rates), I64)
    assert_type(rng.integers(5), int)
    assert_type(rng.integers(1, 5, 3), I64)
    assert_type(rng.integers(1, 5, 3, np.uint8), NDArray[np.uint8])
    assert_type(rng.bernoulli(0.5, 3, dtype=bool), NDArray[np.bool_])
    assert_type(rng.bits(3), NDArray[np.uint32])
    assert_type(rng.categorical(rates), int)


def vectors_and_items(rng: randd.Generator, items: F32) -> None:
    assert_type(rng.sphere(), F64)
    assert_type(rng.dirichlet([1, 2], dtype=np.float32), F32)
    assert_type(rng.multinomial(5, [0.5, 0.5]), I64)
    assert_type(rng.weighted_sample([1, 2], np.int64(1)), I64)
    assert_type(rng.permutation(5), I64)
    assert_type(rng.permutation(items), F32)
    assert_type(rng.permutation(["a", "b"]), NDArray[Any])
    assert_type(rng.choice(5), int)
    assert_type(rng.choice(5, 2, replace=False), I64)
    assert_type(rng.choice(["a", "b"], p=[0.5, 0.5]), str)
    assert_type(rng.choice([[1, 2], [3, 4]]), NDArray[Any])
    assert_type(rng.choice(items, 2), F32)
    assert_type(rng.bytes(3), bytes)
    assert_type(rng.draw("gamma", 3, dtype=np.float32, shape=2), F32)
    assert_type(rng.draw("normal", out=items), F32)
    assert_type(randd.replay(rng.receipt("normal", 3)), NDArray[Any])


def generators() -> None:
    rng = randd.default_rng(np.uint32(42))
    assert_type(rng, randd.NumPyGenerator)
    assert_type(rng.integers(5), np.int64)
    assert_type(rng.integers(5, dtype=np.int8), np.int8)
    assert_type(rng.integers(5, size=2), I64)
    assert_type(rng.dirichlet([1, 2]), F64)
    assert_type(rng.spawn(2)[0].normal(), float)
    assert_type(randd.default_rng(rng), randd.NumPyGenerator)
    assert_type(randd.Generator.from_checkpoint(rng.checkpoint()).child(1).random(2), F64)
    assert_type(rng.bit_generator.random_raw(), int)
    assert_type(rng.bit_generator.random_raw(2), NDArray[np.uint64])


def wants_numpy(rng: np.random.Generator) -> None:
    assert_type(rng.random(), float)


def is_not_run(rng: randd.Generator, tensor: Tensor, device: str) -> None:
    assert_type(rng.normal(size=3, device="cuda"), randd.DeviceArray)
    assert_type(rng.normal(size=3, device=device), Any)
    assert_type(rng.standard_normal(out=tensor), Tensor)
    assert_type(rng.poisson(tensor, out=tensor), Tensor)
    assert_type(rng.normal(0, tensor), Any)


if __name__ == "__main__":
    generator = randd.Generator(np.int64(42), stream=np.uint8(1))
    reals(generator, np.ones(3), np.empty(3, np.float32))
    counts(generator, np.ones(3))
    vectors_and_items(generator, np.ones(3, np.float32))
    generators()
    wants_numpy(generator)
    wants_numpy(randd.default_rng())
