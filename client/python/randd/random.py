"""The names of numpy.random, where Dask looks for the generator of a BitGenerator."""

from . import BitGenerator, Generator, default_rng

__all__ = ["BitGenerator", "Generator", "default_rng"]
