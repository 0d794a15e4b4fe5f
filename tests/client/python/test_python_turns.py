"""One generator among threads, signal handlers and forked children."""

import copy
import multiprocessing
import pickle
import signal
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import PATIENCE, wait_for


def test_threads_share_a_generator_without_losing_a_value(daemon):
    generator = randd.Generator(1, server=daemon.address)
    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(lambda _: generator.random(101), range(100)))
    assert_array_equal(np.sort(np.ravel(drawn)), np.sort(randd.Generator(1).random(10100)))


def test_other_threads_run_during_a_draw():
    # Were the GIL held, this thread would see out either untouched or finished.
    out = np.zeros(1 << 23)
    with ThreadPoolExecutor(1) as pool:

        def seen_half_filled():
            out[[0, -1]] = 0
            draw = pool.submit(randd.Generator(1).beta, 2, 2, out=out)
            seen = set()
            while not draw.done():
                seen.add(np.count_nonzero(out[:: 1 << 14]))
            draw.result()
            out[:: 1 << 14] = 0
            return len(seen) > 20

        wait_for(seen_half_filled, "to see a draw in progress")


INTERRUPTED = """
import sys, threading, time, numpy, randd
generator = randd.Generator(1, server=randd.Server(sys.argv[1], threads=int(sys.argv[2])))
out = numpy.zeros(1 << 29)
def announce():
    while out[0] == 0:
        time.sleep(0.001)
    print("drawing", flush=True)
threading.Thread(target=announce).start()
try:
    generator.beta(0.5, 0.5, out=out)
except KeyboardInterrupt:
    print(out[-1], generator.beta(0.5, 0.5) == out[0])
"""


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("remote", [False, True])
def test_ctrl_c_interrupts_a_draw_and_moves_nothing(daemon, remote, threads):
    command = [sys.executable, "-c", INTERRUPTED, daemon.address if remote else "local", threads]
    # A shell starts background jobs with SIGINT ignored.
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert child.stdout.readline() == "drawing\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=PATIENCE)[0] == "0.0 True\n"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_are_told_to_take_a_stream(daemon):
    generator = randd.Generator(1, server=daemon.address)
    generator.random()
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def work(number):
        with pytest.raises(randd.FailedError) as caught:
            generator.random()
        results.put((number, str(caught.value), generator.child(number).random()))

    workers = [context.Process(target=work, args=(number,)) for number in range(4)]
    for worker in workers:
        worker.start()
    for _ in workers:
        number, message, value = results.get(timeout=PATIENCE)
        assert "generator.child(" in message and value == generator.child(number).random()
    for worker in workers:
        worker.join()
    assert generator.random() == randd.Generator(1).random(2)[1]


@contextmanager
def handled(handler):
    """Gives a function that sets off the handler after some seconds of this process's work."""
    old = signal.signal(signal.SIGPROF, lambda _, frame: handler())
    try:
        yield lambda seconds: signal.setitimer(signal.ITIMER_PROF, seconds)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, old)


def test_a_handler_gets_the_place_before_the_draw_and_cannot_move_it():
    generator, out, seen = randd.Generator(1), np.zeros(1 << 24), []
    generator.random()
    before = generator.checkpoint()

    def handler():
        seen.extend([out[0] != 0, out[-1], generator.checkpoint()])
        seen.append(pickle.loads(pickle.dumps(generator)).checkpoint())
        for move in generator.normal, lambda: generator.restore(before):
            with pytest.raises(randd.FailedError, match="middle of a draw"):
                move()

    with handled(handler) as arm:
        arm(0.02)
        generator.beta(0.5, 0.5, out=out)
    assert seen == [True, 0, before, before]
    assert_array_equal(out, randd.Generator.from_checkpoint(before).beta(0.5, 0.5, out.size))


@pytest.mark.parametrize(
    "draw",
    [
        lambda g: g.normal(),
        lambda g: g.integers(9),
        lambda g: g.beta(1, 2, 2),
        lambda g: g.normal(size=10_000),
        lambda g: g.dirichlet([1, 2], 3),
        lambda g: g.permutation([1, 2, 3]),
        lambda g: g.draw("gamma", 3, shape=2),
    ],
)
def test_ctrl_c_at_any_moment_of_a_draw_moves_nothing(draw):
    def interrupt():
        raise KeyboardInterrupt

    generator, package, inside = randd.Generator(1), str(Path(randd.__file__).parent), 0
    with handled(interrupt) as arm:
        while inside < 25:
            twin, done = copy.copy(generator), 0
            try:
                arm(0.001)
                while True:
                    draw(generator)
                    done += 1
            except KeyboardInterrupt as error:
                frames = traceback.extract_tb(error.__traceback__)
            if any(frame.filename.startswith(package) for frame in frames):
                inside += 1
                for _ in range(done):
                    draw(twin)
                assert generator.checkpoint() == twin.checkpoint()


def test_a_failure_after_a_curand_draw_takes_back_its_history(daemon):
    with daemon.connect() as wire:
        if not wire.welcome.curand_version:
            pytest.skip("libcurand is not installed")

    class Interrupted(randd.Generator):
        def _sample(self, distribution, *arguments, **options):
            values = super()._sample(distribution, *arguments, **options)
            if distribution == "lognormal":
                raise KeyboardInterrupt
            return values

    def drawn(generator, interrupt):
        values = [generator.random(4), generator.normal(size=4)]
        if interrupt:
            with pytest.raises(KeyboardInterrupt):
                generator.lognormal(size=4)
        return generator.checkpoint(), np.concatenate([*values, generator.random(4)]).tolist()

    made = [Interrupted(1, engine="curand-xorwow", server=daemon.address) for _ in range(2)]
    assert drawn(made[0], True) == drawn(made[1], False)
