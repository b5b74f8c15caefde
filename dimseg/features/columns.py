"""Feature values, column by column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array


class Bag(NamedTuple):
    """Present/absent features: each item, and the instance that has it."""

    owner: NDArray[np.intp]
    items: NDArray[np.object_]


Columns = dict[str, NDArray[Any] | Bag]
"""Floats are numbers, with NaN for missing; objects are categories, with None for missing."""


def stack_columns(parts: Sequence[Columns], sizes: Sequence[int]) -> Columns:
    """One set of columns from those of successive dialogues with so many instances each."""
    starts = np.cumsum([0, *sizes[:-1]])
    columns: Columns = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        # A user's function may give a column only in some dialogues.
        pieces: list[Any] = [
            part[name] if name in part else np.full(size, np.nan)
            for part, size in zip(parts, sizes, strict=True)
        ]
        if isinstance(pieces[0], Bag):
            owners = [bag.owner + start for bag, start in zip(pieces, starts, strict=True)]
            items = np.concatenate([bag.items for bag in pieces])
            columns[name] = Bag(np.concatenate(owners), items)
        else:
            columns[name] = np.concatenate(pieces)
    return columns


def presence(name: str, bag: Bag, n_rows: int) -> tuple[csr_array, list[str]]:
    """A bag as a matrix of ones, and its column names in alphabetical order."""
    codes, vocabulary = pd.factorize(bag.items, sort=True)
    cells = (bag.owner.astype(np.int32), codes.astype(np.int32))
    matrix = csr_array((np.ones(len(codes)), cells), shape=(n_rows, len(vocabulary)))
    matrix.data[:] = 1.0
    return matrix, [f"{name}={item}" for item in vocabulary]
