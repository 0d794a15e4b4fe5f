"""The README's samples. tests/deploy/fresh/run has its two commands."""

import re
import shlex
import sys

import pytest

from support import ROOT, SANITIZERS, randc, run
from support.pages import commands
from support.python_client import PYTHON_PATH

README = (ROOT / "README.md").read_text()


@pytest.fixture(params=["daemon", "local"])
def server(request):
    return request.getfixturevalue("daemon").address if request.param == "daemon" else "local"


def test_randc_prints_what_is_shown(server):
    for arguments, shown in commands(README, "randc"):
        assert randc(*shlex.split(arguments), env={"RANDD_SERVER": server}).stdout == shown


@pytest.mark.skipif(bool(SANITIZERS), reason="Python cannot load a sanitized library")
def test_python_prints_what_is_shown(server):
    sample, shown = re.search(r"```python\n(.*?)  # (.*?\n)```", README, re.DOTALL).groups()
    env = {
        "RANDD_SERVER": server,
        "PYTHONPATH": PYTHON_PATH,
    }
    assert run(sys.executable, "-c", sample, env=env).stdout == shown


def test_the_count_of_distributions_is_the_catalogues():
    count = (ROOT / "core/catalogue.def").read_text().count("RD_DISTRIBUTION(")
    assert f"There are {count} distributions" in README, "run tools/update_from_catalogue.py"


def test_every_page_of_the_manual_is_listed():
    listed = set(re.findall(r"^\| \[.*?\]\((docs/.*?)\)", README, re.MULTILINE))
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
