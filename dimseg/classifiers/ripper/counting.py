"""The compiled part of RIPPER: count the instances in every bin, and find the best FOIL gain."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.runtime.compiling import compiled

# A bin's two counts share one integer, so that an entry costs one addition.
_POSITIVE = 1 << 32
_LOW_BITS = _POSITIVE - 1


class BinIndex(NamedTuple):
    """Every distinct value of every column is a *bin*; a column's bins ascend by value.

    Rows list only the bins that they store. A sparse column's zeros are left implicit.
    """

    row_starts: NDArray[np.int64]
    row_bins: NDArray[np.uint32]
    column_of_bin: NDArray[np.int32]
    first_bin: NDArray[np.int64]  # by column, with one more at the end
    missing_bin: NDArray[np.int64]  # by column: its last bin, which no test includes
    zero_bin: NDArray[np.int64]  # by column: the implicit bin, or -1
    ordered: NDArray[np.bool_]  # by column
    log2: NDArray[np.float64]  # log2(n + 1) for every count n
    counts: NDArray[np.int64]  # scratch, by bin, left at zero
    dirty: NDArray[np.uint8]  # scratch, by eight bins, left at zero
    touched: NDArray[np.int64]  # scratch


@compiled
def best_test(
    layout: BinIndex, rows: NDArray[np.intp], positive: NDArray[np.bool_]
) -> tuple[int, int, int, int]:
    """The range of bins with the highest FOIL gain on ``rows``.

    Returns its first and last bin, and the positives and instances in it; all 0 if none gains.
    """
    counts, touched, log2 = layout.counts, layout.touched, layout.log2
    total = _count(layout, rows, positive)
    n_touched = _list_touched(layout)
    baseline = log2[total >> 32] - log2[total & _LOW_BITS]
    best_gain, best_low, best_high, best_count = 1e-9, 0, 0, 0

    start = 0
    while start < n_touched:
        column = layout.column_of_bin[touched[start]]
        first, missing = layout.first_bin[column], layout.missing_bin[column]
        stop, stored = start, 0
        while stop < n_touched and touched[stop] < missing:
            stored += counts[touched[stop]]
            stop += 1
        zero = layout.zero_bin[column]
        zeros = total - stored - counts[missing] if zero >= 0 else 0
        known, below, at = stored + zeros, 0, start
        while at < stop or zeros:
            if zeros and (at == stop or touched[at] > zero):
                current, count, zeros = zero, zeros, 0
            else:
                current, count = touched[at], counts[touched[at]]
                counts[current] = 0
                at += 1
            # A best range always ends on a value that some positive has.
            if count >= _POSITIVE:
                ordered = layout.ordered[column]
                inside = below + count if ordered else count
                gain = _foil_gain(inside, baseline, log2)
                if gain > best_gain:
                    best_gain, best_count = gain, inside
                    best_low, best_high = first if ordered else current, current
                gain = _foil_gain(known - below, baseline, log2) if ordered else 0.0
                if gain > best_gain:
                    best_gain, best_count = gain, known - below
                    best_low, best_high = current, missing - 1
            below += count
        start = stop + 1 if counts[missing] else stop
        counts[missing] = 0
    return best_low, best_high, best_count >> 32, best_count & _LOW_BITS


@compiled(inline="always")
def _foil_gain(count: int, baseline: float, log2: NDArray[Any]) -> float:
    positives = count >> 32
    return positives * (log2[positives] - log2[count & _LOW_BITS] - baseline)


@compiled
def _count(layout: BinIndex, rows: NDArray[np.intp], positive: NDArray[np.bool_]) -> int:
    counts, dirty, starts, bins = layout.counts, layout.dirty, layout.row_starts, layout.row_bins
    total = 0
    for row in rows:
        step = _POSITIVE + 1 if positive[row] else 1
        total += step
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            counts[bins[entry]] += step
            dirty[bins[entry] >> np.uint32(3)] = 1
    return total


@compiled
def _list_touched(layout: BinIndex) -> int:
    """List the counted bins in order, so that few rows cost little however many bins there are."""
    counts, dirty, touched = layout.counts, layout.dirty, layout.touched
    n_touched = 0
    for block in range(len(dirty)):
        if dirty[block]:
            dirty[block] = 0
            for current in range(8 * block, 8 * block + 8):
                touched[n_touched] = current
                n_touched += counts[current] != 0
    return n_touched
