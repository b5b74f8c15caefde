from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.base import SampleWeight, TableClassifier, require
from dimseg.classifiers.ib1.weights import information
from dimseg.classifiers.table import Table


class IB1(TableClassifier):
    """Nearest neighbours as TiMBL finds them.

    The distance is a weighted sum over features: 0 or 1 for categories, the difference over the
    training range for numbers. Missing is a value of its own, at distance 1 from all others.
    The search is exact. An instance with a ``sample_weight`` of 2 counts as two.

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
        """Each row's nearest training instances.

        Returns
        -------
        distances, indices : arrays of shape (n_samples, n_neighbors)
            The nearest first, and of equally near ones the earlier.
        """
        require(n_neighbors >= 1, "n_neighbors", n_neighbors, "at least 1")
        table = self._table(X)
        distances, indices = self.memory_.neighbours(table, n_neighbors)
        return distances, indices if self.kept_rows_ is None else self.kept_rows_[indices]

    def _fit(self, table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight) -> None:
        # Imported here so that only those who fit pay for starting numba.
        from dimseg.classifiers.ib1.memory import Memory

        require(isinstance(self.k, Integral) and self.k >= 1, "k", self.k, "a positive integer")
        gain, ratio = information(table, labels, sample_weight)
        weights = {"gain_ratio": ratio, "information_gain": gain, None: np.ones(len(gain))}
        require(self.weighting in weights, "weighting", self.weighting, f"one of {list(weights)}")
        self.names_, self.column_weights_ = table.names, weights[self.weighting]
        self.class_sizes_ = np.bincount(labels, sample_weight)
        self.memory_ = Memory(table, self.column_weights_, labels, sample_weight)

    def _votes(self, table: Table) -> NDArray[np.float64]:
        votes = self.memory_.votes(table, int(self.k))
        tied = np.flatnonzero(_leaders(votes).sum(axis=1) > 1)
        if len(tied):
            wider = self.memory_.votes(table[tied], int(self.k) + 1)
            is_decided = _leaders(wider).sum(axis=1) == 1
            votes[tied[is_decided]] = wider[is_decided]
            winners = np.where(_leaders(votes[tied]), self.class_sizes_, 0).argmax(axis=1)
            votes[tied, winners] *= 1 + 1e-9
        return votes

    def _predict(self, table: Table) -> NDArray[np.intp]:
        return self._votes(table).argmax(axis=1)


def _leaders(votes: NDArray[Any]) -> NDArray[np.bool_]:
    return votes == votes.max(axis=1, keepdims=True)
