"""tools/check_layers.py finds each kind of fault in small made-up trees."""

import shutil
import sys

import pytest

from check_layers import LAYERS, faults
from support import ROOT, run
from support.tools import tool

pytestmark = pytest.mark.repository

TABLE = {
    "": LAYERS[""],
    "include/": LAYERS["include/"],
    "daemon/session/": ["session", "requests, blocks", "outbox"],
}

# Each file, and what it includes.
SOUND = {
    "include/randd.h": ["<stdint.h>"],
    "include/randd/sample.h": ['"sample/normal.h"'],
    "include/randd/sample/normal.h": ['"math/log.h"'],
    "include/randd/sample/math/log.h": ['"../bits.h"'],
    "include/randd/sample/bits.h": [],
    "core/catalogue.def": [],
    "core/catalogue.h": [],
    "core/catalogue.c": ['"core/catalogue.h"', '"core/catalogue.def"', '"core/plan.h"'],
    "core/plan.h": ["<randd/sample.h>", '"core/catalogue.def"'],
    "core/plan.c": ['"plan.h"'],
    "gpu/launch.h": ["<cuda_runtime_api.h>", '"core/plan.h"'],
    "gpu/launch.cu": ['"gpu/kernels.cuh"'],
    "gpu/kernels.cuh": [],
    "proto/frame.h": [],
    "daemon/io/loop.h": ["<uv.h>", '"daemon/session/session.h"'],
    "daemon/io/tls.h": [],
    "daemon/session/session.h": [],
    "daemon/session/session.c": ['"daemon/session/outbox.h"', '"proto/frame.h"'],
    "daemon/session/requests.h": ['"daemon/session/blocks.h"'],
    "daemon/session/blocks.h": [],
    "daemon/session/outbox.h": [],
    "client/api.h": ['"gpu/launch.h"'],
    "bench/row.h": ['"client/api.h"', '"daemon/io/loop.h"'],
    "tests/unit.h": ['"bench/row.h"'],
}


def found(*additions, table=TABLE):
    """The faults, once each (file, include) has been put on that file's first line."""
    tree = dict(SOUND)
    for file, include in additions:
        tree[file] = [include, *tree.get(file, [])]
    sources = {file: "".join(f"#include {each}\n" for each in tree[file]) for file in tree}
    return list(faults(sources, table))


def test_a_sound_tree_passes():
    assert found() == []


@pytest.mark.parametrize(
    ("file", "include", "rule"),
    [
        ("core/plan.c", '"proto/frame.h"', "proto/ is in a layer above core/"),
        ("core/plan.c", "<proto/frame.h>", "proto/ is in a layer above core/"),
        ("core/plan.c", '"../proto/frame.h"', "proto/ is in a layer above core/"),
        ("core/catalogue.def", '"proto/frame.h"', "proto/ is in a layer above core/"),
        ("include/randd/sample.h", '"core/catalogue.def"', "core/ is in a layer above include/"),
        ("client/api.c", '"bench/row.h"', "bench/ is in a layer above client/"),
        ("bench/row.c", '"tests/unit.h"', "tests/ is in a layer above bench/"),
        ("client/api.c", '"daemon/io/loop.h"', "client/ and daemon/ may not include each other"),
        ("daemon/io/loop.c", '"client/api.h"', "daemon/ and client/ may not include each other"),
        (
            "include/randd/sample/bits.h",
            "<randd.h>",
            "include/randd/ and include/randd may not include each other",
        ),
        (
            "daemon/session/outbox.c",
            '"session.h"',
            "daemon/session/session is in a layer above daemon/session/outbox",
        ),
    ],
)
def test_a_broken_rule_is_named_with_its_line(file, include, rule):
    assert found((file, include)) == [f"{file}:1: includes {include}, but {rule}"]


@pytest.mark.parametrize(
    ("file", "include", "others"),
    [
        ("core/plan.c", '"core/catalogue.h"', ["core/catalogue.c:3"]),
        ("gpu/kernels.cuh", '"gpu/launch.h"', ["gpu/launch.cu:1"]),
        ("include/randd/sample/bits.h", "<randd/sample.h>", ["include/randd/sample.h:1"]),
        ("daemon/session/blocks.c", '"requests.h"', ["daemon/session/requests.h:1"]),
        (
            "include/randd/sample/bits.h",
            "<randd/sample/normal.h>",
            ["include/randd/sample/normal.h:1", "include/randd/sample/math/log.h:1"],
        ),
    ],
)
def test_a_circle_is_named_with_each_of_its_lines(file, include, others):
    (fault,) = found((file, include))
    heading, *steps = fault.split("\n")
    assert heading.startswith("a circle: ") and heading.count(" -> ") == len(steps)
    assert {step.split(": ")[0].strip() for step in steps} == {f"{file}:1", *others}


def test_folders_may_not_form_a_circle_even_if_their_modules_do_not():
    (fault,) = found(("daemon/session/blocks.c", '"daemon/io/tls.h"'))
    assert "daemon/io/ -> daemon/session/" in fault and "daemon/session/ -> daemon/io/" in fault


def test_separate_circles_are_all_reported():
    circles = found(("core/plan.c", '"catalogue.h"'), ("gpu/kernels.cuh", '"launch.h"'))
    assert len(circles) == 2


@pytest.mark.parametrize(
    ("file", "name"),
    [("extras/new.c", "extras/"), ("new.h", "new"), ("daemon/session/new.c", "daemon/session/new")],
)
def test_a_file_must_be_in_a_layer(file, name):
    (fault,) = found((file, "<stdio.h>"))
    assert fault.startswith(f"{name} is in no layer")


def test_a_name_in_the_table_must_exist():
    (fault,) = found(table={**TABLE, "proto/": ["frame", "gone"]})
    assert "'gone', which has no source file" in fault


@pytest.mark.parametrize("include", ['"core/gone.h"', "SOME_MACRO"])
def test_an_include_that_cannot_be_followed_is_a_fault(include):
    (fault,) = found(("core/plan.c", include))
    assert fault == f"core/plan.c:1: includes {include}, which names no source file"


def test_the_script_fails_and_sees_files_that_are_not_yet_committed(tmp_path):
    run(tool("git"), "init", tmp_path)
    for folder in "tools", "core", "proto":
        (tmp_path / folder).mkdir()
    (tmp_path / "proto/frame.h").touch()
    (tmp_path / "core/plan.c").write_text("/* A plan. */\n#  include <proto/frame.h>\n")
    script = shutil.copy(ROOT / "tools/check_layers.py", tmp_path / "tools")
    printed = run(sys.executable, script, status=1).stdout
    assert "core/plan.c:2: includes <proto/frame.h>" in printed
