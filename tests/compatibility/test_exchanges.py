"""Replays exchanges-1.json, recorded from each release of protocol 1. Add, but change nothing.

Each exchange has a client's frames, and what was heard for each id. Block sizes, the order of
different requests' messages and the wording of errors may change, and so are not recorded.
"""

import json
import mmap
from pathlib import Path

import pytest

from support import pb

EXCHANGES = json.loads(Path(__file__).with_name("exchanges-1.json").read_text())
SHAPE = ("dtype", "dims", "value_bytes", "words_per_draw", "values_per_draw", "not_portable")


def listen(wire, ids):
    """Reads until these ids have had their last answer, or until a fatal error."""
    heard, pending, slot_bytes = {}, set(ids), 0
    while pending:
        kind, content, payload = wire.receive()
        key = str(getattr(content, "id", kind))
        entry = heard.setdefault(key, {})
        if kind == "welcome":
            entry["protocol_version"] = content.protocol_version
        elif kind == "start":
            entry.update({field: getattr(content, field) for field in SHAPE})
        elif kind == "block":
            if content.HasField("slot"):
                with mmap.mmap(wire.descriptors[-1], 0) as ring:
                    payload = ring[content.slot * slot_bytes :][: content.bytes]
            entry.setdefault("position", content.position)
            entry["values"] = entry.get("values", "") + payload.hex()
        elif kind == "end":
            entry.update(outcome=content.outcome, code=content.error.code)
            if content.outcome == pb.End.OUTCOME_CANCELLED:
                heard[key] = {"outcome": content.outcome}  # how far it got is chance
        elif kind == "mapping":
            entry["slots"], slot_bytes = content.slots, content.slot_bytes
        elif kind == "fatal":
            entry["code"] = content.code
            break
        if kind not in ("start", "block"):
            pending.discard(key)
    return heard


@pytest.mark.parametrize("name", EXCHANGES)
def test_a_recorded_exchange(daemon, name):
    exchange = EXCHANGES[name]
    with daemon.connect(hello=False) as wire:
        wire.socket.sendall(bytes.fromhex("".join(exchange["said"])))
        assert listen(wire, exchange["heard"]) == exchange["heard"]


def offers(catalogue):
    """Each thing that a request may say, or leave to a default."""
    for entry in catalogue.distributions:
        yield f"{entry.name} {entry.engines[0]} default dtype {entry.dtypes[0]}"
        yield from (f"{entry.name} {entry.engines[0]} dtype {dtype}" for dtype in entry.dtypes)
        yield from (f"{entry.name} engine {engine}" for engine in entry.engines)
        for each in entry.parameters:
            yield f"{entry.name} {entry.engines[0]} {each.name} {each.type} '{each.default_value}'"


# What 1.0.0 offered, and what 1.1.0 added.
@pytest.mark.parametrize("name", ["catalogue-1.txt", "catalogue-2.txt"])
def test_the_catalogue_still_offers_all_that_it_did(daemon, name):
    recorded = Path(__file__).with_name(name).read_text().splitlines()
    with daemon.connect() as wire:
        wire.send(describe={})
        assert set(recorded) - set(offers(wire.expect("catalogue"))) == set()
