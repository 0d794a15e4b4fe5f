"""As much of PyTorch as the training job uses. A product takes a millisecond of no GPU's time.

With $FAKE_TORCH_PRODUCTS set, the product after that many fails.
"""

import itertools
import os
import time
from types import SimpleNamespace

bfloat16 = "bfloat16"
products = itertools.count()


def randn(*shape: int, dtype: str, device: str) -> tuple[int, ...]:
    return shape


def mm(left: object, right: object, *, out: object) -> None:
    if str(next(products)) == os.environ.get("FAKE_TORCH_PRODUCTS"):
        raise RuntimeError("the GPU fell off the bus")


class Event:
    def record(self) -> None:
        self.seconds = 0.001

    def synchronize(self) -> None:
        time.sleep(self.seconds)


cuda = SimpleNamespace(is_available=lambda: True, synchronize=lambda: None, Event=Event)
