"""Which instances train each model, and which it is tested on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Folds = NDArray[np.intp]
"""The fold that holds out each instance."""

TRAINING_ONLY = -1


class Split(NamedTuple):
    """One fold, as two masks over the instances. A user's splitter may leave some in neither."""

    training: NDArray[np.bool_]
    held_out: NDArray[np.bool_]

    def of(self, instances: NDArray[np.intp]) -> "Split":
        """The split of items that each belong to one of the instances."""
        return Split(self.training[instances], self.held_out[instances])


class Trials(NamedTuple):
    """Each time that an instance is held out: the instance and the fold, in order of instance."""

    instances: NDArray[np.intp]
    folds: NDArray[np.intp]


def make_splits(folds: Folds) -> list[Split]:
    return [Split(folds != fold, folds == fold) for fold in np.setdiff1d(folds, TRAINING_ONLY)]


def list_trials(splits: Sequence[Split]) -> Trials:
    return Trials(*np.nonzero(np.column_stack([split.held_out for split in splits])))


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
