"""A pytest plugin that runs NumPy's installed tests of Generator with other classes or seeds.

python -m support.numpy_suite REPORT SUBJECT,... [TEST ...] writes, as JSON, what each test gave
with each subject: null, or why it failed. A subject is "randd", or a number that reseeds NumPy.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numpy.random import MT19937

SUITE = Path(np.__file__).parent / "random/tests/test_generator_mt19937.py"


def classes_for(subject: str) -> tuple[Any, Any]:
    """What stands in for Generator and MT19937. No seed comes from the OS, so a run repeats."""
    if subject == "randd":
        import randd

        class Seeded(randd.BitGenerator):
            def __init__(self, seed: Any = None) -> None:
                super().__init__(0 if seed is None else seed)

        return randd.NumPyGenerator, Seeded

    class Reseeded(MT19937):
        def __init__(self, seed: Any = None) -> None:
            words = MT19937(0 if seed is None else seed).random_raw(4)
            super().__init__([int(subject), *words.tolist()])

    return np.random.Generator, Reseeded


class Substitution:
    def __init__(self, subject: str, only: list[str]) -> None:
        self.generator, self.bit_generator = classes_for(subject)
        self.only = only
        self.results: dict[str, str | None] = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        # The suite imports both names, and makes a generator, as it is collected.
        names = {**vars(np.random), "Generator": self.generator, "MT19937": self.bit_generator}
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "numpy.random", SimpleNamespace(**names))
            yield

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if not self.only or name_of(item) in self.only]

    def pytest_runtest_setup(self, item: Any) -> None:
        # Then a test's values do not depend on the tests before it.
        item.module.random.bit_generator.state = self.bit_generator().state

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        if call.excinfo:
            self.results[name_of(item)] = call.excinfo.exconly()[:300]
        else:
            self.results.setdefault(name_of(item), None)


def name_of(item: Any) -> str:
    return str(item.nodeid.partition("::")[2])


def run_suite(subject: str, only: list[str]) -> dict[str, str | None]:
    plugin = Substitution(subject, only)
    for name in [name for name in sys.modules if name.endswith(SUITE.stem)]:
        del sys.modules[name]
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        # NumPy's own conftest.py needs Hypothesis, which these tests do not use.
        options = ["-c", settings.name, "--noconftest", "-p", "no:cacheprovider", "--assert=plain"]
        status = pytest.main(
            [*options, "-qq", "--tb=line", "--disable-warnings", str(SUITE)], [plugin]
        )
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(status)
    return plugin.results


if __name__ == "__main__":
    report, subjects, *tests = sys.argv[1:]
    results = {subject: run_suite(subject, tests) for subject in subjects.split(",")}
    Path(report).write_text(json.dumps(results))
