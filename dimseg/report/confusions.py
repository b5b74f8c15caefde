"""The confusion matrices of `evaluate` and `compare`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dimseg.classifiers.registry import BASELINES
from dimseg.experiments.comparison import DimensionComparison
from dimseg.experiments.evaluation import Target
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.word_scores import WordScores
from dimseg.report.blocks import Block, Heading
from dimseg.report.pages.excerpts import Excerpts
from dimseg.report.pages.matrices import Matrices
from dimseg.segmentation import PER_DIMENSION, UNIFORM, Unit

_KEY = (
    "Each cell counts held-out {}: its row is the annotation, and its column the classifier's "
    "answer. Blue cells are right."
)


def target_matrices(summary: RunSummary, target: Target) -> Iterator[Block]:
    """The leading classifier's comes first, and is open."""
    matrices = _start_matrices(summary)
    for name in sorted(target.scores, key=lambda name: name != target.leader):
        scores = target.scores[name]
        if name == target.leader or name not in BASELINES:
            pairs = (target.labels, scores.predicted)
            title = f"{target.name} with {name}"
            matrices.add(title, scores.confusion, pairs, target.units.__getitem__)
    yield matrices.widget(_KEY.format("units"))


def word_matrices(summary: RunSummary, each: DimensionComparison) -> Iterator[Block]:
    """Those of the classifier with the highest kappa per dimension come first."""
    names = sorted(each.scores, key=lambda name: -each.scores[name][PER_DIMENSION].kappa.value)
    matrices = _start_matrices(summary)
    for name in names:
        for segmentation in (PER_DIMENSION, UNIFORM):
            scores = each.scores[name][segmentation]
            matrices.add(f"{name}, {segmentation}", scores.confusion, *_runs_of_words(each, scores))
    yield Heading(f"{each.dimension}: what {names[0]} confuses")
    yield matrices.widget(_KEY.format("seconds" if summary.by_time else "words"))


def _start_matrices(summary: RunSummary) -> Matrices:
    return Matrices(Excerpts(summary.dialogues, summary.protocol.turn_pause), summary.protocol.seed)


def _runs_of_words(
    each: DimensionComparison, scores: WordScores
) -> tuple[tuple[Any, Any], Callable[[int], tuple[int, Unit]]]:
    """The two labels of each run of a turn's words that share them, and the unit of a run."""
    study = each.scorer.study
    order = np.argsort(study.turn_of_words[scores.words], kind="stable")
    words = scores.words[order]
    keys = np.stack(
        [study.turn_of_words[words], scores.reference.codes[order], scores.predicted.codes[order]]
    )
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    stops = np.append(starts[1:], len(words))

    def unit_of(run: int) -> tuple[int, Unit]:
        index = int(study.dialogue_of_words(words[starts[run]]))
        positions = np.unique(words[starts[run] : stops[run]]) - study.word_starts[index]
        speaker = study.dialogues[index].words.speaker[positions[0]]
        return index, Unit(speaker, tuple(positions.tolist()))

    return (scores.reference[order[starts]], scores.predicted[order[starts]]), unit_of
