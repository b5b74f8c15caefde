"""Compiled distances from queries to stored instances, one query at a time.

Stored instances lie column by column, so each feature is one vectorised sweep. A sparse column
only visits the instances that have it. No queries-by-instances matrix is ever held.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.runtime.compiling import compiled

# Sums of the same weights in another order differ in their last bits.
_SAME_DISTANCE = 1e-11
_BLOCK = 1024


class ScaledRows(NamedTuple):
    """Features scaled so that a plain difference is the weighted distance.

    For stored instances ``starts`` and ``others`` index the sparse block by column, and for
    queries by row. ``from_zero`` is each instance's distance from a row of zeros in that block.
    """

    numbers: NDArray[np.float64]  # (n_numbers, n_instances)
    categories: NDArray[np.int32]  # (n_categories, n_instances)
    starts: NDArray[np.int64]
    others: NDArray[np.int64]
    values: NDArray[np.float64]
    from_zero: NDArray[np.float64]


@compiled
def count_neighbours(
    stored: ScaledRows,
    labels: NDArray[np.int64],
    queries: ScaledRows,
    weights: NDArray[np.float64],
    counts: NDArray[np.int32],
) -> None:
    """Fill ``counts[query, ring, label]`` for the nearest distinct distances, the rings."""
    n_stored, n_rings = len(labels), counts.shape[1]
    distances = np.empty(n_stored)
    radii = np.empty(n_rings)
    for query in range(len(counts)):
        distances_from(stored, queries, query, weights, distances)
        for ring in range(n_rings):
            radii[ring] = np.inf
        for row in range(n_stored):
            if distances[row] <= radii[-1] + _SAME_DISTANCE:
                _enter(distances[row], labels[row], radii, counts[query])


@compiled
def distances_from(
    stored: ScaledRows, queries: ScaledRows, query: int, weights: NDArray[Any], out: NDArray[Any]
) -> None:
    """Fill ``out`` with one query's distance from every stored instance."""
    _sparse_distances(stored, queries, query, weights, out)
    for start in range(0, len(out), _BLOCK):  # a block stays in the processor's cache
        _add_dense(stored, queries, query, weights, start, out[start : start + _BLOCK])


@compiled(inline="always")
def _difference(a: float, b: float, weight: float) -> float:
    """A missing value differs fully from any number, and not at all from another missing one."""
    difference = abs(a - b)
    if difference != difference:
        return 0.0 if (a != a) and (b != b) else weight
    return difference


@compiled
def _sparse_distances(
    stored: ScaledRows, queries: ScaledRows, query: int, weights: NDArray[Any], out: NDArray[Any]
) -> None:
    """Start as if the two shared no column, then correct for those that they do share."""
    own, from_zero = queries.from_zero[query], stored.from_zero
    for row in range(len(out)):
        out[row] = own + from_zero[row]
    first_sparse = len(stored.numbers) + len(stored.categories)
    for entry in range(queries.starts[query], queries.starts[query + 1]):
        column, a = queries.others[entry], queries.values[entry]
        weight = weights[first_sparse + column]
        a_alone = _difference(a, 0.0, weight)
        for match in range(stored.starts[column], stored.starts[column + 1]):
            b = stored.values[match]
            apart = a_alone + _difference(b, 0.0, weight)
            out[stored.others[match]] += _difference(a, b, weight) - apart


@compiled
def _add_dense(
    stored: ScaledRows,
    queries: ScaledRows,
    query: int,
    weights: NDArray[Any],
    start: int,
    out: NDArray[Any],
) -> None:
    n_numbers = len(stored.numbers)
    for column in range(n_numbers):
        a, weight = queries.numbers[column, query], weights[column]
        numbers = stored.numbers[column, start : start + len(out)]
        for row in range(len(out)):
            out[row] += _difference(a, numbers[row], weight)
    for column in range(len(stored.categories)):
        code, weight = queries.categories[column, query], weights[n_numbers + column]
        codes = stored.categories[column, start : start + len(out)]
        for row in range(len(out)):
            out[row] += weight if codes[row] != code else 0.0


@compiled
def _enter(distance: float, label: int, radii: NDArray[Any], counts: NDArray[Any]) -> None:
    ring = 0
    while distance > radii[ring] + _SAME_DISTANCE:
        ring += 1
    if distance < radii[ring] - _SAME_DISTANCE:
        for outer in range(len(radii) - 1, ring, -1):
            radii[outer] = radii[outer - 1]
            for other in range(counts.shape[1]):
                counts[outer, other] = counts[outer - 1, other]
        radii[ring] = distance
        for other in range(counts.shape[1]):
            counts[ring, other] = 0
    counts[ring, label] += 1
