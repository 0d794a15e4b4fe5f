"""Looks for dependence between paired values, in their sizes, tails and low digits."""

import numpy as np
from scipy import special, stats

from .fit import SIGNIFICANCE

MODULUS = 30
CLASSES = 32


def by_levels(values, levels):
    edges = np.unique(np.quantile(values[:4096], levels, method="lower"))
    return np.searchsorted(edges, values).astype(np.uint16)


def merge_rare(classes):
    """So that every cell of a table expects several values."""
    counts = np.bincount(classes)
    return np.where(counts[classes] > 4 * len(classes) ** 0.5, classes, counts.argmax())


def aspects_of(values):
    """Classes of each value by its size, by its tail and by its low digits, where those vary."""
    tail = 6 * len(values) ** -0.5
    digits = values.view(f"u{values.itemsize}") % MODULUS
    aspects = {
        "size": by_levels(values, np.arange(1, 8) / 8),
        "tail": by_levels(values, [tail, 1 - tail]),
        "digits": digits.astype(np.uint16),
    }
    merged = {name: merge_rare(classes).astype(np.uint16) for name, classes in aspects.items()}
    return {name: classes for name, classes in merged.items() if np.ptp(classes)}


def min_p_value(tables):
    """For each table: of a G-test of all its cells, or of its correlation."""
    total = tables[0].sum()
    rows, columns = tables.sum(axis=2), tables.sum(axis=1)

    def entropy(counts):
        return special.xlogy(counts, counts / total).reshape(len(tables), -1).sum(axis=1)

    def scores(margin):
        centred = np.arange(CLASSES) - (margin @ np.arange(CLASSES) / total)[:, None]
        return centred / np.sqrt((margin * centred**2).sum(axis=1, keepdims=True))

    freedom = (np.count_nonzero(rows, axis=1) - 1) * (np.count_nonzero(columns, axis=1) - 1)
    g = 2 * (entropy(tables) - entropy(rows) - entropy(columns))
    z = np.einsum("ti,tij,tj->t", scores(rows), tables, scores(columns)) * np.sqrt(total)
    return 2 * np.minimum(stats.chi2.sf(g, freedom), 2 * stats.norm.sf(abs(z)))


def dependences(first, seconds, comparisons):
    """first is a list of aspects, and seconds has such a list for each label."""
    found, tables = [], []
    for aspect, classes in first:
        rows = classes * np.uint16(CLASSES)
        for label, second in seconds.items():
            for other_aspect, columns in second:
                found.append((label, aspect, other_aspect))
                tables.append(np.bincount(rows + columns, minlength=CLASSES**2))
    if not tables:
        return []
    p_values = min_p_value(np.reshape(tables, (-1, CLASSES, CLASSES)).astype(float))
    return [each for each, p in zip(found, p_values) if p < SIGNIFICANCE / comparisons / len(found)]
