"""A fitted classifier as plain data, and back."""

from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from dimseg.classifiers import IB1, CommonestLabel, NaiveBayes, OneHotClassifier, Ripper, Table
from dimseg.classifiers.ripper import Condition, Rule, RuleList

_LEARNED: dict[type, tuple[str, ...]] = {
    NaiveBayes: (
        "class_log_prior_",
        "centre_",
        "number_terms_",
        "category_log_prob_",
        "is_flag_",
        "sparse_terms_",
    ),
    Ripper: ("rule_labels_", "rule_shares_"),
    OneHotClassifier: ("mean_", "scale_", "ever_missing_"),
    CommonestLabel: ("column_", "label_by_level_"),
}
_LINEAR = ("coef_", "intercept_", "classes_", "n_features_in_")
STORABLE = ("nb", "ripper", "ib1", "linear")


def classifier_state(classifier: Any) -> dict[str, Any]:
    """IB1's model is its training data, which the cascade stores once for all its links."""
    if isinstance(classifier, IB1):
        return {}
    state = {
        name: getattr(classifier, name)
        for name in ("classes_", "n_features_in_", *_LEARNED[type(classifier)])
    }
    if isinstance(classifier, Ripper):
        state["rules"] = [astuple(rule) for rule in classifier.rules_]
    if isinstance(classifier, OneHotClassifier) and len(classifier.classes_) > 1:
        state["linear"] = {name: getattr(classifier.estimator_, name) for name in _LINEAR}
    return state


def restored_classifier(
    classifier: Any, state: dict[str, Any], table: Table, labels: NDArray[np.int32]
) -> Any:
    """``classifier`` is new; the table and labels are its training data, which only IB1 needs."""
    if isinstance(classifier, IB1):
        return classifier.fit(table, labels)
    classifier.encoding_ = None
    for name in ("classes_", "n_features_in_", *_LEARNED[type(classifier)]):
        setattr(classifier, name, state[name])
    if isinstance(classifier, Ripper):
        rules = (
            Rule(tuple(Condition(*each) for each in conditions), *rest)
            for conditions, *rest in state["rules"]
        )
        classifier.rules_ = RuleList(tuple(rules))
    if "linear" in state:
        classifier.estimator_ = LogisticRegression()
        for name in _LINEAR:
            setattr(classifier.estimator_, name, state["linear"][name])
    return classifier
