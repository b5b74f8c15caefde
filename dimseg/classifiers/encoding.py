"""From arrays, sparse matrices and DataFrames to a :class:`Table`.

A column's block follows from its values in the training data, not from its container, so dense
and sparse copies of the same data give the same model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, issparse
from sklearn.utils import check_array

from dimseg.classifiers.table import MISSING, UNSEEN, Table

_SPARSE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Encoding:
    """Which input columns go to which block, and the levels of the categorical ones."""

    numbers: NDArray[np.intp]
    categories: NDArray[np.intp]
    sparse: NDArray[np.intp]
    names: NDArray[np.object_]
    levels: tuple[tuple[Any, ...], ...]

    @classmethod
    def learn(cls, X: Any, categorical: Sequence[int | str]) -> tuple[Self, Table]:
        """The encoding of checked training data, and that data encoded."""
        if isinstance(X, pd.DataFrame):
            names = np.array([str(name) for name in X.columns], dtype=object)
            is_category = np.array([_is_categorical(X, at, t) for at, t in enumerate(X.dtypes)])
        else:
            names = np.array([f"x{index}" for index in range(X.shape[1])], dtype=object)
            is_category = np.full(X.shape[1], X.dtype.kind in "US")
            if X.dtype == object:
                is_category = np.array([_holds_text(column) for column in X.T])
        for column in categorical:
            if column not in (names if isinstance(column, str) else range(len(names))):
                raise ValueError(f"categorical_features names {column!r}, which is not a column.")
            is_category[names == column if isinstance(column, str) else column] = True

        categories = np.flatnonzero(is_category)
        values = _numeric_values(X, categories)
        stored = np.diff(values.indptr)
        other = (values.data != 1) & ~np.isnan(values.data)
        is_flag = np.diff(np.concatenate([[0], np.cumsum(other)])[values.indptr]) == 0
        is_sparse = is_flag | (stored < _SPARSE_SHARE * X.shape[0])
        numbers = np.flatnonzero(~is_category & ~is_sparse)
        sparse = np.flatnonzero(~is_category & is_sparse)
        coded = _coded(X, values, categories)
        levels = tuple(tuple(distinct.tolist()) for _, distinct in coded)
        order = np.concatenate([numbers, categories, sparse])
        encoding = cls(numbers, categories, sparse, names[order], levels)
        return encoding, encoding._assemble(values, [found for found, _ in coded])

    def apply(self, X: Any) -> Table:
        values, columns = _numeric_values(X, self.categories), []
        coded = _coded(X, values, self.categories)
        for (found, distinct), levels in zip(coded, self.levels, strict=True):
            known = {level: code for code, level in enumerate(levels)}
            recoded = [*(known.get(value, UNSEEN) for value in distinct.tolist()), MISSING]
            columns.append(np.array(recoded)[found])
        return self._assemble(values, columns)

    def _assemble(self, values: csc_array, columns: Sequence[NDArray[np.intp]]) -> Table:
        codes = np.empty((values.shape[0], len(columns)), dtype=np.int32)
        for index, column in enumerate(columns):
            codes[:, index] = column
        numbers = _dense(values, self.numbers)
        return Table(numbers, codes, values[:, self.sparse].tocsr(), self.names, self.levels)


def checked(X: Any) -> Any:
    """A DataFrame, sparse matrix or 2-D array with at least one row and one column."""
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise ValueError(f"X needs at least one row and one column; its shape is {X.shape}.")
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # NumPy would turn numbers into text beside a string
    return check_array(X, accept_sparse=["csr", "csc"], dtype=None, ensure_all_finite=False)


def _is_categorical(frame: pd.DataFrame, index: int, dtype: Any) -> bool:
    if isinstance(dtype, pd.SparseDtype):
        dtype = dtype.subtype
    if dtype.kind in "biuf":
        return False
    return dtype != np.dtype(object) or _holds_text(frame.iloc[:, index])


def _holds_text(column: Any) -> bool:
    return any(isinstance(value, str) for value in column)


def _coded(X: Any, values: csc_array, indices: NDArray[np.intp]) -> list[tuple[Any, Any]]:
    """Each column's codes, ``MISSING`` where it has no value, and the levels that they index."""
    if isinstance(X, pd.DataFrame):
        return [pd.factorize(X.iloc[:, index]) for index in indices]
    block = _dense(values, indices).astype(X.dtype, copy=False) if issparse(X) else X[:, indices]
    return [pd.factorize(column) for column in block.T]


def _dense(values: csc_array, indices: NDArray[np.intp]) -> NDArray[np.float64]:
    """For a few columns, copying them is much faster than SciPy's indexing."""
    block = np.zeros((values.shape[0], len(indices)), order="F")
    for column, index in zip(block.T, indices, strict=True):
        stored = slice(*values.indptr[index : index + 2])
        column[values.indices[stored]] = values.data[stored]
    return block


def _numeric_values(X: Any, categories: NDArray[np.intp]) -> csc_array:
    """All columns as floats, the categorical ones left empty unless the input is sparse."""
    if issparse(X):
        values = csc_array(X, dtype=np.float64, copy=True)
        values.sum_duplicates()
    else:
        skipped = set(categories.tolist())
        columns = (column.array for _, column in X.items()) if isinstance(X, pd.DataFrame) else X.T
        nothing = (np.empty(0, dtype=np.int32), np.empty(0))
        parts = [nothing if at in skipped else _nonzero(c) for at, c in enumerate(columns)]
        rows, data = zip(*parts, strict=True)
        starts = np.cumsum([0, *map(len, rows)])
        values = csc_array((np.concatenate(data), np.concatenate(rows), starts), shape=X.shape)
    values.eliminate_zeros()
    if np.isinf(values.data).any():
        raise ValueError("X contains infinity. Use NaN for a missing value.")
    return values


def _nonzero(column: Any) -> tuple[NDArray[Any], NDArray[np.float64]]:
    if isinstance(column, pd.arrays.SparseArray) and column.fill_value == 0:
        return column.sp_index.indices, column.sp_values.astype(np.float64)
    values = np.asarray(column)
    if values.dtype == object:
        values = np.where(pd.isna(values), np.nan, values)
    values = values.astype(np.float64)
    rows = np.flatnonzero(values)
    return rows, values[rows]
