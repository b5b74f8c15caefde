"""Naive Bayes, RIPPER and IB1 as scikit-learn estimators. Nothing here knows of dialogue.

They take arrays, sparse matrices, a :class:`Table`, and DataFrames that mix numeric, categorical,
boolean and sparse columns with missing values.
"""

from dimseg.classifiers.adapters import OneHotClassifier, Wittgenstein
from dimseg.classifiers.baseline import CommonestLabel
from dimseg.classifiers.ib1 import IB1
from dimseg.classifiers.naive_bayes import NaiveBayes
from dimseg.classifiers.registry import register_classifier
from dimseg.classifiers.ripper import Ripper
from dimseg.classifiers.table import Table

__all__ = [
    "IB1",
    "CommonestLabel",
    "NaiveBayes",
    "OneHotClassifier",
    "Ripper",
    "Table",
    "Wittgenstein",
    "register_classifier",
]
