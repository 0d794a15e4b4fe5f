"""Requests that are served: pipelining, parts, credit, endless ones, cancelling, the catalogue."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import frame, pb
from support.checks import KIB, assert_done, assert_failed, assert_serves
from support.philox import philox_bits

BLOCK_WORDS = 16 * KIB


def assert_in_order(reply, first=0):
    for block in reply.blocks:
        assert block.position == first
        assert block.bytes > 0 and block.bytes % reply.start.value_bytes == 0
        first += block.bytes // reply.start.value_bytes


@pytest.mark.parametrize("transport", [0, 1], ids=["unix", "tcp"])
def test_every_size_around_a_block(server, dial, transport):
    wire = dial(server.addresses[transport])
    edges = [BLOCK_WORDS * blocks for blocks in (0.25, 0.5, 1, 2, 9)]
    for count in [0, 1, 2, 5] + [int(edge) + step for edge in edges for step in (-1, 0, 1)]:
        reply = wire.ask("bits", seed=count, stream=2**63, offset=3, count=count)
        assert_done(reply, philox_bits(count, count, 2**63, 3))
        assert_in_order(reply)
        assert all(block.bytes <= wire.welcome.max_payload_bytes for block in reply.blocks)


def test_start_describes_the_values(wire):
    start = wire.ask("normal", dtype="f32", count=1).start
    assert (start.dtype, start.dims, start.value_bytes) == ("f32", 1, 4)
    assert (start.words_per_draw, start.values_per_draw) == (2, 2)
    assert (start.backend, start.not_portable) == ("cpu", False)
    start = wire.ask("sphere", {"dims": 5}, count=0).start
    assert (start.dtype, start.dims, start.value_bytes) == ("f64", 5, 40)


def test_absent_fields_have_their_defaults(wire):
    spelt_out = {"engine": "philox", "dtype": "u32", "seed": 0, "streams": 1, "version": 1}
    assert wire.draw("bits", count=4) == wire.draw("bits", count=4, **spelt_out)
    # Random123's known answer for a zero counter and key.
    assert wire.draw("bits", count=4) == struct.pack(
        "<4I", 0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8
    )


def test_blocks_hold_whole_vectors_even_those_longer_than_a_block(wire):
    for dims, count in [(7, 3000), (65536, 3)]:
        reply = wire.ask("sphere", {"dims": dims}, count=count)
        assert_in_order(reply)
        assert max(block.bytes for block in reply.blocks) <= wire.welcome.max_payload_bytes
        lengths = np.linalg.norm(np.frombuffer(reply.data, "<f8").reshape(count, dims), axis=1)
        np.testing.assert_allclose(lengths, 1, rtol=1e-12)


def test_no_address_is_cut_to_32_bits(wire):
    for place in [{"seed": 1 + 2**40}, {"stream": 2**32}, {"offset": 2**32}, {"offset": 2**34}]:
        assert wire.draw("bits", count=8, **place) == philox_bits(8, **place)
    assert wire.draw("bits", origin=2**34, offset=1, count=8) == philox_bits(8, offset=2**34 + 1)
    reply = wire.ask("bits", count=2**32 + 6, part={"first": 2**32 - 2, "count": 8})
    assert_done(reply, philox_bits(8, offset=2**32 - 2))
    assert_in_order(reply, 2**32 - 2)


def test_a_million_streams_of_one_value(wire):
    values = wire.draw("bits", seed=5, streams=10**6, count=1)
    assert len(values) == 4 * 10**6
    for stream in 0, 1, BLOCK_WORDS, 10**6 - 1:
        assert values[4 * stream : 4 * stream + 4] == philox_bits(1, 5, stream)


def test_an_array_of_a_million_weights(wire):
    weights = [2.0] * 2**19 + [1.0] * 2**19
    drawn = wire.draw("categorical", {"weights": weights}, dtype="i32", count=10**5)
    assert abs((np.frombuffer(drawn, "<u4") >= 2**19).sum() - 33_333) < 5 * 149


def test_a_number_may_travel_as_any_type(wire):
    def poisson(**value):
        return wire.draw("poisson", parameters=[{"name": "lambda", **value}], count=50)

    assert poisson(real=7.0) == poisson(integer=7) == poisson(unsigned_integer=7) != poisson(real=8)


def test_pipelined_requests_each_get_their_own_values(wire):
    counts = [(seed * 7919) % 50_000 if seed % 5 == 0 else seed for seed in range(200)]
    ids = [wire.request("bits", seed=seed, count=count) for seed, count in enumerate(counts)]
    for seed, reply in enumerate(wire.collect(*ids)):
        assert_done(reply, philox_bits(counts[seed], seed))
        assert_in_order(reply)


def test_an_id_is_any_number_and_is_free_after_its_end(wire):
    for number in 0, 0, 2**64 - 1, 2**64 - 1:
        assert_done(wire.ask("bits", id=number, count=40_000), philox_bits(40_000))


def test_a_short_request_passes_endless_ones(wire):
    endless = [wire.request("bits", stream=stream, endless=True) for stream in range(3)]
    short = wire.request("bits", count=5 * BLOCK_WORDS)
    blocks = dict.fromkeys(endless, 0)
    while (received := wire.receive())[0] != "end":
        if received[0] == "block" and received[1].id != short:
            blocks[received[1].id] += 1
            assert sum(blocks.values()) < 2000, "the short request is starved"
    assert (received[1].id, received[1].outcome) == (short, pb.End.OUTCOME_DONE)


def test_many_connections_at_once(server, dial):
    def read(stream):
        reply = wires[stream].ask("bits", stream=stream, count=200_001)
        assert_done(reply, philox_bits(200_001, 0, stream))

    wires = [dial(address) for address in server.addresses * 8]
    with ThreadPoolExecutor(len(wires)) as pool:
        list(pool.map(read, range(len(wires))))


def test_parts_join_into_the_whole_across_rows(wire):
    whole = b"".join(philox_bits(10_001, 4, 6 + row, 1) for row in range(5))
    request = {"seed": 4, "stream": 6, "streams": 5, "offset": 1, "count": 10_001}
    assert_done(wire.ask("bits", **request), whole)
    cuts = [0, 1, 1, 10_001, 10_002, 45_000, 50_005, 50_005]
    for first, end in zip(cuts, cuts[1:]):  # noqa: RUF007
        reply = wire.ask("bits", **request, part={"first": first, "count": end - first})
        assert_done(reply, whole[4 * first : 4 * end])
        assert_in_order(reply, first)


def test_an_endless_request_runs_on_from_its_part_until_cancelled(wire):
    request = wire.request("bits", seed=9, offset=2, endless=True, part={"first": 1001})
    wire.expect("start")
    received = [wire.receive() for _ in range(20)]
    assert received[0][1].position == 1001
    wire.send(cancel={"id": request})
    (rest,) = wire.collect(request)
    data = b"".join(payload for _, _, payload in received) + rest.data
    assert rest.end.outcome == pb.End.OUTCOME_CANCELLED
    assert data == philox_bits(len(data) // 4, 9, offset=1003)
    assert_serves(wire)


@pytest.mark.parametrize("left", [10, 3 * BLOCK_WORDS + 1])
def test_an_endless_request_fails_at_the_last_word_rather_than_wrap(wire, left):
    reply = wire.ask("bits", offset=2**64 - left, endless=True)
    assert reply.data == philox_bits(left, offset=2**64 - left)
    assert_failed(reply.end, pb.CODE_INVALID, "end")


def test_a_window_pauses_one_request_and_credit_resumes_it(wire):
    count = 20 * BLOCK_WORDS
    request = wire.request("bits", count=count, window=100 * KIB)
    wire.expect("start")
    data, allowed = b"", 100 * KIB
    for credit in 1, 200 * KIB, 0, 64 * KIB:
        while len(data) < allowed:
            data += wire.receive()[2]
        # A block beyond the window would turn up among these.
        assert wire.draw("bits", count=3 * BLOCK_WORDS) == philox_bits(3 * BLOCK_WORDS)
        wire.send(credit={"id": request, "bytes": credit})
        allowed += credit
    wire.send(credit={"id": request, "bytes": 2**64 - 1})  # the sum must not wrap
    (rest,) = wire.collect(request)
    rest.data[:0] = data
    assert_done(rest, philox_bits(count))


def test_the_last_block_needs_no_credit_for_its_end(wire):
    assert_done(wire.ask("bits", count=100, window=1), philox_bits(100))


def test_a_paused_request_can_be_cancelled(wire):
    request = wire.request("bits", endless=True, window=1)
    wire.expect("start")
    wire.expect("block")
    wire.send(cancel={"id": request})
    assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED


@pytest.mark.parametrize("params", [{}, {"weights": [1.0] * 5000}], ids=["plain", "with a table"])
def test_a_cancel_on_the_heels_of_its_request_gives_one_end(wire, params):
    for _ in range(30):
        request = wire.request("categorical" if params else "bits", params, endless=True)
        wire.socket.sendall(2 * frame(cancel={"id": request}))
        assert wire.collect(request)[0].end.outcome == pb.End.OUTCOME_CANCELLED
    assert_serves(wire)


def test_cancel_and_credit_for_no_request_are_ignored(wire):
    wire.send(cancel={"id": 1})
    wire.send(credit={"id": 1, "bytes": 5})
    assert_serves(wire)


def test_the_catalogue_is_enough_to_make_requests(wire):
    wire.send(describe={"id": 12})
    catalogue = wire.expect("catalogue")
    assert catalogue.id == 12
    portable = {engine.name for engine in catalogue.engines if engine.portable}
    assert portable == {"philox", "xorwow", "mrg32k3a", "sobol"}
    entries = [entry for entry in catalogue.distributions if "philox" in entry.engines]
    assert {"bits", "uniform", "normal", "gamma", "sphere"} <= {entry.name for entry in entries}
    for entry in entries:
        required = [each.name for each in entry.parameters if not each.default_value]
        reply = wire.ask(entry.name, count=2)
        if required:
            assert_failed(reply.end, pb.CODE_INVALID, required[0], "required")
        else:
            assert (reply.start.dtype, reply.start.dims > 1) == (entry.dtypes[0], entry.is_vector)
            assert len(reply.data) == 2 * reply.start.value_bytes


def test_an_engine_is_served_or_refused_as_the_catalogue_says(wire):
    wire.send(describe={})
    engine = next(each for each in wire.expect("catalogue").engines if each.name == "curand-philox")
    reply = wire.ask("uniform", engine=engine.name, count=2)
    assert ("curand" in wire.welcome.features) == (not engine.unavailable)
    if engine.unavailable:
        assert_failed(reply.end, pb.CODE_UNSUPPORTED, engine.unavailable)
    else:
        assert reply.start.not_portable
        assert reply.start.curand_version == wire.welcome.curand_version
