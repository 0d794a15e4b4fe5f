"""The stateful handle on a stream."""

from __future__ import annotations

import ctypes
import math
import os
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _catalogue
from . import _library as c
from ._arguments import DTYPES, Shape, Size, dtype_name, make_request, shape_of, text, unsigned
from ._client import Reply, Server, Transfer, borrow, read_reply
from ._cursor import Cursor
from ._device import DeviceArray, cuda_ordinal
from ._distributions import Distributions, Options, Out
from ._errors import FailedError, RefusedError
from ._library import lib
from ._memory import Lease

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Generator(Distributions):
    """Draws consecutive values of one stream, as numpy.random.Generator does.

    seed: 64 bits; None takes one from the OS, which `seed` then shows.
    name, stream: a name separates jobs, and a number the work items of a job.
    server: a comma list of addresses, or a Server. None means $RANDD_SERVER, else the default
        sockets and then this process. The values are the same from all of them.
    engine, origin, version: the rest of the stream's address.

    Threads may share a generator: their draws take turns.
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        name: str | None = None,
        stream: int = 0,
        server: str | Server | None = None,
        engine: str = "philox",
        origin: int = 0,
        version: int = 1,
    ) -> None:
        engine_name = text("engine", engine)
        if seed is None and _catalogue.is_seeded(engine_name):
            seed = secrets.randbits(64)
        cursor = Cursor(
            seed=0 if seed is None else unsigned("seed", seed),
            flags=0 if seed is None else c.SEED_GIVEN,
            stream=unsigned("stream", stream),
            stream_name=text("name", name),
            engine=engine_name,
            origin=unsigned("origin", origin),
            version=unsigned("version", version, minimum=1, bits=32),
        )
        self._attach(cursor, server, 0)

    def _attach(self, cursor: Cursor, server: str | Server | None, children: int) -> None:
        self._cursor = cursor
        self._address = cursor.state()
        self._server = server if isinstance(server, Server) else Server(server)
        self._children = children
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._reply: Reply | None = None

    @property
    def seed(self) -> int | None:
        """None for an engine that has none."""
        return self._address.seed if _catalogue.is_seeded(self._address.engine) else None

    @property
    def stream(self) -> int:
        """The stream's number, with its name's hash added."""
        return int(self._address.stream)

    @property
    def engine(self) -> str:
        return str(self._address.engine.decode())

    @property
    def server(self) -> Server:
        return self._server

    @property
    def last_reply(self) -> Reply | None:
        """How the latest draw was served."""
        return self._reply

    def __repr__(self) -> str:
        return f"Generator(seed={self.seed}, stream={self.stream}, engine={self.engine!r})"

    def _locked(self) -> threading.Lock:
        # Check before taking the lock, which a fork can leave held for ever.
        if self._process != os.getpid():
            raise FailedError(
                "this generator was made before a fork, so every child would repeat its values. "
                "Give each worker a stream of its own: generator.child(worker_number), or "
                "Generator(seed, stream=item_number).",
                "forked",
            )
        return self._lock

    def checkpoint(self) -> str:
        """A short string from which any process, in any language, draws the next values."""
        with self._locked():
            return self._cursor.checkpoint()

    def restore(self, checkpoint: str) -> None:
        """Moves to the stream and place of a checkpoint. A damaged one changes nothing."""
        with self._locked():
            self._cursor.restore(checkpoint)
            self._address, self._reply = self._cursor.state(), None

    def seek(
        self,
        offset: int,
        distribution: str | None = None,
        *,
        origin: int | None = None,
        dtype: DTypeLike | None = None,
        **params: Any,
    ) -> None:
        """Moves to where it would stand after drawing offset values from word origin.

        distribution, dtype and params: as for draw. None means the latest draw's.
        origin: None means that of the run which a draw of that distribution would now be in.
        """
        if distribution is None and (params or dtype is not None):
            raise TypeError("dtype and parameters need a distribution")
        name = _wanted_dtype(dtype, None)
        what = None if distribution is None else make_request(distribution, params, name)
        with self._locked():
            if origin is None:
                origin = (self._cursor.locate(what) if what else self._cursor.state()).origin
            self._cursor.seek(what, unsigned("origin", origin), unsigned("offset", offset))

    def get_rng(self) -> NDArray[np.uint64]:
        """Its place as a randd_rng of <randd/sample.h>, from which a kernel can go on."""
        with self._locked():
            return np.frombuffer(self._cursor.get_rng(), np.uint64)

    def set_rng(self, rng: NDArray[Any] | bytes) -> None:
        """Moves to the stream and place of a randd_rng: any 64 bytes of host memory."""
        with self._locked():
            self._cursor.set_rng(memoryview(rng).tobytes())  # type: ignore[arg-type]
            self._address, self._reply = self._cursor.state(), None

    @classmethod
    def from_checkpoint(cls, checkpoint: str, *, server: str | Server | None = None) -> Generator:
        generator = cls.__new__(cls)
        generator.__setstate__((checkpoint, server, 0))
        return generator

    def __getstate__(self) -> tuple[str, Server, int]:
        return self.checkpoint(), self._server, self._children

    def __setstate__(self, state: tuple[str, str | Server | None, int]) -> None:
        checkpoint, server, children = state
        cursor = Cursor()
        cursor.restore(checkpoint)
        self._attach(cursor, server, children)

    def child(self, number: int) -> Generator:
        """The stream of the same seed that is named "randd.spawn/STREAM/NUMBER", from its start."""
        return type(self)(
            self.seed,
            name=f"randd.spawn/{self.stream}/{unsigned('number', number)}",
            server=self._server,
            engine=self.engine,
            version=self._address.version or 1,
        )

    def spawn(self, n_children: int) -> list[Generator]:
        """The next children that this object has not yet spawned, starting with child(0)."""
        count = unsigned("n_children", n_children)
        with self._locked():
            children = [self.child(self._children + number) for number in range(count)]
            self._children += count
        return children

    def draw(
        self,
        distribution: str,
        size: Size = None,
        *,
        dtype: DTypeLike | None = None,
        out: Out = None,
        streams: int | None = None,
        device: object = None,
        **params: Any,
    ) -> Any:
        """Draws any entry of the catalogue, by the catalogue's names (lambda_ for lambda).

        size: the result's shape, to which a vector adds its axis. None: one value, or all of out.
        dtype: None means out's, else the distribution's default.
        out: a C-contiguous array to fill and return.
        streams: adds a first axis, whose row r is from stream `stream + r`.
        device: "cuda" or "cuda:N" gives a DeviceArray.
        """
        what = make_request(distribution, params, _wanted_dtype(dtype, out))
        # Only a stripe can leave a mute daemon early, so this small question is not put to one.
        in_process = self._server.stripe and not self.engine.startswith("curand-")
        with self._locked(), borrow(Server("local") if in_process else self._server) as client:
            located = self._cursor.locate(what)
            reply = client.shape(located)
            name, value_shape = reply.dtype.decode(), _catalogue.value_shape(located, reply)
        options: Options = {"dtype": name, "out": out, "streams": streams, "device": device}
        return self._sample(distribution, params, size, name, value_shape, **options)

    @contextmanager
    def _reserve(self, what: c.Request) -> Iterator[tuple[c.Request, str, Shape]]:
        """Gives the address, dtype and shape of values to be drawn later, and moves past them."""
        with self._locked(), borrow(Server("local")) as client:
            if self.engine.startswith("curand-"):
                raise RefusedError(
                    f"{self.engine} cannot be drawn lazily: its values depend on the server",
                    "unsupported",
                )
            located = self._cursor.locate(what)
            reply = client.shape(located)
            yield located, reply.dtype.decode(), _catalogue.value_shape(located, reply)
            self._cursor.advance(located, reply, what.count)

    def _sample(
        self,
        distribution: str,
        params: Mapping[str, Any],
        size: Size,
        default_dtype: str,
        value_shape: Shape = (),
        **options: Unpack[Options],
    ) -> Any:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        out, streams = options.get("out"), options.get("streams")
        name = _wanted_dtype(options.get("dtype"), out) or default_dtype
        ordinal = cuda_ordinal(options.get("device"))
        is_one_value = size is None and out is None and streams is None and ordinal is None
        if is_one_value and (value := self._next(distribution, name, params)) is not None:
            return value
        rows = () if streams is None else (unsigned("streams", streams, minimum=1),)
        row_shape = shape_of(size)
        if out is not None:
            if ordinal is not None:
                raise RefusedError("out is host memory, so it cannot be given with a CUDA device")
            if size is None:
                row_shape = out.shape[len(rows) : out.ndim - len(value_shape)]
        shape = rows + row_shape + value_shape
        count = unsigned("the number of values", math.prod(row_shape))
        what = make_request(distribution, params, name, count=count, streams=math.prod(rows))

        if ordinal is not None:
            return self._fill_device(what, shape, ordinal)
        if out is not None:
            _check_out(out, shape, DTYPES[name])
            return self._fill(what, out)
        values = self._fill(what, np.empty(shape, DTYPES[name]))
        return values.item() if size is None and not shape else values

    def _next(self, distribution: str, dtype: str, params: Mapping[str, Any]) -> int | float | None:
        """The fast path for one value, once a reply has shown that small draws stay in-process."""
        with self._locked():
            reply = self._reply
            if reply is None or reply.transport != "local" or reply.fell_back:
                return None
            return self._cursor.next(distribution, dtype, params)

    def _advance(self, located: c.Request, reply: c.Reply, count: int) -> None:
        self._cursor.advance(located, reply, count)
        self._reply = read_reply(reply)

    def _fill(self, what: c.Request, out: NDArray[Any]) -> NDArray[Any]:
        with self._locked(), borrow(self._server) as client:
            located = self._cursor.locate(what)
            with Transfer(client, located, out) as transfer:
                transfer.wait()
                self._advance(located, transfer.reply, what.count)
        return out

    def _fill_device(self, what: c.Request, shape: Shape, ordinal: int) -> DeviceArray:
        with self._locked(), borrow(self._server) as client:
            located, handle = self._cursor.locate(what), ctypes.c_void_p()
            client.check(lib.randd_device_fill(client.handle, located, ordinal, handle))
            array = DeviceArray(handle, shape, DTYPES[what.dtype.decode()], ordinal)
            self._advance(located, lib.randd_last_reply(client.handle).contents, what.count)
        return array

    def blocks(
        self,
        distribution: str,
        count: int | None = None,
        *,
        dtype: DTypeLike | None = None,
        **params: Any,
    ) -> Iterator[NDArray[Any]]:
        """Yields count values (None: without end) in constant memory, with no copy.

        Each block is a read-only view that holds its values only until the next is asked for. The
        generator moves past each block as it is yielded. The other arguments are as for draw.
        """
        extent = {"flags": c.ENDLESS} if count is None else {"count": unsigned("count", count)}
        what = make_request(distribution, params, _wanted_dtype(dtype, None), **extent)
        with ExitStack() as stack:
            with self._locked():
                located, moves = self._cursor.locate(what), self._cursor.moves
            transfer = stack.enter_context(
                Transfer(stack.enter_context(borrow(self._server)), located)
            )
            # Each view holds the lease, so that even a stale view points to mapped memory.
            lease = Lease(stack.pop_all().close)
        while True:
            with self._locked():
                if self._cursor.moves != moves:
                    raise RuntimeError("the generator moved while its blocks were being read")
                if (block := transfer.next_block()) is None:
                    return
                reply = transfer.reply
                self._advance(located, reply, block.position + block.count)
                moves = self._cursor.moves
            shape = (block.count, *_catalogue.value_shape(located, reply))
            yield lease.array(block.data, shape, DTYPES[reply.dtype.decode()], writable=False)


def _wanted_dtype(dtype: DTypeLike | None, out: Out) -> str | None:
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if dtype is None:
        return None if out is None else dtype_name(out.dtype)
    return dtype_name(dtype)


def _check_out(out: NDArray[Any], shape: Shape, dtype: np.dtype[Any]) -> None:
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but dtype is {dtype}")
    if out.shape != shape:
        raise RefusedError(f"out has shape {out.shape}, but the values have shape {shape}")
    if not (out.flags.c_contiguous and out.flags.writeable):
        raise RefusedError("out must be C-contiguous and writable")
