#!/usr/bin/env python3
"""Appends to the oracle the distributions and groups that it lacks. It never changes a row."""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from compatibility import release
from compatibility.oracle import added, parameters, record
from core.statistical.cases import CASES
from support import BUILD, program
from support.catalogue import portable_entries, sobol_entries


def describe_new_entries() -> None:
    known = {entry.label for entry in record.all_entries()}
    for name, entry in [*portable_entries().items(), *sobol_entries().items()]:
        on_sobol = "sobol" in entry.engines
        if parameters.label_of(name, on_sobol) in known:
            continue
        cases = [case.parameters for case in CASES if case.name == name]
        if on_sobol:
            cases = [case for case in cases if case.get("method", "inverse") == "inverse"]
        if not cases:
            sys.exit(f"{name} has no cases in tests/core/statistical/cases.py")
        with added.FILE.open("a") as file:
            print(json.dumps(added.describe(entry, cases)), file=file)


def missing_rows(library: Path, is_1_0_0: bool) -> list[record.Row]:
    known = record.recorded()
    groups = record.released_groups() if is_1_0_0 else record.all_groups()
    groups = [group for group in groups if group.name not in known]
    command = [program("replay-calls"), "local"]
    found = record.digests(command, groups, is_1_0_0, env={"LD_LIBRARY_PATH": library})
    return [record.row_of(group, each) for group, each in zip(groups, found)]


def add_missing_rows(released: bool = False) -> None:
    if not released:
        describe_new_entries()
    build = release.built(release.RELEASE_1_0_0) / "build" if released else BUILD
    rows = missing_rows(build / "lib", released)
    with record.FILE.open("a") as file:
        file.writelines(f"{row}\n" for row in rows)
    print(f"{len(rows)} rows added to {record.FILE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--released", action="store_true", help="ask release 1.0.0, not the build in $RANDD_BUILD"
    )
    add_missing_rows(parser.parse_args().released)


if __name__ == "__main__":
    main()
