"""The stateful handle on a stream."""

from __future__ import annotations

import copy
import copyreg
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _catalogue, _foreign, _native
from ._arguments import Shape, Size, scalar, text, unsigned
from ._arrays import checked, numeric
from ._bit_generator import BitGenerator
from ._blocks import read_blocks
from ._choice import Choice
from ._client import LOCAL, Server, borrow
from ._destination import Destination, Out, target_of, wanted_dtype
from ._distributions import ARGUMENT_NAMES, Distributions
from ._dtypes import DType
from ._errors import RefusedError
from ._integers import Integers
from ._joint import Joint
from ._layout import Box, Call, Streams, callers_indices
from ._reply import Reply, Served
from ._sampler import Options, SobolOptions, atomic

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Generator(Distributions, Integers, Joint, Choice, np.random.Generator):  # type: ignore[misc]
    """A numpy.random.Generator that draws consecutive values of one stream.

    seed: 64 bits; None takes one from the OS, which `seed` then shows. Or a randd.BitGenerator,
        alone, whose stream and place it then shares.
    name, stream: a name separates jobs, and a number the work items of a job.
    server: a comma list of addresses, or a Server. None means $RANDD_SERVER, else the default
        sockets and then this process. The values are the same from all of them.
    engine, origin, version: the rest of the stream's address. On the engine "sobol" values are
        quasi-random points, and methods also take dims and scramble.

    Threads may share a generator: their draws take turns.
    """

    __module__ = "randd"

    def __init__(
        self,
        seed: SupportsIndex | BitGenerator | None = None,
        *,
        name: str | None = None,
        stream: SupportsIndex = 0,
        server: str | Server | None = None,
        engine: str = "philox",
        origin: SupportsIndex = 0,
        version: SupportsIndex = 1,
    ) -> None:
        if isinstance(seed, BitGenerator):
            if (name, stream, server, engine, origin, version) != (None, 0, None, "philox", 0, 1):
                raise TypeError("a BitGenerator has its own stream and server, so give it alone")
            self._attach(seed, 0)
            return
        if isinstance(seed, type) and issubclass(seed, np.random.BitGenerator):
            raise RefusedError(f"seed is the class {seed.__name__}: give an instance of it")
        if seed is None and _native.is_seeded(text("engine", engine)):
            seed = secrets.randbits(64)
        cursor = _native.Cursor(
            0 if seed is None else unsigned("seed", seed),
            0 if seed is None else _native.SEED_GIVEN,
            unsigned("stream", stream),
            text("name", name),
            text("engine", engine),
            unsigned("origin", origin),
            unsigned("version", version, minimum=1, bits=32),
        )
        self._attach(BitGenerator._on(cursor, server), 0)

    def _attach(self, bit_generator: BitGenerator, children: int) -> None:
        np.random.Generator.__init__(self, bit_generator._unchecked())
        self._bit_generator: BitGenerator = bit_generator
        self._cursor, self._children = bit_generator._cursor, children

    @property
    def bit_generator(self) -> BitGenerator:
        return self._bit_generator

    @property
    def seed(self) -> int | None:
        """None for an engine that has none."""
        return self._cursor.address[0]

    @property
    def stream(self) -> int:
        """The stream's number, with its name's hash added."""
        return self._cursor.address[1]

    @property
    def engine(self) -> str:
        return self._cursor.engine

    @property
    def server(self) -> Server:
        return self._bit_generator._server

    @property
    def last_reply(self) -> Reply | None:
        """How the latest draw was served."""
        return served.reply() if (served := self._cursor.served) else None

    def __repr__(self) -> str:
        return f"Generator(seed={self.seed}, stream={self.stream}, engine={self.engine!r})"

    def __str__(self) -> str:
        return repr(self)

    def checkpoint(self) -> str:
        """A short string from which any process, in any language, draws the next values.

        In a signal handler that has interrupted a draw, it is of the place before that draw.
        """
        return self._cursor.checkpoint()

    def restore(self, checkpoint: str) -> None:
        """Moves to the stream and place of a checkpoint. A damaged one changes nothing."""
        self._cursor.restore(text("checkpoint", checkpoint) or "")

    @atomic
    def seek(
        self,
        offset: SupportsIndex,
        distribution: str | None = None,
        *,
        origin: SupportsIndex | None = None,
        dtype: DType | None = None,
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
        with self._cursor as cursor:
            origin = cursor.locate(what).origin if origin is None else origin
            cursor.seek(what, unsigned("origin", origin), unsigned("offset", offset))

    def get_rng(self) -> NDArray[np.uint64]:
        """Its place as a randd_rng of <randd/sample.h>, from which a kernel can go on."""
        return np.frombuffer(self._cursor.get_rng(), np.uint64)

    def set_rng(self, rng: NDArray[Any] | bytes) -> None:
        """Moves to the stream and place of a randd_rng: any 64 bytes of host memory."""
        place, wanted = memoryview(rng).tobytes(), _native.RNG_BYTES  # type: ignore[arg-type]
        if len(place) != wanted:
            raise RefusedError(f"a randd_rng has {wanted} bytes, and this has {len(place)}")
        self._cursor.restore(place)

    @classmethod
    def from_checkpoint(cls, checkpoint: str, *, server: str | Server | None = None) -> Self:
        generator = cls.__new__(cls)
        generator.__setstate__((checkpoint, server, 0))
        return generator

    def __getstate__(self) -> tuple[str, Server, int]:  # type: ignore[override]
        return self.checkpoint(), self.server, self._children

    def _state_with(self, bit_generator: BitGenerator) -> Any:
        """Unless a subclass has a state of its own. The bit generator has the seed's sequence."""
        if type(self).__getstate__ is not Generator.__getstate__:
            return self.__getstate__()
        return bit_generator, self.server, self._children

    def __reduce__(self) -> Any:
        make = copyreg.__newobj__  # type: ignore[attr-defined]
        return make, (type(self),), self._state_with(self._bit_generator)

    def __setstate__(  # type: ignore[override]
        self, state: tuple[BitGenerator | str, str | Server | None, int]
    ) -> None:
        place, server, children = state
        if not isinstance(place, BitGenerator):
            cursor = _native.Cursor()
            cursor.restore(text("checkpoint", place) or "")
            place = BitGenerator._on(cursor, server)
        self._attach(place, children)

    def __copy__(self) -> Self:
        """It moves on its own."""
        twin = type(self).__new__(type(self))
        twin.__setstate__(self._state_with(copy.deepcopy(self._bit_generator)))
        return twin

    def child(self, number: SupportsIndex) -> Self:
        """The stream of the same seed that is named "randd.spawn/STREAM/NUMBER", from its start."""
        seed, stream, engine, version = self._cursor.address
        name = f"randd.spawn/{stream}/{unsigned('number', number)}"
        return type(self)(seed, name=name, server=self.server, engine=engine, version=version)

    def spawn(self, n_children: SupportsIndex) -> list[Self]:  # type: ignore[override]
        """The next children that this object has not yet spawned, starting with child(0)."""
        count = unsigned("n_children", n_children)
        with self._cursor:
            children = [self.child(self._children + number) for number in range(count)]
            self._children += count
        return children

    @atomic
    def draw(
        self,
        distribution: str,
        size: Size = None,
        *,
        dtype: DType | None = None,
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
        out: a C-contiguous array to fill and return. A tensor on a GPU is filled there, on its
            library's current stream.
        streams: adds a first axis, whose row r is from stream `stream + r` or, given a list of ids,
            from `stream + streams[r]`.
        box: an index such as np.s_[10:20, :128]. Only that part of an array of this size is made.
        device: "cuda" or "cuda:N" gives a DeviceArray from a daemon.
        params: an array in the place of a number broadcasts to the result's shape.
        """
        call = _call(distribution, params, from_gpu=False)
        with self._cursor as cursor:
            located = cursor.locate(call.empty_request(wanted_dtype(dtype, out)))
            served = self._shape(located)
        value_shape = _catalogue.value_shape(located, served)
        options = Options(dtype=dtype, out=out, streams=streams, box=box, device=device)
        return self._sample(distribution, call.params, size, served.dtype, value_shape, **options)

    def _shape(self, located: _native.Request) -> Served:
        """Only a curand-* engine needs a daemon to say what its values are like."""
        with borrow(self.server if self.engine.startswith("curand-") else LOCAL) as client:
            return client.shape(located)

    def receipt(
        self,
        distribution: str,
        size: Size = None,
        *,
        dtype: DType | None = None,
        streams: Streams = None,
        box: Box = None,
        **params: Any,
    ) -> str:
        """A string from which randd.replay makes what draw would now give. Nothing moves."""
        call, name = _call(distribution, params), wanted_dtype(dtype)
        layout = call.lay_out(self.engine, size, streams, box)
        what = call.request(name, layout)
        with self._cursor as cursor, callers_indices(call.shapes, layout.shape):
            located = cursor.locate(what)
            served = self._shape(located) if self.engine.startswith("curand-") else None
            return _native.Receipt(located, served).text

    @contextmanager
    def _reserve(
        self, call: Call, dtype: str | None, count: int
    ) -> Iterator[tuple[_native.Request, str, Shape]]:
        """Gives the address, dtype and shape of values to be drawn later, and moves past them."""
        with self._cursor as cursor:
            if self.engine.startswith("curand-"):
                raise RefusedError(
                    f"{self.engine} cannot be drawn lazily: its values depend on the server",
                    "unsupported",
                )
            located = cursor.locate(call.empty_request(dtype, passing=count))
            served = self._shape(located)
            yield located, served.dtype, _catalogue.value_shape(located, served)
            cursor.advance(located, served, count)

    def _sample_scalars(
        self, distribution: str, params: dict[str, Any], size: Size, dtype: str, options: Options
    ) -> Any:
        """What the extension has left to Python. params are as the caller gave them."""
        names = ARGUMENT_NAMES.get(distribution, {})
        for name, value in params.items():
            if _catalogue.parameter_type(distribution, name) != "word":
                params[name] = numeric(names.get(name, name), value)
        # The curand-* engines of release 1.0.0 take no bounds.
        bounds = params.get("low"), params.get("high")
        is_fixed = all(isinstance(bound, int | float) for bound in bounds)
        if distribution == "uniform" and is_fixed and bounds == (0, 1):
            del params["low"], params["high"]
        return self._sample(distribution, params, size, dtype, **options)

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
        if compiler := _foreign.tracing_compiler():
            # A trace can follow neither librandd nor a tensor's address, so the graph breaks here.
            arguments = distribution, params, size, default_dtype, value_shape, shift, epoch
            return compiler.disable(self._sample)(*arguments, **options)
        if shift is None and value_shape != (0,):
            call_in_c = distribution, params, size, default_dtype, options, sum(value_shape)
            if (small := _native.try_small(self._cursor, *call_in_c, epoch > 0)) is not None:
                return small
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if of_points := self._sobol_params(options):
            params = {**params, **of_points}
            value_shape = (of_points["dims"],) if "dims" in of_points else value_shape
        streams, box, device = options.get("streams"), options.get("box"), options.get("device")
        out = target_of(options.get("out"))
        name = wanted_dtype(options.get("dtype"), out) or default_dtype
        call = Call(distribution, params)
        out_shape = None if out is None else out.shape[: len(out.shape) - len(value_shape)]
        layout = call.lay_out(self.engine, size, streams, box, out_shape)
        shape = layout.shape + value_shape
        if out is None and device is None and call.arrays and (on_gpu := call.on_gpu):
            out = _foreign.empty_like(on_gpu[0], shape, name)
        # A request is refused for its own faults before memory is found for it.
        destination = None if out is None else Destination(shape, name, out, device)
        what = call.request(name, layout, destination.target if destination else None)
        with self._cursor as cursor:
            located = sent = cursor.locate(what)
            destination = destination or Destination(shape, name, None, device)
            skipped = -located.offset % epoch if epoch else 0
            if shift is not None and not isinstance(destination.target, np.ndarray):
                raise RefusedError(f"arrays that reach the top of {name} need host memory")
            if shift is not None or skipped:
                offset = unsigned("offset", located.offset + skipped)
                sent = located.changed(name if shift is None else "i64", offset)
            with callers_indices(call.shapes, layout.shape):
                cursor.served = served = destination.fill(self.server, sent, call.on_gpu)
            if shift is not None and isinstance(destination.target, np.ndarray):
                destination.target.view(np.uint64)[...] += shift
            if skipped:
                cursor.seek(what, sent.origin, sent.offset)
                located = cursor.locate(what)
            cursor.advance(located, served, layout.size)
        values = destination.values
        is_one = out is None and not shape and (size is None or layout.axes)
        return values.item() if is_one and isinstance(values, np.ndarray) else values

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

    def blocks(
        self,
        distribution: str,
        count: Size = None,
        *,
        dtype: DType | None = None,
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
        yield from read_blocks(self._cursor, self.server, call, name, count, streams, box)


def _call(distribution: str, params: Mapping[str, Any], from_gpu: bool = True) -> Call:
    text("distribution", distribution)
    return Call(distribution, checked(distribution, params, from_gpu=from_gpu))
