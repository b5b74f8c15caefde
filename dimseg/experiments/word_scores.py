"""Scoring any segmentation on the same words."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dimseg.dialogue import place_of
from dimseg.errors import InputError
from dimseg.experiments.study import Problem, Study
from dimseg.scoring.intervals import Bootstrap, blocks
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import NONE, Unit
from dimseg.tagging.partial_labels import Labels, refine_labels


class WordScores(NamedTuple):
    accuracy: float
    low: float
    high: float
    macro_f1: float
    confusion: Confusion
    predicted: Labels
    correct: NDArray[np.bool_]


class WordScorer:
    """The words of all dialogues that are annotated in one dimension, end to end."""

    def __init__(self, study: Study, dimension: str) -> None:
        self.dimension, self.annotated = dimension, study.annotated_in(dimension)
        self.dialogues = [study.dialogues[at] for at in self.annotated]
        references = [study.references[at] for at in self.annotated]
        labels = [each.functions(each.word_segments(dimension).tolist()) for each in references]
        self.labels = np.array([label for own in labels for label in own], dtype=object)
        self.weights = np.concatenate([study.word_weights(at) for at in self.annotated])
        if not self.weights.any():
            raise InputError(
                f"{place_of(self.dialogues)}: has no spoken word to score {dimension} on."
            )
        self.starts = np.cumsum([0, *map(len, labels)])
        self.n_segments = sum(len(each.in_dimension(dimension)) for each in references)
        turns = [np.array(study.segmenters[at].turn_of, dtype=np.intp) for at in self.annotated]
        self.bootstrap = Bootstrap(blocks(turns), self.weights, study.protocol.seed)
        self.open_to = None
        if study.open_labels:
            parent, pairs = study.parent_of[dimension], zip(self.dialogues, labels, strict=True)
            self.open_to = np.array(
                [study.open_labels.below(d.origin, parent, f) for d, own in pairs for f in own]
            )

    @property
    def always_none(self) -> float:
        return float(np.average(self.labels == NONE, weights=self.weights))

    def instance_of_word(self, problem: Problem) -> NDArray[np.intp]:
        return self.unit_of_word([problem.dataset.units[at] for at in self.annotated])

    def unit_of_word(self, units: list[list[Unit]]) -> NDArray[np.intp]:
        """Each word's unit, numbered through the dialogues. Of two that share it, the shorter."""
        owners, first_row = [], 0
        for dialogue, own in zip(self.dialogues, units, strict=True):
            owner = [0] * len(dialogue.words)
            for row, unit in sorted(
                enumerate(own, first_row), key=lambda pair: (-len(pair[1].words), -pair[0])
            ):
                for position in unit.words:
                    owner[position] = row
            owners += owner
            first_row += len(own)
        return np.array(owners, dtype=np.intp)

    def score(self, predicted: Labels) -> WordScores:
        reference = refine_labels(self.labels, self.open_to, predicted)
        confusion, correct = (
            Confusion.of(reference, predicted, self.weights),
            reference == predicted,
        )
        low, high = self.bootstrap.interval(correct)
        return WordScores(
            confusion.accuracy, low, high, confusion.macro_f1, confusion, predicted, correct
        )

    def ceiling(self, instance_of_word: NDArray[np.intp]) -> float:
        """The accuracy if every instance had the label of most of its words."""
        codes, labels = pd.factorize(self.labels)
        size = (instance_of_word.max() + 1) * len(labels)
        totals = np.bincount(instance_of_word * len(labels) + codes, self.weights, size)
        return float(totals.reshape(-1, len(labels)).max(axis=1).sum() / self.weights.sum())

    def frame(self) -> pd.DataFrame:
        sizes = np.diff(self.starts)
        return pd.DataFrame(
            {
                "dimension": self.dimension,
                "dialogue": np.repeat([dialogue.id for dialogue in self.dialogues], sizes),
                "position": np.concatenate([np.arange(size) for size in sizes]),
                "word": [text for dialogue in self.dialogues for text in dialogue.words.text],
                "reference": self.labels,
            }
        )
