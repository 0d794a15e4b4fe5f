"""Calls cuRAND's host API directly, as a program that has not moved to randd does."""

import ctypes
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .daemon import Daemon
from .names import numpy_dtype

# curandRngType_t
PSEUDO = {
    "curand-default": 100,
    "curand-xorwow": 101,
    "curand-mrg32k3a": 121,
    "curand-mtgp32": 141,
    "curand-mt19937": 142,
    "curand-philox": 161,
}
SOBOL = {
    "curand-sobol32": 201,
    "curand-scrambled-sobol32": 202,
    "curand-sobol64": 203,
    "curand-scrambled-sobol64": 204,
}
_LEGACY_ORDERING = 103

# The function behind each distribution and dtype, and the type that it writes.
CALLS = {
    ("bits", "u32"): ("curandGenerate", "u4"),
    ("bits", "u64"): ("curandGenerateLongLong", "u8"),
    ("uniform", "f32"): ("curandGenerateUniform", "f4"),
    ("uniform", "f64"): ("curandGenerateUniformDouble", "f8"),
    ("normal", "f32"): ("curandGenerateNormal", "f4"),
    ("normal", "f64"): ("curandGenerateNormalDouble", "f8"),
    ("lognormal", "f32"): ("curandGenerateLogNormal", "f4"),
    ("lognormal", "f64"): ("curandGenerateLogNormalDouble", "f8"),
    ("poisson", "i64"): ("curandGeneratePoisson", "u4"),
    ("poisson", "i32"): ("curandGeneratePoisson", "u4"),
}


class Call(NamedTuple):
    distribution: str
    dtype: str
    values: int
    params: Mapping[str, Any]


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    result = getattr(library, name)(*arguments)
    assert result == 0, f"{name} gave {result}"


class Curand:
    """The very libcurand that a daemon has loaded, with host or GPU generators."""

    def __init__(self, daemon: Daemon, on_gpu: bool) -> None:
        maps = Path(f"/proc/{daemon.pid}/maps").read_text()
        self._library = ctypes.CDLL(re.findall(r"/\S*libcurand\.so\S*", maps)[0])
        self.on_gpu = on_gpu

    def version(self) -> int:
        version = ctypes.c_int()
        _call(self._library, "curandGetVersion", ctypes.byref(version))
        return version.value

    def generate(
        self,
        distribution: str,
        params: Mapping[str, Any],
        *,
        engine: str,
        dtype: str,
        count: int,
        seed: int = 0,
        offset: int = 0,
    ) -> NDArray[Any]:
        """One call on a fresh generator, as count rows of dims. offset is cuRAND's own."""
        return self.series([Call(distribution, dtype, count, params)], engine, seed, offset)[0]

    def series(
        self, calls: Sequence[Call], engine: str, seed: int = 0, offset: int = 0
    ) -> list[NDArray[Any]]:
        """The values of each call, all made on one generator."""
        library, made = self._library, []
        dims = calls[0].params.get("dims", 1)
        most = max(call.values * call.params.get("dims", 1) for call in calls)
        with (
            self._memory(8 * most) as memory,
            self._generator(engine, seed, calls[0].params) as generator,
        ):
            if offset:
                _call(library, "curandSetGeneratorOffset", generator, ctypes.c_uint64(offset))
            for distribution, dtype, count, params in calls:
                if params.get("dims", 1) != dims:
                    dims = params.get("dims", 1)
                    _call(library, "curandSetQuasiRandomGeneratorDimensions", generator, dims)
                function, written = CALLS[distribution, dtype]
                real = ctypes.c_float if dtype == "f32" else ctypes.c_double
                reals = [real(params[key]) for key in ("mean", "stddev", "lambda") if key in params]
                values = np.empty((dims, count), written)
                host = ctypes.c_void_p(values.ctypes.data)
                _call(
                    library,
                    function,
                    generator,
                    memory or host,
                    ctypes.c_size_t(values.size),
                    *reals,
                )
                if memory:
                    size = ctypes.c_size_t(values.nbytes)
                    _call(_driver(), "cuMemcpyDtoH_v2", host, memory, size)
                made.append(values.T.astype(numpy_dtype(dtype), order="C", copy=False))
        return made

    @contextmanager
    def _generator(
        self, engine: str, seed: int, params: Mapping[str, Any]
    ) -> Iterator[ctypes.c_void_p]:
        library, generator = self._library, ctypes.c_void_p()
        create = "curandCreateGenerator" if self.on_gpu else "curandCreateGeneratorHost"
        _call(library, create, ctypes.byref(generator), {**PSEUDO, **SOBOL}[engine])
        if engine in PSEUDO:
            _call(library, "curandSetPseudoRandomGeneratorSeed", generator, ctypes.c_uint64(seed))
        if "dims" in params:
            _call(library, "curandSetQuasiRandomGeneratorDimensions", generator, params["dims"])
        if params.get("ordering") == "legacy":
            _call(library, "curandSetGeneratorOrdering", generator, _LEGACY_ORDERING)
        yield generator
        if self.on_gpu:
            _call(_driver(), "cuCtxSynchronize")
        _call(library, "curandDestroyGenerator", generator)

    @contextmanager
    def _memory(self, size: int) -> Iterator[ctypes.c_void_p | None]:
        """Where a GPU generator can write."""
        if not self.on_gpu:
            yield None
            return
        context, memory = ctypes.c_void_p(), ctypes.c_void_p()
        _call(_driver(), "cuInit", 0)
        _call(_driver(), "cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        _call(_driver(), "cuCtxSetCurrent", context)
        _call(_driver(), "cuMemAlloc_v2", ctypes.byref(memory), ctypes.c_size_t(size))
        yield memory
        _call(_driver(), "cuMemFree_v2", memory)
