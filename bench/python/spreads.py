"""Reads the work of a row in the arrays group. Its peers count values where others count bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

rng = np.random.default_rng(43)


def draw(text: str, count: int) -> NDArray[Any]:
    law, *ends = text.split(":")
    low, high = map(float, ends)
    if law == "integers":
        return rng.integers(int(low), int(high), count, endpoint=True)
    if law == "log":
        return np.exp(rng.uniform(np.log(low), np.log(high), count))
    return rng.uniform(low, high, count)


def parameters(words: tuple[str, ...], count: int) -> list[Any]:
    """Arrays from the same laws as randd's, and lone numbers."""
    texts = [word.partition("=")[2] for word in words if not word.startswith("dtype=")]
    return [draw(text, count) if ":" in text else float(text) for text in texts]
