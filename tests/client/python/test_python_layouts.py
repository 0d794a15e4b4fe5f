"""Lists of streams and boxes, against whole arrays and NumPy's indexing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd

SIZE = (6, 10, 3)
BOXES = [
    np.s_[1:4, :7, 1:],
    np.s_[2:],
    np.s_[-4:-1, -100:100],
    np.s_[..., :2],
    np.s_[1, ..., -1],
    np.s_[:, np.int8(4)],
    np.s_[5, 9, 2],
    np.s_[1:2:1, :, :, ...],
    np.s_[4:2],
    np.s_[...],
    (),
]


@pytest.mark.parametrize("box", BOXES, ids=str)
@pytest.mark.parametrize("name", ["normal", "sphere"])
def test_a_box_is_that_part_of_the_whole_and_moves_past_all(name, box):
    generator, whole = randd.Generator(1), randd.Generator(1)
    assert generator.normal() == whole.normal()
    values = getattr(whole, name)(size=SIZE)
    expected = values[(*np.index_exp[box], slice(None))] if name == "sphere" else values[box]
    assert_array_equal(getattr(generator, name)(size=SIZE, box=box), expected, strict=True)
    assert generator.checkpoint() == whole.checkpoint()


def test_shards_on_either_axis_make_the_whole(anywhere):
    def shard(box):
        return randd.Generator(1, server=anywhere).normal(size=(6, 10), box=box)

    whole = randd.Generator(1).normal(size=(6, 10))
    assert_array_equal(np.vstack([shard(np.s_[:1]), shard(np.s_[1:])]), whole)
    assert_array_equal(np.hstack([shard(np.s_[:, :3]), shard(np.s_[:, 3:])]), whole)


def test_a_box_of_an_array_that_no_memory_holds(anywhere):
    side = 1 << 30
    corner = randd.Generator(1, server=anywhere).normal(size=(side, side), box=np.s_[-2:, -5:])
    for row, values in zip((side - 2, side - 1), corner):
        scalar = randd.Generator(1)
        scalar.seek((row + 1) * side - 5, "normal")
        assert_array_equal(values, scalar.normal(size=5))


@pytest.mark.parametrize(
    "ids",
    [
        [7, 3, 900, 3],
        (2**63 + 1, 0),
        range(3, 0, -1),
        np.arange(9)[::4],
        np.array([5], np.uint8),
        np.array([2.0, 1.0]),
        [],
    ],
    ids=str,
)
def test_row_r_is_from_the_stream_of_id_r(ids):
    generator, one = randd.Generator(1, stream=10), randd.Generator(1, stream=10)
    rows = np.concatenate([generator.sphere(size=n, streams=ids) for n in (2, 3)], axis=1)
    expected = [randd.Generator(1, stream=10 + int(i)).sphere(size=5) for i in ids]
    assert_array_equal(rows, np.reshape(expected, (len(ids), 5, 3)), strict=True)
    one.sphere(size=5)
    assert generator.checkpoint() == one.checkpoint()


def test_with_no_size_the_parameters_first_axis_is_that_of_the_streams():
    ids, means = [7, 3], np.array([[1, 2, 3], [4, 5, 6]])
    expected = np.array([randd.Generator(1, stream=i).normal(m) for i, m in zip(ids, means)])
    assert_array_equal(randd.Generator(1).normal(means, streams=ids), expected, strict=True)
    assert_array_equal(randd.Generator(1).normal(means[:, 0], streams=ids), expected[:, 0])
    assert randd.Generator(1).normal(means[0], size=3, streams=np.array(4)).shape == (4, 3)


@pytest.mark.parametrize("streams", [[7, 3, 7], 3])
def test_all_at_once_into_out_and_in_blocks(anywhere, streams):
    size, box = (700, 900), np.s_[100:, 1:-1]
    means = np.linspace(0, 9, np.prod(size), dtype=np.float32).reshape(size)
    wholes = [randd.Generator(1, stream=i) for i in ([0, 1, 2] if streams == 3 else streams)]
    expected = np.array([each.normal(means, dtype=np.float16)[box] for each in wholes])

    generator, out = randd.Generator(1, server=anywhere), np.empty_like(expected)
    assert generator.normal(means[box], size=size, box=box, streams=streams, out=out) is out
    assert_array_equal(out, expected)

    reader, copies = randd.Generator(1, server=anywhere), []
    options = {"mean": means[box], "box": box, "streams": streams, "dtype": np.float16}
    for block in reader.blocks("normal", size, **options):
        assert reader.checkpoint() == generator.checkpoint()
        copies.append(block.copy())
    assert_array_equal(np.concatenate(copies), expected.ravel(), strict=True)


def test_blocks_of_an_empty_box_move_past_the_whole(anywhere):
    generator = randd.Generator(1, server=anywhere)
    assert list(generator.blocks("normal", (4, 5), box=np.s_[:0])) == []
    assert generator.normal() == randd.Generator(1).normal(size=21)[-1]


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"streams": [1, -2]}, ValueError, r"streams\[1\]=-2"),
        ({"streams": [1, 2.5]}, ValueError, r"streams\[1\]=2.5"),
        ({"streams": [1, np.nan]}, ValueError, r"streams\[1\]=nan"),
        ({"streams": [2**63 + 1, -1]}, ValueError, r"streams\[1\]=-1"),
        ({"streams": [0, 2**64]}, ValueError, r"streams\[1\]"),
        ({"streams": np.array([2.0**53])}, ValueError, r"streams\[0\].*rounded"),
        ({"streams": [1, "2"]}, TypeError, r"streams\[1\]"),
        ({"streams": np.array([True, False])}, TypeError, "mask"),
        ({"streams": [[1, 2]]}, ValueError, "one dimension"),
        ({"streams": 2.0}, TypeError, "streams must be an integer"),
        ({"streams": 2, "loc": [1, 2, 3]}, ValueError, "first axis is that of the streams"),
        ({"box": np.s_[:2]}, ValueError, "needs size"),
        ({"size": 9, "box": np.s_[::2]}, ValueError, "step"),
        ({"size": 9, "box": np.s_[::-1]}, ValueError, "step"),
        ({"size": 9, "box": 9}, IndexError, "out of bounds"),
        ({"size": 9, "box": -10}, IndexError, "out of bounds"),
        ({"size": 9, "box": np.s_[:, :]}, IndexError, "2 indices"),
        ({"size": 9, "box": np.s_[..., ...]}, IndexError, "one ellipsis"),
        ({"size": 9, "box": [1, 2]}, TypeError, "not list"),
        ({"size": 9, "box": np.array([1])}, TypeError, "not ndarray"),
        ({"size": 9, "box": True}, TypeError, "not bool"),
        ({"size": (9, 9), "box": np.s_[None, :]}, TypeError, "not NoneType"),
        ({"size": 9, "box": np.s_[:2.5]}, TypeError, "integers"),
        ({"size": 9, "box": np.s_[:2], "loc": np.ones(9)}, ValueError, "the box's shape"),
        ({"size": 9, "box": np.s_[:2], "out": np.empty(9)}, ValueError, "out has shape"),
        ({"size": (2,) * 9, "box": 0}, ValueError, "at most 8"),
        ({"size": (2**32, 2**32), "box": (0, 0)}, ValueError, "number of values"),
    ],
)
def test_bad_input_names_the_cause_and_moves_nothing(options, kind, cause):
    generator = randd.Generator(1)
    with pytest.raises(kind, match=cause):
        generator.normal(**options)
    assert generator.checkpoint() == randd.Generator(1).checkpoint()


def test_an_id_past_the_last_stream_is_refused():
    with pytest.raises(ValueError, match=r"stream_ids\[1\]"):
        randd.Generator(1, stream=1).normal(streams=[0, 2**64 - 1])
