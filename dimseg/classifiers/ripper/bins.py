"""The training table as RIPPER searches it.

Each distinct value is a bin, so thresholds are true values, and a *test* is a range of one column's
bins. A set of rows is the bits of a Python integer: ``&``, ``|`` and ``bit_count`` do the rest.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.ripper.counting import BinIndex
from dimseg.classifiers.ripper.rules import Condition
from dimseg.classifiers.table import Table

Test = tuple[int, int]
RowSet = int


class Bins:
    def __init__(self, table: Table) -> None:
        self.table, self.n_rows = table, len(table)
        self._values: dict[int, NDArray[Any]] = {}
        self._rows_of_test: dict[Test, RowSet] = {}
        n_columns, first_sparse, sparse = len(table.names), table.first_sparse, table.sparse

        # A flag's bins are absent, present and missing. Other columns are ranked one by one.
        sizes, zero = np.full(n_columns, 3), np.zeros(n_columns, dtype=np.int64)
        dense = np.empty((len(table), first_sparse), dtype=np.int64)
        for column in range(first_sparse):
            dense[:, column] = self._rank(column, table.column(column))
        zero[:first_sparse] = -1
        entry_columns = first_sparse + sparse.indices
        entry_ranks = 1 + np.isnan(sparse.data).astype(np.int64)
        if not table.is_flag.all():
            order = np.argsort(entry_columns, kind="stable")
            for index in np.flatnonzero(~table.is_flag).tolist():
                entries = order[slice(*table.sparse_by_column.indptr[index : index + 2])]
                ranks = self._rank(first_sparse + index, np.append(sparse.data[entries], 0.0))
                entry_ranks[entries], zero[first_sparse + index] = ranks[:-1], ranks[-1]
        for column, values in self._values.items():
            sizes[column] = len(values) + 1
        first_bin = np.concatenate([[0], np.cumsum(sizes)])

        row_starts = sparse.indptr + first_sparse * np.arange(len(table) + 1)
        is_dense = np.zeros(row_starts[-1], dtype=bool)
        is_dense[(row_starts[:-1, None] + np.arange(first_sparse)).ravel()] = True
        row_bins = np.empty(row_starts[-1], dtype=np.uint32)
        row_bins[is_dense] = (dense + first_bin[:first_sparse]).ravel()
        row_bins[~is_dense] = first_bin[entry_columns] + entry_ranks

        ordered = np.ones(n_columns, dtype=bool)
        ordered[table.first_category : first_sparse] = False
        ordered[first_sparse:] = ~table.is_flag
        self.n_possible_tests = int(((sizes - 1) * np.where(ordered, 2, 1)).sum())
        n_blocks = int(first_bin[-1]) // 8 + 1
        self.layout = BinIndex(
            row_starts=row_starts.astype(np.int64),
            row_bins=row_bins,
            column_of_bin=np.repeat(np.arange(n_columns, dtype=np.int32), sizes),
            first_bin=first_bin,
            missing_bin=first_bin[1:] - 1,
            zero_bin=np.where(zero < 0, -1, first_bin[:-1] + zero),
            ordered=ordered,
            log2=np.log2(np.arange(1, len(table) + 2)),
            counts=np.zeros(8 * n_blocks, dtype=np.int64),
            dirty=np.zeros(n_blocks, dtype=np.uint8),
            touched=np.empty(8 * n_blocks + 1, dtype=np.int64),
        )

    def _rank(self, column: int, values: NDArray[Any]) -> NDArray[np.intp]:
        known = values >= 0 if values.dtype.kind == "i" else ~np.isnan(values)
        self._values[column], known_ranks = np.unique(values[known], return_inverse=True)
        ranks = np.full(len(values), len(self._values[column]))
        ranks[known] = known_ranks
        return ranks

    def condition(self, test: Test) -> Condition:
        table, column = self.table, int(self.layout.column_of_bin[test[0]])
        low, high = (end - int(self.layout.first_bin[column]) for end in test)
        name, values = table.names[column], self._values.get(column)
        if values is None:
            return Condition(name, "present" if low else "absent", None, column)
        if not self.layout.ordered[column]:
            level = table.levels[column - table.first_category][values[low]]
            return Condition(name, "=", level, column)
        operator: Literal["<=", ">="] = ">=" if low else "<="
        return Condition(name, operator, float(values[low or high]), column)

    def passing(self, test: Test) -> RowSet:
        if test not in self._rows_of_test:
            self._rows_of_test[test] = self.row_set(self.condition(test).holds(self.table))
        return self._rows_of_test[test]

    def row_set(self, mask: NDArray[np.bool_]) -> RowSet:
        return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")

    def indices(self, rows: RowSet) -> NDArray[np.intp]:
        packed = np.frombuffer(rows.to_bytes((self.n_rows + 7) // 8, "little"), dtype=np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0]
