"""IB1, the memory-based learner, with TiMBL's metrics, weights and tie-breaking."""

from dimseg.classifiers.ib1.estimator import IB1

__all__ = ["IB1"]
