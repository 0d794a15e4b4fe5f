"""Pickles that release 1.1.0 wrote. Those of 1.0.0 are in test_python_generator.py."""

import base64
import pickle

import numpy as np
import pytest

import randd
from support import ROOT

_, *ROWS = (ROOT / "tests/compatibility/pickles-2.tsv").read_text().splitlines()


def place(generator):
    return getattr(generator, "bit_generator", generator).state["state"]


@pytest.mark.parametrize("row", ROWS, ids=range(len(ROWS)))
def test_a_stored_pickle_keeps_its_place_and_its_children(row):
    kind, checkpoint, child, text = row.split("\t")
    stored = base64.b64decode(text)
    if b"numpy._core" in stored and np.lib.NumpyVersion(np.__version__) < "2.0.0":
        pytest.skip("NumPy 1 cannot read NumPy 2's pickles")
    generator = pickle.loads(stored)
    assert type(generator) is getattr(randd, kind)
    assert (place(generator), place(generator.spawn(1)[0])) == (checkpoint, child)
    if kind == "Generator":
        assert generator.server == randd.Server("local", threads=2)
