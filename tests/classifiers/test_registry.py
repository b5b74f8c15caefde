import json

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from dimseg import api
from dimseg.classifiers import IB1, Ripper, register_classifier
from dimseg.classifiers.encoding import Encoding
from dimseg.classifiers.registry import CLASSIFIERS, make_classifier
from dimseg.classifiers.storage import (
    describe_classifier,
    dump_state,
    load_state,
    rebuild_classifier,
)
from dimseg.errors import InputError, UsageError


@pytest.fixture
def stump():
    register_classifier("stump", DecisionTreeClassifier(max_depth=1))
    yield "stump"
    del CLASSIFIERS["stump"]


def test_a_registered_classifier_is_evaluated_by_its_name(stump):
    records = api.evaluate("example", classifier=stump, dimension="task", folds=2).records()
    assert stump in {record["classifier"] for record in records}


def test_the_seed_fills_only_the_random_states_left_open(stump):
    assert make_classifier(stump, 7).estimator.random_state == 7
    assert make_classifier("ripper", 7).random_state == 7
    assert make_classifier(Ripper(random_state=3), 7).random_state == 3


@pytest.mark.parametrize(
    ("name", "classifier", "message"),
    [("NB", IB1, "built-in"), ("line", LinearRegression, "neither"), ("three", 3, "neither")],
)
def test_a_wrong_registration_is_refused(name, classifier, message):
    with pytest.raises(UsageError, match=message):
        register_classifier(name, classifier)


@pytest.mark.parametrize(
    "choice",
    ["nb", "ripper", "ib1", "linear", "stump", IB1(k=5), DecisionTreeClassifier(max_features=1)],
    ids=str,
)
def test_a_stored_classifier_gives_the_same_labels(stump, choice):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    table, y = Encoding.learn(X, ())[1], (X[:, 0] + random.normal(size=300) > 0).astype(int)
    fitted = make_classifier(choice, 4).fit(table[:200], y[:200])
    description = json.loads(json.dumps(describe_classifier(choice)))
    loaded = load_state(
        rebuild_classifier(description, 4), dump_state(fitted), table[:200], y[:200]
    )
    assert loaded.predict(table[200:]).tolist() == fitted.predict(table[200:]).tolist()


@pytest.mark.parametrize(
    "estimator",
    [make_pipeline(DecisionTreeClassifier()), DecisionTreeClassifier(class_weight={0: 2})],
)
def test_what_json_cannot_describe_must_be_registered(estimator):
    with pytest.raises(UsageError, match="register_classifier"):
        describe_classifier(estimator)


def test_a_model_of_an_unregistered_classifier_says_what_to_do():
    with pytest.raises(InputError, match="Register it"):
        rebuild_classifier("forest", 0)
