import numpy as np
import pytest
from scipy import stats

from dimseg.scoring.intervals import Jackknife, number_clusters


def test_on_single_items_the_interval_of_a_mean_is_students():
    right = np.random.default_rng(0).integers(2, size=50)
    jackknife = Jackknife(np.arange(50))
    estimate = jackknife.estimate(jackknife.count_labels(np.ones(50, int), right).accuracy)
    assert estimate[1:] == pytest.approx(stats.ttest_1samp(right, 0).confidence_interval())


def test_the_interval_covers_the_truth_when_each_folds_model_has_its_own_luck():
    random, clusters = np.random.default_rng(0), np.repeat(np.arange(40), 50)
    folds, covered = np.tile(np.arange(10), 200), {1: 0, 10: 0}
    for _ in range(200):
        right = (random.random(2000) < random.normal(0.7, 0.1, 10)[folds]).astype(int)
        for n_folds in covered:
            jackknife = Jackknife(clusters, n_folds)
            counts = jackknife.count_labels(np.ones(2000, int), right, fold_of=folds % n_folds)
            _, low, high = jackknife.estimate(counts.accuracy)
            covered[n_folds] += low < 0.7 < high
    assert covered[10] > 0.92 * 200 and covered[1] < 0.7 * 200


def test_few_dialogues_are_divided_into_runs_of_turns():
    assert len(set(number_clusters([np.arange(200)] * 2))) == 40
    assert len(set(number_clusters([np.arange(200)] * 25))) == 25
