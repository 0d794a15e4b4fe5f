"""A shared-memory mapping, as docs/protocol.md tells a client to use one."""

from __future__ import annotations

import mmap
import os
from typing import Any

from .wire import Reply, Wire


class Ring:
    """Sends a Map with these fields. The descriptor stays open, and closes with the wire."""

    def __init__(self, wire: Wire, id: int = 1000, **fields: Any) -> None:
        self.wire = wire
        self.id = id
        wire.send(map={"id": id, **fields})
        self.shape = wire.expect("mapping")
        self.descriptor = wire.descriptors[-1]
        size = self.shape.bytes
        assert os.fstat(self.descriptor).st_size >= size >= self.shape.slots * self.shape.slot_bytes
        self.memory = mmap.mmap(self.descriptor, size)

    def close(self) -> None:
        """Lets go of the memory, which until then counts against the tenant."""
        self.memory.close()
        if self.descriptor in self.wire.descriptors:
            self.wire.descriptors.remove(self.descriptor)
            os.close(self.descriptor)

    def read(self, block: Any) -> bytes:
        assert block.HasField("slot") and block.slot < self.shape.slots
        assert 0 < block.bytes <= self.shape.slot_bytes
        start = block.slot * self.shape.slot_bytes
        return self.memory[start : start + block.bytes]

    def release(self, slot: int) -> None:
        self.wire.send(release={"mapping": self.id, "slot": slot})

    def fill(self, **fields: Any) -> tuple[int, list[Any]]:
        """Starts endless bits, and gives its id and a block in every slot, none released."""
        request = self.wire.request("bits", endless=True, mapping=self.id, **fields)
        self.wire.expect("start")
        return request, [self.wire.expect("block") for _ in range(self.shape.slots)]

    def ask(self, distribution: str, params: Any = None, **fields: Any) -> Reply:
        """Like Wire.ask, through this ring."""
        self.wire.request(distribution, params, mapping=self.id, **fields)
        reply = Reply()
        while not reply.end:
            kind, content, _ = self.wire.receive()
            if kind == "block":
                reply.blocks.append(content)
                reply.data += self.read(content)
                self.release(content.slot)
            else:
                assert kind in ("start", "end"), f"unexpected {kind}: {content}"
                setattr(reply, kind, content)
        return reply
