"""Two questions, kept apart: did they mark the same stretches, and give those the same label?"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from dimseg.analysis.agreement.alignment import (
    Item,
    Relabel,
    SharedDialogue,
    align_annotations,
    list_items,
)
from dimseg.analysis.agreement.result import Agreement, LabelScore, Scores
from dimseg.dialogue import Dialogue, Segment, place_of
from dimseg.errors import InputError, UsageError, choose, listed
from dimseg.runtime.memory import without_collection
from dimseg.runtime.progress import track
from dimseg.schemes import UNSPECIFIED, load_scheme
from dimseg.scoring import coefficients
from dimseg.scoring.intervals import Estimate, Jackknife, number_clusters
from dimseg.scoring.metrics import Ancestors, Floats, shares
from dimseg.scoring.segments import Span, score_spans
from dimseg.segmentation.slices import needs_time_scoring

FEWEST_SEGMENTS = 20
_AVERAGED = ("kappa", "word_kappa", "unlabelled_segment_f1", "boundary_f1")
_LEAST_SCORED_WITHOUT_NOTE = 0.97


@without_collection()
def measure_agreement(
    annotations: Mapping[str, Sequence[Dialogue]],
    wanted: Sequence[str] = (),
    *,
    hierarchy: bool = False,
    notes: Sequence[str] = (),
) -> Agreement:
    """``annotations`` are by name, and in one scheme. The first is the reference of error rates."""
    references = next(iter(annotations.values()))
    dialogues = align_annotations(list(annotations.values()), _make_coarsener(references))
    scheme = next((d.scheme for side in annotations.values() for d in side if d.scheme), None)
    if hierarchy and not (scheme and any(x.parent for x in load_scheme(scheme).labels.values())):
        raise UsageError(
            "--hierarchy needs a tag set whose labels have parents. Name one with --scheme."
        )
    ancestors = load_scheme(scheme).ancestors if scheme else None
    dimensions = _choose_dimensions(dialogues, list(annotations.values()), wanted)
    overall, pairs = {}, {}
    for name in track(dimensions, "Scoring", len(dimensions)):
        dimension = _Dimension(name, dialogues, ancestors, hierarchy)
        if any(map(len, dimension.starts.values())):
            overall[name], pairs[name] = dimension.score(len(annotations))
    n_words = sum(len(_list_scored_places(shared)) for shared in dialogues if not shared.by_time)
    notes = (*notes, *_list_notes(dialogues, n_words))
    return Agreement(tuple(annotations), tuple(dialogues), overall, pairs, n_words, notes)


def _choose_dimensions(
    dialogues: Sequence[SharedDialogue],
    annotations: Sequence[Sequence[Dialogue]],
    wanted: Sequence[str],
) -> list[str]:
    shared_dimensions = dict.fromkeys(
        name
        for shared in dialogues
        for version in shared.versions.values()
        for name in version.marks
        if len(shared.annotators_of(name)) > 1
    )
    if bare := [side for side in annotations if not any(d.dimensions for d in side)]:
        raise InputError(
            f"{place_of(bare[0])}: has no acts to score. `dimseg check` shows how its tiers or "
            "columns are read."
        )
    if not shared_dimensions:
        sides = (
            listed(dict.fromkeys(name for dialogue in side for name in dialogue.dimensions))
            for side in annotations
        )
        raise InputError(
            f"{place_of(annotations[-1])}: has no dimension of the reference "
            f"({' against '.join(sides)}). "
            "Bring them to one scheme with --scheme, or name the dimension with --tier."
        )
    chosen = [choose("dimension", name, shared_dimensions) for name in wanted]
    return list(dict.fromkeys(chosen or shared_dimensions))


@dataclass
class _Dimension:
    name: str
    dialogues: Sequence[SharedDialogue]
    ancestors: Ancestors | None
    hierarchy: bool

    @cached_property
    def starts(self) -> dict[SharedDialogue, NDArray[np.intp]]:
        """In each dialogue that two or more annotated, the places where scored segments begin."""
        starts = {}
        for shared in self.dialogues:
            marks = [shared.versions[a].marks[self.name] for a in shared.annotators_of(self.name)]
            if len(marks) > 1:
                places = np.array([m.span.words[0] for theirs in marks for m in theirs], np.intp)
                starts[shared] = np.intersect1d(places, _list_scored_places(shared))
        return starts

    @cached_property
    def jackknife(self) -> Jackknife:
        """Over places. Where dialogues are few, each cluster has about as many segments."""
        places = [np.arange(shared.places.start, shared.places.stop) for shared in self.starts]
        numbers = [
            np.searchsorted(starts[1:], its_places, "right")
            for starts, its_places in zip(self.starts.values(), places, strict=True)
        ]
        clusters = np.zeros(self.dialogues[-1].places.stop, dtype=np.intp)
        clusters[np.concatenate(places)] = number_clusters(numbers)
        return Jackknife(clusters)

    def score(self, n_annotators: int) -> tuple[Scores, list[Scores]]:
        """The scores of all annotators together, and those of each pair with anything in common."""
        pairs, replicates = [], []
        for pair in combinations(range(n_annotators), 2):
            both = [d for d in self.dialogues if set(pair) <= set(d.annotators_of(self.name))]
            if both:
                spans, places = self._list_spans(both, pair)
                by_stretch = score_spans(*spans, places, self.jackknife, self.ancestors)
                sizes = tuple(map(len, spans))
                scores, all_replicates = self._score_labels(pair, by_stretch, sizes)
                pairs.append(scores)
                replicates.append(all_replicates)
        if n_annotators == 2:
            return pairs[0], pairs
        means = {}
        for metric in _AVERAGED:
            stacked = np.array([by_metric[metric] for by_metric in replicates])
            means[f"mean_{metric}"] = shares(np.nansum(stacked, 0), np.isfinite(stacked).sum(0))
        return self._score_labels(tuple(range(n_annotators)), means)[0], pairs

    def _list_spans(
        self, dialogues: Sequence[SharedDialogue], pair: tuple[int, int]
    ) -> tuple[tuple[list[Span], list[Span]], NDArray[np.intp]]:
        """The spans of each of two annotators, cut down to the places that both labelled."""
        spans: tuple[list[Span], list[Span]] = ([], [])
        places = [shared.labelled_by(pair) for shared in dialogues]
        for shared, labelled in zip(dialogues, places, strict=True):
            common = set(labelled.tolist())
            for side, annotator in zip(spans, pair, strict=True):
                for _, (words, function, target) in shared.versions[annotator].marks[self.name]:
                    if kept := tuple(filter(common.__contains__, words)):
                        side.append(Span(kept, function, tuple(common.intersection(target))))
        return spans, np.concatenate(places)

    def _score_labels(
        self, annotators: tuple[int, ...], given: Mapping[str, Floats], sizes: tuple[int, ...] = ()
    ) -> tuple[Scores, dict[str, Floats]]:
        """Agreement on the labels of matched segments, beside the ``given`` replicates."""
        items = list(list_items(self.dialogues, self.name, annotators))
        matched = [item for item in items if item.scored and len(item.marks) > 1]
        labels, codes = _code_labels(matched, annotators)
        places = np.array([item.first.span.words[0] for item in matched], dtype=np.intp)
        jackknife = self.jackknife.of(places)
        name, coefficient, by_label = (
            ("kappa", coefficients.cohen_kappa, coefficients.kappa_by_label)
            if len(annotators) == 2
            else ("alpha", coefficients.krippendorff_alpha, coefficients.alpha_by_label)
        )
        replicates = {name: coefficient(codes, 1 - np.eye(len(labels)), jackknife)}
        if self.hierarchy and self.ancestors:
            distances = coefficients.measure_distances(labels, self.ancestors)
            replicates[f"hierarchical_{name}"] = coefficient(codes, distances, jackknife)
        is_unanimous = ((codes == codes.max(axis=1, keepdims=True)) | (codes < 0)).all(axis=1)
        replicates["same_label"] = shares(jackknife.total(is_unanimous), jackknife.total())
        replicates |= given
        estimates = {}
        for metric, values in replicates.items():
            lowest = -1 if metric.endswith(("kappa", "alpha")) else 0
            estimates[metric] = jackknife.estimate(values, (lowest, 1))
        label_scores = {}
        for code, values in enumerate(by_label(codes, len(labels), jackknife).T):
            estimate, size = jackknife.estimate(values), int((codes == code).any(axis=1).sum())
            if estimate.low == estimate.high and size < FEWEST_SEGMENTS:  # too rare to vary
                estimate = Estimate(estimate.value, math.nan, math.nan)
            label_scores[labels[code]] = LabelScore(estimate, size)
        sizes = sizes or tuple(sum(i.scored and a in i.marks for i in items) for a in annotators)
        return Scores(annotators, estimates, label_scores, items, sizes, len(matched)), replicates


def _code_labels(
    items: Sequence[Item], annotators: Sequence[int]
) -> tuple[list[str], NDArray[np.intp]]:
    """The labels, commonest first, and each annotator's for each item as a number or -1."""
    counts = Counter(mark.span.function for item in items for mark in item.marks.values())
    code_of = {label: code for code, (label, _) in enumerate(counts.most_common())}
    codes = [
        code_of[item.marks[annotator].span.function] if annotator in item.marks else -1
        for item in items
        for annotator in annotators
    ]
    return list(code_of), np.array(codes, dtype=np.intp).reshape(-1, len(annotators))


def _list_scored_places(shared: SharedDialogue) -> NDArray[np.intp]:
    """Those that two or more annotators labelled."""
    n_annotators = np.sum([version.is_labelled for version in shared.versions.values()], axis=0)
    return np.flatnonzero(n_annotators > 1) + shared.places.start


def _make_coarsener(references: Sequence[Dialogue]) -> Relabel:
    """A view mapped from a coarser scheme cannot tell ``setQuestion`` from ``question``.

    Against such a reference, a finer function of other origin counts as the nearest one above it
    that the reference uses.
    """
    if not all(d.scheme and d.origin and d.origin != d.scheme for d in references):
        return lambda _, segment: segment.function
    scheme, origins = load_scheme(str(references[0].scheme)), {d.origin for d in references}
    used = {(s.dimension, s.function) for dialogue in references for s in dialogue.segments}

    def coarsen(dialogue: Dialogue, segment: Segment) -> str:
        if dialogue.origin in origins:
            return segment.function
        above = [*scheme.ancestors(segment.function), UNSPECIFIED]
        return next((name for name in above if (segment.dimension, name) in used), segment.function)

    return coarsen


def _list_notes(dialogues: Sequence[SharedDialogue], n_words: int) -> Iterator[str]:
    by_word = [shared for shared in dialogues if not shared.by_time]
    n_spoken = sum(int((~shared.dialogue.words.vocal).sum()) for shared in by_word)
    if n_words < _LEAST_SCORED_WITHOUT_NOTE * n_spoken:
        yield (
            f"Only the {n_words / n_spoken:.0%} of the reference's words that both sides have and "
            "label are scored."
        )
    if len(by_word) < len(dialogues):
        yield "Where the segments have no words, each tenth of a second counts as a word."
    if any(needs_time_scoring(v.dialogue) for shared in by_word for v in shared.versions.values()):
        yield "Word times are estimated, so which words a drawn segment holds is uncertain."
    versions = (version for shared in dialogues for version in shared.versions.values())
    marks = (mark for version in versions for marks in version.marks.values() for mark in marks)
    if any(segment.function != span.function for segment, span in marks):
        yield "A function finer than those of the reference's corpus counts as the one above it."
