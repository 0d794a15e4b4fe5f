#!/usr/bin/env python3
"""Appends to the oracle the groups that it lacks. It never changes a row."""

import argparse
from pathlib import Path

from compatibility import release
from compatibility.oracle import record
from support import BUILD, program


def missing_rows(known: dict[str, record.Row], library: Path, is_1_0_0: bool) -> list[record.Row]:
    groups = [group for group in record.all_groups() if group.name not in known]
    command = [program("replay-calls"), "local"]
    found = record.digests(command, groups, is_1_0_0, env={"LD_LIBRARY_PATH": library})
    return [record.row_of(group, each) for group, each in zip(groups, found)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--released", action="store_true", help="ask release 1.0.0, not the build in $RANDD_BUILD"
    )
    released = parser.parse_args().released
    build = release.built(release.RELEASE_1_0_0) / "build" if released else BUILD
    rows = missing_rows(record.recorded(), build / "lib", released)
    with record.FILE.open("a") as file:
        file.writelines(f"{row}\n" for row in rows)
    print(f"{len(rows)} rows added to {record.FILE}")


if __name__ == "__main__":
    main()
