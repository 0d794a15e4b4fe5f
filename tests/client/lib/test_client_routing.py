"""Failover, falling back and striping, with mocks that fail at an exact byte."""

import pytest
from mock_server import BITS, START, block, end, failure, frame, start, values

from support import pb

LARGE = 100_000  # values: too many to stay in-process
FILL = {**BITS, "count": LARGE, "capacity": 4 * LARGE}
LIBRARY = {"not_portable": True, "curand_version": 10400}


@pytest.fixture
def pair(start_mock):
    return start_mock(), start_mock(tcp=True)


@pytest.fixture
def absent(tmp_path):
    return f"unix:{tmp_path}/no"


@pytest.fixture
def local_values(start_probe):
    local = start_probe()
    local.open("local")
    return local.fill(**FILL).data


@pytest.mark.parametrize("kind", ["fill", "read"])
def test_a_loss_at_any_byte_resumes_at_the_next_value(probe, pair, kind):
    first, second = pair
    pieces = [start(1), block(1, 0, 2), block(1, 2, 3), end(1)]
    for cut in range(len(b"".join(pieces))):
        arrived = [0, 0, 2, 5][sum(len(b"".join(pieces[: n + 1])) <= cut for n in range(3))]
        peer = probe.connect_to(first, second)
        probe.call(f"start_{kind}", **BITS, count=5, capacity=20)
        peer.expect("request")
        peer.send(b"".join(pieces)[:cut])
        peer.close()
        early = probe.next_block().data if kind == "read" and arrived else b""
        probe.begin("wait" if kind == "fill" else "next_block")
        if arrived < 5:
            assert second.accept().welcome().serve().part.first == arrived
        got = probe.answer()
        assert early + got.data == values(0, 5)
        assert arrived == 5 or (got.server, got.failovers) == (second.address, 1)


def test_the_only_server_is_awaited_while_it_restarts(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, count=5, capacity=20)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 2))
    peer.close()
    for _ in range(3):
        mock.accept().close()
    assert mock.accept().welcome().serve().part == pb.Part(first=2, count=3)
    assert probe.answer().data == values(0, 5)


def test_the_search_ends_at_its_deadline_and_names_every_server(probe, mock, absent):
    peer = probe.connect_to(mock, absent, options={"failover_ms": 60})
    probe.start_read(**BITS, count=5)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 2), block(id, 2, 3)[:-1])
    mock.close()
    assert probe.next_block().data == values(0, 2)
    message = probe.next_block(status="connection").message
    assert "lost" in message and mock.address in message and absent in message


def test_a_stopping_server_finishes_finite_requests_and_gets_no_others(probe, pair):
    first, second = pair
    peer = probe.connect_to(first, second)
    probe.start_fill(**BITS, count=2, capacity=8, slot=0)
    probe.start_read(**BITS, endless=1, slot=1)
    finite, endless = peer.expect("request").id, peer.expect("request").id
    peer.send(start(finite), start(endless), block(endless, 0, 3), frame(stopping={}))
    assert probe.next_block(slot=1).count == 3
    assert peer.expect("cancel").id == endless

    probe.begin("next_block", slot=1)
    moved = second.accept().welcome()
    request = moved.expect("request")
    assert request.endless and request.part == pb.Part(first=3)
    moved.send(start(request.id), block(request.id, 3, 1))
    assert probe.answer().data == values(3, 1)
    peer.send(block(finite, 0, 2), end(finite))
    assert probe.wait(slot=0).server == first.address


@pytest.mark.parametrize("code", [pb.CODE_STOPPING, pb.CODE_SERVER, pb.CODE_NO_MEMORY])
@pytest.mark.parametrize("fatal", [False, True])
def test_a_servers_own_failure_moves_the_request(probe, pair, code, fatal):
    peer = probe.connect_to(*pair)
    probe.begin("fill", **BITS, count=5, capacity=20)
    id = peer.expect("request").id
    last = frame(fatal={"code": code}) if fatal else failure(id, code)
    peer.send(start(id), block(id, 0, 1), last)
    pair[1].accept().welcome().serve()
    assert probe.answer().data == values(0, 5)


@pytest.mark.parametrize(
    ("change", "status"),
    [({}, "ok"), ({"backend": "gpu"}, "mismatch"), ({"curand_version": 10300}, "mismatch")],
)
def test_values_that_are_not_portable_resume_only_on_their_like(probe, mock, change, status):
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, engine="curand-xorwow", count=5, capacity=20)
    id = peer.expect("request").id
    peer.send(start(id, **LIBRARY), block(id, 0, 2))
    peer.close()
    mock.accept().welcome().serve(**{**LIBRARY, **change})
    probe.answer(status)


def test_servers_that_disagree_on_the_shape_are_not_spliced(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, count=5, capacity=20)
    peer.send(start(peer.expect("request").id, words_per_draw=START["words_per_draw"] + 1))
    peer.close()
    mock.accept().welcome().serve()
    assert "disagree" in probe.answer("protocol").message


def test_small_requests_stay_in_process_unless_the_transport_is_forced(probe, mock, local_values):
    probe.open(mock.address, "local")
    got = probe.fill(**BITS, count=16, capacity=64)
    assert (got.data, got.server, got.fell_back) == (local_values[:64], "local", 0)
    assert not mock.was_dialled()
    probe.open(mock.address, "local", transport="socket")
    probe.begin("fill", **BITS, count=16, capacity=64)
    mock.accept().welcome().serve()
    assert probe.answer().server == mock.address


def test_falling_back_is_visible(probe, absent, local_values):
    probe.open(absent, "local")
    got = probe.fill(**FILL)
    assert (got.data, got.server, got.fell_back) == (local_values, "local", 1)
    probe.open("local", absent)
    assert probe.fill(**FILL).fell_back == 0


def test_local_takes_over_at_the_next_value(probe, mock, local_values):
    peer = probe.connect_to(mock, "local")
    probe.begin("fill", **FILL)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 7))
    mock.close()
    got = probe.answer()
    assert got.data == values(0, 7) + local_values[28:]
    assert (got.server, got.fell_back, got.failovers) == ("local", 1, 1)


def test_a_refused_request_goes_nowhere_else(probe, pair):
    peer = probe.connect_to(*pair, "local")
    probe.begin("fill", **FILL)
    peer.send(failure(peer.expect("request").id, pb.CODE_LIMIT))
    probe.answer("limit")
    assert not pair[1].was_dialled()


def test_a_refused_connection_rules_out_local(probe, mock, absent):
    probe.open(mock.address, absent, "local")
    probe.begin("fill", **FILL)
    mock.accept().send(frame(fatal={"code": pb.CODE_LIMIT, "message": "full"}))
    assert "full" in probe.answer("limit").message


def test_what_local_cannot_serve_says_why_no_daemon_did(probe, absent):
    probe.open(absent, "local")
    message = probe.fill(status="unsupported", **FILL, engine="curand-xorwow").message
    assert "libcurand" in message and absent in message


def test_stripes_cover_the_request_once_though_a_server_is_lost(probe, pair):
    count = 5 << 20
    probe.open(*(mock.address for mock in pair), stripe=1)
    probe.start_read(**BITS, count=count)
    probe.begin("next_block")
    kept, lost = (mock.accept().welcome() for mock in pair)
    requests = [peer.expect("request") for peer in (kept, kept, lost, lost)]
    pair[1].close()
    requests[2:] = [kept.expect("request") for _ in range(2)]
    parts = sorted((request.part.first, request.part.count) for request in requests)
    assert parts == [(n << 20, 1 << 20) for n in range(4)]
    for request in reversed(requests):
        kept.send(start(request.id), block(request.id, request.part.first, 1))
    assert probe.answer().position == 0
    probe.next_block(status="again", timeout=0)


def test_a_server_that_was_slow_to_fail_is_not_waited_for_again(probe, mock):
    probe.open(mock.address, "local", connect_ms=300)
    assert probe.fill(**FILL).fell_back
    mock.accept()
    assert probe.fill(**FILL).fell_back and not mock.was_dialled()
