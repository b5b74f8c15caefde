"""Fit the weights by which a response picks its target: a softmax over its candidates.

``python -m tools.model.link_weights DATA`` rewrites them. ``make model`` does not, since every
model shares them and new ones would change the links of models that users have trained.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from dimseg.dialogue import Dialogue
from dimseg.schemes import load_scheme
from dimseg.tagging.links import WEIGHTS, find_candidates
from tools.model.meetings import read_meetings


def fit_link_weights(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    rows, right, starts = list[dict[str, float]](), [], []
    for dialogue in dialogues:
        segments = sorted(dialogue.segments, key=lambda segment: segment.words)
        for index, candidates in find_candidates(segments, load_scheme("iso")):
            ids = [candidate.segment.id for candidate in candidates]
            if (target := segments[index].responds_to) in ids:
                starts.append(len(rows))
                right.append(len(rows) + ids.index(str(target)))
                rows += [candidate.traits for candidate in candidates]
    table = np.array([list(row.values()) for row in rows], dtype=float)

    def surprise(weights: NDArray[np.float64]) -> float:
        scores = table @ weights
        return float((np.logaddexp.reduceat(scores, starts) - scores[right]).mean())

    fitted = minimize(surprise, np.zeros(table.shape[1])).x
    return dict(zip(rows[0], fitted.round(2).tolist(), strict=True))


if __name__ == "__main__":
    weights = fit_link_weights(read_meetings(Path(sys.argv[1]), "train"))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
