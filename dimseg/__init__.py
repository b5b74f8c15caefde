"""Segment and classify spoken dialogue in several dimensions at once.

:mod:`dimseg.api` has one function per command, :mod:`dimseg.dialogue` the data model and
:mod:`dimseg.classifiers` the scikit-learn estimators. Nothing heavy is imported here.
"""

from importlib import import_module
from types import ModuleType

__version__ = "0.1.0"


def __getattr__(name: str) -> ModuleType:
    """After ``import dimseg``, its public modules load when first used."""
    if name in ("api", "classifiers", "dialogue", "errors"):
        return import_module(f"dimseg.{name}")
    raise AttributeError(f"module 'dimseg' has no attribute {name!r}")
