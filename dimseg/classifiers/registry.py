"""The classifiers that can be chosen by name. A new one is a line here."""

from collections.abc import Callable, Iterable
from typing import Any

from sklearn.base import clone, is_classifier

from dimseg.classifiers import (
    IB1,
    CommonestLabel,
    NaiveBayes,
    OneHotClassifier,
    Ripper,
    Wittgenstein,
)
from dimseg.classifiers.base import TableClassifier
from dimseg.errors import UsageError, choose

PAPER_LEARNERS = ("nb", "ripper", "ib1")
MAJORITY, PREVIOUS_TAG = BASELINES = ("majority", "previous-tag")

LEARNERS: dict[str, Callable[[], TableClassifier]] = {
    "nb": NaiveBayes,
    "ripper": Ripper,
    "ib1": IB1,
    "linear": OneHotClassifier,
    "wittgenstein": Wittgenstein,
    MAJORITY: CommonestLabel,
    PREVIOUS_TAG: lambda: CommonestLabel(given="prev1"),
}


def make_classifiers(wanted: Iterable[Any], seed: int) -> dict[str, TableClassifier]:
    """From names and scikit-learn classifiers, with every open random state set from the seed."""
    learners: dict[str, TableClassifier] = {}
    for each in wanted:
        if isinstance(each, str):
            name = choose("classifier", each, LEARNERS)
            learner = LEARNERS[name]()
        elif hasattr(each, "get_params") and not isinstance(each, type) and is_classifier(each):
            name = (
                type(each).__name__
                if type(each).__name__ not in learners
                else " ".join(repr(each).split())
            )
            learner = (
                clone(each) if isinstance(each, TableClassifier) else OneHotClassifier(clone(each))
            )
        else:
            raise UsageError(
                f"{each!r} is neither a classifier's name nor a scikit-learn classifier."
            )
        states = {
            key: seed
            for key, value in learner.get_params().items()
            if key.endswith("random_state") and (value is None or isinstance(each, str))
        }
        learners[name] = learner.set_params(**states)
    return learners
