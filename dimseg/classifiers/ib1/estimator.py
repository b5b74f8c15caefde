from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimseg.classifiers.base import TableClassifier, require
from dimseg.classifiers.ib1.weights import information
from dimseg.classifiers.table import Table

_QUERIES_AT_ONCE = 512  # compiled code cannot be interrupted, so it returns often


class IB1(TableClassifier):
    """Nearest neighbours as TiMBL finds them.

    The distance is a weighted sum over features: 0 or 1 for categories, the difference over the
    training range for numbers. Missing is a value of its own, at distance 1 from all others.

    Parameters
    ----------
    k : int, default=1
        How many distinct *distances* count. Every instance at one of them votes. A tie is retried
        with k + 1, and if that ties too, the commonest of the classes first tied wins.
    weighting : {"gain_ratio", "information_gain", None}, default="gain_ratio"
        Feature weights, with numbers in 20 bins. None gives the plain IB1 of Aha et al.
    categorical_features : sequence of int or str, optional
        Numeric columns to read as categories. Text and pandas categoricals always are.

    Attributes
    ----------
    weights_ : dict
        The weight of each feature, by name.

    References
    ----------
    Aha, Kibler & Albert (1991), Instance-based learning algorithms.
    Daelemans & van den Bosch (2005), Memory-based language processing.

    Examples
    --------
    >>> X = [["yeah", 0.2], ["yeah", 0.3], ["so", 1.9], ["so", 2.4]]
    >>> IB1().fit(X, ["feedback", "feedback", "task", "task"]).predict([["right", 0.4]])
    array(['feedback'], dtype='<U8')
    """

    def __init__(
        self,
        *,
        k: int = 1,
        weighting: Literal["gain_ratio", "information_gain"] | None = "gain_ratio",
        categorical_features: Sequence[int | str] | None = None,
    ) -> None:
        self.k = k
        self.weighting = weighting
        self.categorical_features = categorical_features

    @property
    def weights_(self) -> dict[str, float]:
        return dict(zip(self.names_.tolist(), self.column_weights_.tolist(), strict=True))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shares of the vote. The winner of a broken tie is ahead by a negligible amount."""
        votes = self._votes(self._table(X))
        return votes / votes.sum(axis=1, keepdims=True)

    def kneighbors(
        self, X: Any, n_neighbors: int = 1
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The distances and indices of each row's nearest training instances, nearest first."""
        from dimseg.classifiers.ib1.distances import distances_from

        table = self._table(X)
        queries, every = self._instances(table, by_column=False), np.empty(len(self.labels_))
        shape = (len(table), min(n_neighbors, len(every)))
        distances, indices = np.empty(shape), np.empty(shape, dtype=np.intp)
        for query in range(len(table)):
            distances_from(self.stored_, queries, query, self.column_weights_, every)
            indices[query] = np.argsort(every, kind="stable")[:n_neighbors]
            distances[query] = every[indices[query]]
        return distances.clip(0), indices

    def _fit(self, table: Table, labels: NDArray[np.intp]) -> None:
        require(isinstance(self.k, Integral) and self.k >= 1, "k", self.k, "a positive integer")
        gain, ratio = information(table, labels)
        weights = {"gain_ratio": ratio, "information_gain": gain, None: np.ones(len(gain))}
        require(self.weighting in weights, "weighting", self.weighting, f"one of {list(weights)}")
        self.names_, self.column_weights_ = table.names, weights[self.weighting]

        ranges = np.ones(len(gain))
        ranges[: table.first_category] = np.fmax.reduce(table.numbers) - np.fmin.reduce(
            table.numbers
        )
        for column in (table.first_sparse + np.flatnonzero(~table.is_flag)).tolist():
            values = table.column(column)
            ranges[column] = np.fmax.reduce(values) - np.fmin.reduce(values)
        self.scales_ = self.column_weights_ / np.where(ranges > 0, ranges, np.inf)
        self.origin_ = np.nan_to_num(np.fmin.reduce(table.numbers))
        self.labels_ = labels.astype(np.int64)
        self.stored_ = self._instances(table, by_column=True)

    def _instances(self, table: Table, *, by_column: bool) -> Any:
        from dimseg.classifiers.ib1.distances import ScaledRows

        columns = table.first_sparse + table.sparse.indices
        layout = (table.sparse.indices, table.sparse.indptr)
        values = table.sparse.data * self.scales_[columns]
        alone = np.where(np.isnan(values), self.column_weights_[columns], np.abs(values))
        sparse = csr_array((values, *layout), shape=table.sparse.shape)
        sparse = sparse.tocsc() if by_column else sparse
        numbers = (table.numbers - self.origin_) * self.scales_[: table.first_category]
        return ScaledRows(
            np.array(numbers.T, order="C"),
            np.array(table.categories.T, dtype=np.int32, order="C"),
            sparse.indptr.astype(np.int64),
            sparse.indices.astype(np.int64),
            sparse.data,
            csr_array((alone, *layout), shape=sparse.shape) @ np.ones(sparse.shape[1]),
        )

    def _votes(self, table: Table) -> NDArray[np.float64]:
        from dimseg.classifiers.ib1.distances import count_neighbours

        rings = np.zeros((len(table), self.k + 1, len(self.classes_)), dtype=np.int32)
        for start in range(0, len(table), _QUERIES_AT_ONCE):
            rows = slice(start, start + _QUERIES_AT_ONCE)
            queries = self._instances(table[rows], by_column=False)
            count_neighbours(self.stored_, self.labels_, queries, self.column_weights_, rings[rows])
        votes, wider = rings[:, :-1].sum(axis=1), rings.sum(axis=1)
        votes = np.where(_tied(votes) & ~_tied(wider), wider, votes)
        frequency = np.bincount(self.labels_) / len(self.labels_)
        return votes + 1e-6 * frequency * (votes > 0)

    def _predict(self, table: Table) -> NDArray[np.intp]:
        return self._votes(table).argmax(axis=1)


def _tied(votes: NDArray[Any]) -> NDArray[np.bool_]:
    return (votes == votes.max(axis=1, keepdims=True)).sum(axis=1, keepdims=True) > 1
