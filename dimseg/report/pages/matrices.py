"""Confusion matrices whose cells hold a random sample of examples."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dimseg.classifiers.registry import BASELINES
from dimseg.experiments.comparison import DimensionComparison
from dimseg.experiments.evaluation import Target
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.word_scores import WordScores
from dimseg.report.blocks import Block, Heading, Widget
from dimseg.report.pages.excerpts import Excerpts
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import PER_DIMENSION, UNIFORM, Unit

_MOST_LABELS, _MOST_EXAMPLES = 12, 12
_OTHERS = "(others)"


def target_matrices(summary: RunSummary, target: Target) -> Iterator[Block]:
    """The leading classifier's comes first, and is open."""
    excerpts, matrices = Excerpts(summary), []
    for name in sorted(target.scores, key=lambda name: name != target.leader):
        scores = target.scores[name]
        if name == target.leader or name not in BASELINES:
            pairs = (target.labels, scores.predicted)
            matrix = _matrix(scores.confusion, pairs, target.units.__getitem__, excerpts)
            matrices.append({"title": f"{target.name} with {name}", **matrix})
    yield Widget("matrices.html", {"matrices": matrices, "lines": excerpts.lines, "unit": "units"})


def word_matrices(summary: RunSummary, each: DimensionComparison) -> Iterator[Block]:
    """Those of the classifier with the highest kappa per dimension come first."""
    names = sorted(each.scores, key=lambda name: -each.scores[name][PER_DIMENSION].kappa.value)
    excerpts, matrices = Excerpts(summary), []
    for name in names:
        for segmentation in (PER_DIMENSION, UNIFORM):
            scores = each.scores[name][segmentation]
            matrix = _matrix(scores.confusion, *_runs_of_words(each, scores), excerpts)
            matrices.append({"title": f"{name}, {segmentation}", **matrix})
    yield Heading(f"{each.dimension}: what {names[0]} confuses")
    unit = "seconds" if summary.by_time else "words"
    yield Widget("matrices.html", {"matrices": matrices, "lines": excerpts.lines, "unit": unit})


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


def _matrix(
    confusion: Confusion,
    cases: tuple[Any, Any],
    unit_of: Callable[[int], tuple[int, Unit]],
    excerpts: Excerpts,
) -> dict[str, Any]:
    """``cases`` has the reference and the predicted label of each possible example."""
    order = np.argsort(-confusion.support, kind="stable")
    names = [confusion.labels[index] for index in order[:_MOST_LABELS]]
    labels = names + [_OTHERS] * (len(order) > _MOST_LABELS)

    def place(values: Any) -> NDArray[np.intp]:
        index = pd.Index(names, dtype=object).get_indexer(np.asarray(values, dtype=object))
        return np.where(index < 0, len(labels) - 1, index)

    folded = np.eye(len(labels))[place(confusion.labels)]
    counts = folded.T @ confusion.counts @ folded
    cells = pd.Series(place(cases[0]) * len(labels) + place(cases[1]))
    sample = cells.sample(frac=1, random_state=excerpts.summary.protocol.seed % 2**32)
    examples: dict[int, list[Any]] = {}
    for case, cell in sample.groupby(sample).head(_MOST_EXAMPLES).items():
        reference, predicted = cases[0][case], cases[1][case]
        is_named = reference in names and predicted in names
        remark = "" if is_named else f"{reference} taken for {predicted}"
        examples.setdefault(cell, []).append(excerpts.add(*unit_of(case), remark))
    return {
        "labels": labels,
        "n_named": len(names),
        "counts": np.ceil(counts).astype(int).tolist(),
        "shares": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)).round(2).tolist(),
        "examples": examples,
    }
