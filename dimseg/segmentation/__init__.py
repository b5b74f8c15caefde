"""Ways to cut a dialogue into units, and the labels that units take from its segments."""

from dimseg.segmentation.labels import NONE, Reference, scored_dimension, scored_dimensions
from dimseg.segmentation.units import (
    CONDITIONS,
    PER_DIMENSION,
    SPLIT,
    TURN_PAUSE,
    UNIFORM,
    Segmentation,
    Segmenter,
    Unit,
    turns,
)

__all__ = [
    "CONDITIONS",
    "NONE",
    "PER_DIMENSION",
    "SPLIT",
    "TURN_PAUSE",
    "UNIFORM",
    "Reference",
    "Segmentation",
    "Segmenter",
    "Unit",
    "scored_dimension",
    "scored_dimensions",
    "turns",
]
