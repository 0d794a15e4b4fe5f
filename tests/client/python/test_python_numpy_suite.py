"""NumPy's own tests of Generator, from its wheel, against NumPyGenerator.

Many of them pin NumPy's values. The others, its tests of behaviour, are found by running NumPy with
other seeds. Every seed is fixed, so one release of NumPy always gives the same verdict.
"""

import json
import sys

import numpy as np

from support import ROOT, run

# Each test of behaviour that fails, with or without its parameters, and why.
DIFFERENCES = {
    "TestRandomDist::test_noncentral_f_nan": "A NaN parameter is refused, and gives no NaN.",
    "TestRandomDist::test_vonmises_nan": "A NaN parameter is refused, and gives no NaN.",
    "TestMultivariateHypergeometric::test_argument_validation": "Totals above 1e9 are served.",
    "TestRandomDist::test_random_distribution_of_lsb[float32-uint32]": (
        "A float32 uniform is rounded from 32 bits, where NumPy's is a multiple of 2^-24."
    ),
    "TestRandomDist::test_vonmises_large_kappa[10000.0]": "It expects RandomState's algorithm.",
    **dict.fromkeys(
        [
            "TestSetState::test_gaussian_reset",
            "TestSetState::test_gaussian_reset_in_media_res",
            "TestSetState::test_negative_binomial",
        ],
        "Its set-up reads the Mersenne Twister's key from the state.",
    ),
    "test_legacy_pickle": "It loads a pickle of NumPy's class, and expects the class under test.",
}


def results_of(directory, subjects, tests=()):
    report = directory / "report.json"
    path = [str(ROOT / "tests"), *sys.path]
    env = {"PYTHONPATH": ":".join(path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    command = sys.executable, "-m", "support.numpy_suite", report, ",".join(map(str, subjects))
    run(*command, *tests, env=env, cwd=directory, timeout=500)
    return list(json.loads(report.read_text()).values())


def passes(test, runs):
    return sum(results[test] is None for results in runs)


def covers(name, test):
    return name in (test, test.partition("[")[0])


def test_numpys_tests_of_behaviour_pass(tmp_path):
    ours, *reseeded = results_of(tmp_path, ["randd", 1, 2, 3])
    behaviour = [test for test in ours if passes(test, reseeded) >= 2]
    failed = [test for test in behaviour if ours[test] is not None]
    print(f"NumPy {np.__version__}: {len(behaviour) - len(failed)} of {len(behaviour)} pass")
    assert len(behaviour) > 150 and len(failed) <= len(behaviour) / 10, failed

    # A test that holds only for most seeds says nothing by failing with one.
    unlisted = [test for test in failed if not any(covers(name, test) for name in DIFFERENCES)]
    further = results_of(tmp_path, range(4, 64), unlisted) if unlisted else []
    assert not {test: ours[test] for test in unlisted if passes(test, further) == len(further)}

    if np.__version__.startswith("2.4."):
        assert not [name for name in DIFFERENCES if not any(covers(name, t) for t in failed)]
