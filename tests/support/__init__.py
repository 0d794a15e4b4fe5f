"""What the Python tests share: the built programs, a daemon, a raw client and certificates."""

from .build import BUILD, CUDA, ROOT, SANITIZERS, program, randc, run
from .certificates import Certificates, Identity, make_certificates
from .daemon import Daemon, free_port
from .names import name_hash, numpy_dtype
from .wait import PATIENCE, wait_for
from .wire import Closed, Reply, Wire, connect, frame, parameters, pb

__all__ = [
    "BUILD",
    "CUDA",
    "PATIENCE",
    "ROOT",
    "SANITIZERS",
    "Certificates",
    "Closed",
    "Daemon",
    "Identity",
    "Reply",
    "Wire",
    "connect",
    "frame",
    "free_port",
    "make_certificates",
    "name_hash",
    "numpy_dtype",
    "parameters",
    "pb",
    "program",
    "randc",
    "run",
    "wait_for",
]
