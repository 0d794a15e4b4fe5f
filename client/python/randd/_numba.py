"""Numba calls register, as an entry point of the package, before it first compiles."""

from typing import Any

import numpy as np

from . import BitGenerator, Error, Generator


def register() -> None:
    """Numba crashes if it is refused the pointers, so the refusal must come as it finds types."""
    from numba.extending import typeof_impl

    def type_of(value: Generator | BitGenerator, context: Any) -> Any:
        bits = value if isinstance(value, BitGenerator) else value._bit_generator
        try:
            bits._check_words()
        except Error as error:
            # Numba then treats it as a plain object, and quotes this if that will not do.
            raise ValueError(str(error)) from None
        base = np.random.BitGenerator if value is bits else np.random.Generator
        return typeof_impl.dispatch(base)(value, context)

    typeof_impl.register(Generator, type_of)
    typeof_impl.register(BitGenerator, type_of)
