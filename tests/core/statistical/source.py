"""Reads the daemon's values as arrays."""

import numpy as np

from support import Wire, numpy_dtype, pb

PORTABLE_ENGINES = ("philox", "xorwow", "mrg32k3a")
JOINT_VECTORS = ("multinomial", "multivariate-hypergeometric", "weighted-sample", "brownian-path")
VECTORS = ("sphere", "dirichlet", "multivariate-normal", *JOINT_VECTORS)


class Source(Wire):
    def read(self, size):
        """Spares large payloads the copies that Wire makes."""
        if size < 1 << 16:
            return super().read(size)
        data = rest = memoryview(np.empty(size, np.uint8))
        while rest:
            received = self.socket.recv_into(rest)
            assert received, "the daemon closed the connection"
            rest = rest[received:]
        return data

    def blocks(self, name, parameters=None, **fields):
        """Yields a request's values as they come, so that no count is too large."""
        self.request(name, parameters, **fields)
        start = self.expect("start")
        while True:
            kind, content, payload = self.receive()
            if kind == "end":
                assert content.outcome == pb.End.OUTCOME_DONE, content
                return
            values = np.frombuffer(payload, numpy_dtype(start.dtype))
            yield values.reshape(-1, start.dims) if name in VECTORS else values

    def values(self, name, parameters=None, **fields):
        return np.concatenate(list(self.blocks(name, parameters, **fields)))

    def refusal(self, name, parameters=None, **fields):
        reply = self.ask(name, parameters, **{"count": 1, **fields})
        assert reply.end.error.code == pb.CODE_INVALID, reply.end
        assert not reply.data
        return reply.end.error.message
