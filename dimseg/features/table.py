"""Features of many dialogues, stacked for the learners."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dimseg.classifiers.table import Table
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
