"""Per-dimension against uniform segmentation (Geertzen, Petukhova & Bunt 2007, study 1).

By default the classifier cuts as well as labels, and all conditions are scored on the same words.
The paper's own protocol is in :mod:`.reference_boundaries`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dimseg.classifiers.base import TableClassifier
from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, counted, listed, warn
from dimseg.experiments.comparison import Comparison, DimensionComparison
from dimseg.experiments.end_to_end import EndToEnd
from dimseg.experiments.protocol import Protocol
from dimseg.experiments.reference_boundaries import compare_on_reference_boundaries
from dimseg.experiments.study import Study
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.two_steps import TwoSteps
from dimseg.experiments.word_scores import WordScorer, WordScores
from dimseg.segmentation import CONDITIONS, PER_DIMENSION, Segmenter
from dimseg.segmentation.slices import in_time_slices, lacks_words, needs_time_scoring
from dimseg.tagging.training_data import select_learnable


def compare_segmentations(
    dialogues: Sequence[Dialogue],
    protocol: Protocol,
    learners: Mapping[str, TableClassifier],
    wanted: Sequence[str],
) -> Comparison:
    """``wanted`` names the dimensions to compare; without any, all are."""
    dialogues = select_learnable(dialogues)
    if protocol.predicted_boundaries and (wordless := list(filter(lacks_words, dialogues))):
        warn(
            f"{place_of(wordless)}: most segments hold no word, so there is nothing to cut, "
            "and the reference's boundaries are used. For a verdict, add a transcript."
        )
        protocol = replace(protocol, predicted_boundaries=False, remainders=True)
    by_time = not protocol.predicted_boundaries and any(map(needs_time_scoring, dialogues))
    if by_time:
        dialogues = _slice_in_time(dialogues)
    dialogues = _select_comparable(dialogues, protocol.turn_pause)
    study = Study(dialogues, protocol, by_time=by_time)
    compare = (
        _compare_end_to_end if protocol.predicted_boundaries else compare_on_reference_boundaries
    )
    return compare(study, learners, study.choose_dimensions(wanted))


def _compare_end_to_end(
    study: Study, learners: Mapping[str, TableClassifier], dimensions: Sequence[str]
) -> Comparison:
    steps = TwoSteps(study)
    if not steps.words.features.groups:
        raise InputError(
            f"{place_of(study.dialogues)}: single words have no value in "
            f"{listed(study.protocol.groups)}, so no classifier can find the segments. Add a "
            "feature group such as words, or give --boundaries reference."
        )
    scorers = {name: WordScorer(study, name, len(steps.splits)) for name in dimensions}
    experiment = EndToEnd(steps, CONDITIONS, dimensions)
    for name in dimensions:
        if not experiment.where[PER_DIMENSION, name].usable_splits:
            warn(
                f"No fold has {name} annotated both where it learns and where it is tested. "
                "Annotate it in more dialogues, or use other --folds."
            )
    scores: dict[str, dict[str, dict[str, WordScores]]] = {name: {} for name in dimensions}
    for classifier, learner in learners.items():
        for (segmentation, dimension), predicted in experiment.predict(classifier, learner):
            row = scores[dimension].setdefault(classifier, {})
            row[segmentation] = scorers[dimension].score(predicted)
    compared = (
        DimensionComparison(scorer, scores[name], {c: scorer.ceiling(c) for c in CONDITIONS})
        for name, scorer in scorers.items()
    )
    problems = [*experiment.where.values(), *experiment.which.values()]
    return Comparison(RunSummary.of(study, problems), tuple(compared))


def _slice_in_time(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    if untimed := [dialogue for dialogue in dialogues if np.isnan(dialogue.words.start).any()]:
        raise InputError(
            f"{place_of(untimed)}: has no times, and others must be scored by time. "
            "Compare them apart."
        )
    return list(map(in_time_slices, dialogues))


def _select_comparable(dialogues: Sequence[Dialogue], turn_pause: float) -> list[Dialogue]:
    """Leave out those that were not segmented per dimension, as AMI's without disfluencies."""
    is_uniform = [Segmenter(dialogue, turn_pause).shares_boundaries for dialogue in dialogues]
    if all(is_uniform):
        ami = " AMI has segments per dimension only in the ISO view of meetings with disfluencies."
        raise InputError(
            f"{place_of(dialogues)}: all dimensions share their boundaries, so there is nothing to "
            f"compare.{ami if any(dialogue.origin == 'ami' for dialogue in dialogues) else ''} "
            "`dimseg evaluate` compares the classifiers on these segments."
        )
    pairs = list(zip(dialogues, is_uniform, strict=True))
    finer = set.intersection(
        *(set(dialogue.dimensions) for dialogue, uniform in pairs if not uniform)
    )
    lacking = {
        dialogue.id: finer - set(dialogue.dimensions) for dialogue, uniform in pairs if uniform
    }
    if left_out := [name for name, missing in lacking.items() if missing]:
        warn(
            f"Left out {counted(len(left_out), 'dialogue')} "
            "with one segmentation for all dimensions and no "
            f"annotation of {listed(sorted(set().union(*lacking.values())))}: "
            f"{listed(left_out, 4)}."
        )
    return [dialogue for dialogue in dialogues if not lacking.get(dialogue.id)]
