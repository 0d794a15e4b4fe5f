"""One client of the soak: random requests, each compared with `local`, until its input closes.

Arguments: a seed, `device` or `host`, and then servers as TRANSPORT=ADDRESSES, the last of which
is at times down. It prints `ready`, and at the end one line of JSON.
"""

import json
import os
import random
import select
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import randd

WORKS: list[tuple[str, dict[str, Any]]] = [
    ("bits", {}),
    ("uniform", {"dtype": np.float32}),
    ("normal", {"dtype": np.float32}),
    ("normal", {"method": "polar"}),
    ("gamma", {"shape": 0.7}),
    ("poisson", {"lambda_": 100}),
    ("sphere", {"dtype": np.float32}),
    ("dirichlet", {"alpha": [0.5, 2, 3]}),
    ("categorical", {"weights": list(range(1000))}),
]
ENGINES = ["philox", "philox", "xorwow", "mrg32k3a"]
MAX_VALUES = 2_000_000


class Client:
    def __init__(self, seed: str, servers: list[randd.Server]) -> None:
        self.choose = random.Random(seed)
        self.servers = servers
        self.tally: Counter[str] = Counter()

    def begin(self, server: randd.Server | None = None) -> None:
        """Picks the next work, and two generators at one address."""
        self.name, self.params = self.choose.choice(WORKS)
        self.address: dict[str, Any] = {
            "seed": self.choose.getrandbits(31),
            "stream": self.choose.getrandbits(40),
            "origin": self.choose.getrandbits(40),
            "engine": self.choose.choice(ENGINES),
        }
        self.server = server or self.choose.choice(self.servers)
        self.served = randd.Generator(server=self.server, **self.address)
        self.local = randd.Generator(server="local", **self.address)

    def size(self, most: int = MAX_VALUES) -> int:
        return int(most ** self.choose.random())

    def check(self, values: NDArray[Any], count: int, streams: int | None = None) -> None:
        expected = self.local.draw(self.name, count, streams=streams, **self.params)
        if values.tobytes() != expected.tobytes():
            sys.exit(f"wrong bytes: {self.name} {count} x {streams} {self.address} {self.server}")
        self.tally["bytes"] += values.nbytes
        if reply := self.served.last_reply:
            self.tally[f"by {reply.transport}"] += 1
            self.tally[f"on {reply.backend}"] += 1

    def attempt(self, deed: Callable[[], None]) -> None:
        try:
            deed()
            self.tally[deed.__name__] += 1
        except randd.FailedError as error:
            # A client waits for a daemon that it has lost, but not for one that it never reached.
            if self.server is not self.servers[-1] or not str(error).startswith("cannot connect"):
                raise
            self.tally["found none"] += 1

    def fill(self) -> None:
        self.begin()
        for _ in range(3):
            count = self.size()
            self.check(self.served.draw(self.name, count, **self.params), count)

    def greet(self) -> None:
        """Reaches each server, so as to wait for it if it restarts."""
        for server in self.servers:
            self.begin(server)
            self.check(self.served.draw(self.name, 1, **self.params), 1)

    def rows(self) -> None:
        self.begin()
        streams = self.size(5000)
        count = self.size(MAX_VALUES // streams)
        values = self.served.draw(self.name, count, streams=streams, **self.params)
        self.check(values, count, streams)

    def cancel(self, pause: float = 0) -> None:
        """Leaves an endless read part of the way in. The pause comes while a block is on loan."""
        self.begin()
        blocks = self.choose.randint(2, 6)
        for index, block in enumerate(self.served.blocks(self.name, **self.params)):
            if index == 0:
                time.sleep(pause)
            self.check(block, len(block))
            if index == blocks:
                break
        if reply := self.served.last_reply:
            self.tally["failovers"] += reply.failovers

    def stall(self) -> None:
        self.cancel(self.choose.random() ** 4)

    def device(self) -> None:
        import cupy

        self.begin(self.servers[0])
        count = self.size()
        array = self.served.draw(self.name, count, device="cuda", **self.params)
        self.check(cupy.from_dlpack(array).get(), count)


def usage() -> dict[str, int]:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {"memory": pages * os.sysconf("SC_PAGE_SIZE"), "descriptors": len(os.listdir("/dev/fd"))}


def parse_server(text: str) -> randd.Server:
    transport: Any
    transport, _, addresses = text.partition("=")
    return randd.Server(addresses, transport=transport, failover_timeout=120)


def main() -> None:
    seed, memory, *servers = sys.argv[1:]
    client = Client(seed, [parse_server(text) for text in servers])
    deeds: list[Callable[[], None]]
    deeds = [client.fill, client.fill, client.rows, client.cancel, client.cancel, client.stall]
    if memory == "device":
        deeds.append(client.device)
    client.attempt(client.greet)
    history: list[dict[str, int]] = []
    while not history or not select.select([sys.stdin], [], [], 0)[0]:
        client.choose.shuffle(deeds)
        for deed in deeds:
            client.attempt(deed)
        history.append(usage())
        if len(history) == 1:
            print("ready", flush=True)
    print(json.dumps({"tally": client.tally, "history": history}))


if __name__ == "__main__":
    main()
