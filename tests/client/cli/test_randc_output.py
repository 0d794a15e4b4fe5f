"""Where randc's values go: files, pipes, devices and terminals, and what a failure leaves."""

import os
import pty
import re
import resource
import shlex
import signal
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from support import PATIENCE, SANITIZERS, program, randc, run, wait_for

SMALL = ("normal", "--seed", 1, "--count", 1000)
HUGE = ("normal", "--seed", 1, "--count", "1e15")


@pytest.fixture(scope="module")
def expected():
    return randc(*SMALL).stdout


@contextmanager
def running(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with subprocess.Popen([program("randc"), *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def terminal():
    screen, device = pty.openpty()
    yield screen, device
    os.close(screen)
    os.close(device)


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def has_written_in(process, folder):
    for entry in Path(f"/proc/{process.pid}/fd").iterdir():
        try:
            if os.readlink(entry).startswith(str(folder)) and entry.stat().st_size:
                return True
        except FileNotFoundError:
            pass
    return False


def test_a_file_has_the_values_and_its_receipt_replays_them(tmp_path):
    request = "gamma shape=0.3 --stream-name job --streams 3 --offset 5 --count 70 --dtype f32"
    done = randc(*request.split(), "--engine", "xorwow", "--output", tmp_path / "a.npy")
    assert done.stdout == "" and os.listdir(tmp_path) == ["a.npy"]
    assert np.load(tmp_path / "a.npy").shape == (3, 70)
    receipt = re.search(r"^randc: receipt: (\S+)$", done.stderr, re.MULTILINE)[1]
    assert ":shape=0.3:scale=1.0:" in receipt
    (tmp_path / "log").write_text(done.stderr)
    (tmp_path / "saved").write_text(f"\ufeff{receipt}\r\n")
    for source in (receipt, "@log", "@saved"):
        again = randc("replay", source, "--output", "b.npy", cwd=tmp_path)
        assert (tmp_path / "b.npy").read_bytes() == (tmp_path / "a.npy").read_bytes()
        assert again.stderr == f"randc: receipt: {receipt}\n"
        (tmp_path / "b.npy").unlink()

    assert "damaged" in randc("replay", receipt.replace("=70", "=71"), status=2).stderr
    assert "replay takes no --seed" in randc("replay", receipt, "--seed", 1, status=2).stderr
    assert "several receipts" in randc("replay", "@-", input=done.stderr * 2, status=2).stderr


def test_a_receipt_that_cannot_be_saved_is_shown(tmp_path):
    said = randc(*SMALL, "--receipt", tmp_path / "absent/receipt", status=1).stderr
    assert "randc: receipt: randd-r1:" in said and "No such file" in said


def test_a_receipt_does_not_replace_the_values(tmp_path):
    done = randc(*SMALL, "--output", "a", "--receipt", "./a", cwd=tmp_path, status=2)
    assert "same file" in done.stderr and os.listdir(tmp_path) == []


def test_format_wins_over_the_suffix(tmp_path, expected):
    randc(*SMALL, "--output", tmp_path / "a.npy", "--format", "text")
    assert (tmp_path / "a.npy").read_text() == expected


def test_a_suffix_may_be_in_upper_case(tmp_path, expected):
    randc(*SMALL, "--output", tmp_path / "a.NPY")
    assert np.load(tmp_path / "a.NPY").tolist() == [float(x) for x in expected.split()]
    randc("sphere", "--seed", 1, "--output", tmp_path / "a.Csv")
    assert (tmp_path / "a.Csv").read_text().count(",") == 2


@pytest.mark.parametrize(
    ("words", "warns"),
    [
        *((name, True) for name in ("a.npz", "a.NPZ", "a.csv.gz", "a.bin", "a.xlsx", "a.json")),
        *((name, False) for name in ("a", "a.txt", "sigma0.5", "a.npz --format text")),
    ],
)
def test_a_misleading_suffix_gets_a_warning(tmp_path, expected, words, warns):
    done = randc(*SMALL, "--output", *words.split(), cwd=tmp_path)
    assert ("--format" in done.stderr) == warns
    assert (tmp_path / words.split()[0]).read_text() == expected


def in_shell(words, folder, status=0):
    command = shlex.join(map(str, (program("randc"), *SMALL)))
    return run("bash", "-c", f"{command} {words}", cwd=folder, status=status)


@pytest.mark.parametrize(
    "words",
    [
        "--output /dev/stdout > f 2>&1",
        "--output /dev/stdout >> f 2>&1",
        "--output /dev/stdout > f 2> f",
        "--output - > f 2> f",
        "--output /dev/stderr 2> f",
        "--output /dev/fd/3 3> f 2>&3",
        "--output /proc/self/fd/1 &> f",
        "--output /dev/stdout --receipt /dev/stdout > f",
        "--output /dev/stdout --receipt - > f",
        "--output /dev/fd/3 --receipt /dev/fd/3 3> f",
        "--receipt /dev/stderr > f 2>&1",
        "--output /dev/stdout 2>&1 | cat > f",
    ],
)
def test_values_and_receipt_may_share_a_file(tmp_path, expected, words):
    in_shell(words, tmp_path)
    text = (tmp_path / "f").read_text()
    assert text.startswith(expected)
    assert randc("replay", "@-", input=text.removeprefix(expected)).stdout == expected


def test_later_writers_follow_the_values(tmp_path, expected):
    with (tmp_path / "f").open("wb", buffering=0) as file:
        randc(*SMALL, "--output", "/dev/stdout", stdout=file)
        file.write(b"after\n")
    assert (tmp_path / "f").read_text() == expected + "after\n"


@pytest.mark.parametrize(
    "words",
    ["--receipt f > f", "--output /dev/stdout --receipt f > f", "--output f --receipt - > f"],
)
def test_neither_values_nor_receipt_replace_the_other(tmp_path, words):
    assert "same file" in in_shell(words, tmp_path, status=2).stderr


def test_a_long_receipt_is_kept_off_a_terminal_but_not_a_log(tmp_path, terminal):
    screen, device = terminal
    (tmp_path / "w").write_text("0.125\n" * 500)
    request = ("categorical", "weights=@w", "--count", 50, "--output", "a")
    randc(*request, "--seed", 1, cwd=tmp_path, stderr=device)
    assert re.fullmatch(rb"randc: .{,80} --receipt FILE\r\n", os.read(screen, 4096))
    log = randc(*request, cwd=tmp_path).stderr
    assert randc("replay", "@-", input=log).stdout == (tmp_path / "a").read_text()
    randc(*SMALL, "--output", "a", cwd=tmp_path, stderr=device)
    assert os.read(screen, 4096).startswith(b"randc: receipt: randd-r1:")


def test_links_and_permissions_are_kept(tmp_path, expected):
    target, link = tmp_path / ("t" * 255), tmp_path / "link"
    link.symlink_to(target.name)
    randc(*SMALL, "--output", link, umask=0o027)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    target.write_text("old" * len(expected))
    target.chmod(0o604)
    randc(*SMALL, "--output", link)
    assert link.is_symlink() and target.read_text() == expected
    assert stat.S_IMODE(target.stat().st_mode) == 0o604


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_file(tmp_path, number):
    (tmp_path / "values").write_text("old")

    def prepare():
        limit_files_to(1 << 30)()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with running(*HUGE, "--output", tmp_path / "values", preexec_fn=prepare) as process:
        wait_for(lambda: has_written_in(process, tmp_path), "some values")
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert (tmp_path / "values").read_text() == "old"
    # Only some file systems allow the nameless file that not even SIGKILL can leave behind.
    assert number == signal.SIGKILL or os.listdir(tmp_path) == ["values"]


def test_a_failed_write_leaves_nothing(tmp_path):
    done = randc(*HUGE, "--output", tmp_path / "values", preexec_fn=limit_files_to(10**5), status=1)
    assert done.stderr == f"randc: cannot write {tmp_path}/values: File too large\n"
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("wrong", ["stddev=-1", "--count=endless"])
def test_a_refusal_leaves_the_old_file(tmp_path, wrong):
    (tmp_path / "values").write_text("old")
    randc(*SMALL, wrong, "--output", tmp_path / "values", status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_impossible_paths(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for path, cause in (
        ("absent/a", "No such file"),
        (".", "Is a directory"),
        ("loop", "Too many"),
    ):
        done = randc(*SMALL, "--output", path, cwd=tmp_path, status=1)
        assert done.stderr.startswith(f"randc: cannot write {path}: {cause}")


@pytest.mark.parametrize("command", [SMALL, ("list",), ("--help",)])
def test_a_full_or_closed_standard_output_is_a_failure(command):
    with open("/dev/full", "w") as full:
        assert "No space left" in randc(*command, stdout=full, status=1).stderr
    assert "Bad file" in randc(*command, preexec_fn=lambda: os.close(1), status=1).stderr


def test_a_device_is_written_in_place(terminal):
    screen, device = terminal
    randc("bits", "--seed", 0, "--output", os.ttyname(device))
    assert os.read(screen, 100).split() == [b"1713891541"]


def test_a_fifo_is_written_in_place(tmp_path, expected):
    os.mkfifo(tmp_path / "fifo")
    with running(*SMALL, "--output", tmp_path / "fifo") as process:
        assert (tmp_path / "fifo").read_text() == expected
        assert process.wait(PATIENCE) == 0
    assert (tmp_path / "fifo").is_fifo()


@pytest.mark.parametrize("name", ["-", "/dev/fd/1"])
def test_an_open_file_is_not_replaced(tmp_path, expected, name):
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("a") as log:
        randc(*SMALL, "--output", name, stdout=log)
    assert (tmp_path / "log").read_text() == "before\n" + expected


@pytest.mark.parametrize("count", ["endless", "1e15"])
def test_a_closed_pipe_ends_it_quietly(count):
    with running("bits", "--seed", 0, "--count", count) as process:
        assert process.stdout.readline() == b"1713891541\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)


def test_a_pipe_that_does_not_block_loses_nothing():
    request = ("bits", "--seed", 1, "--count", "2e6", "--format", "raw")
    blocking = randc(*request).stdout
    assert randc(*request, preexec_fn=lambda: os.set_blocking(1, False)).stdout == blocking


def test_binary_is_kept_off_a_terminal(terminal):
    done = randc(*SMALL, "--format", "raw", stdout=terminal[1], status=2)
    assert b"terminal" in done.stderr


def test_long_work_shows_progress_on_a_terminal_and_erases_it(terminal):
    screen, device = terminal
    os.set_blocking(screen, False)
    shown = bytearray()

    def read_on_until(pattern):
        with open(screen, "rb", buffering=0, closefd=False) as file:
            shown.extend(file.read(4096) or b"")
        if not process.stdout.closed:
            process.stdout.read(1 << 18)
        return re.search(pattern, shown)

    with running(*HUGE, "--format", "raw", stderr=device) as process:
        wait_for(lambda: read_on_until(rb"\r\[-+\] +0% .* values, .* left"), "the bar")
        process.stdout.close()
        wait_for(lambda: read_on_until(rb"\r\x1b\[K$"), "an erased line")


def read_and_measure(count):
    """The bytes that come of count words, and randc's peak memory shortly before the last."""
    buffer = memoryview(bytearray(1 << 20))
    total = peak = 0
    with running("bits", "--seed", 1, "--count", count, "--format", "raw") as process:
        while size := process.stdout.readinto(buffer):
            total += size
            if not peak and total > 4 * float(count) - (8 << 20):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) << 10
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)
    return total, peak


@pytest.mark.parametrize("count", ["1e8", pytest.param("4.3e9", marks=pytest.mark.slow)])
def test_a_long_request_has_its_full_length_in_constant_memory(count):
    total, peak = read_and_measure(count)
    assert total == 4 * float(count)
    if not SANITIZERS:  # they hold on to freed memory
        assert peak <= read_and_measure("1e7")[1] + (1 << 20)
