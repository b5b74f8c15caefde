"""RIPPER (Cohen 1995): an ordered list of readable rules for any number of classes."""

from dimseg.classifiers.ripper.estimator import Ripper
from dimseg.classifiers.ripper.rules import Condition, Rule, RuleList

__all__ = ["Condition", "Ripper", "Rule", "RuleList"]
