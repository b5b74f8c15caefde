"""General labels in pooled corpora, which are partial knowledge and not wrong specific labels.

AMI says only ``question`` where MRDA says ``setQuestion``. A label is *open* to those below it that
other corpora of the pool use and its own never does.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue
from dimseg.schemes import UNSPECIFIED, load_scheme

Labels = NDArray[np.object_]


def labels_by_origin(dialogues: Sequence[Dialogue]) -> dict[str | None, set[tuple[str, str]]]:
    """The (dimension, function) pairs that each corpus uses."""
    used: dict[str | None, set[tuple[str, str]]] = {}
    for dialogue in dialogues:
        used.setdefault(dialogue.origin, set()).update(
            (s.dimension, s.function) for s in dialogue.segments
        )
    return used


class OpenLabels:
    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        used = labels_by_origin(dialogues)
        self._below: dict[tuple[str | None, str, str], set[str]] = {}
        name = next((dialogue.scheme for dialogue in dialogues if dialogue.scheme), None)
        if name and len(used) > 1:
            scheme, every = load_scheme(name), set().union(*used.values())
            for origin, its_labels in used.items():
                for dimension, function in every - its_labels:
                    above = [*scheme.ancestors(function)[1:], UNSPECIFIED]
                    # A corpus that has ``answer`` would not have called a confirmation ``inform``.
                    if general := next((n for n in above if (dimension, n) in its_labels), None):
                        self._below.setdefault((origin, dimension, general), set()).add(function)

    def __bool__(self) -> bool:
        return bool(self._below)

    def below(self, origin: str | None, dimension: str, function: str) -> frozenset[str]:
        """The more specific functions that this label might stand for."""
        return frozenset(self._below.get((origin, dimension, function), ()))


def refine_labels(labels: Labels, open_to: NDArray[Any] | None, predicted: Labels) -> Labels:
    """The reference labels, each replaced by the prediction where that is one it is open to."""
    if open_to is None:
        return labels
    agrees = np.array(
        [guess in allowed for guess, allowed in zip(predicted, open_to, strict=True)], dtype=bool
    )
    return np.where(agrees, predicted, labels)


def fit_with_open_labels(
    learner: Any, table: Any, labels: Labels, open_to: NDArray[Any] | None
) -> Any:
    """Learn from the specific labels first, and let that model sharpen the general ones."""
    is_open = np.zeros(len(labels), dtype=bool) if open_to is None else open_to.astype(bool)
    if open_to is not None and is_open.any() and not is_open.all():
        guesses = learner.fit(table[~is_open], labels[~is_open]).predict(table[is_open])
        labels = labels.copy()
        labels[is_open] = refine_labels(labels[is_open], open_to[is_open], guesses)
    return learner.fit(table, labels)
