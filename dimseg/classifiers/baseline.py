"""Baselines that look at one feature, or at none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from dimseg.classifiers.base import SampleWeight, TableClassifier, level_counts, require
from dimseg.classifiers.table import Table


class CommonestLabel(TableClassifier):
    """The commonest label given one categorical column, or overall.

    With the previous tag as that column, this is the usual baseline for dialogue acts.

    Parameters
    ----------
    given : str, optional
        The column's name. A missing or unseen value gets the commonest label overall.
    categorical_features : sequence of int or str, optional
        Numeric columns to read as categories.

    Examples
    --------
    >>> X, y = [["ask"], ["tell"], ["tell"]], ["tell", "okay", "okay"]
    >>> CommonestLabel(given="x0").fit(X, y).predict([["ask"], ["greet"]]).tolist()
    ['tell', 'okay']
    """

    def __init__(
        self, *, given: str | None = None, categorical_features: Sequence[int | str] | None = None
    ) -> None:
        self.given = given
        self.categorical_features = categorical_features

    def _fit(self, table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight) -> None:
        sizes = np.bincount(labels, sample_weight)
        names = table.names[table.first_category : table.first_sparse].tolist()
        require(self.given in [None, *names], "given", self.given, "a categorical column's name")
        self.column_ = None if self.given is None else names.index(self.given)
        codes = self._codes(table)
        n_levels = 0 if self.column_ is None else len(table.levels[self.column_])
        counts = level_counts(codes, labels, n_levels, len(sizes), sample_weight)
        is_commonest = counts == counts.max(axis=1, keepdims=True)
        self.label_by_level_ = np.where(is_commonest, sizes, 0).argmax(axis=1)

    def _codes(self, table: Table) -> NDArray[np.int32]:
        if self.column_ is None:
            return np.full(len(table), -1, dtype=np.int32)
        return table.categories[:, self.column_]

    def _predict(self, table: Table) -> NDArray[np.intp]:
        return self.label_by_level_[self._codes(table)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
