"""Finding equal instances, and an order of instances in which neighbours are alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimseg.classifiers.ib1.distances import ScaledRows, distance
from dimseg.runtime.compiling import compiled

Rows = NDArray[np.intp]

_SAMPLE = 32


def representatives(rows: ScaledRows) -> Rows:
    """For each row, the one row that stands for all those equal to it."""
    random, n_rows = np.random.default_rng(0), len(rows.numbers)
    entries = (np.where(np.isnan(rows.values), -1.0, rows.values), rows.tokens, rows.starts)
    tokens = csr_array(entries, shape=(n_rows, len(rows.token_weights)))
    # Equal rows have equal projections, so sorting brings them together.
    projection = tokens @ random.random(tokens.shape[1])
    for column in rows.numbers.T:
        projection += np.where(np.isnan(column), -1.0, column) * random.random()
    chosen = np.arange(n_rows)
    _join_equal(rows, np.argsort(projection), projection, chosen)
    return chosen


@compiled
def _join_equal(rows: ScaledRows, order: Rows, projection: NDArray[Any], chosen: Rows) -> None:
    for index in range(1, len(order)):
        row, before = order[index], order[index - 1]
        if projection[row] == projection[before] and distance(rows, row, rows, before) == 0:
            chosen[row] = chosen[before]


@compiled
def arrange(rows: ScaledRows, points: NDArray[np.float32], order: Rows, group: int) -> None:
    """Rearrange ``order`` so that each ``group`` rows of it are alike.

    It is cut in two again and again, by the token or threshold that does best on a sample: the one
    that puts most distance between two random rows.
    """
    counts, failing = np.zeros(len(rows.token_weights), dtype=np.int64), np.empty_like(order)
    pending = [(0, len(order))]
    while pending:
        start, stop = pending.pop()
        if start // group >= (stop - 1) // group or stop - start < group // 4:
            continue
        sample = order[start : stop : max((stop - start) // _SAMPLE, 1)]
        token_worth, token = _best_token(rows, sample, counts)
        number_worth, column, threshold = _best_threshold(points, sample)
        middle, n_failing = start, 0
        for index in range(start, stop):
            row = order[index]
            if token_worth > number_worth:
                passes = _has_token(rows, row, token)
            else:
                passes = points[row, column] < threshold
            order[middle] = failing[n_failing] = row
            middle += passes
            n_failing += not passes
        for index in range(n_failing):
            order[middle + index] = failing[index]
        if not start < middle < stop:
            middle = (start + stop) // 2
        pending.append((start, middle))
        pending.append((middle, stop))


@compiled(inline="always")
def _has_token(rows: ScaledRows, row: int, token: int) -> bool:
    matches = 0
    for entry in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
        matches += rows.tokens[entry] == token
    return matches > 0


@compiled
def _best_token(rows: ScaledRows, sample: Rows, counts: NDArray[Any]) -> tuple[float, int]:
    """The worth of the best cut by a token, and that token. ``counts`` is left at zero."""
    for row in sample:
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            counts[rows.tokens[entry]] += 1
    best_worth, best_token = 0.0, 0
    for row in sample:
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            token = rows.tokens[entry]
            if counts[token] > 1:  # or unique values would be cut off one by one
                share = counts[token] / len(sample)
                worth = 2 * rows.token_weights[token] * share * (1 - share)
                if worth > best_worth:
                    best_worth, best_token = worth, token
            counts[token] = 0
    return best_worth, best_token


@compiled
def _best_threshold(points: NDArray[np.float32], sample: Rows) -> tuple[float, int, float]:
    """The worth of the best cut at a column's mean, that column, and its mean."""
    best_worth, best_column, best_mean = 0.0, 0, 0.0
    for column in range(points.shape[1]):
        total = spread = 0.0
        for row in sample:
            total += points[row, column]
        mean = total / len(sample)
        for row in sample:
            spread += abs(points[row, column] - mean)
        worth = spread / len(sample) / 2
        if worth > best_worth:
            best_worth, best_column, best_mean = worth, column, mean
    return best_worth, best_column, best_mean
