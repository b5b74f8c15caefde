import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from dimseg.classifiers import (
    IB1,
    CommonestLabel,
    NaiveBayes,
    OneHotClassifier,
    Ripper,
    Table,
    Wittgenstein,
)

OURS = [NaiveBayes, Ripper, IB1]


def checks_that_cannot_apply(estimator):
    reason = "RIPPER draws its pruning set by row, and repeating a row adds evidence"
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    return dict.fromkeys(checks, reason) if isinstance(estimator, Ripper) else {}


@parametrize_with_checks(
    [NaiveBayes(), Ripper(), IB1(), CommonestLabel(), OneHotClassifier()],
    expected_failed_checks=checks_that_cannot_apply,
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def mixed_frame(size=240):
    random = np.random.default_rng(0)
    y = random.choice(["ask", "nod", "tell"], size)
    frame = pd.DataFrame(
        {
            "duration": np.where(y == "nod", 0.3, 2.0) + random.normal(0, 0.05, size),
            "previous": pd.Categorical(random.choice(["a", "b"], size)),
            "speaker": random.choice(["A", "B", None], size),
            "overlap": pd.array(random.choice([True, False, None], size), dtype="boolean"),
            "count": pd.array(random.choice([2, 3, None], size), dtype="Int64"),
            "word=what": pd.arrays.SparseArray((y == "ask").astype(int), fill_value=0),
        }
    )
    frame.loc[::40, "duration"] = np.nan
    return frame, y


@pytest.mark.parametrize(
    "learner",
    [
        *(learner() for learner in OURS),
        Wittgenstein(),
        OneHotClassifier(HistGradientBoostingClassifier(max_iter=10)),
    ],
    ids=type,
)
def test_a_frame_of_mixed_columns_with_missing_values_is_learned(learner):
    assert cross_val_score(learner, *mixed_frame(), cv=3).mean() > 0.9


@pytest.mark.parametrize(
    ("learner", "option", "values"),
    [(NaiveBayes, "alpha", [0.5, 1]), (Ripper, "optimisations", [0, 2]), (IB1, "k", [1, 3])],
)
def test_a_grid_search_over_a_text_pipeline(learner, option, values):
    texts, y = (
        ["what is it", "yeah okay", "it is red", "what now", "yeah", "red is it"] * 8,
        ["ask", "nod", "tell"] * 16,
    )
    grid = {f"{learner.__name__.lower()}__{option}": values}
    search = GridSearchCV(make_pipeline(CountVectorizer(binary=True), learner()), grid, cv=2).fit(
        texts, y
    )
    assert search.predict(["what now", "yeah"]).tolist() == ["ask", "nod"]


@pytest.mark.parametrize("learner", OURS)
def test_dense_and_sparse_input_give_one_model(learner):
    random = np.random.default_rng(1)
    X = random.normal(size=(300, 12)) * (random.random((300, 12)) < [1, 1, *[0.07] * 10])
    X[:, 8:] = X[:, 8:] != 0
    y = (X[:, 0] + 3 * X[:, 3] + X[:, 9] > 0.2).astype(int)
    dense, sparse = (
        learner().fit(form(X[:200]), y[:200]).predict_proba(form(X[200:]))
        for form in (np.array, csr_array)
    )
    assert np.allclose(dense, sparse)


def test_an_estimator_of_dense_input_gets_only_the_commonest_categories():
    X = [[f"name{row}" if row < 1500 else "yeah"] for row in range(1600)]
    model = OneHotClassifier(GaussianNB()).fit(X, np.arange(1600) >= 1500)
    assert model.estimator_.n_features_in_ == 1000
    assert model.predict([["yeah"], ["name3"]]).tolist() == [True, False]


@pytest.mark.parametrize("learner", [NaiveBayes, IB1])
def test_a_weight_counts_like_so_many_copies(learner):
    frame, y = mixed_frame()
    random = np.random.default_rng(2)
    y, weights = random.permutation(y), random.integers(0, 4, len(y))
    copies = np.repeat(np.arange(len(y)), weights)
    weighted, copied = (
        learner().fit(frame, y, weights),
        learner().fit(frame.iloc[copies], y[copies]),
    )
    assert np.allclose(weighted.predict_proba(frame), copied.predict_proba(frame))


@pytest.mark.parametrize("learner", OURS)
def test_a_sparse_cell_stored_twice_is_one_cell(learner):
    def table(values, columns, starts):
        sparse = csr_array((values, columns, starts), shape=(40, 1))
        return Table(np.empty((40, 0)), np.empty((40, 0), np.int32), sparse, np.array(["a"]), ())

    starts, y = np.minimum(np.arange(41), 15), np.arange(40) < 15
    twice, once = table([0.5] * 30, [0] * 30, 2 * starts), table([1.0] * 15, [0] * 15, starts)
    expected = learner().fit(once, y).predict_proba(once)
    assert np.allclose(learner().fit(twice, y).predict_proba(twice), expected)


@pytest.mark.parametrize("learner", OURS)
def test_an_unseen_category_is_no_error(learner):
    frame, y = mixed_frame()
    strange = frame.assign(speaker="Z", previous="new")
    assert (learner().fit(frame, y).predict(strange) == y).mean() > 0.9
