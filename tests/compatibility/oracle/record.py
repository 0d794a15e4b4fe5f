"""Reads and writes oracle.tsv, and compares a program's answers with it."""

import base64
import functools
import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from support import run

from . import added, forms, parameters, requests, series
from .cases import Answer, Case, Group

FILE = Path(__file__).with_name("oracle.tsv")
REFUSED = ".."
# These serve some requests that 1.0.0 refused.
WIDENED = ("multivariate-normal",)


@dataclass(frozen=True)
class Row:
    name: str
    asked: str  # a hash of the cases themselves
    answered: str  # a hash of all their answers
    marks: str  # two characters of each case's own hash, which show the first that differs

    def __str__(self) -> str:
        return "\t".join(astuple(self))


def later_entries() -> list[parameters.Entry]:
    return list(map(added.entry_of, added.stored()))


def all_entries() -> list[parameters.Entry]:
    return [*parameters.ENTRIES, *later_entries()]


@functools.cache
def plain_groups() -> list[Group]:
    return list(requests.plain_groups(all_entries()))


@functools.cache
def form_groups() -> list[Group]:
    return list(forms.form_groups(all_entries()))


def request_groups() -> list[Group]:
    """Those that write-values can answer too."""
    return [*plain_groups(), *form_groups()]


@functools.cache
def basic_groups() -> list[Group]:
    """Those with lone numbers, consecutive values and a dtype of 32 or 64 bits."""
    return [*plain_groups(), *requests.aimed_groups(all_entries()), *series.cursor_groups()]


def all_groups() -> list[Group]:
    later = [*forms.aimed_groups(all_entries()), *map(series.series_with, later_entries())]
    return [*basic_groups(), *form_groups(), *later]


def released_groups() -> list[Group]:
    """Those that release 1.0.0 can answer."""
    later = {entry.label for entry in later_entries()}
    return [group for group in basic_groups() if group.name.split()[0] not in later]


def recorded() -> dict[str, Row]:
    rows = (Row(*line.split("\t")) for line in FILE.read_text().splitlines() if line[0] != "#")
    return {row.name: row for row in rows}


def ask(
    command: Sequence[object], lines: Iterable[str], **options: Any
) -> Iterator[tuple[list[bytes], Answer]]:
    """Runs replay-calls or write-values. Gives each answer after the fields of its first line."""
    given = "".join(f"{line}\n" for line in lines).encode()
    output = io.BytesIO(run(*command, input=given, text=False, timeout=1700, **options).stdout)
    while fields := output.readline().split():
        yield fields, None if fields[0] == b"refused" else output.read(int(fields[0]))


def digest(answers: Sequence[Answer]) -> bytes | None:
    """None for a request that was refused."""
    if answers == [None]:
        return None
    pieces = (b"-" if each is None else b"%d\n%b" % (len(each), each) for each in answers)
    return hashlib.sha256(b"".join(pieces)).digest()


def digests(
    command: Sequence[object], groups: Sequence[Group], stand_ins: bool = False, **options: Any
) -> list[list[bytes | None]]:
    """For each case of each group. stand_ins gets the corrected answers from release 1.0.0."""

    def script(case: Case) -> Any:
        return case.stand_in if stand_ins and case.stand_in else (case.lines, list)

    scripts = [[script(case) for case in group.cases] for group in groups]
    heard = ask(command, (x for each in scripts for lines, _ in each for x in lines), **options)
    return [
        [digest(correct([next(heard)[1] for _ in lines])) for lines, correct in each]
        for each in scripts
    ]


def row_of(group: Group, found: Sequence[bytes | None]) -> Row:
    asked = "\n".join(line for case in group.cases for line in case.lines)
    return Row(
        group.name,
        hashlib.sha256(asked.encode()).hexdigest()[:8],
        hashlib.sha256(b"".join(filter(None, found))).hexdigest()[:16],
        "".join(base64.b64encode(each)[:2].decode() if each else REFUSED for each in found),
    )


def marks_of(row: Row) -> list[str]:
    return [row.marks[at : at + 2] for at in range(0, len(row.marks), 2)]


def difference(group: Group, found: Sequence[bytes | None], expected: Row) -> str | None:
    # A tighter bound on an entry's values may yet let a narrow dtype serve more.
    if group.name.startswith(WIDENED) or group.name.endswith(" narrow"):
        found = [None if mark == REFUSED else x for x, mark in zip(found, marks_of(expected))]
    row = row_of(group, found)
    if row == expected:
        return None
    if row.asked != expected.asked:
        return "these are not the cases that were recorded"
    pairs = enumerate(zip(marks_of(row), marks_of(expected)))
    wrong = [index for index, (got, wanted) in pairs if got != wanted]
    if not wrong:
        return "a case differs, but by chance its mark does not"
    first = "\n".join(line[:2000] for line in group.cases[wrong[0]].lines)
    return f"{len(wrong)} of {len(group.cases)} cases differ; the first is\n{first}"


def differences(
    command: Sequence[object], groups: Sequence[Group] | None = None, **options: Any
) -> dict[str, str]:
    """By the name of the group. Each shows a case that can be given to the command by hand."""
    groups, rows = groups or all_groups(), recorded()
    pairs = zip(groups, digests(command, groups, **options))
    found = {group.name: difference(group, each, rows[group.name]) for group, each in pairs}
    return {name: text for name, text in found.items() if text}


def assert_matches(
    command: Sequence[object], groups: Sequence[Group] | None = None, **options: Any
) -> None:
    found = differences(command, groups, **options)
    shown = "\n".join(f"{name}: {text}" for name, text in list(found.items())[:10])
    assert not found, f"{len(found)} groups differ from the oracle.\n{shown}"
