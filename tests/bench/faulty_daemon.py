"""Runs the real daemon behind a relay that spoils the blocks sent on its Unix socket.

Arguments: flip, swap or hang, and then the daemon's own.
"""

import contextlib
import os
import socket
import sys
import threading

from support import pb, program


def spoil(fault: str, payload: bytearray) -> None:
    middle = len(payload) // 8 * 4
    if fault == "flip":
        payload[middle] ^= 1
    elif fault == "swap":
        payload[middle : middle + 8] = (
            payload[middle + 4 : middle + 8] + payload[middle : middle + 4]
        )
    else:
        threading.Event().wait()


def pass_requests(client: socket.socket, daemon: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := client.recv(65536):
            daemon.sendall(data)
        daemon.shutdown(socket.SHUT_RDWR)


def relay(fault: str, client: socket.socket, real_path: str) -> None:
    with contextlib.suppress(OSError), client, socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(real_path)
        threading.Thread(target=pass_requests, args=(client, daemon)).start()
        replies = daemon.makefile("rb")
        while header := replies.read(4):
            body = replies.read(int.from_bytes(header, "little"))
            payload = bytearray(replies.read(pb.ServerMessage.FromString(body).block.bytes))
            if payload:
                spoil(fault, payload)
            client.sendall(header + body + payload)


def main() -> None:
    fault, *flags = sys.argv[1:]
    listen = next(flag for flag in flags if flag.startswith("--listen=unix:"))
    path = listen.partition(":")[2]
    if os.fork():
        os.execv(program("randd"), ["randd", *(f + "-real" if f == listen else f for f in flags)])
    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        while True:
            client, _ = listener.accept()
            threading.Thread(target=relay, args=(fault, client, path + "-real")).start()


if __name__ == "__main__":
    main()
