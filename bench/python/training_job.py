"""Keeps the GPU busy with bf16 products of 8192 x 8192 matrices, from a thread of its own.

The argument is `run`, `pause`, or `rate` for the seconds and products since the latest `run`.
"""

import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import torch

if not torch.cuda.is_available():
    raise ImportError("PyTorch sees no GPU")

SIDE = 8192
# Products queued ahead, so that the GPU never waits for Python.
QUEUED = 8


class Job:
    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)
        self.running: Future[None] | None = None
        self.stopping = False
        # When the latest product ended, and how many had by then.
        self.progress = self.start = (0.0, 0)

    def multiply(self) -> None:
        left, right, out = (
            torch.randn(SIDE, SIDE, dtype=torch.bfloat16, device="cuda") for _ in range(3)
        )
        ends: deque[torch.cuda.Event] = deque()
        while not self.stopping:
            torch.mm(left, right, out=out)
            ends.append(torch.cuda.Event())
            ends[-1].record()
            if len(ends) > QUEUED:
                ends.popleft().synchronize()
                self.progress = (time.perf_counter(), self.progress[1] + 1)
        torch.cuda.synchronize()

    def await_products(self, count: int) -> tuple[float, int]:
        assert self.running
        goal = self.progress[1] + count
        while self.progress[1] < goal:
            if self.running.done():
                self.running.result()  # raises what ended it
            time.sleep(0.0002)
        return self.progress

    def run(self) -> None:
        if not self.running:
            self.stopping = False
            self.running = self.thread.submit(self.multiply)
            self.await_products(2 * QUEUED)
        self.start = self.await_products(1)

    def pause(self) -> None:
        self.stopping = True
        if self.running:
            self.running.result()
        self.running = None


JOB = Job()


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    if arguments == ["rate"]:
        now, products = JOB.await_products(1)
        return now - JOB.start[0], products - JOB.start[1], ""
    {"run": JOB.run, "pause": JOB.pause}[arguments[0]]()
    return 1.0, 0, ""
