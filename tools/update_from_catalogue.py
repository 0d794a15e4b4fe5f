#!/usr/bin/env python3
"""Updates every file that follows from the catalogue of the build in $RANDD_BUILD.

Run it after adding a distribution and its cases. It also records the new distribution's bytes in
the oracle. If its arithmetic changes before you commit, restore tests/compatibility/oracle/ with
git and run this again.
"""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import make_distributions_page
import make_python_methods
import make_python_stubs
import make_sample_functions
import record_oracle
from support import ROOT
from support.catalogue import portable_entries


def main() -> None:
    (ROOT / "docs/distributions.md").write_text(make_distributions_page.page())

    (ROOT / "include/randd/sample/functions.h").write_text(make_sample_functions.header())

    readme = ROOT / "README.md"
    count = f"There are {len(portable_entries())} distributions"
    readme.write_text(re.sub(r"There are \d+ distributions", count, readme.read_text()))

    methods = make_python_methods.missing_methods()
    with make_python_methods.FILE.open("a") as file:
        file.write(methods)
    make_python_stubs.FILE.write_text(make_python_stubs.stub())

    record_oracle.add_missing_rows()


if __name__ == "__main__":
    main()
