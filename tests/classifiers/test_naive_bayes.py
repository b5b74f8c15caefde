import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB, GaussianNB

from dimseg.classifiers import NaiveBayes


def test_laplace_smoothing_by_a_worked_example():
    model = NaiveBayes().fit([["a"], ["a"], ["b"], ["b"]], ["x", "x", "x", "y"])
    # x: prior 4/6 and P(a) 3/5. y: prior 2/6 and P(a) 1/3. So 2/5 against 1/9.
    assert model.predict_proba([["a"]])[0] == pytest.approx([18 / 23, 5 / 23])
    assert model.predict_proba([["unseen"], [None]]) == pytest.approx(
        np.array([[4 / 6, 2 / 6]] * 2)
    )


def test_words_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    X, y = (random.random((90, 20)) < 0.2).astype(float), np.arange(90) % 3
    assert np.allclose(
        NaiveBayes().fit(X, y).predict_proba(X), BernoulliNB().fit(X, y).predict_proba(X)
    )


@pytest.mark.parametrize(("origin", "density"), [(0, 1), (1e6, 1), (0, 0.08)])
def test_numbers_agree_with_scikit_learn(origin, density):
    random, y = np.random.default_rng(0), np.arange(900) % 3
    X = origin + (random.normal(size=(900, 3)) + y[:, None]) * (random.random((900, 3)) < density)
    assert np.allclose(
        NaiveBayes().fit(X, y).predict_proba(X), GaussianNB().fit(X, y).predict_proba(X), atol=1e-5
    )


def test_a_missing_number_is_skipped():
    X, y = np.array([[1, 5.0], [2, 6], [8, 5.5], [9, 7]]), [0, 0, 1, 1]
    assert np.allclose(
        NaiveBayes().fit(X, y).predict_proba([[4, np.nan]]),
        NaiveBayes().fit(X[:, :1], y).predict_proba([[4]]),
    )


def test_a_class_seen_once_still_claims_its_neighbourhood():
    assert NaiveBayes().fit([[1.0], [2.0], [3.0], [20.0]], [0, 0, 0, 1]).predict([[19.0]]) == [1]
