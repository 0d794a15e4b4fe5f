"""Permutations and Sobol points in stripes and after a failover, and daemons that lack them."""

import pytest

from support import randc

N = 700_001
ORDER = {"distribution": "permutation", "params": {"n": N}, "seed": 9}
POINTS = {"distribution": "normal", "params": {"dims": 3}, "engine": "sobol", "seed": 9}


def raw(*words):
    return randc(*words, "--seed=9", "--server=local", "--format", "raw").stdout


@pytest.fixture(scope="module")
def requests():
    """Each with its bytes. The epochs are made one by one, with no flag."""
    epochs = b"".join(raw("permutation", f"n={N}", "--origin", 4 * i) for i in range(3))
    points = raw("normal", "dims=3", "--engine=sobol", "--count", N)
    return {
        "epochs": ({**ORDER, "epochs": 1, "offset": 5, "count": 3 * N - 5}, epochs[40:]),
        "points": ({**POINTS, "offset": 5, "count": N - 5}, points[120:]),
    }


@pytest.mark.parametrize("threads", [0, 3])
@pytest.mark.parametrize("name", ["epochs", "points"])
def test_stripes_join_up(probe, start_daemon, daemon, requests, name, threads):
    request, expected = requests[name]
    probe.open(daemon.address, start_daemon().address, stripe=1, threads=threads)
    assert probe.fill(**request, capacity=len(expected)).data == expected


@pytest.mark.parametrize("name", ["epochs", "points"])
def test_a_read_goes_on_after_its_daemon_dies(probe, start_daemon, daemon, requests, name):
    request, expected = requests[name]
    doomed = start_daemon()
    probe.open(doomed.address, daemon.address, transport="socket")
    probe.start_read(**request)
    first = probe.next_block().data
    doomed.kill()
    blocks = list(probe.blocks())
    assert first + b"".join(block.data for block in blocks) == expected
    assert blocks[-1].server == daemon.address


LACKED = {
    "distribution 'permutation'": ORDER,
    "distribution 'zipf'": {"distribution": "zipf", "params": {"a": 2.0}},
    "engine 'sobol'": {"distribution": "uniform", "engine": "sobol"},
    "feature 'epochs'": {"distribution": "uniform", "epochs": 1},
}


@pytest.mark.parametrize("lacked", LACKED)
def test_an_older_daemon_is_passed_over(probe, start_mock, daemon, lacked):
    request, served = {**LACKED[lacked], "count": 20_000, "capacity": 160_000}, []
    for others in [], [daemon.address], ["local"]:
        peer = probe.connect_to(start_mock(), *others, software="randd 1.0.0")
        got = probe.fill(status=None, **request)
        assert not peer.unread()
        if others:
            assert (got.status, got.server) == ("ok", others[0])
            served.append(got.data)
        else:
            assert got.status == "unsupported"
            assert f"(randd 1.0.0) lacks the {lacked}" in got.message
    assert served[0] == served[1]


def test_an_older_daemon_does_not_hide_what_is_wrong_with_a_request(probe, mock):
    probe.connect_to(mock, "local")
    got = probe.fill(status="invalid", distribution="permutation", params={"n": 0}, count=1)
    assert "n=0 is out of range" in got.message
