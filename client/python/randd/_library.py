"""librandd, as randd.h declares it. ctypes releases the GIL around every call."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64
from ctypes import c_void_p as handle
from pathlib import Path
from typing import Any

OK, AGAIN, END = 0, 1, 2
PARAM_REAL, PARAM_INT, PARAM_UINT, PARAM_WORD = range(1, 5)
# By NumPy's kind and width of the elements.
PARAM_ARRAYS = {("f", 8): 5, ("f", 4): 6, ("i", 4): 7, ("i", 8): 8, ("u", 8): 9}
ENDLESS, SEED_GIVEN = 1, 2
STRIPE = 1
MAX_THREADS = 256
MAX_AXES = 8
RNG_BYTES = 64
TRANSPORTS = ("auto", "socket", "shm", "device", "local")


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class ParamValue(ctypes.Union):
    _fields_ = (
        ("real", c_double),
        ("integer", c_int64),
        ("unsigned_integer", c_uint64),
        ("word", c_char_p),
        ("array", handle),
    )


class Param(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", c_int), ("value", ParamValue), ("length", c_size_t))


class Axis(ctypes.Structure):
    _fields_ = _fields(c_uint64, "length start stop")


class Request(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_fields(c_char_p, "distribution dtype engine"),
        ("params", POINTER(Param)),
        ("param_count", c_size_t),
        *_fields(c_uint64, "seed stream"),
        ("stream_name", c_char_p),
        *_fields(c_uint64, "streams origin offset count"),
        *_fields(c_uint32, "version flags"),
        ("stream_ids", handle),
        ("stream_id_count", c_size_t),
        ("box", POINTER(Axis)),
        ("axes", c_size_t),
        ("history", handle),
    )


def changed(request: Request, **fields: Any) -> Request:
    """A copy, which keeps alive what the request borrows."""
    copy = Request.from_buffer_copy(request)
    for name, value in {**fields, "borrows_from": request}.items():
        setattr(copy, name, value)
    return copy


class Reply(ctypes.Structure):
    _fields_ = (
        ("dtype", c_char_p),
        *_fields(c_size_t, "dims value_bytes"),
        *_fields(c_uint32, "words_per_draw values_per_draw"),
        *_fields(c_char_p, "server backend"),
        *_fields(c_int, "transport portable"),
        *_fields(c_uint32, "curand_version failovers"),
        ("fell_back", c_int),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("transport", c_int),
        *_fields(c_uint32, "flags connect_timeout_ms silence_timeout_ms failover_timeout_ms"),
        *_fields(c_char_p, "tls_ca tls_cert tls_key"),
        *_fields(c_uint32, "threads reserved"),
    )


class Block(ctypes.Structure):
    _fields_ = (("data", handle), *_fields(c_size_t, "bytes count"), ("position", c_uint64))


class CursorOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_fields(c_uint64, "seed stream"),
        *_fields(c_char_p, "stream_name engine"),
        ("origin", c_uint64),
        *_fields(c_uint32, "version flags"),
    )


class ParameterInfo(ctypes.Structure):
    _fields_ = _fields(c_char_p, "name type default_value range")


class DistributionInfo(ctypes.Structure):
    _fields_ = (
        *_fields(c_char_p, "name summary reach"),
        *_fields(POINTER(c_char_p), "dtypes engines"),
        ("parameters", POINTER(POINTER(ParameterInfo))),
        ("is_vector", c_int),
    )


class EngineInfo(ctypes.Structure):
    _fields_ = (*_fields(c_char_p, "name summary unavailable"), *_fields(c_int, "portable seeded"))


class ServerInfo(ctypes.Structure):
    _fields_ = (
        *_fields(c_char_p, "address software backend"),
        ("features", POINTER(c_char_p)),
        ("engines", POINTER(POINTER(EngineInfo))),
        ("distributions", POINTER(POINTER(DistributionInfo))),
        *_fields(c_uint32, "protocol_version stream_version curand_version max_requests"),
        ("max_frame_bytes", c_uint64),
    )


_request, _reply, _new_handle = POINTER(Request), POINTER(Reply), POINTER(handle)

# The result, then the arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "randd_version": (c_char_p,),
    "randd_status_name": (c_char_p, c_int),
    "randd_is_refusal": (c_int, c_int),
    "randd_open": (handle, c_char_p, POINTER(Options)),
    "randd_close": (None, handle),
    "randd_message": (c_char_p, handle),
    "randd_last_reply": (_reply, handle),
    "randd_shape": (c_int, handle, _request, POINTER(_reply)),
    "randd_describe": (c_int, handle, POINTER(POINTER(ServerInfo))),
    "randd_start_fill": (c_int, handle, _request, handle, c_size_t, _new_handle),
    "randd_start_read": (c_int, handle, _request, _new_handle),
    "randd_wait": (c_int, handle, c_int),
    "randd_next_block": (c_int, handle, c_int, POINTER(POINTER(Block))),
    "randd_transfer_reply": (_reply, handle),
    "randd_transfer_close": (None, handle),
    "randd_device_fill": (c_int, handle, _request, c_int, _new_handle),
    "randd_device_pointer": (handle, handle),
    "randd_device_wait": (c_int, handle),
    "randd_device_release": (None, handle),
    "randd_cursor_open": (handle, handle, POINTER(CursorOptions)),
    "randd_cursor_close": (None, handle),
    "randd_cursor_message": (c_char_p, handle),
    "randd_cursor_place": (c_int, handle, _request),
    "randd_cursor_seek": (c_int, handle, _request, c_uint64, c_uint64),
    "randd_cursor_get_rng": (c_int, handle, handle),
    "randd_cursor_set_rng": (c_int, handle, c_char_p),
    "randd_cursor_locate": (c_int, handle, _request, _request),
    "randd_cursor_advance": (c_int, handle, _request, _reply, c_uint64),
    "randd_next_uniform": (c_int, handle, c_double, c_double, POINTER(c_double)),
    "randd_next_normal": (c_int, handle, c_double, c_double, POINTER(c_double)),
    "randd_next_exponential": (c_int, handle, c_double, POINTER(c_double)),
    "randd_next_gamma": (c_int, handle, c_double, c_double, POINTER(c_double)),
    "randd_next_integer": (c_int, handle, c_int64, c_int64, POINTER(c_int64)),
    "randd_next_poisson": (c_int, handle, c_double, POINTER(c_int64)),
    "randd_checkpoint": (c_int, handle, POINTER(c_char_p)),
    "randd_restore": (c_int, handle, c_char_p),
    "randd_receipt_make": (c_int, _request, _reply, _new_handle),
    "randd_receipt_parse": (c_int, c_char_p, _new_handle),
    "randd_receipt_text": (c_char_p, handle),
    "randd_receipt_request": (_request, handle),
    "randd_receipt_needs": (c_char_p, handle),
    "randd_receipt_supply": (c_int, handle, POINTER(Param)),
    "randd_receipt_check": (c_int, handle, _reply),
    "randd_receipt_message": (c_char_p, handle),
    "randd_receipt_free": (None, handle),
}


def _load() -> ctypes.CDLL:
    bundled = Path(__file__).with_name("librandd.so")
    path = os.environ.get("RANDD_LIBRARY") or (bundled if bundled.exists() else "librandd.so.1")
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(f"cannot load librandd ($RANDD_LIBRARY can name it): {error}") from error
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()


def get_include() -> str:
    """The folder for a compiler's -I, in which it finds <randd/sample.h>."""
    package = Path(__file__).resolve().parent
    # A wheel has its own copy; the source tree's is at the top.
    bundled = package / "include"
    return str(bundled if bundled.exists() else package.parents[2] / "include")
