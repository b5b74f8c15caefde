"""Classifiers as JSON values and arrays, so that a model file needs no pickle.

Where what a classifier has learned is not known as plain data, the model file keeps its training
rows, and it is fitted again on loading. For IB1 those rows are the model.
"""

import json
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.utils import all_estimators

from dimseg.classifiers import IB1, CommonestLabel, NaiveBayes, OneHotClassifier, Ripper, Table
from dimseg.classifiers.base import TableClassifier
from dimseg.classifiers.registry import CLASSIFIERS, make_classifier
from dimseg.classifiers.ripper import Condition, Rule, RuleList
from dimseg.errors import InputError, UsageError

_COMMON = ("classes_", "n_features_in_")
_LINEAR = (*_COMMON, "coef_", "intercept_")
_LEARNED: dict[type, tuple[str, ...]] = {
    NaiveBayes: (
        *("class_log_prior_", "centre_", "number_terms_"),
        *("category_log_prob_", "is_flag_", "sparse_terms_"),
    ),
    Ripper: ("rule_labels_", "rule_shares_"),
    OneHotClassifier: ("mean_", "scale_", "ever_missing_"),
    CommonestLabel: ("column_", "label_by_level_"),
}


def describe_classifier(choice: str | BaseEstimator) -> str | dict[str, Any]:
    """A name as it is, or an estimator's class and parameters."""
    if isinstance(choice, str):
        return choice
    name, parameters = type(choice).__name__, choice.get_params(deep=False)
    try:
        # Only a parameter that comes back from JSON as it was will build the same classifier.
        is_plain = json.loads(json.dumps(parameters)) == _tuples_as_lists(parameters)
    except TypeError:
        is_plain = False
    if not is_plain or _storable_classes().get(name) is not type(choice):
        raise UsageError(
            f"A model file holds no code, so it cannot describe this {name}. Name it with "
            "dimseg.classifiers.register_classifier, and train with that name."
        )
    return {"class": name, "parameters": parameters}


def rebuild_classifier(description: str | dict[str, Any], seed: int) -> TableClassifier:
    """The unfitted classifier that :func:`describe_classifier` described."""
    if isinstance(description, dict):
        parameters = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in description["parameters"].items()
        }
        return make_classifier(_storable_classes()[description["class"]](**parameters), seed)
    if description.casefold() not in map(str.casefold, CLASSIFIERS):
        raise InputError(
            f"The model was trained with a classifier registered as {description!r}. Register it "
            "with dimseg.classifiers.register_classifier before you load the model."
        )
    return make_classifier(description, seed)


def needs_training_rows(classifier: Any) -> bool:
    return type(classifier) not in _LEARNED or getattr(classifier, "estimator", None) is not None


def dump_state(classifier: Any) -> dict[str, Any]:
    """What a fitted classifier has learned; nothing for one that needs its training rows."""
    if needs_training_rows(classifier):
        return {}
    state = {name: getattr(classifier, name) for name in _COMMON + _LEARNED[type(classifier)]}
    if isinstance(classifier, Ripper):
        state["rules"] = [astuple(rule) for rule in classifier.rules_]
    if isinstance(classifier, OneHotClassifier) and len(classifier.classes_) > 1:
        state["linear"] = {name: getattr(classifier.estimator_, name) for name in _LINEAR}
    return state


def load_state(
    classifier: Any, state: dict[str, Any], table: Table, labels: NDArray[np.int32]
) -> Any:
    """Make a new classifier a fitted one, from its state or else from its training rows."""
    if needs_training_rows(classifier):
        return classifier.fit(table, labels)
    classifier.encoding_ = None
    for name in _COMMON + _LEARNED[type(classifier)]:
        setattr(classifier, name, state[name])
    if isinstance(classifier, Ripper):
        rules = (
            Rule(tuple(Condition(*fields) for fields in conditions), *rest)
            for conditions, *rest in state["rules"]
        )
        classifier.rules_ = RuleList(tuple(rules))
    if "linear" in state:
        classifier.estimator_ = LogisticRegression()
        for name in _LINEAR:
            setattr(classifier.estimator_, name, state["linear"][name])
    return classifier


def _storable_classes() -> dict[str, type]:
    """The only classes that a model file can name: dimseg's classifiers and scikit-learn's."""
    return dict(all_estimators("classifier")) | {kind.__name__: kind for kind in (IB1, *_LEARNED)}


def _tuples_as_lists(parameters: dict[str, Any]) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in parameters.items()
    }
