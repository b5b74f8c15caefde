"""Instances in the form that IB1 compares, and the distance between two of them.

Numbers are scaled so that a plain difference is the weighted distance. Everything else becomes
*tokens*, which a row has or lacks: a sparse column that is not zero, or one value of a categorical
column. Two rows that differ in a category differ in two tokens, so each has half its weight.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.table import UNSEEN, Table
from dimseg.runtime.compiling import compiled

Floats = NDArray[np.float64]


class ScaledRows(NamedTuple):
    numbers: Floats  # (n_rows, n_numbers)
    number_weights: Floats
    starts: NDArray[np.int64]  # of each row's entries, with one more at the end
    tokens: NDArray[np.int32]  # by entry, ascending within a row
    values: Floats  # by entry
    token_weights: Floats


class Scaling:
    """The columns' weights and their ranges in the training table."""

    def __init__(self, table: Table, weights: Floats) -> None:
        ranges = np.ones(len(weights))
        ranges[: table.first_category] = _span(table.numbers)
        for column in (table.first_sparse + np.flatnonzero(~table.is_flag)).tolist():
            ranges[column] = _span(table.column(column))
        blocks = [table.first_category, table.first_sparse]
        scales = weights / np.where(ranges > 0, ranges, np.inf)
        self.number_scales, _, self.sparse_scales = np.split(scales, blocks)
        self.number_weights, category_weights, sparse_weights = np.split(weights, blocks)
        self.origin = np.nan_to_num(np.fmin.reduce(table.numbers))
        self.n_levels = np.array([len(levels) for levels in table.levels], dtype=np.int32)
        n_tokens = self.n_levels - UNSEEN  # unseen and missing are values too
        self.first_level_tokens = np.cumsum(n_tokens, dtype=np.int32) - self.n_levels
        self.first_sparse_token = int(n_tokens.sum())
        self.token_weights = np.append(np.repeat(category_weights / 2, n_tokens), sparse_weights)

    def apply(self, table: Table) -> ScaledRows:
        codes = np.where(table.categories < self.n_levels, table.categories, UNSEEN)
        sparse = table.sparse
        starts = sparse.indptr + codes.shape[1] * np.arange(len(table) + 1, dtype=np.int64)
        rows = ScaledRows(
            np.ascontiguousarray((table.numbers - self.origin) * self.number_scales),
            self.number_weights,
            starts,
            np.empty(starts[-1], dtype=np.int32),
            np.empty(starts[-1]),
            self.token_weights,
        )
        _fill_entries(
            rows,
            np.ascontiguousarray(self.first_level_tokens + codes, dtype=np.int32),
            sparse.indices.astype(np.int32) + self.first_sparse_token,
            sparse.data * self.sparse_scales[sparse.indices],
        )
        return rows


@compiled
def _fill_entries(
    rows: ScaledRows, levels: NDArray[np.int32], tokens: NDArray[np.int32], values: Floats
) -> None:
    """Each row's categorical ``levels``, and then its share of the sparse tokens and values."""
    n_categories, source = levels.shape[1], 0
    for row in range(len(levels)):
        start = rows.starts[row]
        for column in range(n_categories):
            rows.tokens[start + column] = levels[row, column]
            rows.values[start + column] = rows.token_weights[levels[row, column]]
        for entry in range(start + n_categories, rows.starts[row + 1]):
            rows.tokens[entry], rows.values[entry] = tokens[source], values[source]
            source += 1


def _span(values: Floats) -> Any:
    return np.fmax.reduce(values) - np.fmin.reduce(values)


@compiled
def distance(first: ScaledRows, row: int, second: ScaledRows, other_row: int) -> float:
    total = 0.0
    for column in range(len(first.number_weights)):
        weight = first.number_weights[column]
        total += _difference(first.numbers[row, column], second.numbers[other_row, column], weight)
    entry, stop = first.starts[row], first.starts[row + 1]
    other, other_stop = second.starts[other_row], second.starts[other_row + 1]
    no_token = len(first.token_weights)
    while entry < stop or other < other_stop:
        token = first.tokens[entry] if entry < stop else no_token
        other_token = second.tokens[other] if other < other_stop else no_token
        total += _difference(
            first.values[entry] if token <= other_token else 0.0,
            second.values[other] if other_token <= token else 0.0,
            first.token_weights[min(token, other_token)],
        )
        entry += token <= other_token
        other += other_token <= token
    return total


@compiled(inline="always")
def _difference(a: float, b: float, weight: float) -> float:
    """A missing value differs fully from any number, and not at all from another missing one."""
    difference = abs(a - b)
    if difference != difference:
        return 0.0 if (a != a) and (b != b) else weight
    return difference


@compiled(inline="always")
def mass(rows: ScaledRows, entry: int) -> float:
    """The least that an entry adds to the distance from a row without its token."""
    value, weight = abs(rows.values[entry]), rows.token_weights[rows.tokens[entry]]
    return value if value < weight else weight


@compiled
def positions(rows: ScaledRows) -> NDArray[np.float32]:
    """Each row as a point, for bounding distances: its numbers, and last its tokens' total mass.

    A number is kept within its training range, and a missing one lies a whole range below. Capped
    at the column's weight, a difference of positions is thus never more than that of the numbers.
    """
    n_rows, n_numbers = rows.numbers.shape
    points = np.empty((n_rows, n_numbers + 1), dtype=np.float32)
    for row in range(n_rows):
        for column in range(n_numbers):
            value, weight = rows.numbers[row, column], rows.number_weights[column]
            points[row, column] = min(max(value, 0.0), weight) if value == value else -weight
        total = 0.0
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            total += mass(rows, entry)
        points[row, n_numbers] = total
    return points
