"""A daemon that turns the Python client away."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_server import fatal

import randd
from support import PATIENCE, pb


@pytest.mark.parametrize("greeted", [False, True])
def test_a_denial_is_a_refusal_with_the_daemons_reason(mock, greeted):
    generator = randd.Generator(1, server=f"{mock.address},local")
    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(generator.random, 100_000)
        peer = mock.accept().welcome() if greeted else mock.accept()
        peer.send(fatal(pb.CODE_DENIED, "ask the operator"))
        with pytest.raises(randd.RefusedError, match="ask the operator") as raised:
            drawing.result(PATIENCE)
    assert raised.value.status == "denied"
