"""The C extension. It wraps integers that are out of range, so callers check them first."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, final, overload

from numpy.typing import NDArray

from ._reply import Served

_Result = TypeVar("_Result")
_Shape = tuple[int, ...]
_Method = tuple[Any, str, dict[str, Any], Any, str, Mapping[str, Any]]
_MethodWithDtypeAndOut = tuple[Any, str, dict[str, Any], Any, str, Mapping[str, Any], Any, Any]

VERSION: str
ENDLESS: int
SEED_GIVEN: int
STRIPE: int
MAX_AXES: int
MAX_THREADS: int
RNG_BYTES: int

@final
class OldGenerator: ...

@final
class Request:
    distribution: str
    dtype: str
    engine: str
    seed: int
    stream: int
    origin: int
    offset: int
    version: int
    flags: int
    shape: _Shape  # its streams, and then its count or box

    def __init__(
        self,
        distribution: str,
        dtype: str | None,
        params: tuple[tuple[str, Any], ...],
        ids: NDArray[Any] | None,
        axes: tuple[tuple[int, int, int], ...],
        count: int,
        streams: int,
        flags: int = 0,
        engine: str | None = None,
        seed: int = 0,
        stream: int = 0,
        origin: int = 0,
        offset: int = 0,
        version: int = 0,
        /,
    ) -> None: ...
    def changed(self, dtype: str, offset: int, /) -> Request: ...
    def has(self, parameter: str, /) -> bool: ...
    def copy_array(self, parameter_or_stream_ids: str, /) -> NDArray[Any] | None: ...

@final
class DeviceMemory:
    address: int

    def to_dlpack(
        self, shape: _Shape, code_and_bits: tuple[int, int], device: int, versioned: bool, /
    ) -> Any: ...

@final
class Transfer:
    served: Served

    def __enter__(self) -> Transfer: ...
    def __exit__(self, *exception: object) -> None: ...
    def wait(self) -> Served: ...
    def next_block(self) -> tuple[int, int, int] | None:
        """Its address, count and position."""
    def take_memory(self) -> DeviceMemory: ...

@final
class Client:
    transfers: int

    def __init__(
        self,
        address: str | None,
        transport: int,
        flags: int,
        threads: int,
        /,
        *timeouts_and_tls: Any,
    ) -> None: ...
    def shape(self, request: Request, /) -> Served: ...
    def start(self, request: Request, out_or_gpu: NDArray[Any] | int | None, /) -> Transfer:
        """None starts a read."""
    def keeps_small_fills_local(self) -> bool: ...

@final
class Cursor:
    """`with` takes a turn. From locate to that turn's end, nothing else can move it."""

    address: tuple[int | None, int, str, int]  # seed, stream, engine, version
    engine: str
    moves: int
    is_local: bool
    served: Served | None

    def __init__(
        self,
        seed: int = 0,
        flags: int = 0,
        stream: int = 0,
        name: str | None = None,
        engine: str | None = None,
        origin: int = 0,
        version: int = 0,
        /,
    ) -> None: ...
    def __enter__(self) -> Cursor: ...
    def __exit__(self, *exception: object) -> None: ...
    def acquire(self) -> Cursor: ...
    def release(self) -> None: ...
    @overload
    def __getitem__(
        self, call: tuple[Callable[..., _Result], tuple[Any, ...], dict[str, Any]], /
    ) -> _Result: ...
    @overload
    def __getitem__(self, draw: _Method | _MethodWithDtypeAndOut, /) -> Any: ...
    def checkpoint(self) -> str: ...
    def get_rng(self) -> bytearray: ...
    def restore(self, checkpoint_or_rng: str | bytes, /) -> None: ...
    def locate(self, what: Request | None, /) -> Request: ...
    def advance(self, located: Request, served: Served, count: int, /) -> None: ...
    def seek(self, what: Request | None, origin: int, offset: int, /) -> None: ...

@final
class Receipt:
    text: str
    needs: str | None
    request: Request

    def __init__(self, source: str | Request, served: Served | None = None, /) -> None: ...
    def supply(self, name: str, array: NDArray[Any], /) -> None: ...
    def check(self, served: Served, /) -> None: ...

def list_catalogue() -> list[tuple[str, str, int, list[tuple[str, str]]]]:
    """Each distribution on each engine, whether it is a vector, and its parameters' types."""

def is_seeded(engine: str | None, /) -> bool: ...
def configure(
    dtypes: dict[Any, str], describe: Callable[[Any], Any], note_fill: Callable[[Any], None], /
) -> None: ...
def try_small(
    cursor: Cursor,
    distribution: str,
    params: Mapping[str, Any],
    size: Any,
    default_dtype: str,
    options: Mapping[str, Any],
    vector_length: int,
    is_fresh_permutation: bool,
    /,
) -> Any:
    """The values if the draw is small and plain, and otherwise None."""

def connect_words(capsule: Any, cursor: Cursor, /) -> None: ...
def read_dlpack(capsule: Any, /) -> tuple[int, _Shape, _Shape | None, tuple[int, int], bool]:
    """Its address, shape, strides in elements, code and bits, and whether it is writable."""

def release_dropped() -> None: ...
def cuda_fill(request: Request, address: int, nbytes: int, stream: int, /) -> Served: ...
def cuda_check() -> None: ...
def refuse_capture(stream: int, /) -> None: ...
def order_streams(first: int, then: int, device: int, /) -> None: ...
def device_of(address: int, /) -> int: ...
