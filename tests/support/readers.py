"""Clients that read for as long as a test lasts, and check every byte."""

from __future__ import annotations

import subprocess
import threading

from .build import program
from .wait import wait_for

_PIECE = 1 << 16


class CheckedReader:
    """Compares an endless randc through a server with one that runs in-process."""

    def __init__(self, server: str, stream: int, *flags: str) -> None:
        command = [str(program("randc")), "normal", "--dtype", "f32", "--seed", "8"]
        command += ["--stream", str(stream), "--count", "endless", "--format", "raw"]
        self._served, self._local = (
            subprocess.Popen([*command, "--server", *source], stdout=subprocess.PIPE)
            for source in ((server, *flags), ("local",))
        )
        self.checked = 0
        self._problem = ""
        self._closing = False
        self._thread = threading.Thread(target=self._compare)
        self._thread.start()

    def _compare(self) -> None:
        assert self._served.stdout and self._local.stdout
        while not self._problem:
            served, local = self._served.stdout.read(_PIECE), self._local.stdout.read(_PIECE)
            if self._closing:
                return
            if len(served) < _PIECE:
                self._problem = f"randc ended after {self.checked} bytes"
            elif served != local:
                self._problem = f"wrong bytes after {self.checked}"
            self.checked += _PIECE

    def wait_for_more(self, size: int) -> None:
        goal = self.checked + size
        wait_for(lambda: self.checked >= goal or self._problem, f"{size} more bytes")
        assert not self._problem, self._problem

    def __enter__(self) -> CheckedReader:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._served.kill()
        self._local.kill()
        self._thread.join()
        self._served.communicate()
        self._local.communicate()
        assert not self._problem, self._problem
