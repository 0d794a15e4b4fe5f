"""Arrow Flight on loopback, sending a ready table to clients that read every byte.

A call is one batch to each client, and the argument is the number of clients. The server streams
the table from C++, and the clients wait and sum with Python's lock released.
"""

import functools
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import flight


class Server(flight.FlightServerBase):  # type: ignore[misc]
    def __init__(self, batch_bytes: int) -> None:
        super().__init__("grpc://127.0.0.1:0")
        self.batch = pa.record_batch({"value": np.ones(batch_bytes // 8, np.uint64)})

    def do_get(self, _context: object, ticket: flight.Ticket) -> flight.RecordBatchStream:
        return flight.RecordBatchStream(pa.Table.from_batches([self.batch] * int(ticket.ticket)))


@functools.cache
def serve(batch_bytes: int) -> Server:
    return Server(batch_bytes)


@functools.cache
def connect(port: int, count: int) -> list[flight.FlightClient]:
    own_connection = [("grpc.use_local_subchannel_pool", 1)]
    return [
        flight.connect(f"grpc://127.0.0.1:{port}", generic_options=own_connection)
        for _ in range(count)
    ]


def read(client: flight.FlightClient, batches: int) -> int:
    """Every word is 1, so their sum counts them."""
    chunks = client.do_get(flight.Ticket(str(batches)))
    return 8 * sum(int(chunk.data.column(0).to_numpy().sum()) for chunk in chunks)


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    clients = connect(serve(call_bytes).port, int(arguments[0]))
    with ThreadPoolExecutor(len(clients)) as pool:
        start = time.perf_counter()
        read_bytes = sum(pool.map(read, clients, [calls] * len(clients)))
        return time.perf_counter() - start, read_bytes, pa.__version__
