"""The README's samples. tests/deploy/fresh/run has its two commands."""

import re
import shlex
import sys

import pytest

from support import ROOT, SANITIZERS, randc, run
from support.pages import commands, samples
from support.programs import compile_c
from support.python_client import PYTHON_PATH
from support.tools import tool

README = (ROOT / "README.md").read_text()
((_, VALUES),) = commands(README, "randc")
PRINT_THREE = 'printf("%.16g\\n%.16g\\n%.16g\\n", x[0], x[1], x[2]);'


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


def numbers(text):
    return [f"{float(word):.16g}" for word in text.split()]


def test_c_gives_the_same_values(server, tmp_path):
    (sample,) = samples(README, "c")
    source = f"#include <randd.h>\n#include <stdio.h>\nint main(void) {{ {sample} {PRINT_THREE} }}"
    printed = run(compile_c(tmp_path, source), env={"RANDD_SERVER": server}).stdout
    assert printed.split() == numbers(VALUES)


@pytest.mark.gpu
def test_the_kernel_gives_the_same_values(tmp_path):
    (sample,) = samples(README, "cuda")
    (tmp_path / "draw.cu").write_text(f"""{sample}
        #include <cstdio>
        int main() {{
            double x[3], (*rows)[3];
            cudaMalloc(&rows, 32 * sizeof x);
            draw<<<1, 32>>>(rows);
            if (cudaMemcpy(x, rows, sizeof x, cudaMemcpyDeviceToHost)) return 1;
            {PRINT_THREE}
        }}""")
    run(tool("nvcc"), "-arch=native", f"-I{ROOT}/include", "draw.cu", cwd=tmp_path, timeout=300)
    assert run(tmp_path / "a.out").stdout.split() == numbers(VALUES)


def test_each_figure_is_a_row_of_the_performance_page():
    rows = re.findall(r"^\|.*", README.partition("## Speed")[2].partition("\n## ")[0], re.MULTILINE)
    assert rows and set(rows) <= set((ROOT / "docs/performance.md").read_text().splitlines())


def test_the_count_of_distributions_is_the_catalogues():
    count = (ROOT / "core/catalogue.def").read_text().count("RD_DISTRIBUTION(")
    assert f"There are {count} distributions" in README, "run tools/update_from_catalogue.py"


def test_every_page_of_the_manual_is_listed():
    listed = set(re.findall(r"^\| \[.*?\]\((docs/.*?)\)", README, re.MULTILINE))
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
