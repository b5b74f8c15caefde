"""The classifiers that can be chosen by name."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier

from dimseg.classifiers.adapters import OneHotClassifier, Wittgenstein
from dimseg.classifiers.base import TableClassifier
from dimseg.classifiers.baseline import CommonestLabel
from dimseg.classifiers.ib1 import IB1
from dimseg.classifiers.naive_bayes import NaiveBayes
from dimseg.classifiers.ripper import Ripper
from dimseg.errors import UsageError, choose

PAPER_CLASSIFIERS = ("nb", "ripper", "ib1")
MAJORITY, PREVIOUS_TAG = BASELINES = ("majority", "previous-tag")

CLASSIFIERS: dict[str, Callable[[], BaseEstimator]] = {
    "nb": NaiveBayes,
    "ripper": Ripper,
    "ib1": IB1,
    "linear": OneHotClassifier,
    "wittgenstein": Wittgenstein,
    MAJORITY: CommonestLabel,
    PREVIOUS_TAG: partial(CommonestLabel, given="prev1"),
}
_BUILT_IN = frozenset(CLASSIFIERS)


def register_classifier(name: str, classifier: BaseEstimator | Callable[[], BaseEstimator]) -> None:
    """Let ``compare``, ``evaluate`` and ``train`` take a scikit-learn classifier by this name.

    Parameters
    ----------
    name
        Registering a name again replaces its classifier. The built-in names are refused.
    classifier
        An unfitted classifier, or a class or function that makes one. It gets its features as
        :class:`OneHotClassifier` prepares them.
    """
    if name.casefold() in _BUILT_IN:
        raise UsageError(f"{name!r} is a built-in classifier. Register yours under another name.")
    is_factory = isinstance(classifier, type) or not hasattr(classifier, "get_params")
    estimator = classifier() if is_factory and callable(classifier) else classifier
    CLASSIFIERS[name] = partial(clone, clone(_check_classifier(estimator)))


def trainable_names() -> list[str]:
    """The classifiers that a tagger can be built from: all but the baselines."""
    return [name for name in CLASSIFIERS if name not in BASELINES]


def classifier_name(choice: str | BaseEstimator) -> str:
    """The registered spelling of a name, or the name of an estimator's class."""
    if isinstance(choice, str):
        return choose("classifier", choice, CLASSIFIERS)
    return type(_check_classifier(choice)).__name__


def make_classifier(choice: str | BaseEstimator, seed: int) -> TableClassifier:
    """A new classifier of tables. The seed fills each random state that the user left open."""
    name = classifier_name(choice)
    estimator = CLASSIFIERS[name]() if isinstance(choice, str) else clone(choice)
    if not isinstance(estimator, TableClassifier):
        estimator = OneHotClassifier(estimator)
    states = {
        parameter: seed
        for parameter, value in estimator.get_params().items()
        if parameter.endswith("random_state") and (value is None or name in _BUILT_IN)
    }
    return estimator.set_params(**states)


def make_classifiers(
    choices: Iterable[str | BaseEstimator], seed: int
) -> dict[str, TableClassifier]:
    """New classifiers by name. A second estimator of one class is named with its parameters."""
    classifiers: dict[str, TableClassifier] = {}
    for choice in choices:
        name = classifier_name(choice)
        if name in classifiers and not isinstance(choice, str):
            name = " ".join(repr(choice).split())
        classifiers[name] = make_classifier(choice, seed)
    return classifiers


def _check_classifier(candidate: Any) -> BaseEstimator:
    is_estimator = hasattr(candidate, "__sklearn_tags__") and not isinstance(candidate, type)
    if not (is_estimator and is_classifier(candidate)):
        raise UsageError(
            f"{candidate!r} is neither a classifier's name nor a scikit-learn classifier."
        )
    return candidate
