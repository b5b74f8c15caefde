"""Naive Bayes over mixed features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from dimseg.classifiers.base import (
    SampleWeight,
    TableClassifier,
    class_counts,
    level_counts,
    per_entry,
    require,
)
from dimseg.classifiers.table import Table

Floats = NDArray[np.float64]


class NaiveBayes(TableClassifier):
    """Gaussians for numbers; smoothed counts for categories, present/absent columns and priors.

    A missing value, or a category not seen in training, is skipped. An instance with a
    ``sample_weight`` of 2 counts as two.

    Parameters
    ----------
    alpha : float, default=1.0
        Added to every count. 1 is Laplace's rule.
    variance_floor : float, default=0.01
        The least variance of a number within a class, as a share of its variance over all classes.
        Without it, a class seen once would claim or refuse instances with infinite confidence.
    categorical_features : sequence of int or str, optional
        Numeric columns to read as categories. Text and pandas categoricals always are.

    Examples
    --------
    >>> X = [["yeah", 0.2], ["yeah", 0.3], ["so", 1.9], ["so", 2.4]]
    >>> NaiveBayes().fit(X, ["feedback", "feedback", "task", "task"]).predict([["yeah", None]])
    array(['feedback'], dtype='<U8')
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        variance_floor: float = 0.01,
        categorical_features: Sequence[int | str] | None = None,
    ) -> None:
        self.alpha = alpha
        self.variance_floor = variance_floor
        self.categorical_features = categorical_features

    def predict_proba(self, X: Any) -> Floats:
        """Posterior probabilities, shaped (n_samples, n_classes)."""
        return softmax(self._joint_log_likelihood(self._table(X)), axis=1)

    def _fit(self, table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight) -> None:
        require(self.alpha > 0, "alpha", self.alpha, "positive")
        require(self.variance_floor > 0, "variance_floor", self.variance_floor, "positive")
        sizes = np.bincount(labels, sample_weight)
        self.class_log_prior_ = np.log((sizes + self.alpha) / (sizes + self.alpha).sum())
        self._fit_numbers(table.numbers, labels, sample_weight)
        self.category_log_prob_ = [
            self._log_prob(level_counts(codes, labels, len(levels), len(sizes), sample_weight))
            for codes, levels in zip(table.categories.T, table.levels, strict=True)
        ]
        self._fit_sparse(table, per_entry(table, labels), per_entry(table, sample_weight), sizes)

    def _fit_numbers(self, numbers: Floats, labels: NDArray[Any], weights: SampleWeight) -> None:
        known = ~np.isnan(numbers)
        # Centred first: squares of times far from zero would lose their small differences.
        self.centre_ = np.nansum(numbers, axis=0) / np.maximum(known.sum(axis=0), 1)
        centred = np.where(known, numbers - self.centre_, 0.0)
        shares = np.ones(len(labels)) if weights is None else weights
        members = csr_array((shares, labels, np.arange(len(labels) + 1))).T
        count, total, squares = ((members @ part).T for part in (known, centred, centred**2))
        self.number_terms_ = self._gaussian_terms(count, total, squares)

    def _log_prob(self, counts: Floats) -> Floats:
        """Of each level in each class. A level never seen keeps its zeros, and so is skipped."""
        seen = counts.any(axis=1)
        smoothed = counts[seen] + self.alpha
        counts[seen] = np.log(smoothed / smoothed.sum(axis=0))
        return counts

    def _fit_sparse(
        self, table: Table, labels: NDArray[Any], weights: SampleWeight, sizes: NDArray[Any]
    ) -> None:
        """Write every column's log likelihood as ``a + b·x + c·x²``, which keeps zeros free.

        The labels and weights are those of the sparse entries.
        """
        sparse, flag = table.sparse, table.is_flag
        missing, values = np.isnan(sparse.data), np.nan_to_num(sparse.data)

        def sum_by_class(addends: NDArray[Any]) -> Floats:
            weighted = addends if weights is None else addends * weights
            return class_counts(sparse.indices, labels, len(flag), len(sizes), weighted)

        total = sum_by_class(values)
        count = np.broadcast_to(sizes, total.shape)
        count = count - sum_by_class(missing) if missing.any() else count
        terms = np.zeros((3, *total.shape))
        present = (np.clip(total, 0, count) + self.alpha) / (count + 2 * self.alpha)
        terms[0] = np.log(1 - present)
        terms[1] = np.log(present) - terms[0]
        if not flag.all():
            squares = sum_by_class(values**2)
            terms[:, ~flag] = self._gaussian_terms(count[~flag], total[~flag], squares[~flag])
        self.is_flag_, self.sparse_terms_ = flag, terms

    def _gaussian_terms(self, count: Floats, total: Floats, squares: Floats) -> Floats:
        """The (3, n_columns, n_classes) coefficients a, b, c of each class's log density."""
        pooled = [part.sum(axis=1, keepdims=True) for part in (count, total, squares)]
        overall_mean, overall_variance = _moments(*pooled)
        mean, variance = _moments(count, total, squares)
        mean = np.where(count > 0, mean, overall_mean)
        variance = np.where(count > 0, variance, overall_variance)
        varies = overall_variance > 1e-12 * pooled[2] / np.where(pooled[0] > 0, pooled[0], 1)
        variance = np.where(varies, np.maximum(variance, self.variance_floor * overall_variance), 1)
        constant = -0.5 * (np.log(2 * np.pi * variance) + mean**2 / variance)
        return np.stack([constant, mean / variance, -0.5 / variance]) * varies

    def _joint_log_likelihood(self, table: Table) -> Floats:
        known = ~np.isnan(table.numbers)
        centred = np.where(known, table.numbers - self.centre_, 0.0)
        a, b, c = self.number_terms_
        joint = self.class_log_prior_ + known @ a + centred @ b + centred**2 @ c
        for codes, log_prob in zip(table.categories.T, self.category_log_prob_, strict=True):
            joint += log_prob[codes]

        sparse = table.sparse

        def with_entries(data: NDArray[Any]) -> csr_array:
            return csr_array((data, sparse.indices, sparse.indptr), shape=sparse.shape)

        missing = np.isnan(sparse.data)
        values = np.where(missing, 0.0, np.where(self.is_flag_[sparse.indices], 1.0, sparse.data))
        a, b, c = self.sparse_terms_
        joint += a.sum(axis=0) + with_entries(values) @ b
        if missing.any():
            joint -= with_entries(missing.astype(float)) @ a
        if not self.is_flag_.all():
            joint += with_entries(values**2) @ c
        return joint

    def _predict(self, table: Table) -> NDArray[np.intp]:
        return self._joint_log_likelihood(table).argmax(axis=1)


def _moments(count: Floats, total: Floats, squares: Floats) -> tuple[Floats, Floats]:
    count = np.where(count > 0, count, 1)
    mean = total / count
    return mean, np.maximum(squares / count - mean**2, 0.0)
