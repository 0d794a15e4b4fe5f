"""With --require-gpu, no GPU test is skipped. Each case runs pytest with a copy of conftest.py."""

import sys

import pytest

from support import ROOT, run

pytestmark = pytest.mark.repository

# Ways in which a test that has MARK is skipped.
SKIPS = {
    "import": "@MARK\ndef test(): pytest.importorskip('absent')",
    "skipif": "@MARK\n@pytest.mark.skipif(True, reason='absent')\ndef test(): pass",
    "fixture": "@pytest.fixture\ndef f(): pytest.skip('absent')\n@MARK\ndef test(f): pass",
    "parameter": "@pytest.mark.parametrize('x', [pytest.param(1, marks=MARK)])\n"
    "def test(x): pytest.skip('absent')",
    "module": "pytest.importorskip('absent')\n@MARK\ndef test(): pass",
}


@pytest.fixture
def run_pytest(tmp_path):
    def run_pytest(test, *options, mark="gpu", missing=""):
        pretence = f"import support.gpu\nsupport.gpu.missing_gpu = lambda: {missing!r}\n"
        (tmp_path / "conftest.py").write_text(pretence + (ROOT / "tests/conftest.py").read_text())
        module = f"import pytest\ndef test_other(): pass\n{test}\n"
        (tmp_path / "test_it.py").write_text(module.replace("MARK", f"pytest.mark.{mark}"))
        (tmp_path / "test_more.py").write_text("def test_more(): pass\n")
        env = {"PYTHONPATH": ROOT / "tests", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
        return run(sys.executable, "-m", "pytest", *options, cwd=tmp_path, env=env, status=None)

    return run_pytest


def assert_skipped(done):
    assert done.returncode == 0 and " 1 skipped" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("way", SKIPS)
def test_a_gpu_test_that_cannot_run_fails_with_the_reason(run_pytest, way):
    assert_skipped(run_pytest(SKIPS[way]))
    done = run_pytest(SKIPS[way], "--require-gpu")
    assert done.returncode != 0
    (line, *_) = (line for line in done.stdout.splitlines() if "but it cannot run" in line)
    assert "absent" in line


@pytest.mark.parametrize("way", ["import", "module"])
def test_other_tests_are_still_skipped(run_pytest, way):
    assert_skipped(run_pytest(SKIPS[way], "--require-gpu", mark="repository"))


def test_a_slow_gpu_test_is_required_only_with_slow(run_pytest):
    test = f"@pytest.mark.slow\n{SKIPS['import']}"
    assert_skipped(run_pytest(test, "--require-gpu"))
    assert run_pytest(test, "--require-gpu", "--slow").returncode == pytest.ExitCode.TESTS_FAILED


def test_with_no_gpu_nothing_runs(run_pytest):
    test = "@MARK\ndef test(): pass"
    assert_skipped(run_pytest(test, missing="no GPU: none here"))
    done = run_pytest(test, "--require-gpu", missing="no GPU: none here")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and "none here" in done.stderr
