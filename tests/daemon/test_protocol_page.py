"""docs/protocol.md: its client runs, its bytes are a real exchange, and it leaves nothing out."""

import re
import struct
import sys

import pytest

from support import ROOT, pb, run
from support.pages import samples
from support.tools import tool

PAGE = (ROOT / "docs/protocol.md").read_text()


def test_the_client_prints_what_the_page_shows(server, tmp_path):
    tool("protoc")
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    run("sh", "-ec", samples(PAGE, "sh")[0], cwd=tmp_path)
    (tmp_path / "client.py").write_text(samples(PAGE, "python")[0])
    done = run(sys.executable, "client.py", server.socket_path, cwd=tmp_path)
    assert done.stdout == samples(PAGE, "text")[0]


def test_the_bytes_shown_get_the_same_values(server, dial):
    wire = dial(server.address, hello=False)
    wire.socket.sendall(
        bytes.fromhex("".join(re.findall(r"\b[0-9a-f]{2}\b", samples(PAGE, "text")[1])))
    )
    wire.expect("welcome")
    values = struct.unpack("<3f", wire.collect(1)[0].data)
    assert values == pytest.approx([float(x) for x in samples(PAGE, "text")[0].split()], abs=1e-6)


def test_every_code_and_every_field_of_welcome_and_request_is_explained():
    codes = [
        f"`{name}` {code}" for name, code in vars(pb).items() if re.match("CODE_", name) and code
    ]
    fields = [*pb.Welcome.DESCRIPTOR.fields, *pb.Request.DESCRIPTOR.fields]
    assert [text for text in codes + [f"`{f.name}`" for f in fields] if text not in PAGE] == []
