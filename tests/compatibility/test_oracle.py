"""Every way to make values gives the released bytes."""

import json
import math
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from compatibility.oracle import added, forms, record, requests
from compatibility.oracle.cases import Case
from compatibility.oracle.requests import STREAM_BITS
from core.statistical.cases import CASES
from support import program
from support.isa import ISAS, has_isa


def local():
    return [program("replay-calls"), "local"]


@pytest.mark.parametrize("isa", ISAS)
def test_instruction_set(isa):
    if not has_isa(isa):
        pytest.skip(f"this CPU lacks {isa}")
    record.assert_matches(local(), env={"RANDD_ISA": isa})


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_daemon(start_daemon, backend):
    daemon = start_daemon("--backend", backend, metrics=True)
    record.assert_matches([program("replay-calls"), daemon.address])
    made = {series: n for series, n in daemon.metrics().items() if "values_total" in series and n}
    assert made and all(f'backend="{backend}"' in series for series in made)


@pytest.mark.repository
@pytest.mark.parametrize("rounding", ["nearest", "upward", "downward", "toward-zero"])
def test_flush_to_zero_with_rounding_mode(rounding):
    record.assert_matches([program("write-values"), rounding], record.request_groups())


@pytest.mark.repository
def test_every_row_is_checked_and_20000_requests_are_served():
    rows = record.recorded()
    assert set(rows) == {group.name for group in record.all_groups()}
    marks = [mark for group in record.plain_groups() for mark in record.marks_of(rows[group.name])]
    assert len(marks) - marks.count(record.REFUSED) >= 20_000


@pytest.mark.repository
def test_it_has_every_entry_parameter_dtype_and_engine(daemon):
    with daemon.connect() as wire:
        catalogue = wire.catalogue()
    assert {engine.name for engine in catalogue.engines if engine.portable} == set(STREAM_BITS)
    known = {
        (entry.name, entry.on_sobol): (set(entry.keys), {*entry.dtypes, *entry.narrow_dtypes})
        for entry in record.all_entries()
    }
    assert known == {
        (entry.name, "sobol" in entry.engines): (
            {each.name for each in entry.parameters},
            set(entry.dtypes),
        )
        for entry in catalogue.distributions
        if set(entry.engines) & set(STREAM_BITS)
    }, "run tools/update_from_catalogue.py"


@pytest.mark.repository
def test_every_group_of_a_later_form_has_cases_that_are_served():
    rows = record.recorded()
    for group in record.form_groups():
        marks = record.marks_of(rows[group.name])
        assert len(marks) - marks.count(record.REFUSED) >= 4, group.name


@pytest.mark.repository
@pytest.mark.parametrize(
    ("name", "elements"),
    [
        ("gamma f64", "shape=f64:1.0"),
        ("log-gamma f32", "shape=f64:1.0"),
        ("chi-square f64", "df=f64:2.0"),
        ("integers u64", f"high=u64:{2**63 + 1}"),
    ],
)
def test_it_has_the_values_that_differ_from_those_of_lone_numbers(name, elements):
    group = group_named(f"{name} per-value")
    lines = [case.lines[0] for case in group.cases if elements in case.lines[0].split()]
    lone = [re.sub(r"=\w+:", "=", line) for line in lines]
    found = [answer for _, answer in record.ask(local(), lines + lone)]
    assert all(found) and found[: len(lines)] != found[len(lines) :]


def samplers_missed(groups):
    lines = [case.lines[0] for group in groups for case in group.cases]
    wanted, found = set(), set()
    for line, (fields, answer) in zip(lines, record.ask([program("write-values")], lines)):
        if answer is not None:
            name, _, engine, _ = line.split(" ", 3)
            found.add((name, engine, int(fields[1])))
            wanted |= {(name, engine, each) for each in range(int(fields[2]))}
    return wanted - found


@pytest.mark.repository
def test_it_reaches_every_sampler_with_every_engine():
    # The one sampler that an engine refuses outright: integers of a span above 2^32.
    assert samplers_missed(record.plain_groups()) == {("integers", "mrg32k3a", 2)}


@pytest.mark.repository
@pytest.mark.parametrize(
    "name", ["normal", "gamma", "truncated-normal", "integers", "binomial", "categorical"]
)
def test_the_cases_for_a_new_entry_would_be_served_and_reach_its_samplers(daemon, name):
    """Released entries stand in for a new one."""
    with daemon.connect() as wire:
        listed = next(each for each in wire.catalogue().distributions if each.name == name)
    cases = [case.parameters for case in CASES if case.name == name]
    entry = added.entry_of(json.loads(json.dumps(added.describe(listed, cases))))
    plain = [requests.plain(entry, dtype, "philox") for dtype in entry.dtypes]
    assert samplers_missed(plain) == set()
    for found in record.digests(local(), [*plain, *requests.aimed_groups([entry])]):
        assert len(set(found)) > len(found) / 10
    later = list(forms.form_groups([entry]))
    assert [group.name for group in later] == [
        group.name for group in record.form_groups() if group.name.split()[0] == name
    ]
    for group, found in zip(later, record.digests(local(), later)):
        assert any(found), group.name


@pytest.mark.repository
def test_chosen_words_are_drawn():
    words = [random.Random(seed).getrandbits(32) for seed in range(4)]
    line = f"words {' '.join(map(str, words))} bits u32 philox 0 0 1 0 0 4"
    ((_, answer),) = record.ask(local(), [line])
    assert np.frombuffer(answer, "u4").tolist() == words


def group_named(name):
    return next(group for group in record.all_groups() if group.name == name)


def nudged(case):
    """The same case with its last parameter one ulp lower."""
    start, _, number = case.lines[0].rpartition("=")
    return Case([f"{start}={math.nextafter(float(number), 0)}"])


@pytest.mark.repository
@pytest.mark.parametrize(
    "name",
    [
        "student-t f64 philox",
        "bernoulli i64 edges-J0",
        "geometric i64 edges-J0",
        "poisson i64 edges-J0",
        "poisson i64 edges-U0",
        "negative-binomial i64 edges-U2",
    ],
)
def test_one_ulp_of_a_parameter_shows(name):
    """test_release.py does the same to constants in the source."""
    group, row = group_named(name), record.recorded()[name]
    served = [mark != record.REFUSED for mark in record.marks_of(row)]
    (found,) = record.digests(local(), [replace(group, cases=list(map(nudged, group.cases)))])
    marks = record.marks_of(record.row_of(group, found))
    assert sum(a != b for a, b, ok in zip(marks, record.marks_of(row), served) if ok) >= 20


@pytest.mark.repository
def test_a_difference_names_its_first_case():
    group = group_named("rayleigh f64 xorwow")
    cases = [nudged(case) if index in (40, 90) else case for index, case in enumerate(group.cases)]
    (found,) = record.digests(local(), [replace(group, cases=cases)])
    message = record.difference(group, found, record.recorded()[group.name])
    assert message == f"2 of {len(cases)} cases differ; the first is\n{group.cases[40].lines[0]}"
