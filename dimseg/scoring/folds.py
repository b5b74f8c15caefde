"""Which fold holds out each instance. A fold of -1 is never held out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Folds = NDArray[np.intp]
TRAINING_ONLY = -1


def stratified_folds(labels: NDArray[Any], groups: NDArray[Any], n_folds: int, seed: int) -> Folds:
    """Deal each class out evenly, keeping a group's instances together.

    A class with fewer members than folds stays in.

    >>> np.bincount(stratified_folds(np.array(list("aaaabb")), np.arange(6), 2, seed=0)[:4])
    array([2, 2])
    """
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(first))
    by_class = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    fold_of_group = np.empty(len(first), dtype=np.intp)
    fold_of_group[by_class] = np.arange(len(first)) % n_folds
    return fold_of_group[group_of]


def balanced_folds(sizes: NDArray[Any], n_folds: int, seed: int) -> Folds:
    """A fold for each whole dialogue or speaker, so that the folds are about equally large."""
    totals, folds = np.zeros(min(n_folds, len(sizes))), np.empty(len(sizes), dtype=np.intp)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        folds[group] = totals.argmin()
        totals[folds[group]] += sizes[group] + 1
    return folds
