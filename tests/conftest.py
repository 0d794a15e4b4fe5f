"""Markers and fixtures for every Python test."""

import os
from contextlib import ExitStack

import pytest

from support import Daemon, make_certificates
from support.gpu import missing_gpu

pytest.register_assert_rewrite("support.checks")

# No test may reach a daemon, or a service manager, that the user is running.
os.environ["RANDD_SERVER"] = "local"
for inherited in ("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "RUNTIME_DIRECTORY"):
    os.environ.pop(inherited, None)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the long proofs too")
    parser.addoption("--require-gpu", action="store_true", help="fail a GPU test that cannot run")


def pytest_configure(config):
    if config.getoption("--require-gpu") and missing_gpu():
        raise pytest.UsageError(missing_gpu())


def is_too_slow(item):
    run_slow = item.config.getoption("--slow") or "slow" in item.config.getoption("markexpr")
    return item.get_closest_marker("slow") and not run_slow


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("gpu") and missing_gpu():
            item.add_marker(pytest.mark.skip(reason=missing_gpu()))
        elif is_too_slow(item):
            item.add_marker(pytest.mark.skip(reason="slow: run it with --slow"))


def fail_if_required(config, report):
    if config.getoption("--require-gpu") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        report.outcome, report.longrepr = "failed", f"--require-gpu, but it cannot run: {reason}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.get_closest_marker("gpu") and not is_too_slow(item):
        fail_if_required(item.config, report)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    """A module that skips itself on import leaves no tests to ask, so its text is searched."""
    report = (yield).get_result()
    if report.skipped and collector.path.is_file() and "mark.gpu" in collector.path.read_text():
        fail_if_required(collector.config, report)


@pytest.fixture
def start_daemon():
    """Takes Daemon's arguments and gives a ready daemon, which ends with the test."""
    with ExitStack() as daemons:
        yield lambda *flags, **options: daemons.enter_context(Daemon(*flags, **options))


@pytest.fixture(scope="session")
def daemon():
    """A shared daemon with default settings, for tests that neither stop it nor count on it."""
    with Daemon() as running:
        yield running


@pytest.fixture(scope="session")
def gpu_daemon():
    """The same with --backend gpu, for tests marked gpu."""
    with Daemon("--backend", "gpu", "--require-gpu") as running:
        yield running


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("certificates"))
