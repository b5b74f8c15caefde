"""95% intervals that cover the sample of speech, the folds and the learner's randomness.

Words of one turn or dialogue are not independent, so the sample is taken to consist of *clusters*:
whole dialogues, or runs of turns where dialogues are few. A score is worked out again without each
cluster in turn, and without each fold (the jackknife). Every fold has a model and a random seed of
its own, so the spread between folds holds the learner's randomness. The two variances are added.
That counts the sample about twice, much as Nadeau & Bengio (2003) correct for folds that share most
of their training data.

*Replicates* are a score on everything, then without each cluster, then without each fold. The
difference of two scores' replicates gives a paired interval.
"""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.scoring.metrics import Floats, LabelCounts

ENOUGH_DIALOGUES = 20
_CLUSTERS_WANTED = 40


class Estimate(NamedTuple):
    """A value with its 95% interval, which is NaN where there is too little data for one."""

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 or -1 if the interval lies to that side of zero, else 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0


def number_clusters(turn_numbers: Sequence[NDArray[np.intp]]) -> NDArray[np.intp]:
    """The cluster of every item, given for each dialogue the turn that each of its items is in."""
    n_turns = [int(turns.max(initial=0)) + 1 for turns in turn_numbers]
    size = max(sum(n_turns) // _CLUSTERS_WANTED, 1)
    if len(n_turns) >= ENOUGH_DIALOGUES:
        size = max(n_turns)
    starts = np.cumsum([0, *(-(-count // size) for count in n_turns[:-1])])
    return np.concatenate(
        [turns // size + start for turns, start in zip(turn_numbers, starts, strict=True)]
    )


def cluster_without_turns(dialogue_of: NDArray[np.intp]) -> NDArray[np.intp]:
    """The cluster of items that come in dialogue order, where each counts as a turn."""
    _, sizes = np.unique(dialogue_of, return_counts=True)
    return number_clusters(list(map(np.arange, sizes)))


class Jackknife:
    """For items that each lie in a cluster and, if they were cross-validated, in a fold.

    >>> jackknife = Jackknife(np.arange(4))
    >>> counts = jackknife.count_labels(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 0]))
    >>> list(jackknife.estimate(counts.accuracy, (0, 1)))
    [0.75, 0, 1]
    """

    def __init__(self, cluster_of: NDArray[Any], n_folds: int = 1) -> None:
        clusters, self.cluster_of = np.unique(cluster_of, return_inverse=True)
        self.n_clusters, self.n_folds = len(clusters), n_folds

    def of(self, items: NDArray[Any]) -> "Jackknife":
        """For some of the items. Its replicates pair with this one's."""
        part = copy(self)
        part.cluster_of = self.cluster_of[items]
        return part

    def totals(
        self, codes: NDArray[Any], n_codes: int, weights: Any = None, fold_of: Any = 0
    ) -> Floats:
        """Replicates of the summed weight of each code, shaped (n_replicates, n_codes)."""
        by_cluster, by_fold = (
            np.bincount(part_of * n_codes + codes.astype(np.intp), weights, size * n_codes).reshape(
                size, n_codes
            )
            for part_of, size in ((self.cluster_of, self.n_clusters), (fold_of, self.n_folds))
        )
        left_out = np.concatenate([np.zeros((1, n_codes)), by_cluster, by_fold])
        return by_cluster.sum(axis=0) - left_out

    def total(self, weights: Any = 1.0) -> Floats:
        """Replicates of the summed weight of all items."""
        codes = np.zeros(len(self.cluster_of), dtype=np.intp)
        return self.totals(codes, 1, np.broadcast_to(weights, len(codes)))[:, 0]

    def count_labels(
        self, reference: NDArray[Any], predicted: NDArray[Any], weights: Any = 1.0, fold_of: Any = 0
    ) -> LabelCounts:
        """Replicates of the counts behind accuracy, kappa and macro-F1. Labels are numbers."""
        n_labels = int(max(reference.max(initial=0), predicted.max(initial=0))) + 1
        weights = np.broadcast_to(weights, len(reference))
        return LabelCounts(
            self.totals(reference, n_labels, weights * (reference == predicted), fold_of),
            self.totals(reference, n_labels, weights, fold_of),
            self.totals(predicted, n_labels, weights, fold_of),
        )

    def estimate(self, replicates: Floats, bounds: tuple[float, float] = (-1, 1)) -> Estimate:
        """Student's interval, with Satterthwaite's degrees of freedom, kept within the bounds."""
        from scipy.special import stdtrit

        value = float(replicates[0])
        parts = (part[np.isfinite(part)] for part in np.split(replicates[1:], [self.n_clusters]))
        spreads = [(len(part) - 1, (len(part) - 1) * part.var()) for part in parts if len(part) > 1]
        if not spreads or math.isnan(value):
            return Estimate(value, math.nan, math.nan)
        variance = sum(part for _, part in spreads)
        if variance < 1e-20:
            return Estimate(value, value, value)
        freedom = variance**2 / sum(part**2 / degrees for degrees, part in spreads)
        margin = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
        return Estimate(value, max(value - margin, bounds[0]), min(value + margin, bounds[1]))


def estimate_quantiles(
    values: Floats, cluster_of: NDArray[np.intp], levels: Sequence[float]
) -> list[Estimate]:
    """Quantiles with Woodruff's intervals, since a jackknife of a quantile does not settle.

    The share of values below the quantile gets an interval from its spread between clusters, and
    the values at those shares are the ends. An end that would lie beyond the data is NaN.

    >>> estimate_quantiles(np.arange(101.0), np.zeros(101, int), [0.5])[0].value
    50.0
    """
    from scipy.special import stdtrit

    size, ordered, sizes = len(values), np.sort(values), np.bincount(cluster_of)
    n_clusters = np.count_nonzero(sizes)
    quantiles = np.quantile(ordered, levels).tolist() if size else [math.nan] * len(levels)
    if n_clusters < 2:
        return [Estimate(quantile, math.nan, math.nan) for quantile in quantiles]
    estimates = []
    for level, quantile in zip(levels, quantiles, strict=True):
        is_below = values <= quantile
        residuals = np.bincount(cluster_of, is_below) - sizes * is_below.mean()
        variance = n_clusters / (n_clusters - 1) * (residuals**2).sum() / size**2
        variance = max(variance, level * (1 - level) / size)  # no less than for independent values
        margin = float(stdtrit(n_clusters - 1, 0.975)) * math.sqrt(variance)
        ranks = math.floor((level - margin) * (size - 1)), math.ceil((level + margin) * (size - 1))
        ends = (float(ordered[rank]) if 0 <= rank < size else math.nan for rank in ranks)
        estimates.append(Estimate(quantile, *ends))
    return estimates


def least_share(hits: int, total: int) -> float:
    """The lower end of Wilson's 95% interval for a share.

    >>> round(least_share(1, 1), 2), round(least_share(200, 201), 2)
    (0.21, 0.97)
    """
    z = 1.96
    spread = z * math.sqrt(hits * (total - hits) / max(total, 1) + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (total + z**2)
