"""Parameters for each value, ids and boxes, from a client on stock protobuf."""

import math
import threading

import numpy as np
import pytest

from support import pb
from support.checks import KIB, assert_done, assert_failed, assert_serves, wait_until_empty
from support.philox import philox_bits
from support.ring import Ring

INVALID = pb.CODE_INVALID
NAMES = {"f8": "f64", "f4": "f32", "i8": "i64", "u8": "u64", "i4": "i32"}


def elements(values, code="f8"):
    return {"dtype": NAMES[code], "data": np.array(values, code).tobytes()}


def shared(size, offset=0, mapping=1000, dtype="f64"):
    return {"dtype": dtype, "shared": {"mapping": mapping, "offset": offset, "bytes": size}}


def each(name, given):
    return {"parameters": [{"name": name, "elements": given}]}


def box(*axes):
    return {"box": [dict(zip(("length", "start", "stop"), axis, strict=True)) for axis in axes]}


def words(count, stream=0):
    return np.frombuffer(philox_bits(count, stream=stream), "u4")


def test_the_advised_piece_fits_the_daemons_limits(start_server, dial):
    for settings in {"max_frame_size": "16K"}, {"max_host_memory": "2M"}:
        assert 0 < dial(start_server(**settings).address).welcome.piece_bytes <= 16 * KIB


@pytest.mark.parametrize("count", [6, 70_000])
def test_every_way_to_send_an_array_gives_the_scalar_requests_values(wire, count):
    rates = np.resize([0, 3, 5000], count)
    scalar = {r: wire.draw("poisson", {"lambda": float(r)}, count=count) for r in (0, 3, 5000)}
    expected = sum(np.frombuffer(data, "i8") * (rates == r) for r, data in scalar.items()).tobytes()
    assert_done(wire.ask("poisson", {"lambda": rates.tolist()}, count=count), expected)
    for code in NAMES:
        assert_done(
            wire.ask("poisson", count=count, **each("lambda", elements(rates, code))), expected
        )
    ring = Ring(wire, slots=1, slot_bytes=8 * count + 8)
    ring.memory[8 : 8 + 8 * count] = rates.astype("f8").tobytes()
    assert_done(wire.ask("poisson", count=count, **each("lambda", shared(8 * count, 8))), expected)
    part = {"part": {"first": 2, "count": count - 3}}
    cut = wire.ask("poisson", {"lambda": rates[2:-1].tolist()}, count=count, **part)
    assert_done(cut, expected[16:-8])


def test_ids_and_a_box_in_any_part(wire):
    ids = [7, 2**40, 7, 0]
    whole = np.concatenate([words(60, 1 + n).reshape(6, 10)[1:4, 2:7].ravel() for n in ids])
    fields = {"stream": 1, **box((6, 1, 4), (10, 2, 7))}
    assert_done(wire.ask("bits", stream_ids=elements(ids, "u8"), **fields), whole.tobytes())
    for first, end in np.sort(np.random.default_rng(1).integers(0, 61, (30, 2))).tolist():
        needed = ids[first // 15 : math.ceil(end / 15)] if first < end else []
        part = {"part": {"first": first, "count": end - first}, "streams": 4}
        reply = wire.ask("bits", stream_ids=elements(needed, "u8"), **part, **fields)
        assert_done(reply, whole[first:end].tobytes())


def test_ids_that_are_copied_in_several_steps(wire):
    ids = np.random.default_rng(2).integers(0, 3, 100_000)
    rows = np.array([words(3, stream) for stream in range(3)])
    assert_done(wire.ask("bits", count=3, stream_ids=elements(ids, "u8")), rows[ids].tobytes())


def test_parts_in_place_make_one_array(wire):
    ring = Ring(wire, slots=1, slot_bytes=4096)
    for first, count in (700, 324), (0, 1), (1, 699):
        part = {"first": first, "count": count}
        reply = ring.ask("bits", count=1024, part=part, in_place=True)
        assert reply.end.outcome == pb.End.OUTCOME_DONE
    assert ring.memory[:] == philox_bits(1024)


LAST_IS_BAD = elements([1.0] * 99_999 + [math.nan])
TWO = {"count": 2}
REFUSALS = [
    ("poisson", {**each("lambda", elements([1, -1])), **TWO}, "lambda[1] range"),
    ("poisson", {**each("lambda", LAST_IS_BAD), "count": 100_000}, "lambda[99999]"),
    (
        "poisson",
        {**each("lambda", elements([-1])), "count": 9, "part": {"first": 7, "count": 1}},
        "lambda[7]",
    ),
    ("poisson", {**each("lambda", elements([1, 2])), **TWO, "part": {"count": 1}}, "2 elements"),
    ("poisson", {**each("lambda", elements([1])), **TWO}, "1 elements"),
    ("poisson", {**each("lambda", elements([1, 300])), **TWO, "dtype": "u8"}, "lambda[1] u8"),
    ("poisson", {**each("lambda", elements([])), "endless": True}, "endless"),
    ("poisson", each("lambda", {"dtype": "f16"}), "lambda f16"),
    ("poisson", each("lambda", {}), "lambda f64"),
    ("poisson", each("lambda", {"dtype": "f64", "data": b"1234"}), "lambda multiples"),
    ("poisson", {**each("lambda", shared(16, 4)), **TWO}, "lambda multiples"),
    ("poisson", {**each("lambda", shared(16, 8184)), **TWO}, "lambda end"),
    ("poisson", {**each("lambda", shared(16, 2**64 - 8)), **TWO}, "lambda end"),
    ("poisson", {**each("lambda", shared(2**64 - 8, 16)), **TWO}, "lambda end"),
    ("poisson", {**each("lambda", shared(16, mapping=5)), **TWO}, "lambda mapping 5"),
    ("categorical", {**each("weights", shared(16)), **TWO}, "weights array"),
    ("sphere", {**each("dims", elements([3, 3], "i4")), **TWO}, "dims array"),
    ("bits", {"stream_ids": elements([1], "i8")}, "stream_ids u64"),
    ("bits", {"stream_ids": elements([1], "u8"), "streams": 2}, "streams ids"),
    ("bits", {"stream_ids": elements([1], "u8"), **TWO, "part": {"count": 1}}, "streams whole"),
    (
        "bits",
        {"stream_ids": elements([1], "u8"), **TWO, "streams": 2, "part": {"count": 3}},
        "need 2",
    ),
    ("bits", {"stream_ids": elements([1, 2**51], "u8"), **TWO, "engine": "mrg32k3a"}, "ids[1]"),
    ("bits", {"stream_ids": elements([0], "u8"), "engine": "curand-xorwow"}, "stream"),
    ("bits", box((4, 3, 5)), "3:5 axis"),
    ("bits", box((4, 3, 2)), "3:2 axis"),
    ("bits", box(*[(2, 0, 1)] * 9), "9 axes"),
    ("bits", box((2**32, 0, 1), (2**32, 0, 1)), "2^64"),
    ("bits", {**box((4, 0, 2)), **TWO}, "count box"),
    ("bits", {**box((4, 0, 2)), "part": {"count": 3}}, "part"),
    ("bits", {**TWO, "in_place": True}, "in_place"),
    ("bits", {**TWO, "in_place": True, "mapping": 1000}, "in_place"),
    (
        "bits",
        {"count": 1025, "part": {"first": 1024, "count": 1}, "in_place": True, "mapping": 1001},
        "in_place",
    ),
]


@pytest.mark.parametrize(("distribution", "fields", "cause"), REFUSALS, ids=range(len(REFUSALS)))
def test_a_refusal(wire, distribution, fields, cause):
    Ring(wire, slots=2, slot_bytes=4096)
    Ring(wire, id=1001, slots=1, slot_bytes=4096)
    reply = wire.ask(distribution, **fields)
    assert reply.start is None
    assert_failed(reply.end, INVALID, *cause.split())
    assert_serves(wire)


def test_only_the_connections_own_live_host_memory_is_read(start_server, dial):
    server = start_server(binary="randd-fake-gpu", backend="gpu")
    wire, other = dial(server.address), dial(server.address)
    Ring(other)
    Ring(wire, id=1001)
    wire.send(unmap={"mapping": 1001})
    Ring(wire, id=1002, slots=1, slot_bytes=4096, device_uuid=b"\xa0" * 16)
    for mapping in 1000, 1001, 1002:
        reply = wire.ask("poisson", count=1, **each("lambda", shared(8, mapping=mapping)))
        assert_failed(reply.end, INVALID, f"no mapping {mapping}")


def test_arrays_are_bounded_and_charged(start_server, dial):
    server = start_server(max_frame_size="256K", max_host_memory="2M", pool_size="128K")
    wire = dial(server.address)
    ring = Ring(wire, slots=1, slot_bytes=512 * KIB)
    too_long = wire.ask("poisson", count=33 * KIB, **each("lambda", shared(264 * KIB)))
    assert_failed(too_long.end, pb.CODE_LIMIT, "max-frame-size")
    # With no free slot, each request keeps its copy.
    ring.fill()
    fields = {"count": 32 * KIB, "mapping": ring.id, **each("lambda", shared(256 * KIB))}
    ring.memory[:] = bytes(512 * KIB)
    for _ in range(3):
        wire.request("poisson", **fields)
        wire.expect("start")
    assert_failed(wire.ask("poisson", **fields).end, pb.CODE_LIMIT, "the request's arrays")
    ring.close()
    wire.close()
    wait_until_empty(server)


def test_rewriting_shared_memory_gives_a_refusal_or_values_of_what_was_there(start_server, dial):
    server = start_server()
    wire, count = dial(server.address), 200_000
    ring = Ring(wire, slots=1, slot_bytes=8 * count)
    rates = np.frombuffer(ring.memory, "f8", count)
    fields = {"count": count, **each("lambda", shared(8 * count))}
    scalar = np.frombuffer(wire.draw("poisson", {"lambda": 40.0}, count=count), "i8")

    rates[:] = 40
    request = wire.request("poisson", window=1, **fields)
    wire.expect("start")
    rates[:] = math.nan
    wire.send(credit={"id": request, "bytes": 8 * count})
    assert_done(wire.collect(request)[0], scalar.tobytes())

    done = threading.Event()

    def scribble():
        while not done.is_set():
            for rate in 0, 40:
                rates[:] = rate
                rates[-1] = math.nan
                rates[-1] = rate

    writer = threading.Thread(target=scribble)
    writer.start()
    try:
        replies = [wire.ask("poisson", **fields) for _ in range(10)]
    finally:
        done.set()
        writer.join()
    for reply in replies:
        if reply.start:
            got = np.frombuffer(reply.data, "i8")
            assert np.all((got == 0) | (got == scalar))
        else:
            assert_failed(reply.end, INVALID, "lambda[")
    assert_serves(dial(server.address))


def test_leaving_while_shared_memory_is_being_copied(start_server, dial):
    server, size = start_server(), 16 << 20
    for _ in range(5):
        wire = dial(server.address)
        Ring(wire, slots=1, slot_bytes=size).close()
        wire.request("poisson", count=size // 8, **each("lambda", shared(size)))
        wire.close()
    wait_until_empty(server)


def test_rows_that_each_need_a_seek_come_in_small_blocks(wire):
    fields = {"engine": "xorwow", "dtype": "bool", **box((2**20, 0, 2**20), (2**30, 0, 1))}
    request = wire.request("bernoulli", {"p": 0.5}, window=1, **fields)
    wire.expect("start")
    assert wire.expect("block").bytes <= 1024
    wire.send(cancel={"id": request})
    assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED
