"""Words that NumPy and compiled code take from a generator's stream."""

import copy
import gc
import multiprocessing
import pickle
import threading

import numpy as np
import pytest
from numpy.random import RandomState, SeedSequence
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, randc


def words(count, *address):
    printed = randc("bits", "--dtype", "u64", "--count", count, "--format", "raw", *address)
    return np.frombuffer(printed.stdout, np.uint64)


def test_each_kind_of_call_takes_one_word():
    generator = randd.Generator(5, stream=2)
    calls, expected = generator.bit_generator.ctypes, words(7, "--seed", 5, "--stream", 2).tolist()
    assert calls.next_uint64(calls.state) == expected[0]
    assert calls.next_uint32(calls.state) == expected[1] >> 32
    assert calls.next_double(calls.state) == (expected[2] >> 11) / 2**53
    assert generator.bit_generator.random_raw() == expected[3]
    assert generator.bit_generator.random_raw((1, 2)).tolist() == [expected[4:6]]
    assert generator.bits(dtype="u64") == expected[6]


def test_words_and_methods_take_turns_along_the_stream():
    generator = randd.Generator(5)
    generator.normal(size=3)  # words 0 to 7
    theirs = np.random.Generator(generator.bit_generator).random(3)  # 8 to 13
    assert_array_equal(theirs, (words(3, "--seed", 5, "--origin", 8) >> 11) / 2**53)
    resumed = randd.Generator.from_checkpoint(generator.checkpoint())
    assert generator.normal() == resumed.normal() == randd.Generator(5, origin=16).normal()


@pytest.mark.parametrize(
    "seed", [42, np.uint8(42), [42], (42,), np.array([42]), SeedSequence(42), SeedSequence([42])]
)
def test_a_lone_number_is_the_seed(seed):
    generator = randd.Generator(randd.BitGenerator(seed))
    assert (generator.seed, generator.stream) == (42, 0)


@pytest.mark.parametrize(
    "seed", [2**64, [1, 2], [], SeedSequence(42).spawn(1)[0], SeedSequence(42, pool_size=8)]
)
def test_any_other_seed_is_hashed(seed):
    sequence = seed if isinstance(seed, SeedSequence) else SeedSequence(seed)
    first, second = sequence.generate_state(2, np.uint64).tolist()
    generator = randd.Generator(randd.BitGenerator(seed))
    assert (generator.seed, generator.stream) == (first, second >> 1)


@pytest.mark.parametrize(
    ("seed", "kind"), [(-1, ValueError), ([1, -2], ValueError), (0.5, TypeError)]
)
def test_a_bad_seed_fails_as_in_numpy(seed, kind):
    for made in np.random.PCG64, randd.BitGenerator:
        with pytest.raises(kind):
            made(seed)


def test_each_stream_spawns_other_children():
    parents = [randd.Generator(1), randd.Generator(1, stream=1), randd.Generator(1, name="a")]
    firsts = {child.random_raw() for each in parents for child in each.bit_generator.spawn(3)}
    assert len(firsts) == 9
    assert parents[0].bit_generator.seed_seq.entropy == 1


def test_state_moves_the_generator_and_a_bad_one_does_not():
    generator, other = randd.Generator(5, engine="xorwow"), randd.Generator(6)
    generator.normal()
    other.bit_generator.state = generator.bit_generator.state
    for bad, kind in (np.random.PCG64(1).state, ValueError), (3, TypeError):
        with pytest.raises(kind, match="state must"):
            other.bit_generator.state = bad
    assert (other.seed, other.engine, other.normal()) == (5, "xorwow", generator.normal())


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_keeps_what_shares_a_place(protocol):
    generator = randd.Generator(5, name="job")
    users = generator, RandomState(generator.bit_generator)
    generator.bit_generator.spawn(2)
    twins = pickle.loads(pickle.dumps(users, protocol))
    if np.lib.NumpyVersion(np.__version__) < "2.0.0":  # its RandomState stores a copy
        assert twins[1].rand() == users[1].rand()
        return
    first, second = ([own.normal(), legacy.rand(), own.normal()] for own, legacy in (users, twins))
    assert first == second
    assert twins[0].bit_generator.seed_seq.n_children_spawned == 2


def test_a_copy_moves_on_its_own():
    generator = randd.Generator(5)
    assert copy.copy(generator).normal() == copy.copy(generator).normal() == generator.normal()


def test_numpys_generator_keeps_the_words_alive():
    theirs = np.random.Generator(randd.Generator(5).bit_generator)
    gc.collect()
    assert theirs.random() == (int(words(1, "--seed", 5)[0]) >> 11) / 2**53


def test_racing_callers_without_the_lock_lose_no_word():
    bit_generator, taken = randd.BitGenerator(5), []
    calls = bit_generator.ctypes

    def take():
        taken.extend([calls.next_uint64(calls.state) for _ in range(20_000)])

    threads = [threading.Thread(target=take) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(taken) == sorted(words(80_000, "--seed", 5).tolist())


def test_an_engine_with_no_single_words_refuses_them():
    sobol = randd.Generator(5, engine="sobol")
    for use in np.random.Generator, lambda given: given.ctypes, lambda given: given.random_raw():
        with pytest.raises(randd.RefusedError, match="sobol gives no single words"):
            use(sobol.bit_generator)
    generator = randd.Generator(5)
    theirs = np.random.Generator(generator.bit_generator)
    generator.restore(sobol.checkpoint())
    with pytest.raises(randd.RefusedError, match="cannot be repeated"):
        theirs.normal()
    assert generator.random() == sobol.random()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_does_not_repeat_the_words():
    bit_generator, context = randd.BitGenerator(5), multiprocessing.get_context("fork")
    legacy, calls, results = RandomState(bit_generator), bit_generator.ctypes, context.Queue()

    def work():
        with pytest.raises(randd.FailedError, match="fork"):
            legacy.rand()
        results.put(calls.next_uint64(calls.state))

    (worker := context.Process(target=work)).start()
    assert results.get(timeout=PATIENCE) != bit_generator.random_raw()
    worker.join()


def test_a_draw_that_is_raced_for_its_words_fails_and_gives_none_again():
    generator, out, taken = randd.Generator(5), np.zeros(1 << 25, np.uint64), []
    calls = generator.bit_generator.ctypes

    def take():
        while not out[0]:
            pass
        taken.append(calls.next_uint64(calls.state))

    (thread := threading.Thread(target=take)).start()
    with pytest.raises(randd.FailedError, match="without its lock"):
        generator.bits(out=out)
    thread.join()
    assert [*taken, generator.bit_generator.random_raw()] == words(2, "--seed", 5).tolist()


def test_default_rngs_children_keep_another_engine():
    parent = randd.Generator(1, engine="sobol")
    (child,) = randd.default_rng(parent.bit_generator).spawn(1)
    assert (child.engine, child.stream) == ("sobol", parent.child(0).stream)


def test_a_subclass_from_1_0_0_keeps_its_own_state():
    class Logged(randd.Generator):
        def __getstate__(self):
            return super().__getstate__(), self.log

        def __setstate__(self, state):
            super().__setstate__(state[0])
            self.log = state[1]

    generator = Logged(5)
    generator.log = []
    state, twin, first = generator.__getstate__(), copy.copy(generator), generator.random()
    generator.__setstate__(state)
    assert twin.log is generator.log and generator.random() == twin.random() == first
