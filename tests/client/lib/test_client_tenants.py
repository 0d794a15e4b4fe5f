"""Asking a daemon about its tenants, and being the tenant that it denies or closes."""

import itertools

import pytest
from mock_server import BITS, block, failure, fatal, frame, start, values

from support import pb

TENANTS = {"features": ["tenants"]}
FILL = {**BITS, "count": 100_000, "capacity": 400_000}  # too large to stay in-process
CALLS = [("inspect", {}), ("disconnect_tenant", {"tenant": "ann"})]


def answer_inspect(peer):
    peer.send(frame(report={"id": peer.expect("inspect").id, "tenants": [{"name": "ann"}]}))


def answer_disconnect(peer):
    asked = peer.expect("disconnect")
    assert asked.tenant == "ann"
    peer.send(frame(disconnected={"id": asked.id, "connections": 3}))


@pytest.mark.parametrize(("call", "words"), CALLS)
def test_local_never_answers(probe, tmp_path, call, words):
    probe.open("local")
    assert "needs a daemon" in probe.call(call, "unsupported", **words).message
    absent = f"unix:{tmp_path}/no"
    for servers in (absent, "local"), ("local", absent):
        probe.open(*servers)
        assert absent in probe.call(call, "connection", **words).message


@pytest.mark.parametrize("transport", ["auto", "shm"])
def test_a_daemon_listed_after_local_answers(probe, start_mock, transport):
    mock = start_mock(tcp=True)
    probe.open("local", mock.address, transport=transport)
    probe.begin("inspect")
    answer_inspect(mock.accept().welcome(**TENANTS))
    got = probe.answer()
    assert (got.server, got.tenants) == (mock.address, ["ann"])


@pytest.mark.parametrize(("call", "words"), CALLS)
def test_none_of_several_daemons_is_asked(probe, start_mock, call, words):
    mocks = start_mock(), start_mock()
    probe.open(*(mock.address for mock in mocks))
    assert "name one" in probe.call(call, "invalid", **words).message
    assert not any(mock.was_dialled() for mock in mocks)


@pytest.mark.parametrize(("call", "words"), CALLS)
def test_a_daemon_without_the_feature_is_sent_nothing(probe, mock, call, words):
    peer = probe.connect_to(mock, "local", features=["shm"])
    assert "lacks the feature 'tenants'" in probe.call(call, "unsupported", **words).message
    assert not peer.unread()


@pytest.mark.parametrize(
    ("tenant", "status"), [(None, "invalid"), ("", "invalid"), ("x" * 200, "limit")]
)
def test_a_name_that_is_empty_or_fits_no_frame_is_not_sent(probe, mock, tenant, status):
    peer = probe.connect_to(mock, **TENANTS, max_frame_bytes=100)
    assert probe.disconnect_tenant(status=status, tenant=tenant).connections == 0
    assert not peer.unread()


def test_an_inspect_is_sent_again_after_a_loss(probe, mock):
    peer = probe.connect_to(mock, **TENANTS)
    probe.begin("inspect")
    peer.expect("inspect")
    peer.close()
    answer_inspect(mock.accept().welcome(**TENANTS))
    assert probe.answer().tenants == ["ann"]


@pytest.mark.parametrize(
    ("last", "status"),
    [
        (b"", "connection"),
        (fatal(pb.CODE_TIMEOUT), "timeout"),
        (failure(1, pb.CODE_STOPPING), "stopping"),
        (failure(1, pb.CODE_SERVER), "server"),
    ],
)
def test_a_disconnect_is_never_sent_again(probe, mock, last, status):
    peer = probe.connect_to(mock, "local", **TENANTS)
    probe.begin("disconnect_tenant", tenant="ann")
    peer.expect("disconnect")
    peer.send(last)
    peer.close()
    assert "may or may not" in probe.answer(status).message
    assert not mock.was_dialled()


def test_a_disconnect_is_not_spent_on_a_connection_that_was_closed_while_idle(probe, mock):
    peer = probe.connect_to(mock, **TENANTS)
    peer.send(fatal(pb.CODE_TIMEOUT))
    peer.close()
    probe.begin("disconnect_tenant", tenant="ann")
    answer_disconnect(mock.accept().welcome(**TENANTS))
    assert probe.answer().connections == 3


REPLIES = {
    "describe": frame(catalogue={"id": 1}),
    "inspect": frame(report={"id": 1}),
    "disconnect_tenant": frame(disconnected={"id": 1, "connections": 1}),
    "fill": start(1),
}


@pytest.mark.parametrize(("call", "other"), list(itertools.permutations(REPLIES, 2)))
def test_the_reply_to_another_call_breaks_the_protocol(probe, mock, call, other):
    peer = probe.connect_to(mock, **TENANTS)
    probe.begin(call, tenant="ann", **FILL)
    peer.expect({"fill": "request", "disconnect_tenant": "disconnect"}.get(call, call))
    peer.send(REPLIES[other])
    assert mock.address in probe.answer("protocol").message


def test_each_allocation_of_a_report_may_fail(probe, mock):
    def inspect(failing):
        peer = probe.connect_to(mock, **TENANTS, options={"failing_allocation": failing})
        before = probe.process().allocations
        probe.begin("inspect")
        peer.send(frame(report={"id": 1, "gpus": [{}] * 8, "tenants": [{"name": "n" * 99}] * 200}))
        return before, probe.answer(None)

    before, whole = inspect(0)
    assert len(whole.tenants) == 200 and whole.allocations > before + 2
    for number in range(before + 1, whole.allocations + 1):
        assert inspect(number)[1].status == "no-memory", number


@pytest.mark.parametrize("when", ["dialling", "greeted", "serving", "idle", "after a loss"])
def test_a_denial_fails_one_call_and_the_next_connects_afresh(probe, mock, when):
    probe.open(mock.address, "local")
    probe.begin("connect" if when == "idle" else "fill", **FILL)
    peer = mock.accept()
    if when != "dialling":
        peer.welcome()
    if when == "idle":
        probe.answer()
    elif when == "serving":
        id = peer.expect("request").id
        peer.send(start(id), block(id, 0, 2))
    elif when == "after a loss":
        peer.close()
        peer = mock.accept()
    peer.send(fatal(pb.CODE_DENIED, "ask the operator"))
    peer.close()
    if when == "idle":
        probe.begin("fill", **FILL)
    assert "ask the operator" in probe.answer("denied").message
    assert not mock.was_dialled()

    probe.begin("fill", **FILL)
    mock.accept().welcome().serve()
    assert probe.answer().server == mock.address


def test_a_daemon_that_denies_the_connection_leaves_the_others(probe, start_mock):
    first, second = start_mock(), start_mock()
    probe.open(first.address, second.address)
    probe.begin("fill", **FILL)
    first.accept().send(fatal(pb.CODE_DENIED))
    second.accept().welcome().serve()
    assert probe.answer().server == second.address


@pytest.mark.parametrize("tcp", [False, True])
def test_a_client_that_was_closed_while_idle_reconnects(probe, start_mock, tcp):
    """On a Unix socket its write fails, before it has read the reason."""
    mock = start_mock(tcp=tcp)
    peer = probe.connect_to(mock, "local")
    for _ in range(3):
        peer.send(fatal(pb.CODE_TIMEOUT))
        peer.close()
        probe.begin("fill", **FILL)
        peer = mock.accept().welcome()
        peer.serve()
        got = probe.answer()
        assert (got.data, got.fell_back) == (values(0, FILL["count"]), 0)
