"""Tag sets as data files, and the meta-model that relates them.

This is the one place that knows what a label means. Each label is defined by primitive features
that it always has, never has or leaves open (Salim, Hernandez & Morin 2017), and relations and
conversions follow from those alone.
"""

from dimseg.schemes.files import built_in_schemes, load_scheme
from dimseg.schemes.mapping import Mapped, map_labels
from dimseg.schemes.meaning import Meaning, Relation
from dimseg.schemes.recognition import is_iso, recognise_scheme
from dimseg.schemes.scheme import FLAT_DIMENSION, UNSPECIFIED, Label, Scheme
from dimseg.schemes.situations import UtteranceMapper, observe_words

__all__ = [
    "FLAT_DIMENSION",
    "UNSPECIFIED",
    "Label",
    "Mapped",
    "Meaning",
    "Relation",
    "Scheme",
    "UtteranceMapper",
    "built_in_schemes",
    "is_iso",
    "load_scheme",
    "map_labels",
    "observe_words",
    "recognise_scheme",
]
