"""Runs test-launch, which needs a GPU."""

import pytest

from support import program, run


@pytest.mark.gpu
def test_a_launch_gives_the_bytes_of_a_plan():
    done = run(program("test-launch"), status=None, timeout=300)
    assert done.returncode == 0, done.stdout[:6000] + done.stderr
