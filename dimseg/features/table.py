"""Features of many dialogues, stacked for the learners."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dimseg.classifiers.table import MISSING, UNSEEN, Table
from dimseg.features.columns import Bag, Columns, presence


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A learner's table, and the feature group of each of its columns."""

    table: Table
    column_groups: NDArray[np.object_]

    @classmethod
    def of(cls, groups: Mapping[str, Columns], n_rows: int) -> Self:
        """Columns that are missing throughout are left out."""
        numbers, codes, levels, bags = [], [], [], [csr_array((n_rows, 0))]
        named: tuple[list[tuple[str, str]], ...] = ([], [], [])
        for group, columns in groups.items():
            for name, values in columns.items():
                if isinstance(values, Bag):
                    matrix, names = presence(name, values, n_rows)
                    bags.append(matrix)
                    named[2].extend((each, group) for each in names)
                elif pd.isna(values).all():
                    continue
                elif values.dtype == object:
                    column, distinct = pd.factorize(values, sort=True)
                    codes.append(column)
                    levels.append(tuple(distinct))
                    named[1].append((name, group))
                else:
                    numbers.append(values)
                    named[0].append((name, group))
        labels = np.array([pair for block in named for pair in block], dtype=object).reshape(-1, 2)
        table = Table(
            np.array(numbers, dtype=np.float64).reshape(-1, n_rows).T.copy(),
            np.array(codes, dtype=np.int32).reshape(-1, n_rows).T.copy(),
            hstack(bags, format="csr"),
            labels[:, 0],
            tuple(levels),
        )
        return cls(table, labels[:, 1])

    @property
    def groups(self) -> set[str]:
        return set(self.column_groups)

    def restricted(self, groups: Collection[str]) -> Table:
        if self.groups <= set(groups):
            return self.table
        return self.table.select(np.array([group in groups for group in self.column_groups], bool))


@dataclass(frozen=True)
class Schema:
    """A training table's columns, by which new instances are put in the same form."""

    numbers: Sequence[str]
    categories: Mapping[str, Sequence[str]]
    sparse: Sequence[str]

    @classmethod
    def of(cls, table: Table) -> Self:
        numbers, categories, sparse = (
            part.tolist()
            for part in np.split(table.names, [table.first_category, table.first_sparse])
        )
        return cls(numbers, dict(zip(categories, table.levels, strict=True)), sparse)

    def table(self, columns: Columns, n_rows: int) -> Table:
        numbers = np.array([columns[name] for name in self.numbers], dtype=np.float64).reshape(
            len(self.numbers), n_rows
        )
        codes = np.empty((n_rows, len(self.categories)), dtype=np.int32)
        for at, (name, lookup) in enumerate(self._codes.items()):
            codes[:, at] = [lookup.get(value, UNSEEN) for value in columns[name]]
        cells = {
            (row, self._sparse_columns[key])
            for name, bag in columns.items()
            if isinstance(bag, Bag)
            for row, item in zip(bag.owner.tolist(), bag.items, strict=True)
            if (key := f"{name}={item}") in self._sparse_columns
        }
        rows, found = np.array(sorted(cells), dtype=np.int32).reshape(-1, 2).T
        return self.assembled(
            numbers.T.copy(),
            codes,
            csr_array((np.ones(len(rows)), (rows, found)), shape=(n_rows, len(self.sparse))),
        )

    def assembled(
        self, numbers: NDArray[np.float64], categories: NDArray[np.int32], sparse: csr_array
    ) -> Table:
        """Compiled code trusts a table's shape, so one from a file is checked here."""
        sparse.check_format()
        sizes = np.array([len(levels) for levels in self.categories.values()], dtype=int)
        shapes = [(sparse.shape[0], len(self.numbers)), (sparse.shape[0], len(sizes))]
        if [numbers.shape, categories.shape] != shapes or (
            (categories >= sizes) | (categories < UNSEEN)
        ).any():
            raise ValueError("its features and their names differ")
        names = np.array([*self.numbers, *self.categories, *self.sparse], dtype=object)
        return Table(
            numbers, categories, sparse, names, tuple(map(tuple, self.categories.values()))
        )

    @cached_property
    def _codes(self) -> dict[str, dict[Any, int]]:
        return {
            name: {None: MISSING} | {level: code for code, level in enumerate(levels)}
            for name, levels in self.categories.items()
        }

    @cached_property
    def _sparse_columns(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.sparse)}
