"""The stateful handle on a stream."""

from __future__ import annotations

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
from ._arguments import Shape, Size, scalar, text, unsigned
from ._arrays import checked
from ._client import Reply, Server, Transfer, borrow, read_reply
from ._cursor import Cursor
from ._destination import Destination, Out, wanted_dtype
from ._device import cuda_ordinal
from ._distributions import Distributions
from ._dtypes import numpy_dtype
from ._errors import FailedError, RefusedError
from ._joint import Joint
from ._layout import Box, Call, Layout, Streams, callers_indices
from ._memory import Lease
from ._receipts import make_receipt
from ._sampler import Options, SobolOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Generator(Distributions, Joint):
    """Draws consecutive values of one stream, as numpy.random.Generator does.

    seed: 64 bits; None takes one from the OS, which `seed` then shows.
    name, stream: a name separates jobs, and a number the work items of a job.
    server: a comma list of addresses, or a Server. None means $RANDD_SERVER, else the default
        sockets and then this process. The values are the same from all of them.
    engine, origin, version: the rest of the stream's address. On the engine "sobol" values are
        quasi-random points, and methods also take dims and scramble.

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
        name = wanted_dtype(dtype)
        what = None if distribution is None else _call(distribution, params).empty_request(name)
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
        streams: Streams = None,
        box: Box = None,
        device: object = None,
        **params: Any,
    ) -> Any:
        """Draws any entry of the catalogue, by the catalogue's names (lambda_ for lambda).

        size: the result's shape, to which a vector adds its axis. None: that of out, else that of
            the parameters, else one value, or n values of a permutation.
        dtype: None means out's, else the distribution's default.
        out: a C-contiguous array to fill and return.
        streams: adds a first axis, whose row r is from stream `stream + r` or, given a list of ids,
            from `stream + streams[r]`.
        box: an index such as np.s_[10:20, :128]. Only that part of an array of this size is made.
        device: "cuda" or "cuda:N" gives a DeviceArray.
        params: an array in the place of a number broadcasts to the result's shape.
        """
        call = _call(distribution, params)
        what = call.empty_request(wanted_dtype(dtype, out))
        # Only a stripe can leave a mute daemon early, so this small question is not put to one.
        in_process = self._server.stripe and not self.engine.startswith("curand-")
        with self._locked(), borrow(Server("local") if in_process else self._server) as client:
            located = self._cursor.locate(what)
            reply = client.shape(located)
            name, value_shape = reply.dtype.decode(), _catalogue.value_shape(located, reply)
        options = Options(dtype=dtype, out=out, streams=streams, box=box, device=device)
        return self._sample(distribution, call.params, size, name, value_shape, **options)

    def receipt(
        self,
        distribution: str,
        size: Size = None,
        *,
        dtype: DTypeLike | None = None,
        streams: Streams = None,
        box: Box = None,
        **params: Any,
    ) -> str:
        """A string from which randd.replay makes what draw would now give. Nothing moves."""
        call, name = _call(distribution, params), wanted_dtype(dtype)
        layout = call.lay_out(self.engine, size, streams, box)
        what = call.request(name, layout)
        with self._locked(), callers_indices(call.shapes, layout.shape):
            located = self._cursor.locate(what)
            if not self.engine.startswith("curand-"):
                return make_receipt(located, None)
            with borrow(self._server) as client:
                return make_receipt(located, client.shape(located))

    @contextmanager
    def _reserve(
        self, call: Call, dtype: str | None, count: int
    ) -> Iterator[tuple[c.Request, str, Shape]]:
        """Gives the address, dtype and shape of values to be drawn later, and moves past them."""
        with self._locked(), borrow(Server("local")) as client:
            if self.engine.startswith("curand-"):
                raise RefusedError(
                    f"{self.engine} cannot be drawn lazily: its values depend on the server",
                    "unsupported",
                )
            located = self._cursor.locate(call.empty_request(dtype, passing=count))
            reply = client.shape(located)
            yield located, reply.dtype.decode(), _catalogue.value_shape(located, reply)
            self._cursor.advance(located, reply, count)

    def _sample(
        self,
        distribution: str,
        params: Mapping[str, Any],
        size: Size,
        default_dtype: str,
        value_shape: Shape = (),
        shift: NDArray[np.uint64] | None = None,
        epoch: int = 0,
        /,
        **options: Unpack[Options],
    ) -> Any:
        """params are checked. With shift, the values are made in i64 and it is added to them.

        With epoch, a permutation's n, what is left of one that has been begun is skipped.
        """
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if of_points := self._sobol_params(options):
            params = {**params, **of_points}
            value_shape = (of_points["dims"],) if "dims" in of_points else value_shape
        out, streams, box = options.get("out"), options.get("streams"), options.get("box")
        name = wanted_dtype(options.get("dtype"), out) or default_dtype
        device = options.get("device")
        is_plain = out is None and cuda_ordinal(device) is None
        is_one_value = is_plain and size is None and streams is None and box is None
        if is_one_value and (value := self._next(distribution, name, params)) is not None:
            return value
        call = Call(distribution, params)
        out_shape = None if out is None else out.shape[: out.ndim - len(value_shape)]
        layout = call.lay_out(self.engine, size, streams, box, out_shape)
        shape = layout.shape + value_shape
        what = call.request(name, layout, out)
        with self._locked(), borrow(self._server) as client:
            located = sent = self._cursor.locate(what)
            destination = Destination(shape, name, out, device)
            skipped = -located.offset % epoch if epoch else 0
            if shift is not None:
                sent = c.changed(located, dtype=b"i64")
            elif skipped:
                sent = c.changed(located, offset=unsigned("offset", located.offset + skipped))

            def served(reply: c.Reply) -> None:
                if skipped:
                    self._cursor.seek(what, sent.origin, sent.offset)
                self._advance(self._cursor.locate(what) if skipped else located, reply, layout.size)

            with callers_indices(call.shapes, layout.shape):
                values = destination.fill(client, sent, served)
        if shift is not None:
            values.view(np.uint64)[...] += shift
        return values.item() if is_plain and not shape and (size is None or layout.axes) else values

    def _sobol_params(self, options: SobolOptions) -> dict[str, Any]:
        params: dict[str, Any] = {}
        if (dims := options.get("dims")) is not None:
            params["dims"] = unsigned("dims", dims, minimum=1)
        if (scramble := options.get("scramble")) is not None:
            params["scramble"] = scalar("scramble", scramble)
        if params and self.engine != _catalogue.SOBOL:
            raise TypeError(
                f"unexpected keyword argument {min(params)!r}: methods take it on the engine "
                f"sobol, and this generator's is {self.engine}"
            )
        return params

    def _next(self, distribution: str, dtype: str, params: Mapping[str, Any]) -> int | float | None:
        """The fast path for one value, once a reply has shown that small draws stay in-process."""
        with self._locked():
            reply = self._reply
            if reply is None or reply.transport != "local" or reply.fell_back:
                return None
            if self._address.engine == b"sobol":  # librandd's single-value calls refuse it
                return None
            return self._cursor.next(distribution, dtype, params)

    def _advance(self, located: c.Request, reply: c.Reply, count: int) -> None:
        self._cursor.advance(located, reply, count)
        self._reply = read_reply(reply)

    def blocks(
        self,
        distribution: str,
        count: Size = None,
        *,
        dtype: DTypeLike | None = None,
        streams: Streams = None,
        box: Box = None,
        **params: Any,
    ) -> Iterator[NDArray[Any]]:
        """Yields draw's values in C order, in constant memory and with no copy.

        count is draw's size, but None alone gives values without end, or n of a permutation. Each
        block is a read-only view that holds its values only until the next is asked for. The
        generator moves past each block as it is yielded; with streams or a box, past all at the
        first. Arrays are read as the blocks are made, and must not change meanwhile.
        """
        call, name = _call(distribution, params), wanted_dtype(dtype)
        if count is None:
            count = call.epoch
        if call.arrays or streams is not None or box is not None or np.ndim(count):  # type: ignore[arg-type]
            layout, flags = call.lay_out(self.engine, count, streams, box), 0
        elif count is None:
            layout, flags = Layout((), 0), c.ENDLESS
        else:  # it may be longer than an axis can be
            layout, flags = Layout((), unsigned("count", count)), 0
        what = call.request(name, layout, flags=flags)
        if name is not None:
            numpy_dtype(name)  # fails now, and not after the first block has moved the generator
        with callers_indices(call.shapes, layout.shape):
            with ExitStack() as stack, self._locked():
                located, moves = self._cursor.locate(what), self._cursor.moves
                transfer = stack.enter_context(
                    Transfer(stack.enter_context(borrow(self._server)), located)
                )
                # Each view holds the lease, so that even a stale view points to mapped memory.
                lease = Lease(stack.pop_all().close)
            passed = 0
            while True:
                with self._locked():
                    if self._cursor.moves != moves:
                        raise RuntimeError("the generator moved while its blocks were being read")
                    block, reply, end = transfer.next_block(), transfer.reply, layout.size
                    if block is not None and layout.is_consecutive:
                        end = block.position + block.count
                    if end > passed:
                        self._advance(located, reply, end)
                    self._reply, moves, passed = read_reply(reply), self._cursor.moves, end
                if block is None:
                    return
                shape = (block.count, *_catalogue.value_shape(located, reply))
                yield lease.array(
                    block.data, shape, numpy_dtype(reply.dtype.decode()), writable=False
                )


def _call(distribution: str, params: Mapping[str, Any]) -> Call:
    text("distribution", distribution)
    return Call(distribution, checked(distribution, params))
