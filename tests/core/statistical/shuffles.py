"""Judges permutations against the exact laws of a uniform shuffle.

Each function takes a row for each independent permutation, and gives p-values by name.
"""

import math

import numpy as np
from scipy import signal, stats

from support.joint import halves

from .fit import SIGNIFICANCE

MIN_EXPECTED = 20


def failures(p_values):
    return {name for name, p in p_values.items() if not p >= SIGNIFICANCE / len(p_values)}


def fit(outcomes, probabilities):
    """Of whole numbers from 0. Rare ones are judged together with the likeliest of the rare."""
    expected = len(outcomes) * np.asarray(probabilities, float)
    counts = np.bincount(outcomes.astype(int), minlength=len(expected))
    if len(counts) > len(expected) or counts[expected == 0].any():
        return 0.0
    order = np.argsort(expected)
    rare = max(
        np.sum(expected < MIN_EXPECTED), np.sum(np.cumsum(expected[order]) < MIN_EXPECTED) + 1
    )
    counts, expected = (
        np.append(x[order[rare:]], x[order[:rare]].sum()) for x in (counts, expected)
    )
    if len(counts) == 1:
        return 1.0
    return stats.chi2.sf(((counts - expected) ** 2 / expected).sum(), len(counts) - 1)


def even(outcomes, count):
    return fit(outcomes, np.full(count, 1 / count))


def order_numbers(rows):
    """Numbers the orders of each row's elements from 0, by their Lehmer codes."""
    numbers, length = np.zeros(len(rows), int), rows.shape[1]
    for i in range(length):
        numbers = numbers * (length - i) + (rows[:, i + 1 :] < rows[:, i : i + 1]).sum(axis=1)
    return numbers


def cycle_leaders(rows):
    """The least item in each item's cycle, by pointer doubling."""
    count, n = rows.shape
    jump = (rows + n * np.arange(count)[:, None]).ravel()
    least = np.tile(np.arange(n, dtype=np.int32), count)
    for _ in range(n.bit_length()):
        least, jump = np.minimum(least, least[jump]), jump[jump]
    return least.reshape(count, n)


def fixed_point_law(n):
    deranged = np.cumsum([(-1) ** k / math.factorial(k) for k in range(min(n, 30) + 1)])
    return [deranged[min(n - k, 30)] / math.factorial(k) for k in range(min(n, 30) + 1)]


def cycle_count_law(n):
    """Item k closes a cycle with chance 1 / k."""
    law = np.eye(1, 80)[0]
    for k in range(1, n + 1):
        law = signal.lfilter([1 - 1 / k, 1 / k], 1, law)
    return law


def ascent_law(n):
    """The Eulerian numbers, over n!."""
    law, k = np.eye(1, n)[0], np.arange(n)
    for m in range(2, n + 1):
        law = ((k + 1) * law + np.maximum(m - k, 0) * np.roll(law, 1)) / m
    return law


def judge_wholes(rows):
    rows = rows.astype(int)
    n = rows.shape[1]
    assert (np.sort(rows, axis=1) == np.arange(n)).all(), "a row is not a permutation"
    leaders = cycle_leaders(rows)
    cycles = (leaders == np.arange(n)).sum(axis=1)
    parts = min(n, 16)
    shares = np.bincount(np.arange(n) * parts // n) / n
    return {
        "parity": even((n - cycles) % 2, 2) if n > 1 else 1.0,
        "fixed points": fit((rows == np.arange(n)).sum(axis=1), fixed_point_law(n)),
        "cycles": fit(cycles, cycle_count_law(n)),
        "cycle length": fit(((leaders == 0).sum(axis=1) - 1) * parts // n, shares),
        "ascents": fit((np.diff(rows) > 0).sum(axis=1), ascent_law(n)),
    }


def top_digits(values, count, parts):
    """Of numbers below count: which part each is in, and each part's share."""
    width = -(-count // parts)
    sizes = np.array([min(width, count - start) for start in range(0, count, width)], float)
    return values // np.uint64(width), sizes / float(count)


def low_digits(values, count, parts):
    sizes = np.array([(count - 1 - rest) // parts + 1 for rest in range(min(parts, count))], float)
    return values % np.uint64(parts), sizes / float(count)


def judge_pairs(first, second, n):
    """Of two positions. The second place is uniform among the others, wherever the first is."""
    first, second = first.astype(np.uint64), second.astype(np.uint64)
    assert max(first.max(), second.max()) < n and (first != second).all()
    gap = np.where(second > first, second - first, second + (np.uint64(n) - first)) - np.uint64(1)
    a = halves(n)[0]
    found = {}
    for name, digits in ("top", top_digits), ("low", low_digits):
        place, place_shares = digits(first, n, 16)
        step, step_shares = digits(gap, n - 1, 16)
        cells = place * np.uint64(len(step_shares)) + step
        found[f"{name} digits of both"] = fit(cells, np.outer(place_shares, step_shares).ravel())
        found[f"{name} digits of the first"] = fit(*digits(first, n, 256))
        found[f"{name} digits of the gap"] = fit(*digits(gap, n - 1, 256))
    # A short network leaves pairs in the same half, or the same distance apart in it, too often.
    if n % a == 0 and a > 1:
        rest = (second - first) % np.uint64(a)
        each, b = low_digits(rest, a, 256), n // a
        shares = each[1] * n / (n - 1) - np.eye(1, len(each[1]))[0] / (n - 1)
        found["gap in the low half"] = fit(each[0], shares)
        same = first // np.uint64(a) == second // np.uint64(a)
        chance = (n // b - 1) / (n - 1)
        found["same high half"] = stats.binomtest(int(same.sum()), len(same), chance).pvalue
    return found
