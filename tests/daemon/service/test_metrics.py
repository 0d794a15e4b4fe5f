"""/metrics, /healthz, /readyz, the alert rules, and clients' text in the log."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

from support import ROOT, Closed, connect, program, run, wait_for
from support.tools import tool

ALERTS = ROOT / "deploy/prometheus/alerts.yml"


@pytest.fixture
def watched(start_daemon):
    return start_daemon("--backend=cpu", "--log-level=debug", metrics=True)


def reaches(daemon, expected):
    """A count can follow the reply that it counts."""
    with suppress(TimeoutError):
        wait_for(lambda: expected.items() <= daemon.metrics().items(), "metrics", timeout=30)
    metrics = daemon.metrics()
    assert {series: metrics[series] for series in expected} == expected


def test_promtool_passes_the_metrics(watched):
    watched.randc("normal", "--seed", 1, "--count", 1000)
    done = run(tool("promtool"), "check", "metrics", input=watched.http("/metrics")[1])
    assert done.stdout + done.stderr == ""


@pytest.mark.repository
def test_alerts_pass_promtool_fire_and_use_real_series(watched):
    run(tool("promtool"), "check", "rules", ALERTS)
    cases = Path(__file__).with_name("alert-cases.yml")
    run(tool("promtool"), "test", "rules", cases)
    rules = ALERTS.read_text()
    assert all(name in cases.read_text() for name in re.findall(r"alert: (\w+)", rules))
    served = {series.split("{")[0] for series in watched.metrics()}
    assert set(re.findall(r"randd_\w+", rules)) <= served


def test_work_is_counted_exactly(watched):
    with watched.connect() as wire:
        wire.draw("uniform", dtype="f32", count=10)
        wire.draw("normal", dtype="f64", count=100_000, streams=5)
        wire.ask("no-such-law", count=1)
        wire.ask("normal", {"stddev": -1.0}, count=1)
    reaches(
        watched,
        {
            'randd_values_total{backend="cpu",delivery="socket"}': 500_010,
            'randd_bytes_total{backend="cpu",delivery="socket"}': 4_000_040,
            'randd_bytes_total{backend="gpu",delivery="socket"}': 0,
            'randd_requests_total{outcome="done"}': 2,
            'randd_refusals_total{code="unknown-name"}': 1,
            'randd_refusals_total{code="invalid"}': 1,
            'randd_first_block_seconds_count{backend="cpu"}': 2,
            'randd_request_seconds_count{backend="cpu"}': 2,
            "randd_connections_accepted_total": 1,
            "randd_degraded": 0,
            "randd_ready": 1,
        },
    )
    watched.randc("bits", "--dtype=u32", "--count=1e6", "--transport=shm", "--format", "raw")
    reaches(watched, {'randd_bytes_total{backend="cpu",delivery="shm"}': 4e6})


@pytest.mark.gpu
def test_gpu_work_is_counted_as_such(start_daemon):
    daemon = start_daemon("--backend=gpu", metrics=True)
    with daemon.connect() as wire:
        wire.draw("uniform", dtype="f32", count=1 << 20)
    reaches(
        daemon, {'randd_bytes_total{backend="gpu",delivery="socket"}': 4 << 20, "randd_gpus": 1}
    )


def test_gauges_rise_and_return(watched):
    held = ("connections", "tenants", "requests_in_flight")
    with watched.connect() as wire:
        wire.request("bits", endless=True)
        reaches(watched, {f"randd_{name}": 1 for name in held})
        wait_for(lambda: watched.metrics()["randd_pool_used_bytes"], "a buffer in use")
    reaches(watched, {f"randd_{name}": 0 for name in (*held, "pool_used_bytes")})


def test_a_clients_text_adds_no_series_and_no_lines(watched):
    series = watched.metrics().keys()
    for number in range(200):
        text = f'x"}} 1\nforged{number}{{a="\x1b[2J\r%n%s'
        with watched.connect(hello=False) as wire:
            wire.send(hello={"protocol_version": 1, "software": text})
            wire.expect("welcome")
            wire.ask(text, count=1)
            wire.ask("normal", {text: text}, count=1)
            wire.socket.sendall(b"GET /" + text.encode())
            with pytest.raises(Closed):
                while True:
                    wire.receive()
    reaches(watched, {'randd_limit_hits_total{limit="frame-size"}': 200})
    assert watched.metrics().keys() == series
    assert all(re.fullmatch(r"\d{4}-[ -~]+", line) for line in watched.log.split("\n")[:-1])


def test_probes_and_strangers(watched):
    with connect(watched.metrics_address) as junk, connect(watched.metrics_address):
        junk.sendall(b"\xff" * 1000 + b"\r\n\r\n")
        assert watched.http("/healthz") == watched.http("/readyz") == (200, "ok\n")
        assert watched.http("/healthz", "HEAD") == (200, "")
        assert watched.http("/other")[0] == 404
        assert watched.http("/metrics", "POST")[0] == 405


def test_a_taken_metrics_port_stops_the_start(watched):
    flags = ("--listen", f"unix:{watched.folder}/second", "--metrics", watched.metrics_address)
    said = run(program("randd"), *flags, status=1).stderr
    assert re.search("cannot serve metrics .* already in use", said)
