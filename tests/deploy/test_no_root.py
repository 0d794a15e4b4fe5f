"""docs/clusters.md for a user with no root: a prefix, and a daemon for one job."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support import BUILD, PATIENCE, ROOT, randc, run
from support.pages import samples
from support.tools import tool

pytestmark = pytest.mark.repository

PAGE = (ROOT / "docs/clusters.md").read_text()
DRAW = ("normal", "--seed", 42, "--count", 3)
DRAW_IN_PYTHON = """
import randd
rng = randd.Generator(42)
print(*rng.normal(size=100_000)[:3].tolist(), rng.last_reply.server, sep="\\n")
"""


def sample(word):
    (text,) = (text for text in samples(PAGE, "sh") if word in text)
    return text


def expected():
    return randc(*DRAW, "--server", "local").stdout


def check_the_prefix_is_usable(user, python):
    def after_the_manual(*command):
        return user.run("bash", "-ec", sample("first.c") + '"$@"', "bash", *command).stdout

    assert after_the_manual("randd-job", "./first").startswith("1.036")
    drawn = after_the_manual("randd-job", python, "-c", DRAW_IN_PYTHON)
    assert drawn.startswith(f"{expected()}unix:/tmp/randd-job.")

    (project,) = samples((ROOT / "docs/c-library.md").read_text(), "cmake")
    (user.home / "CMakeLists.txt").write_text(project)
    after_the_manual("sh", "-c", "cmake -B built -G Ninja && cmake --build built --target first")
    assert user.run("built/first").stdout.startswith("1.036")

    package = user.prefix / "share/randd/python/randd"
    assert all(path.resolve().is_relative_to(user.prefix) for path in package.rglob("*"))
    for program in user.prefix / "bin/randc", "first", "built/first":
        assert f"librandd.so.1 => {user.prefix}/" in user.run("ldd", program).stdout
    assert user.run("bash", "-ec", sample("-- randc")).stdout == expected()


def test_an_install_writes_only_into_its_prefix(user):
    """With $DESTDIR, a file for /etc or /lib would land beside the prefix."""
    stage = user.home / "stage"
    for script in BUILD.glob("*/cmake_install.cmake"):
        if script.with_name("CMakeCache.txt").exists():
            continue  # another build
        install = (tool("cmake"), "--install", script.parent, "--prefix", "/prefix")
        user.run(*install, env={"DESTDIR": stage})
    assert [path.name for path in stage.iterdir()] == ["prefix"]
    assert {"randd", "randd-job", "operations.md", "clusters.md"} <= {
        path.name for path in stage.rglob("*") if path.is_file()
    }


def test_c_cmake_and_python_work_from_the_prefix(user):
    check_the_prefix_is_usable(user, sys.executable)


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_the_manuals_build_from_source(new_user):
    """It downloads the dependencies."""
    micromamba = Path(tool("micromamba"))
    tool("apt-get")
    user = new_user()
    user.require_access(micromamba)
    tree = user.home / "tree"
    for name in run("git", "-C", ROOT, "ls-files").stdout.splitlines():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tree / name)
    shutil.copy(ROOT / "client/examples/first.c", user.home)
    run("chown", "-R", user.uid, tree)
    network = {k: v for k, v in os.environ.items() if re.search("(?i)_proxy$|^SSL_CERT_", k)}
    env = {"PATH": f"/usr/bin:/bin:{micromamba.parent}", "CUDAARCHS": 90, **network}
    user.run("bash", "-ec", f"cd tree\n{sample('micromamba')}", env=env, timeout=3000)

    # This host has the same libraries, which must have played no part.
    headers = run(user.prefix / "bin/ninja", "-C", tree / "build/prefix", "-t", "deps").stdout
    for header in "uv", "ini", "sd-daemon", "microhttpd", "ssl", "protobuf-c":
        paths = set(re.findall(rf"\S+/{header}\.h$", headers, re.MULTILINE))
        assert paths and all(path.startswith(f"{user.prefix}/") for path in paths)
    shutil.rmtree(tree)
    loaded = user.run("ldd", user.prefix / "bin/randd").stdout
    for library in "uv", "inih", "systemd", "microhttpd", "ssl", "protobuf-c":
        assert re.search(rf"lib{library}\.so\S* => {user.prefix}/", loaded)
    check_the_prefix_is_usable(user, "python")


class Job:
    """Its command has printed the address, and ends with the status that it reads."""

    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        self.socket = Path(self.address.removeprefix("unix:"))
        assert self.socket.is_socket()
        self.daemon = Path("/proc", run("pgrep", "-P", process.pid, "-x", "randd").stdout.strip())

    def wait(self):
        status = self.process.wait(PATIENCE)
        assert not self.daemon.exists() and not self.socket.parent.exists()
        return status

    def end(self, status):
        print(status, file=self.process.stdin, flush=True)
        return self.wait()


@contextmanager
def job(user, *flags, script="randd-job", prologue="", **env):
    shell = f'{prologue}\necho "$RANDD_SERVER"; until read -r status; do :; done; exit "$status"'
    command = user.command(script, *flags, "sh", "-c", shell, **env)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield Job(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_jobs_have_private_daemons_and_keep_their_status(user):
    env = {"SLURM_JOB_ID": 7, "TMPDIR": user.home / ("long" * 30)}
    with job(user, **env) as first, job(user, "--log-level=error", "--", **env) as second:
        assert first.socket != second.socket
        for running, status in (first, 0), (second, 42):
            facts = running.socket.stat()
            assert (facts.st_uid, facts.st_mode & 0o777) == (user.uid, 0o600)
            assert user.run("randc", *DRAW, "--server", running.address).stdout == expected()
            assert running.end(status) == status


def test_a_copy_in_slurms_spool_finds_the_programs(user):
    copy = shutil.copy(user.prefix / "bin/randd-job", user.home / "slurm_script")
    assert user.run(copy, "randc", *DRAW).stdout == expected()


@pytest.mark.parametrize(
    ("env", "cores", "gpus"),
    [
        ({"OMP_NUM_THREADS": 1}, None, None),
        ({"SLURM_JOB_ID": 7, "SLURM_CPUS_ON_NODE": 1}, 1, ""),
        ({"SLURM_JOB_ID": 7, "SLURM_CPUS_ON_NODE": 9999, "CUDA_VISIBLE_DEVICES": 3}, None, "3"),
        ({"SLURM_CPUS_ON_NODE": 9999, "SLURM_CPUS_PER_TASK": 1}, None, None),
        ({"SLURM_CPUS_ON_NODE": 9999, "SLURM_CPUS_PER_TASK": 1, "SLURM_STEP_ID": 0}, 1, None),
    ],
)
def test_the_daemon_keeps_to_the_jobs_cores_and_gpus(user, env, cores, gpus):
    with job(user, **env) as running:
        flags = (running.daemon / "cmdline").read_text().split("\0")
        assert int(flags[flags.index("--threads") + 1]) == (cores or len(os.sched_getaffinity(0)))
        variables = user.run("cat", running.daemon / "environ").stdout.split("\0")
        assert dict(v.split("=", 1) for v in variables if v).get("CUDA_VISIBLE_DEVICES") == gpus
        assert running.end(0) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_the_command_and_the_daemon(user, number):
    with job(user) as running:
        running.process.send_signal(number)
        assert running.wait() == 128 + number


@pytest.mark.parametrize(("name", "send"), [("TERM", os.kill), ("USR1", os.killpg)])
def test_a_command_that_handles_a_signal_can_still_draw(user, name, send):
    draw = " ".join(map(str, DRAW))
    with job(user, prologue=f"trap 'trap \"\" {name}; randc {draw}; exit 9' {name}") as running:
        send(running.process.pid, signal.Signals[f"SIG{name}"])
        assert running.wait() == 9
        assert running.process.stdout.read() == expected()


def test_a_daemon_that_cannot_start_fails_the_job(user):
    name = f"test-{os.getpid()}"
    words = ("randd-job", "--nonsense", "--", "echo", "ran")
    done = user.run(*words, env={"SLURM_JOB_ID": name}, status=125)
    assert done.stdout == "" and "unknown flag" in done.stderr
    assert list(Path("/tmp").glob(f"randd-job.{name}.*")) == []


def test_a_missing_command(user):
    assert "COMMAND" in user.run("randd-job", "--help", status=2).stderr
    assert "not found" in user.run("randd-job", "no-such-program", status=127).stderr
