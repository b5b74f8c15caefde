"""Sets of training rows as arrays of bits, which ``&``, ``|`` and ``~`` combine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.runtime.compiling import compiled

RowSet = NDArray[np.uint64]

ONE = np.uint64(1)


def row_set(mask: NDArray[np.bool_]) -> RowSet:
    packed = np.zeros((len(mask) + 63) // 64 * 8, dtype=np.uint8)
    packed[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return packed.view("<u8")


def weight_planes(weights: NDArray[np.int64]) -> NDArray[np.uint64]:
    """For each binary digit of these whole weights, the set of rows in which it is 1."""
    digits = range(int(weights.max()).bit_length())
    return np.array([row_set(weights >> digit & 1 == 1) for digit in digits])


def draw(rows: RowSet, share: float, random: np.random.Generator) -> RowSet:
    """A random subset with this share of the rows, rounded down."""
    n_rows = count_rows(rows)
    drawn = random.choice(n_rows, int(n_rows * share), replace=False, shuffle=False)
    return _nth_rows(rows, n_rows, drawn)


@compiled
def _nth_rows(rows: RowSet, n_rows: int, ranks: NDArray[np.int64]) -> RowSet:
    is_wanted = np.zeros(n_rows, dtype=np.uint8)
    for rank in ranks:
        is_wanted[rank] = 1
    subset, rank = np.empty_like(rows), 0
    for word in range(len(rows)):
        remaining, wanted = rows[word], np.uint64(0)
        while remaining:
            wanted |= (remaining & ~(remaining - ONE)) * is_wanted[np.uint64(rank)]
            remaining &= remaining - ONE
            rank += 1
        subset[word] = wanted
    return subset


@compiled
def count_rows(rows: RowSet) -> int:
    total = 0
    for word in range(len(rows)):
        total += count_bits(rows[word])
    return total


@compiled
def weigh(rows: RowSet, positives: RowSet, planes: NDArray[np.uint64]) -> tuple[int, int]:
    """The total weight of the positives among the rows, and of the other rows."""
    inside = total = 0
    for digit in range(len(planes)):
        for word in range(len(rows)):
            bits = rows[word] & planes[digit, word]
            inside += count_bits(bits & positives[word]) << digit
            total += count_bits(bits) << digit
    return inside, total - inside


@compiled(inline="always")
def count_bits(word: Any) -> Any:
    """The usual parallel sum, which the compiler replaces by the processor's own instruction."""
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    sums = word - ((word >> ONE) & pairs)
    sums = (sums & nibbles) + ((sums >> np.uint64(2)) & nibbles)
    sums = (sums + (sums >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((sums * np.uint64(0x0101010101010101)) >> np.uint64(56))


@compiled(inline="always")
def lowest_bit(word: Any) -> Any:
    return count_bits(~word & (word - ONE))
