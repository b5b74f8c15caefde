"""Features of what was said."""

import numpy as np

from dimseg.features.columns import Bag, Columns
from dimseg.features.instances import Instances


def words(instances: Instances) -> Columns:
    """Each word or vocal event, present or absent: ``word=yeah``."""
    return {"word": instances.tokens}


def bigrams(instances: Instances) -> Columns:
    """Each pair of successive words: ``bigram=you know``."""
    owner, tokens = instances.tokens
    paired = np.flatnonzero(owner[1:] == owner[:-1])
    return {"bigram": Bag(owner[paired], tokens[paired] + " " + tokens[paired + 1])}


def edges(instances: Instances) -> Columns:
    """The first and the last word."""
    owner, tokens = instances.tokens
    first, last = np.full((2, len(instances)), None, dtype=object)
    opening, closing = np.diff(owner, prepend=-1) != 0, np.diff(owner, append=-1) != 0
    first[owner[opening]], last[owner[closing]] = tokens[opening], tokens[closing]
    return {"first_word": first, "last_word": last}
