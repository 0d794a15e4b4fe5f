"""Python's device="cuda", with the mock driver, whose memory the host can read."""

import subprocess
import sys

import pytest
from mock_server import end, start

from support import BUILD, PATIENCE, ROOT, SANITIZERS
from support.build import environment

SCRIPT = """
import ctypes, sys, randd
from randd._device import _capsule_pointer
generator = randd.Generator(1, server=sys.argv[1])
for size in (2, 3), 2:
    capsule = generator.bits(size, device="cuda").__dlpack__()
    data = ctypes.c_void_p.from_address(_capsule_pointer(capsule, b"dltensor")).value
    print(generator.last_reply.transport, (ctypes.c_uint32 * 2).from_address(data)[:])
    del capsule
randd._client._idle.clear()  # the mock driver checks at exit that all was given back
"""


@pytest.mark.skipif(bool(SANITIZERS), reason="Python cannot load a sanitized library")
def test_draws_continue_and_give_their_memory_back(mock):
    env = {
        "PYTHONPATH": ROOT / "client/python",
        "RANDD_LIBRARY": BUILD / "lib/librandd.so.1",
        "LD_LIBRARY_PATH": BUILD / "lib/mock-driver",
    }
    command = [sys.executable, "-c", SCRIPT, mock.address]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment(env)
    ) as child:
        peer = mock.accept().welcome()
        mapping = peer.grant(1, 4096).id
        for offset, count in (0, 6), (6, 2):
            if offset:
                assert peer.expect("release").mapping == mapping
            request = peer.expect("request")
            assert (request.offset, request.count, request.mapping) == (offset, count, mapping)
            peer.send(start(request.id), peer.fill_slot(request, 0, 0, count), end(request.id))
        assert child.communicate(timeout=PATIENCE)[0] == "device [0, 1]\n" * 2
    assert child.returncode == 0
