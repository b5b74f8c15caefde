"""Segment and classify spoken dialogue in several dimensions at once.

:mod:`dimseg.api` has one function per command, :mod:`dimseg.dialogue` the data model and
:mod:`dimseg.classifiers` the scikit-learn estimators. Nothing heavy is imported here.
"""

__version__ = "0.1.0"
