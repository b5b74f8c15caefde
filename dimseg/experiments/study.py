"""A corpus made ready for experiments: its segmentations, their features, labels and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, choose, listed
from dimseg.experiments.protocol import Protocol
from dimseg.features.columns import stack_columns
from dimseg.features.context import Context
from dimseg.features.extraction import FeatureExtractor
from dimseg.features.table import FeatureTable
from dimseg.features.timeline import Timeline
from dimseg.runtime.progress import track
from dimseg.scoring.folds import TRAINING_ONLY, Folds, balanced_folds, stratified_folds
from dimseg.segmentation import PER_DIMENSION, Reference, Segmenter, Unit, scored_dimensions
from dimseg.tagging.partial_labels import Labels, OpenLabels

DIMENSIONS_TARGET, TAG_TARGET = "dimensions", "tag"


@dataclass(eq=False)
class Dataset:
    """The units of one segmentation, of all dialogues in turn, and their features.

    ``history`` gives, for each history column, the row in the segmentation's context dataset whose
    tag it shows, or -1.
    """

    segmentation: str
    units: list[list[Unit]]
    features: FeatureTable
    history: NDArray[np.intp]

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        return np.cumsum([0, *map(len, self.units)])

    @cached_property
    def dialogue_of(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.units)), np.diff(self.starts))

    def unit(self, row: int) -> Unit:
        dialogue = self.dialogue_of[row]
        return self.units[dialogue][row - self.starts[dialogue]]


class Problem(NamedTuple):
    """Some rows of a dataset with a label and a fold for each; see :mod:`.partial_labels`."""

    dataset: Dataset
    rows: NDArray[np.intp]
    labels: Labels
    folds: Folds
    open_to: NDArray[np.object_] | None = None


@dataclass(eq=False)
class Study:
    """The last ``n_tested`` dialogues are the test set, if there is one."""

    dialogues: Sequence[Dialogue]
    protocol: Protocol
    n_tested: int = 0
    _datasets: dict[tuple[str, str | None], Dataset] = field(default_factory=dict)
    _contexts: dict[tuple[str, int], Context] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.segmenters = [Segmenter(each, self.protocol.turn_pause) for each in self.dialogues]
        self.references = [Reference(dialogue) for dialogue in self.dialogues]
        self.parent_of = scored_dimensions(self.dialogues)
        self.open_labels = OpenLabels(self.dialogues)
        self.by_time = [False] * len(self.dialogues)

    def chosen_dimensions(self, wanted: Sequence[str]) -> list[str]:
        """The scored dimensions asked for; ``turnManagement`` stands for both its parts."""
        annotated = dict.fromkeys(
            name for dialogue in self.dialogues for name in dialogue.dimensions
        )
        names = {choose("dimension", name, {**annotated, **self.parent_of}) for name in wanted}
        chosen = [
            name for name, parent in self.parent_of.items() if not names or names & {name, parent}
        ]
        if not chosen:
            raise InputError(
                f"{place_of(self.dialogues)}: has no segment in {listed(sorted(names))}."
            )
        return chosen

    def annotated_in(self, dimension: str) -> list[int]:
        return [
            at
            for at, each in enumerate(self.dialogues)
            if self.parent_of[dimension] in each.dimensions
        ]

    @cached_property
    def common_dimensions(self) -> list[str]:
        """Those annotated in every dialogue: the only ones that a whole tag can be scored on."""
        return [
            name for name in self.parent_of if len(self.annotated_in(name)) == len(self.dialogues)
        ]

    @cached_property
    def extractor(self) -> FeatureExtractor:
        units = [
            [*s.functional, *s.uniform] if any(p.audio for p in s.dialogue.speakers) else []
            for s in self.segmenters
        ]
        groups = list(dict.fromkeys([*self.protocol.groups, "history"]))  # for the baseline
        links, jobs = self.protocol.annotated_links, self.protocol.jobs
        return FeatureExtractor(self.segmenters, groups, units, annotated_links=links, jobs=jobs)

    @property
    def tracks(self) -> Sequence[object]:
        return self.extractor.tracks

    def dataset(self, segmentation: str, dimension: str | None = None) -> Dataset:
        """Per dimension and with no dimension named, the units are the segments of all of them."""
        key = (segmentation, dimension if segmentation == PER_DIMENSION else None)
        if key not in self._datasets:
            self._datasets[key] = self._extracted(*key)
        return self._datasets[key]

    def _context(self, segmentation: str, at: int) -> Context:
        if (segmentation, at) not in self._contexts:
            segmenter = self.segmenters[at]
            kind = "functional" if segmentation == PER_DIMENSION else segmentation
            timeline = Timeline(segmenter, getattr(segmenter, kind))
            tags = list(map(self.references[at].tag, timeline.units))
            self._contexts[segmentation, at] = Context(timeline, tags)
        return self._contexts[segmentation, at]

    def _extracted(self, segmentation: str, dimension: str | None) -> Dataset:
        annotated = set(self.annotated_in(dimension)) if dimension else range(len(self.dialogues))
        units, parts, history, offset = [], [], [], 0
        for at, segmenter in track(
            enumerate(self.segmenters), "Extracting features", len(self.dialogues)
        ):
            context = self._context(segmentation, at)
            own = list(context.timeline.units)
            if dimension:
                segments = self.references[at].in_dimension(dimension)
                own = segmenter.per_dimension(segments) if at in annotated else []
            instances = self.extractor.instances(at, own, context)
            units.append(own)
            parts.append(self.extractor.by_group(instances))
            shown = np.column_stack(instances.neighbours)
            history.append(np.where(shown < 0, -1, shown + offset))
            offset += len(context.tags)
        sizes = [len(own) for own in units]
        columns = {
            group: stack_columns([part[group] for part in parts], sizes) for group in parts[0]
        }
        return Dataset(
            segmentation, units, FeatureTable.of(columns, sum(sizes)), np.concatenate(history)
        )

    def problem(self, segmentation: str, dimension: str, *, by_word: bool = False) -> Problem:
        """A unit's function in one dimension.

        It is that of any segment that touches the unit or, ``by_word``, that of most of its words.
        """
        dataset = self.dataset(segmentation, dimension)
        rows, labels, groups, open_to = [], [], [], []
        for at in self.annotated_in(dimension):
            units, reference, dialogue = dataset.units[at], self.references[at], self.dialogues[at]
            if by_word:
                sources = reference.majority_segments(units, dimension, self.word_weights(at))
            else:
                sources = [reference.touching_segment(unit, dimension) for unit in units]
            functions = reference.functions(sources)
            rows.append(dataset.starts[at] + np.arange(len(units)))
            labels += functions
            # Pieces of one segment have the same history, so one would give the other's label away.
            groups += [
                (at, source) if source >= 0 else (at, -1 - row)
                for row, source in enumerate(sources)
            ]
            if self.open_labels:
                parent = self.parent_of[dimension]
                open_to += [
                    self.open_labels.below(dialogue.origin, parent, name) for name in functions
                ]
        numbered: dict[tuple[int, int], int] = {}
        group_of = np.array([numbered.setdefault(group, len(numbered)) for group in groups])
        problem = self._with_folds(dataset, np.concatenate(rows), labels, group_of)
        return (
            problem._replace(open_to=np.array(open_to, dtype=object)) if any(open_to) else problem
        )

    def whole_problem(
        self, segmentation: str, target: str, dimensions: Sequence[str] | None = None
    ) -> Problem:
        """A unit's whole tag, or the dimensions that it addresses, among the given dimensions."""
        dataset, labels, links, offset = self.dataset(segmentation), [], [], 0
        for at, (units, reference) in enumerate(zip(dataset.units, self.references, strict=True)):
            label = reference.tag if target == TAG_TARGET else reference.dimension_tag
            for row, unit in enumerate(units, dataset.starts[at]):
                kept = [
                    i
                    for i in unit.segments
                    if dimensions is None or reference.dimension_of[i] in dimensions
                ]
                labels.append(label(unit._replace(segments=tuple(kept))))
                links += [(row, offset + index) for index in kept]
            offset += len(reference.segments)
        size, pairs = len(labels), np.array(links, dtype=int).reshape(-1, 2)
        graph = coo_array(
            (np.ones(len(pairs)), (pairs[:, 0], size + pairs[:, 1])), shape=(size + offset,) * 2
        )
        return self._with_folds(
            dataset, np.arange(size), labels, connected_components(graph, directed=False)[1][:size]
        )

    def _with_folds(
        self, dataset: Dataset, rows: NDArray[np.intp], names: list[str], groups: NDArray[np.intp]
    ) -> Problem:
        protocol, labels = self.protocol, np.array(names, dtype=object)
        if protocol.folds == "stratified":
            folds = stratified_folds(labels.astype(str), groups, protocol.n_folds, protocol.seed)
        elif protocol.folds == "speaker":
            folds = np.array(
                [
                    self._speaker_folds[dataset.dialogue_of[row], dataset.unit(row).speaker]
                    for row in rows
                ]
            )
        else:
            folds = self.dialogue_folds[dataset.dialogue_of[rows]]
        return Problem(dataset, rows, labels, folds)

    @cached_property
    def dialogue_folds(self) -> Folds:
        if self.n_tested:
            return np.repeat(
                [TRAINING_ONLY, 0], [len(self.dialogues) - self.n_tested, self.n_tested]
            )
        return self._balanced([len(dialogue.segments) for dialogue in self.dialogues], "dialogue")

    @cached_property
    def _speaker_folds(self) -> dict[tuple[int, str], int]:
        """A speaker's label is local to the dialogue; only a person holds across dialogues."""
        person_of = {
            (at, s.label): s.person or (at, s.label)
            for at, d in enumerate(self.dialogues)
            for s in d.speakers
        }
        sizes = dict.fromkeys(person_of.values(), 0)
        for at, dialogue in enumerate(self.dialogues):
            for segment in dialogue.segments:
                sizes[person_of[at, segment.speaker]] += 1
        fold_of = dict(
            zip(sizes, self._balanced(list(sizes.values()), "speaker").tolist(), strict=True)
        )
        return {speaker: fold_of[person] for speaker, person in person_of.items()}

    def _balanced(self, sizes: list[int], what: str) -> Folds:
        if len(sizes) < 2:
            raise InputError(
                f"{place_of(self.dialogues)}: has one {what}, so none can be held out. Add "
                "another, or use stratified folds with reference history."
            )
        return balanced_folds(np.array(sizes), self.protocol.n_folds, self.protocol.seed)

    def word_weights(self, at: int) -> NDArray[np.float64]:
        """1 for a spoken, labelled word; its duration where the dialogue is scored by time."""
        words = self.dialogues[at].words
        weights = np.where(words.vocal, 0.0, words.end - words.start if self.by_time[at] else 1.0)
        weights[list(self.dialogues[at].unlabelled)] = 0.0
        return weights

    @property
    def uniform_kind(self) -> str:
        own = sum(bool(dialogue.utterances) for dialogue in self.dialogues)
        kinds = ["the corpus's own"] * bool(own)
        kinds += ["segments that overlap or nest in a turn, joined"] * (own < len(self.dialogues))
        return ", or else ".join(kinds)
