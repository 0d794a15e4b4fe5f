"""A stream's place, as NumPy and the libraries that go around a Generator's methods need it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.random.bit_generator import ISeedSequence, SeedlessSeedSequence
from numpy.typing import NDArray

from . import _native, _seeds
from ._arguments import Size, shape_of, text, unsigned
from ._client import Server, keeps_small_draws_local
from ._destination import Destination
from ._errors import RefusedError
from ._layout import Call, Layout

_Base = np.random.BitGenerator
_NO_SEQUENCE = SeedlessSeedSequence()
_ENGINES = ("philox", "xorwow", "mrg32k3a")


class BitGenerator(_Base):
    """Gives the 64-bit words of a Generator's own stream, and moves that generator past them.

    seed: any of NumPy's kinds. server: as for Generator.
    """

    __module__ = "randd"

    def __init__(self, seed: _seeds.Seed = None, *, server: str | Server | None = None) -> None:
        number, stream, sequence = _seeds.resolve(seed)
        self._attach(_native.Cursor(number, _native.SEED_GIVEN, stream), server, sequence)

    @classmethod
    def _on(cls, cursor: _native.Cursor, server: str | Server | None) -> BitGenerator:
        made = cls.__new__(cls)
        made._attach(cursor, server, None)
        return made

    def _attach(
        self, cursor: _native.Cursor, server: str | Server | None, sequence: ISeedSequence | None
    ) -> None:
        # NumPy's generators keep a copy of the pointer to the cursor.
        if hasattr(self, "_cursor"):
            raise TypeError("a BitGenerator is made only once: set its state instead")
        self._cursor, self._sequence, self._first_address = cursor, sequence, cursor.address[:2]
        self._use(server)
        super().__init__(_NO_SEQUENCE)  # type: ignore[arg-type]
        _native.connect_words(super().capsule, cursor)

    def _use(self, server: str | Server | None) -> None:
        self._server = server if isinstance(server, Server) else Server(server)
        self._cursor.is_local = keeps_small_draws_local(self._server)

    def _unchecked(self) -> Any:
        """For the base class of a Generator, which never takes a word."""
        return SimpleNamespace(capsule=super().capsule, lock=self._cursor)

    def _check_words(self) -> None:
        """Compiled callers cannot be refused a word, so they are refused the pointers."""
        with self._cursor:
            if self._cursor.engine not in _ENGINES:
                raise RefusedError(
                    f"the engine {self._cursor.engine} gives no single words, so only the "
                    f"generator's own methods can draw from it; {', '.join(_ENGINES)} give them",
                    "unsupported",
                )

    @property
    def capsule(self) -> Any:
        self._check_words()
        return super().capsule

    @property
    def ctypes(self) -> Any:
        self._check_words()
        return super().ctypes

    @property
    def cffi(self) -> Any:
        self._check_words()
        return super().cffi

    @property
    def lock(self) -> Any:  # type: ignore[override]
        """The one by which the generator's methods take turns too."""
        return self._cursor

    @property
    def seed_seq(self) -> ISeedSequence:
        if self._sequence is None:
            self._sequence = _seeds.sequence_of(*self._first_address)
        return self._sequence

    # SciPy reads this name.
    _seed_seq = seed_seq

    @property
    def state(self) -> dict[str, Any]:
        """Its "state" is the generator's checkpoint."""
        return {"bit_generator": "randd", "state": self._cursor.checkpoint()}

    @state.setter
    def state(self, state: Mapping[str, Any]) -> None:
        if not isinstance(state, Mapping):
            raise TypeError(f"state must be a dict, not {type(state).__name__}")
        if (name := state.get("bit_generator")) != "randd":
            raise RefusedError(f"state must be for a randd bit generator, and this is for {name!r}")
        self._cursor.restore(text("the state's checkpoint", state.get("state")) or "")

    def spawn(self, n_children: int) -> list[BitGenerator]:
        """New ones on philox, with the children of seed_seq as their seeds, as in NumPy."""
        if not hasattr(self.seed_seq, "spawn"):
            raise TypeError("the seed's sequence does not implement spawning")
        children = self.seed_seq.spawn(unsigned("n_children", n_children))
        return [type(self)(child, server=self._server) for child in children]

    @overload
    def random_raw(self, size: None = None, output: Literal[True] = True) -> int: ...
    @overload
    def random_raw(
        self, size: SupportsIndex | Iterable[SupportsIndex], output: Literal[True] = True
    ) -> NDArray[np.uint64]: ...
    @overload
    def random_raw(self, size: Size = None, output: bool = True) -> Any: ...
    def random_raw(self, size: Size = None, output: bool = True) -> Any:
        """The values of Generator.bits in uint64."""
        self._check_words()
        words = self._cursor[self, "bits", {}, size, "u64", {}]
        return words if output else None

    def _sample_scalars(self, name: str, params: Any, size: Size, dtype: str, _: object) -> Any:
        shape = shape_of(size)
        count = unsigned("the number of values", int(np.prod(shape, dtype=object)))
        with self._cursor as cursor:
            located = cursor.locate(Call(name, params).request(dtype, Layout(shape, count)))
            destination = Destination(shape, dtype)
            cursor.advance(located, destination.fill(self._server, located), count)
        return destination.values.item() if size is None else destination.values

    def __getstate__(self) -> dict[str, Any]:
        # Before NumPy 2, its own Generator assigns this to state.
        return {**self.state, "server": self._server}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.state = state
        self._use(state["server"])

    def __reduce__(self) -> Any:
        # Before NumPy 2, RandomState's own pickle calls the first with one argument.
        return type(self), (self.seed_seq,), self.__getstate__()
