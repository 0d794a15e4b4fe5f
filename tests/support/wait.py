"""Waiting for an event that has no descriptor to block on."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Seconds before a wait fails: long, so that only a hang reaches it on a loaded machine.
PATIENCE = 120.0


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
    """Returns the first true result of condition."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result
