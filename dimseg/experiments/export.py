"""An experiment's instances, for researchers' own scikit-learn models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dimseg.classifiers.table import Table
from dimseg.experiments.problems import frame_of_units
from dimseg.experiments.study import Study
from dimseg.experiments.two_steps import WORD, TwoSteps
from dimseg.experiments.word_scores import WordScorer
from dimseg.segmentation import PER_DIMENSION

_MOST_LEVELS, _MOST_WORDS = 300, 1000


@dataclass(frozen=True, repr=False)
class LearningData:
    """
    Attributes
    ----------
    X : DataFrame of shape (n_instances, n_features)
        Numbers only, none of them missing. A category has a 0/1 column for each of its 300
        commonest values, and a unit's words for the 1,000 commonest. A missing number is 0, and its
        column ``NAME_missing`` is 1.
    y : (n_instances,) strings
        The function in the dimension, or ``none``.
    groups : (n_instances,)
        The dialogue's id. In a single dialogue, the number of a block of turns.
    instances : DataFrame
        The ``dialogue``, ``speaker``, positions (``words``) and ``text`` of each row. For words,
        ``place`` says whether one is ``outside``, ``begins`` or ``continues`` a segment.
    """

    X: pd.DataFrame
    y: NDArray[np.str_]
    groups: NDArray[np.generic]
    instances: pd.DataFrame

    def __repr__(self) -> str:
        n_rows, n_columns = self.X.shape
        return (
            f"<LearningData: {n_rows:,} instances, {n_columns:,} features, "
            f"{len(set(self.y))} labels, {len(set(self.groups))} groups>"
        )


def export_instances(study: Study, unit: str, dimension: str) -> LearningData:
    """``unit`` is ``word`` or a segmentation."""
    steps = TwoSteps(study)
    if unit == WORD:
        problem, scorer = steps.where(PER_DIMENSION, dimension), WordScorer(study, dimension, 1)
        kept = np.flatnonzero(scorer.weights[problem.rows] > 0)
        labels = scorer.labels[problem.rows[kept]]
    else:
        problem = steps.which(unit, dimension)
        kept, labels = np.arange(len(problem.rows)), problem.labels
    units = problem.locate_units(kept)
    instances = frame_of_units(study.dialogues, units)
    groups = instances["dialogue"].to_numpy(dtype=str)
    if len(set(groups)) == 1:
        groups = steps.block_of[[study.word_starts[index] + row.words[0] for index, row in units]]
    if unit == WORD:
        instances["place"] = problem.labels[kept]
    table = problem.dataset.features.restricted(study.protocol.groups)[problem.rows[kept]]
    return LearningData(_as_numbers(table), labels.astype(str), groups, instances)


def _as_numbers(table: Table) -> pd.DataFrame:
    number_names, category_names, word_names = np.split(
        table.names, [table.first_category, table.first_sparse]
    )
    numbers = pd.DataFrame(table.numbers, columns=number_names)
    missing = numbers.isna().add_suffix("_missing")
    frames = [numbers.fillna(0.0), missing.loc[:, missing.any()].astype(np.uint8)]
    for name, codes, levels in zip(category_names, table.categories.T, table.levels, strict=True):
        common = _commonest(np.bincount(codes[codes >= 0]), _MOST_LEVELS)
        names = [f"{name}={levels[code]}" for code in common]
        frames.append(pd.DataFrame((codes[:, None] == common).view(np.uint8), columns=names))
    common = _commonest(np.bincount(table.sparse.indices), _MOST_WORDS)
    present = table.sparse[:, common].astype(np.uint8).toarray()
    return pd.concat([*frames, pd.DataFrame(present, columns=word_names[common])], axis=1)


def _commonest(counts: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    order = np.argsort(-counts, kind="stable")[:most]
    return np.sort(order[counts[order] > 0])
