"""Counts values below fixed quantiles, and judges the counts against a law."""

import numpy as np
from scipy import stats

# The chance that right values fail one check.
SIGNIFICANCE = 1e-6
TAILS = 10.0 ** -np.arange(2, 15.5, 0.5)
PROBABILITIES = np.concatenate([TAILS, np.arange(1, 64) / 64, 1 - TAILS])
# A value may be this many units in the last place from the exact one.
ROUNDING = 4
MIN_EXPECTED = 200
MAX_SINGLE_COUNTS = 512


def quantiles(cdf, probabilities):
    """Bisects the ordered bit patterns of all floats, so that no scale is too large or small."""

    def to_float(order):
        return np.copysign(abs(order).view(np.float64), order)

    high = np.full(len(probabilities), np.finfo(float).max).view(np.int64)
    low = -high
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        x = to_float(middle)
        # Some of SciPy's laws give NaN far outside their bulk.
        level = cdf(x)
        reached = np.where(np.isnan(level), x > 1, level >= probabilities)
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return to_float(high)


def edges_of(law, dtype):
    """Returns the edges, and the least and greatest probability of a value at or below each."""
    if law.discrete:
        edges = np.floor(quantiles(lambda x: law.cdf(np.clip(x, -1, 2.0**64)), PROBABILITIES))
        edges = np.union1d(edges, edges - 1)
        if edges[-1] - edges[0] < MAX_SINGLE_COUNTS:
            edges = np.arange(edges[0], edges[-1] + 1)
        return edges, law.cdf(edges), law.cdf(edges)
    largest = np.finfo(dtype).max * 0.999
    found = np.clip(quantiles(law.cdf, PROBABILITIES), -largest, largest).astype(dtype)
    # The outer edges catch strays where the whole law lies within rounding of one number.
    outer = found[[0, -1]] + np.array([-2, 2], dtype) * ROUNDING * abs(np.spacing(found[[0, -1]]))
    edges = np.union1d(found, outer)
    slack = ROUNDING * abs(np.spacing(edges)).astype(float)
    return edges, law.cdf(edges - slack), law.cdf(edges + slack)


class Tally:
    def __init__(self, law, dtype):
        self.law = law
        self.dtype = np.dtype(dtype if dtype == np.float32 and not law.discrete else float)
        with np.errstate(all="ignore"):
            self.edges, *bounds = edges_of(law, self.dtype)
        self.lower, self.upper = np.clip(bounds, 0, 1)
        assert not np.isnan(bounds).any(), "the reference law failed"
        self.counts = np.zeros(len(self.edges), np.int64)
        self.total = 0
        self.lowest, self.highest = np.inf, -np.inf

    def add(self, values):
        for start in range(0, len(values), 1 << 15):
            piece = values[start : start + (1 << 15)].astype(self.dtype)
            piece.sort()
            self.counts += np.searchsorted(piece, self.edges, side="right")
            self.total += len(piece)
            self.lowest = np.minimum(self.lowest, piece[0])
            self.highest = np.maximum(self.highest, piece[-1])

    def chi_square(self):
        """The p-value over bins that are full enough and that rounding does not blur."""
        chosen, last = [], 0.0
        for i, (lower, upper) in enumerate(zip(self.lower, self.upper)):
            expected = self.total * min(lower - last, 1 - upper)
            if expected >= MIN_EXPECTED and self.total * (upper - lower) < 0.2 * expected**0.5:
                chosen.append(i)
                last = upper
        if not chosen:
            return 1.0
        levels = (self.lower[chosen] + self.upper[chosen]) / 2
        observed = np.diff(self.counts[chosen], prepend=0, append=self.total)
        return stats.chisquare(observed, self.total * np.diff(levels, prepend=0, append=1)).pvalue

    def faults(self):
        found = []
        low, high = self.dtype.type(self.law.low), self.dtype.type(self.law.high)
        finite = np.isfinite([self.lowest, self.highest]).all()
        if not (finite and low <= self.lowest and self.highest <= high):
            found.append(f"values run from {self.lowest} to {self.highest}")
        too_few = stats.binom.cdf(self.counts, self.total, self.lower)
        too_many = stats.binom.sf(self.counts - 1, self.total, self.upper)
        for i in np.flatnonzero(np.minimum(too_few, too_many) < SIGNIFICANCE / 2 / len(self.edges)):
            expected = f"{self.total * self.lower[i]:.1f} to {self.total * self.upper[i]:.1f}"
            found.append(f"{self.counts[i]} at or below {self.edges[i]!r}, expected {expected}")
        if not self.chi_square() >= SIGNIFICANCE:
            found.append(f"chi-square p = {self.chi_square():.3g}")
        return found


def classes_of(values):
    """Numbers each value by its octile; fewer where values tie."""
    edges = np.unique(np.sort(values[: 1 << 14])[1 << 11 :: 1 << 11])
    return sum((values >= edge).view(np.uint8) for edge in edges)


def dependence(first, second):
    """The p-value of independence between two arrays of classes: of their whole table, or of their
    correlation, which sees a weak trend sooner."""
    table = np.bincount(first << 3 | second, minlength=64).reshape(8, 8)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    assert min(table.shape) > 1, "the values do not vary"
    weights = table / table.sum()
    scores = []
    for margin in weights.sum(axis=1), weights.sum(axis=0):
        centred = np.arange(len(margin)) - margin @ np.arange(len(margin))
        scores.append(centred / np.sqrt(margin @ centred**2))
    z = scores[0] @ weights @ scores[1] * np.sqrt(table.sum())
    return 2 * min(stats.chi2_contingency(table).pvalue, 2 * stats.norm.sf(abs(z)))
