"""The comparison with predicted boundaries: one tagger, trained under each segmentation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimseg.dialogue import Dialogue, Segment, place_of
from dimseg.errors import InputError
from dimseg.experiments.compare import Comparison, Condition, comparison, summarised
from dimseg.experiments.study import Study
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.word_scores import WordScorer
from dimseg.features.groups import NEED_AUDIO
from dimseg.runtime.tasks import run_tasks
from dimseg.segmentation import CONDITIONS, NONE, PER_DIMENSION, Reference, Unit, scored_dimension
from dimseg.tagging.sequence.light import LightTagger
from dimseg.tagging.sequence.settings import LightSettings
from dimseg.tagging.tagger import TagOptions

TAGGER = "light"
_SECONDS_PER_WORD = 2e-4
_JOINT, _SEPARATOR = "all", "\n"


def compare_end_to_end(study: Study, wanted: Sequence[str]) -> Comparison:
    if any(study.by_time):
        raise InputError(
            f"{place_of(study.dialogues)}: a tagger learns which words a segment holds, "
            "and here that is uncertain. Align the words first."
        )
    dimensions, folds, protocol = (
        study.chosen_dimensions(wanted),
        study.dialogue_folds,
        study.protocol,
    )
    views = {
        name: [_under(study, at, name) for at in range(len(study.dialogues))] for name in CONDITIONS
    }
    prosody = bool(NEED_AUDIO.intersection(protocol.groups)) and any(study.tracks)
    keys = [(name, fold) for name in CONDITIONS for fold in np.unique(folds).tolist()]
    tasks = [(views[name], folds == fold, prosody, protocol.seed) for name, fold in keys]
    work = len(tasks) * _SECONDS_PER_WORD * sum(len(dialogue.words) for dialogue in study.dialogues)
    tagged: dict[str, dict[int, Dialogue]] = {name: {} for name in CONDITIONS}
    for (name, fold), found in zip(
        keys,
        run_tasks(_tag_fold, tasks, "Cross-validating", jobs=protocol.jobs, seconds=work),
        strict=True,
    ):
        tagged[name].update(zip(np.flatnonzero(folds == fold).tolist(), found, strict=True))

    compared = []
    for dimension in dimensions:
        scorer = WordScorer(study, dimension)
        row, units, sizes = {}, {}, {}
        for name in CONDITIONS:
            labels = [
                label
                for at in scorer.annotated
                for label in _word_labels(tagged[name][at], dimension)
            ]
            row[name] = Condition(np.nan, scorer.score(np.array(labels, dtype=object)))
            units[name] = scorer.unit_of_word(
                [_units(study, at, name, dimension) for at in scorer.annotated]
            )
            sizes[name] = sum(
                s.dimension in (dimension, _JOINT)
                for at in scorer.annotated
                for s in tagged[name][at].segments
            )
        compared.append(summarised(scorer, {TAGGER: row}, sizes, units))
    note = (
        "The light tagger finds and labels the segments itself. "
        "Instances are those that it found; ceilings are the reference's."
    )
    return comparison(study, compared, RunSummary.of(study, [], [note]))


def _units(study: Study, at: int, segmentation: str, dimension: str) -> list[Unit]:
    if segmentation == PER_DIMENSION:
        return study.segmenters[at].per_dimension(study.references[at].in_dimension(dimension))
    return getattr(study.segmenters[at], segmentation)


def _under(study: Study, at: int, segmentation: str) -> Dialogue:
    """The dialogue as annotated under a segmentation.

    A single segmentation has one dimension: the whole tag.
    """
    dialogue, reference = study.dialogues[at], study.references[at]
    annotated = [name for name, parent in study.parent_of.items() if parent in dialogue.dimensions]
    if segmentation == PER_DIMENSION:
        segments = [
            replace(s, dimension=scored_dimension(s), responds_to=None) for s in dialogue.segments
        ]
        return replace(dialogue, segments=tuple(segments), dimensions=tuple(annotated), scheme=None)
    units, weights = _units(study, at, segmentation, ""), study.word_weights(at)
    functions = [
        reference.functions(reference.majority_segments(units, name, weights)) for name in annotated
    ]
    tags = (
        _SEPARATOR.join(f"{d}:{f}" for d, f in zip(annotated, own, strict=True) if f != NONE)
        for own in zip(*functions, strict=True)
    )
    segments = [
        Segment(f"u{n}", u.speaker, _JOINT, tag or NONE, u.words)
        for n, (u, tag) in enumerate(zip(units, tags, strict=True))
    ]
    return replace(dialogue, segments=tuple(segments), dimensions=(_JOINT,), scheme=None)


def _tag_fold(
    dialogues: Sequence[Dialogue], held_out: Sequence[bool], prosody: bool, seed: int
) -> list[Dialogue]:
    training = [
        dialogue for dialogue, tested in zip(dialogues, held_out, strict=True) if not tested
    ]
    tagger = LightTagger(LightSettings(() if prosody else ("prosody",))).fit(
        training, seed=seed, jobs=1
    )
    return [
        tagger.tag(d, TagOptions(back_off=False, jobs=1))
        for d, tested in zip(dialogues, held_out, strict=True)
        if tested
    ]


def _word_labels(tagged: Dialogue, dimension: str) -> list[str]:
    joint = _JOINT in tagged.dimensions
    reference = Reference(tagged)
    labels = reference.functions(reference.word_segments(_JOINT if joint else dimension).tolist())
    if not joint:
        return labels
    parts = {
        tag: [part for part in tag.split(_SEPARATOR) if part.startswith(f"{dimension}:")]
        for tag in set(labels)
    }
    return [parts[tag][0].removeprefix(f"{dimension}:") if parts[tag] else NONE for tag in labels]
