"""docs/randc.md and the programs' man pages against the programs."""

import os
import re
import subprocess

import pytest

from support import BUILD, ROOT, program, run
from support.pages import commands
from support.tools import tool

PAGE = ROOT / "docs/randc.md"
MANUALS = ROOT / "client/cli/man"


def shell(command, folder, **options):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    return run("bash", "-c", command, cwd=folder, env={"PATH": path}, **options)


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


def manual(name):
    return re.sub(r"\\f[BIR]", "", (MANUALS / name).read_text()).replace("\\-", "-")


def test_samples_print_what_the_page_shows(tmp_path):
    for command, shown in commands(PAGE.read_text()):
        assert shell(command, tmp_path, stderr=subprocess.STDOUT, status=None).stdout == shown


def test_examples_of_the_manual_and_the_help_run(tmp_path):
    examples = re.search(r"\.EX\n(.*)\.EE", manual("randc.1"), re.DOTALL)[1].splitlines()
    examples += re.findall(r"Example: (.*)", run(program("randc"), "--help").stdout)
    for command in examples:
        shell(f"set -o pipefail; {command}", tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["noise.npy", "words.raw"]


def test_randc_pages_have_exactly_its_options():
    options = flags_in(run(program("randc"), "--help").stdout)
    assert flags_in(manual("randc.1")) == options
    assert flags_in(PAGE.read_text()) == options


def test_randd_manual_has_exactly_its_flags_defaults_and_reloads():
    text = manual("randd.8")
    usage = run(program("randd"), "--help").stdout
    assert flags_in(text) == flags_in(usage)
    entries = re.split(r"\n(?=  --|\n)", usage)
    for entry in filter(re.compile(r"  --\S+ [A-Za-z ]").match, entries):
        flag = entry.split()[0]
        heading, body = re.search(
            rf"^({flag}(?: .*)?)\n((?:[^.].*\n)+)", text, re.MULTILINE
        ).groups()
        assert heading.endswith("*") == entry.endswith("*"), flag
        assert re.findall(r"Default: (.*)\.", body) == re.findall(r"\((\S+)\)", entry), flag


@pytest.mark.repository
@pytest.mark.parametrize("name", ["randc.1", "randd.8"])
def test_manuals_typeset_without_warnings(name):
    assert run(tool("groff"), "-man", "-Tutf8", "-ww", "-z", MANUALS / name).stderr == ""
