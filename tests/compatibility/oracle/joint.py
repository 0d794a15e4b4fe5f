"""Parameters for the joint entries, whose conditions random arrays would seldom meet."""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate

from .chance import Chance
from .parameters import TINY, Chooser, Row, array, squares


def weights(chance: Chance, dtype: str) -> list[float]:
    smallest, largest = chance.pick([(1 / 64, 256), (1e-9, 1e9), (TINY, 1e308)])
    return list(array(300, smallest, largest)(chance, dtype))


def permutation(chance: Chance, dtype: str) -> Row:
    bits = min(int(dtype[1:]) - (dtype[0] == "i"), 63)
    beside_power = 2 ** chance.below(bits + 1) + chance.below(3) - 1
    return chance.pick([1 + chance.below(70), 1 + chance.whole(bits), beside_power]), chance.below(
        2
    )


def multinomial(chance: Chance, dtype: str) -> Row:
    return chance.whole(chance.pick([8, 31 if "32" in dtype else 49])), weights(chance, dtype)


def multivariate_hypergeometric(chance: Chance, dtype: str) -> Row:
    sizes = array(300, 1, chance.pick([8, 1e3, 1e6, 1e10]))(chance, dtype)
    colors = [float(math.floor(size)) for size in sizes]
    most = int(sum(colors))
    return colors, chance.pick([chance.below(most + 1), min(chance.whole(31), most)])


def weighted_sample(chance: Chance, dtype: str) -> Row:
    chosen = weights(chance, dtype)
    most = sum(weight > 0 for weight in chosen)
    return chosen, chance.pick([most, 1 + chance.below(most), 1 + chance.below(most + 1)])


def brownian_path(chance: Chance, dtype: str) -> Row:
    smallest, largest = chance.pick([(1 / 64, 4), (1e-9, 1e3), (1e-60, 1e60), (TINY, 1e297)])
    return (list(accumulate(array(300, smallest, largest)(chance, dtype))),)


CHOOSERS: dict[str, Chooser] = {
    "permutation": permutation,
    "multinomial": multinomial,
    "multivariate-hypergeometric": multivariate_hypergeometric,
    "weighted-sample": weighted_sample,
    "brownian-path": brownian_path,
}
LARGE: dict[str, Callable[[], Iterable[Row]]] = {
    "permutation": lambda: [(2**18 + 5, 0), (2**18 + 5, 1), (2**63, 0), (64, 0), (65, 1)],
    "multinomial": lambda: [(10**15, squares(65536)), (1000, squares(65535))],
    "multivariate-hypergeometric": lambda: [(squares(65536), 10**5), (squares(65535), 99)],
    "weighted-sample": lambda: [(squares(2**20), 65536), (squares(2**19 + 1), 3)],
    "brownian-path": lambda: [(list(accumulate(squares(n))),) for n in (21201, 65536)],
}
