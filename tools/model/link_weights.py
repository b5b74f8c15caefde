"""Fit the weights by which a response picks its target: a softmax over its candidates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from dimseg.dialogue import Dialogue
from dimseg.schemes import load_scheme
from dimseg.tagging.links import find_candidates


def link_weights(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    rows, right, starts = list[dict[str, float]](), [], []
    for dialogue in dialogues:
        segments = sorted(dialogue.segments, key=lambda segment: segment.words)
        for at, found in find_candidates(segments, load_scheme("iso")):
            ids = [each.segment.id for each in found]
            if (target := segments[at].responds_to) in ids:
                starts.append(len(rows))
                right.append(len(rows) + ids.index(str(target)))
                rows += [each.traits for each in found]
    table = np.array([list(row.values()) for row in rows], dtype=float)

    def surprise(weights: NDArray[np.float64]) -> float:
        scores = table @ weights
        return float((np.logaddexp.reduceat(scores, starts) - scores[right]).mean())

    fitted = minimize(surprise, np.zeros(table.shape[1])).x
    return dict(zip(rows[0], fitted.round(2).tolist(), strict=True))
