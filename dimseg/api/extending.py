"""Adding a reader, feature group or classifier from a user's script."""

from dimseg.classifiers import register_classifier
from dimseg.features.groups import register_feature_group
from dimseg.sources import register_reader

__all__ = ["register_classifier", "register_feature_group", "register_reader"]
