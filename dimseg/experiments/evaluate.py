"""Classifiers side by side (Geertzen, Petukhova & Bunt 2007, study 2).

There are three kinds of target: the dimensions that a unit addresses, its function in each
dimension, and its whole tag.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from dimseg.classifiers.base import TableClassifier
from dimseg.classifiers.registry import BASELINES
from dimseg.dialogue import place_of
from dimseg.errors import InputError, listed
from dimseg.experiments.study import DIMENSIONS_TARGET, TAG_TARGET, Problem, Study
from dimseg.experiments.summary import RunSummary, unsupplied
from dimseg.experiments.validation import Run, out_of_fold
from dimseg.result import Record, Result
from dimseg.schemes import load_scheme
from dimseg.scoring.folds import TRAINING_ONLY
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import NONE, Unit
from dimseg.tagging.partial_labels import Labels, refine_labels

FUNCTION_TARGET, ALL_DIMENSIONS = "function", "all"
_PAPER_ROWS = (
    "task",
    "autoFeedback",
    "turnManagement.initial",
    "turnManagement.final",
    "timeManagement",
    "ownCommunicationManagement",
)


class Scored(NamedTuple):
    """One classifier on one target.

    ``without`` has its accuracy when a feature group is left out.
    """

    confusion: Confusion
    predicted: Labels
    without: Mapping[str, float]
    further: Mapping[str, float]


@dataclass(frozen=True)
class Target:
    """``units`` holds each scored instance with the index of its dialogue."""

    kind: str
    dimension: str
    units: Sequence[tuple[int, Unit]]
    labels: Labels
    scores: Mapping[str, Scored]

    @property
    def name(self) -> str:
        return {DIMENSIONS_TARGET: "dimensions addressed", TAG_TARGET: "whole tag"}.get(
            self.kind, self.dimension
        )


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """Each classifier's scores on each target.

    ``by_position`` is the cascade's mean accuracy over dimensions, by a unit's place in its turn.
    """

    setting: RunSummary
    segmentation: str
    targets: tuple[Target, ...]
    unsupplied: tuple[str, ...] = ()
    by_position: Mapping[str, tuple[int, float]] = field(default_factory=dict)

    @property
    def finding(self) -> str:
        target = self.targets[-1]
        accuracy = {name: each.confusion.accuracy for name, each in target.scores.items()}
        baseline = max(BASELINES, key=accuracy.__getitem__)
        best = max(
            [name for name in accuracy if name not in BASELINES] or BASELINES,
            key=accuracy.__getitem__,
        )
        return (
            f"Given {self.setting.protocol.given}, {best} does best on "
            f"{'the ' * (target.kind == TAG_TARGET)}{target.name}: "
            f"{100 * accuracy[best]:.1f}% right, "
            f"against {100 * accuracy[baseline]:.1f}% for the {baseline} baseline."
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """Every scored instance's reference label, and each classifier's out-of-fold label."""
        dialogues, frames = self.setting.dialogues, []
        for target in self.targets:
            rows = [
                (
                    target.name,
                    dialogues[at].id,
                    unit.speaker,
                    " ".join(map(str, unit.words)),
                    dialogues[at].words.quote(unit.words),
                )
                for at, unit in target.units
            ]
            frame = pd.DataFrame(rows, columns=["target", "dialogue", "speaker", "words", "text"])
            frames.append(
                frame.assign(
                    reference=target.labels, **{n: s.predicted for n, s in target.scores.items()}
                )
            )
        return pd.concat(frames, ignore_index=True)

    def _records(self) -> Iterator[Record]:
        for target in self.targets:
            for classifier, (confusion, _, without, further) in target.scores.items():
                where = {
                    "target": target.kind,
                    "dimension": target.dimension,
                    "classifier": classifier,
                    "segmentation": self.segmentation,
                }
                totals = {
                    "accuracy": confusion.accuracy,
                    "kappa": confusion.kappa,
                    "macro_f1": confusion.macro_f1,
                    "chance": confusion.chance,
                }
                for metric, value in (totals | dict(further)).items():
                    yield where | {
                        "metric": metric,
                        "value": value,
                        "instances": len(target.labels),
                        "given": self.setting.protocol.given,
                    }
                for group, value in without.items():
                    yield where | {"metric": "accuracy_without", "group": group, "value": value}
                yield from (where | record for record in _class_records(confusion))
        for position, (size, value) in self.by_position.items():
            yield {
                "dimension": ALL_DIMENSIONS,
                "classifier": "cascade",
                "metric": "accuracy_at_position",
                "position": position,
                "value": value,
                "instances": size,
            }


def _class_records(confusion: Confusion) -> Iterator[Record]:
    for metric in ("precision", "recall", "f1"):
        for label, value, size in zip(
            confusion.labels, getattr(confusion, metric), confusion.support, strict=True
        ):
            yield {"metric": metric, "label": label, "value": value, "instances": int(size)}
    for row, column in np.argwhere(confusion.counts):
        count = confusion.counts[row, column]
        cell = {"label": confusion.labels[row], "predicted": confusion.labels[column]}
        yield {
            "metric": "confusion",
            **cell,
            "value": count / confusion.support[row],
            "instances": int(count),
        }


def problems_of(
    study: Study, segmentation: str, wanted: Sequence[str]
) -> dict[tuple[str, str], Problem]:
    """By kind of target and dimension. With one dimension, the three kinds are one."""
    problems = {
        (FUNCTION_TARGET, name): study.problem(segmentation, name)
        for name in study.chosen_dimensions(wanted)
    }
    if len(study.common_dimensions) > 1 and not wanted:
        first, last = (
            study.whole_problem(segmentation, kind, study.common_dimensions)
            for kind in (DIMENSIONS_TARGET, TAG_TARGET)
        )
        problems = {
            (DIMENSIONS_TARGET, ALL_DIMENSIONS): first,
            **problems,
            (TAG_TARGET, ALL_DIMENSIONS): last,
        }
    problems = {
        key: each
        for key, each in problems.items()
        if (each.folds != TRAINING_ONLY).any() and len(set(each.folds)) > 1
    }
    if not problems:
        raise InputError(
            f"{place_of(study.dialogues)}: no dimension is "
            "annotated in both the training and the held-out "
            "dialogues. Bring them to one scheme with --scheme, or use stratified folds."
        )
    return problems


def for_every_target(
    study: Study, problems: Mapping[tuple[str, str], Problem], functions: Mapping[str, Labels]
) -> dict[tuple[str, str], Labels]:
    """Predictions by problem, from each unit's predicted function in each dimension."""
    common = [
        (study.parent_of[name], functions[name])
        for name in study.common_dimensions
        if name in functions
    ]
    predicted = {}
    for (kind, dimension), problem in problems.items():
        if kind == FUNCTION_TARGET:
            predicted[kind, dimension] = functions[dimension][problem.rows]
            continue
        parts = (
            {
                d if kind == DIMENSIONS_TARGET else f"{d}:{own[row]}"
                for d, own in common
                if own[row] != NONE
            }
            for row in problem.rows
        )
        predicted[kind, dimension] = np.array(
            [";".join(sorted(own)) or NONE for own in parts], dtype=object
        )
    return predicted


def evaluate(
    study: Study,
    learners: Mapping[str, TableClassifier],
    segmentation: str,
    problems: Mapping[tuple[str, str], Problem],
    *,
    ablation: bool,
    others: Mapping[str, Mapping[tuple[str, str], Labels]],
    notes: Sequence[str] = (),
) -> Evaluation:
    """``others`` holds out-of-fold labels of classifiers that are no single learner, by problem."""
    partial = [name for name in study.parent_of if name not in study.common_dimensions]
    about_tag = (
        [f"The whole tag leaves out {listed(partial)}, which some dialogues lack."]
        if partial and (TAG_TARGET, ALL_DIMENSIONS) in problems
        else []
    )
    setting = RunSummary.of(study, problems.values(), [*notes, *about_tag])
    left_out = setting.groups if ablation and len(setting.groups) > 1 else ()
    runs = {
        (key, name, group): Run(problem, name, learner, [group] if group else [])
        for key, problem in problems.items()
        for name, learner in learners.items()
        for group in (None, *(() if name in BASELINES else left_out))
    }
    predicted = dict(zip(runs, out_of_fold(study, list(runs.values())), strict=True))
    predicted |= {
        (key, name, None): labels for name, own in others.items() for key, labels in own.items()
    }

    targets = []
    for key, problem in problems.items():
        tested = problem.folds != TRAINING_ONLY
        scores = {}
        for name in (name for name in [*learners, *others] if (key, name, None) in predicted):
            confusion = _confusion(problem, predicted[key, name, None])
            without = {
                g: _confusion(problem, predicted[key, name, g]).accuracy
                for g in left_out
                if (key, name, g) in predicted
            }
            scores[name] = Scored(
                confusion,
                predicted[key, name, None][tested],
                without,
                _partial_credit(study, key[0], confusion),
            )
        units = [
            (int(problem.dataset.dialogue_of[row]), problem.dataset.unit(row))
            for row in problem.rows[tested]
        ]
        targets.append(Target(*key, units, problem.labels[tested], scores))
    missing = unsupplied(study, _PAPER_ROWS) if study.protocol.preset else []
    return Evaluation(setting, segmentation, tuple(targets), tuple(missing))


def _confusion(problem: Problem, predicted: Labels) -> Confusion:
    tested = problem.folds != TRAINING_ONLY
    return Confusion.of(
        refine_labels(problem.labels, problem.open_to, predicted)[tested], predicted[tested]
    )


def _partial_credit(study: Study, kind: str, confusion: Confusion) -> dict[str, float]:
    name = study.dialogues[-1].scheme
    if kind != FUNCTION_TARGET or name is None:
        return {}
    return {"hierarchical_f1": confusion.hierarchical_f1(load_scheme(name).ancestors)}
