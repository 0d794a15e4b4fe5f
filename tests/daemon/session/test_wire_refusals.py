"""A refusal is one End that names its cause, and the connection goes on."""

import math
import struct

import pytest

from support import frame, pb
from support.checks import assert_failed, assert_serves

INVALID, UNKNOWN, UNSUPPORTED = pb.CODE_INVALID, pb.CODE_UNKNOWN_NAME, pb.CODE_UNSUPPORTED
MEAN = {"name": "mean", "real": 1}
FIELD_127 = b"\xf8\x07\x01"


def assert_refused(wire, request, code, *words):
    (reply,) = wire.collect(request)
    assert reply.start is None and not reply.blocks
    assert_failed(reply.end, code, *words)
    assert_serves(wire)


@pytest.mark.parametrize(
    ("distribution", "params", "fields", "code", "words"),
    [
        ("", {}, {}, INVALID, "distribution"),
        ("gaussian", {}, {}, UNKNOWN, "gaussian normal"),
        ("normal", {}, {"engine": "pcg"}, UNKNOWN, "pcg philox"),
        ("normal", {}, {"dtype": "f128"}, UNKNOWN, "f128 f32"),
        ("normal", {}, {"dtype": "u32"}, INVALID, "u32 f32"),
        ("normal", {}, {"version": 2}, UNSUPPORTED, "version"),
        ("normal", {"sigma": 1.0}, {}, UNKNOWN, "sigma stddev"),
        ("normal", {"stddev": -1.0}, {}, INVALID, "stddev range"),
        ("normal", {"mean": "zero"}, {}, INVALID, "mean zero"),
        ("normal", {"mean": [1.0, 2.0]}, {}, INVALID, "mean"),
        ("normal", {}, {"parameters": [MEAN, MEAN]}, INVALID, "mean twice"),
        ("normal", {}, {"parameters": [{"name": "mean"}]}, INVALID, "mean"),
        ("poisson", {"lambda": 1e306}, {}, INVALID, "lambda range"),
        ("poisson", {"lambda": math.nan}, {}, INVALID, "lambda range"),
        ("poisson", {"lambda": 1e10}, {"dtype": "i32"}, INVALID, "lambda i32"),
        ("categorical", {"weights": []}, {}, INVALID, "weights"),
        ("categorical", {"weights": [1.0, -1.0]}, {}, INVALID, "weights[1]"),
        ("categorical", {"weights": [1.0] * 9999 + [math.inf]}, {}, INVALID, "weights[9999]"),
        ("categorical", {"weights": [-1.0]}, {"count": 0}, INVALID, "weights[0]"),
        ("bits", {}, {"offset": 2**64 - 1, "count": 2}, INVALID, "offset"),
        ("bits", {}, {"stream": 2**64 - 1, "streams": 2}, INVALID, "stream"),
        ("bits", {}, {"streams": 2**40, "count": 2**40}, INVALID, "count streams"),
        ("bits", {}, {"engine": "mrg32k3a", "stream": 2**51}, INVALID, "stream"),
        ("bits", {}, {"engine": "mrg32k3a", "seed": 0xAAAAAAAA55555555}, INVALID, "seed"),
        ("bits", {}, {"endless": True}, INVALID, "endless count"),
        ("bits", {}, {"endless": True, "count": 0, "streams": 2}, INVALID, "endless streams"),
        ("bits", {}, {"part": {"first": 11}}, INVALID, "part"),
        ("bits", {}, {"part": {"first": 5, "count": 6}}, INVALID, "part"),
        ("bits", {}, {"part": {"first": 5, "count": 2**64 - 1}}, INVALID, "part"),
        ("bits", {}, {"endless": True, "count": 0, "part": {"count": 1}}, INVALID, "part"),
        ("bits", {}, {"mapping": 4}, INVALID, "mapping"),
        ("bits", {}, {"engine": "curand-sobol32", "seed": 0}, INVALID, "seed"),
        # In C these would end at the NUL, and so be served as something else.
        ("bits\0more", {}, {}, INVALID, "NUL"),
        ("bits", {}, {"engine": "\0xorwow"}, INVALID, "NUL"),
        ("normal", {"mean\0x": 1.0}, {}, INVALID, "NUL"),
    ],
)
def test_a_bad_request(wire, distribution, params, fields, code, words):
    request = wire.request(distribution, params, **{"count": 10, **fields})
    assert_refused(wire, request, code, *words.split())


@pytest.mark.parametrize("place", ["envelope", "request", "part", "parameter", "array"])
def test_an_unknown_field_at_any_depth(wire, place):
    weights = {"name": "weights", "array": {"values": [1, 2]}}
    fields = {"id": 99, "distribution": "categorical", "count": 2, "part": {"count": 1}}
    message = pb.ClientMessage(request={**fields, "parameters": [weights]})
    request = message.request
    {
        "envelope": message,
        "request": request,
        "part": request.part,
        "parameter": request.parameters[0],
        "array": request.parameters[0].array,
    }[place].MergeFromString(FIELD_127)
    body = message.SerializeToString()
    wire.socket.sendall(struct.pack("<I", len(body)) + body)
    assert_refused(wire, 99, UNKNOWN, "field", "127")


def test_a_request_in_two_pieces(wire):
    # Protobuf says to merge them, but protobuf-c would drop the seed.
    body = frame(request={"seed": 5})[4:]
    body += frame(request={"id": 99, "distribution": "bits", "count": 2})[4:]
    wire.socket.sendall(struct.pack("<I", len(body)) + body)
    assert_refused(wire, 99, INVALID, "request", "twice")


def test_an_unknown_field_in_a_map(wire):
    wire.send(map=pb.Map.FromString(pb.Map(id=99).SerializeToString() + FIELD_127))
    assert_refused(wire, 99, UNKNOWN, "field", "127")


@pytest.mark.parametrize(
    "name", [b"\xff\xfe\x1b[2J\n", "é".encode() * 3000, b"x" + "€".encode() * 99]
)
def test_a_refusal_that_quotes_a_name_is_still_printable_utf8(wire, name):
    stand_in = "#" * len(name)
    said = frame(request={"id": 99, "distribution": stand_in})
    wire.socket.sendall(said.replace(stand_in.encode(), name))
    end = wire.expect("end")
    assert_failed(end, UNKNOWN, "unknown distribution")
    assert end.error.message.isprintable()
