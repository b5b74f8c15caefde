"""Per-dimension against uniform segmentation (Geertzen, Petukhova & Bunt 2007, study 1).

Accuracy by instance compares different sets of instances, which can flip the sign of a difference.
So conclusions come from accuracy by word: the same words in every condition, each with the
out-of-fold label of its instance.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dimseg.classifiers.base import TableClassifier
from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, counted, listed, warn
from dimseg.experiments.protocol import Protocol
from dimseg.experiments.study import Problem, Study
from dimseg.experiments.summary import RunSummary, unsupplied
from dimseg.experiments.validation import Run, out_of_fold
from dimseg.experiments.word_scores import WordScorer, WordScores
from dimseg.result import Record, Result
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import CONDITIONS, PER_DIMENSION, SPLIT, UNIFORM, Segmenter
from dimseg.segmentation.slices import in_time_slices, needs_time_scoring
from dimseg.tagging.partial_labels import Labels, refine_labels
from dimseg.tagging.training_data import select_learnable

_PAPER_ROWS = (
    *(
        "task",
        "autoFeedback",
        "alloFeedback",
        "turnManagement",
        "timeManagement",
        "contactManagement",
    ),
    *("topicManagement", "ownCommunicationManagement", "partnerCommunicationManagement"),
    *("dialogueStructuring", "socialObligationsManagement"),
)


class Condition(NamedTuple):
    """One classifier on one segmentation. Accuracy by instance is NaN with predicted boundaries."""

    accuracy: float
    words: WordScores


class Difference(NamedTuple):
    """Per-dimension less the better of uniform and split, by word, with its 95% interval."""

    rival: str
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        return 1 if self.low > 0 else -1 if self.high < 0 else 0


@dataclass(frozen=True)
class DimensionComparison:
    """``conditions`` is by classifier, then by segmentation; ``always_none`` is by word."""

    dimension: str
    n_segments: int
    always_none: float
    instances: Mapping[str, int]
    ceilings: Mapping[str, float]
    conditions: Mapping[str, Mapping[str, Condition]]
    differences: Mapping[str, Difference]
    scorer: WordScorer

    @property
    def finding(self) -> str:
        clauses = []
        for sign, wording in (
            (1, "labels more words correctly"),
            (-1, "labels fewer words correctly"),
            (0, "makes no clear difference"),
        ):
            shown = [
                f"{name} ({100 * d.value:+z.1f})"
                for name, d in self.differences.items()
                if d.sign == sign
            ]
            clauses += [f"{wording} with {_joined(shown)}"] if shown else []
        best = max(each.words.accuracy for row in self.conditions.values() for each in row.values())
        caveat = " No condition beats always answering none." if best <= self.always_none else ""
        return f"Per-dimension segmentation {'; it '.join(clauses)}.{caveat}"


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    setting: RunSummary
    dimensions: tuple[DimensionComparison, ...]
    unsupplied: tuple[str, ...]
    by_time: bool

    @property
    def finding(self) -> str:
        """What the differences amount to, in plain words."""
        groups: dict[str, list[str]] = {}
        for each in self.dimensions:
            signs = {difference.sign for difference in each.differences.values()}
            points = sorted(100 * d.value for d in each.differences.values())
            span = " to ".join(dict.fromkeys(f"{point:+z.1f}" for point in (points[0], points[-1])))
            verdict = _VERDICTS[frozenset(signs)]
            groups.setdefault(verdict, []).append(
                f"{each.dimension} ({span})" if signs != {0} else each.dimension
            )
        clauses = [
            f"{verdict} in {_joined(groups[verdict])}"
            for verdict in dict.fromkeys(_VERDICTS.values())
            if verdict in groups
        ]
        return (
            f"Given {self.setting.protocol.given}, and in points of "
            f"accuracy by {'time' if self.by_time else 'word'} "
            "against the better single segmentation, "
            f"per-dimension segmentation is {'; '.join(clauses)}."
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """Every scored word's reference label, and its out-of-fold label in each condition."""
        frames = []
        for each in self.dimensions:
            labels = {
                f"{name} {condition}": scores.words.predicted
                for name, row in each.conditions.items()
                for condition, scores in row.items()
            }
            frames.append(each.scorer.frame().assign(**labels)[each.scorer.weights > 0])
        return pd.concat(frames, ignore_index=True)

    def _records(self) -> Iterator[Record]:
        for each in self.dimensions:
            head = {"dimension": each.dimension}
            given = {"given": self.setting.protocol.given}
            yield head | {"metric": "none_word_accuracy", "value": each.always_none}
            for segmentation, ceiling in each.ceilings.items():
                yield head | {
                    "segmentation": segmentation,
                    "metric": "word_ceiling",
                    "value": ceiling,
                }
            for classifier, row in each.conditions.items():
                for segmentation, (accuracy, words) in row.items():
                    where = head | {"classifier": classifier, "segmentation": segmentation}
                    if not np.isnan(accuracy):
                        yield (
                            where
                            | {
                                "metric": "accuracy",
                                "value": accuracy,
                                "instances": each.instances[segmentation],
                            }
                            | given
                        )
                    yield (
                        where
                        | {
                            "metric": "word_accuracy",
                            "value": words.accuracy,
                            "low": words.low,
                            "high": words.high,
                        }
                        | given
                    )
                    yield where | {"metric": "word_macro_f1", "value": words.macro_f1} | given
                difference = each.differences[classifier]._asdict()
                yield (
                    head
                    | {"classifier": classifier, "metric": "word_accuracy_difference"}
                    | difference
                    | given
                )


_VERDICTS = {
    frozenset({1}): "better",
    frozenset({1, 0}): "better with some classifiers",
    frozenset({1, -1}): "better or worse, by classifier,",
    frozenset({1, 0, -1}): "better or worse, by classifier,",
    frozenset({-1, 0}): "worse with some classifiers",
    frozenset({-1}): "worse",
    frozenset({0}): "not clearly different",
}


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def comparable(dialogues: Sequence[Dialogue], protocol: Protocol) -> Study:
    """A study of the dialogues whose dimensions have boundaries of their own."""
    dialogues = select_learnable(dialogues)
    by_time = any(map(needs_time_scoring, dialogues))
    if by_time:
        if untimed := [each for each in dialogues if np.isnan(each.words.start).any()]:
            raise InputError(
                f"{place_of(untimed)}: has no times, and others must be scored by time. "
                "Compare them apart."
            )
        dialogues = [in_time_slices(dialogue) for dialogue in dialogues]
    shared = [Segmenter(dialogue, protocol.turn_pause).shares_boundaries for dialogue in dialogues]
    if all(shared):
        ami = (
            " AMI has segments per dimension only in its "
            "ISO view of the meetings with disfluencies."
            * any(d.origin == "ami" for d in dialogues)
        )
        raise InputError(
            f"{place_of(dialogues)}: all dimensions share their boundaries, so there is nothing to "
            f"compare.{ami} `dimseg evaluate` compares the classifiers on these segments."
        )
    # Such a dialogue was not segmented per dimension, as AMI's meetings without disfluencies.
    finer = set.intersection(
        *(set(d.dimensions) for d, same in zip(dialogues, shared, strict=True) if not same)
    )
    lacking = {
        d.id: finer - set(d.dimensions) for d, same in zip(dialogues, shared, strict=True) if same
    }
    if left_out := [name for name, missing in lacking.items() if missing]:
        warn(
            f"Left out {counted(len(left_out), 'dialogue')} "
            "with one segmentation for all dimensions and no "
            f"annotation of {listed(sorted(set().union(*lacking.values())))}: "
            f"{listed(left_out, 4)}."
        )
    study = Study([each for each in dialogues if not lacking.get(each.id)], protocol)
    study.by_time = [by_time] * len(study.dialogues)
    return study


def compare(
    study: Study, learners: Mapping[str, TableClassifier], wanted: Sequence[str]
) -> Comparison:
    """The comparison on the reference's boundaries."""
    dimensions = study.chosen_dimensions(wanted)
    # A uniform unit is trained twice: on any function that touches it, as in the paper, and on
    # that of most of its words. Otherwise one "um" would make a whole sentence a stall.
    problems = {(d, name, False): study.problem(name, d) for d in dimensions for name in CONDITIONS}
    problems |= {(d, UNIFORM, True): study.problem(UNIFORM, d, by_word=True) for d in dimensions}
    runs = {
        (*key, name): Run(problem, name, learner)
        for key, problem in problems.items()
        for name, learner in learners.items()
    }
    predicted = dict(zip(runs, out_of_fold(study, list(runs.values())), strict=True))

    compared = []
    for dimension in dimensions:
        scorer = WordScorer(study, dimension)
        own = {name: problems[dimension, name, False] for name in CONDITIONS}
        instance_of = {name: scorer.instance_of_word(problem) for name, problem in own.items()}
        conditions = {
            classifier: {
                name: Condition(
                    _accuracy(own[name], predicted[dimension, name, False, classifier]),
                    scorer.score(
                        predicted[dimension, name, name == UNIFORM, classifier][instance_of[name]]
                    ),
                )
                for name in CONDITIONS
            }
            for classifier in learners
        }
        sizes = {name: len(problem.rows) for name, problem in own.items()}
        compared.append(summarised(scorer, conditions, sizes, instance_of))
    return comparison(study, compared, RunSummary.of(study, problems.values(), notes_on(study)))


def _accuracy(problem: Problem, predicted: Labels) -> float:
    return Confusion.of(
        refine_labels(problem.labels, problem.open_to, predicted), predicted
    ).accuracy


def summarised(
    scorer: WordScorer,
    conditions: Mapping[str, Mapping[str, Condition]],
    instances: Mapping[str, int],
    instance_of: Mapping[str, NDArray[np.intp]],
) -> DimensionComparison:
    differences = {}
    for classifier, row in conditions.items():
        rival = max((SPLIT, UNIFORM), key=lambda name: row[name].words.accuracy)
        ours, theirs = row[PER_DIMENSION].words, row[rival].words
        interval = scorer.bootstrap.interval(ours.correct.astype(float) - theirs.correct)
        differences[classifier] = Difference(rival, ours.accuracy - theirs.accuracy, *interval)
    ceilings = {name: scorer.ceiling(instance) for name, instance in instance_of.items()}
    return DimensionComparison(
        scorer.dimension,
        scorer.n_segments,
        scorer.always_none,
        instances,
        ceilings,
        conditions,
        differences,
        scorer,
    )


def notes_on(study: Study) -> list[str]:
    if any(study.by_time):
        return [
            "Word times are estimated or absent, "
            "so each moment of speech is scored in place of each word."
        ]
    return []


def comparison(
    study: Study, compared: Sequence[DimensionComparison], setting: RunSummary
) -> Comparison:
    missing = unsupplied(study, _PAPER_ROWS) if study.protocol.preset else []
    return Comparison(setting, tuple(compared), tuple(missing), any(study.by_time))
