"""The scikit-learn side of every learner here, so that each can be written for a Table alone."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dimseg.classifiers.encoding import Encoding, check_features
from dimseg.classifiers.table import UNSEEN, Table

SampleWeight = NDArray[np.float64] | None


class TableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Subclasses see a :class:`Table`, and labels as indices into ``classes_``."""

    categorical_features: Sequence[int | str] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from X of shape (n_samples, n_features) and y of shape (n_samples,).

        ``sample_weight`` has one weight per sample. A sample of weight 0 is left out.
        """
        self.encoding_: Encoding | None = None
        if isinstance(X, Table):
            table, self.n_features_in_ = X, len(X.names)
        else:
            X = check_features(X)
            validate_data(self, X, y, skip_check_array=True)
            chosen = () if self.categorical_features is None else self.categorical_features
            self.encoding_, table = Encoding.learn(X, chosen)
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(table.numbers, y)
        is_text = y.dtype == object and isinstance(y[0], str)
        if not is_text and y.dtype.kind not in "iubU":
            check_classification_targets(y)
        weights, self.kept_rows_ = _check_weights(sample_weight, len(y)), None
        if weights is not None and not weights.all():
            self.kept_rows_ = kept = np.flatnonzero(weights)
            table, y, weights = table[kept], y[kept], weights[kept]
        codes, distinct = pd.factorize(y, use_na_sentinel=False)  # sorting every label is slower
        distinct = distinct.astype(str if is_text else y.dtype)
        self.classes_, ranks = np.unique(distinct, return_inverse=True)
        self._fit(table, ranks[codes], weights)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row of X."""
        labels = self._predict(self._table(X))
        return self.classes_[labels]

    def _table(self, X: Any) -> Table:
        check_is_fitted(self)
        if isinstance(X, Table) != (self.encoding_ is None):
            raise ValueError("Use a Table either for both fitting and predicting, or for neither.")
        if self.encoding_ is None:
            if len(X.names) != self.n_features_in_:
                raise ValueError(f"X has {len(X.names)} features, not {self.n_features_in_}.")
            return X
        X = check_features(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return self.encoding_.apply(X)

    @abstractmethod
    def _fit(self, table: Table, labels: NDArray[np.intp], sample_weight: SampleWeight) -> None: ...

    @abstractmethod
    def _predict(self, table: Table) -> NDArray[np.intp]: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _check_weights(sample_weight: Any, n_samples: int) -> SampleWeight:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    require(
        weights.shape == (n_samples,), "sample_weight's shape", weights.shape, str((n_samples,))
    )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Sample weights must be finite, not negative, and not all zero.")
    return weights


def require(condition: bool, name: str, value: object, expected: str) -> None:
    if not condition:
        raise ValueError(f"{name} must be {expected}; got {value!r}.")


def per_entry(table: Table, by_row: Any) -> Any:
    """A row's label or weight for each of its sparse entries. No weights stay None."""
    return None if by_row is None else np.repeat(by_row, np.diff(table.sparse.indptr))


def class_counts(
    values: NDArray[Any], labels: NDArray[Any], n_values: int, n_classes: int, weights: Any = None
) -> NDArray[np.float64]:
    """The (n_values, n_classes) table of how often each value goes with each label."""
    cells = values.astype(np.intp) * n_classes + labels
    counts = np.bincount(cells, weights, minlength=n_values * n_classes)
    return counts.reshape(n_values, n_classes).astype(np.float64, copy=False)


def level_counts(
    codes: NDArray[Any], labels: NDArray[Any], n_levels: int, n_classes: int, weights: SampleWeight
) -> NDArray[np.float64]:
    """A categorical column's class counts, and two rows of zeros that the negative codes index."""
    counts = class_counts(codes - UNSEEN, labels, n_levels - UNSEEN, n_classes, weights)
    counts[:-UNSEEN] = 0
    return np.roll(counts, UNSEEN, axis=0)
