"""Dealing instances into folds, in the way that the protocol asks."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, UsageError
from dimseg.experiments.protocol import Protocol
from dimseg.scoring.folds import (
    TRAINING_ONLY,
    Folds,
    Split,
    balanced_folds,
    make_splits,
    stratified_folds,
)


@dataclass(eq=False)
class Folding:
    """The last ``n_tested`` dialogues are the test set, if there is one."""

    dialogues: Sequence[Dialogue]
    protocol: Protocol
    n_tested: int = 0

    def split(
        self,
        dialogue_of: NDArray[np.intp],
        speakers: Iterable[str],
        labels: NDArray[Any],
        groups: NDArray[np.intp],
    ) -> list[Split]:
        """Splits of instances, given for each its dialogue, speaker, label and group.

        The instances of a group stay together.
        """
        protocol = self.protocol
        if protocol.splitter is not None:
            _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
            splits = self._ask_splitter(labels[first], dialogue_of[first])
            return [split.of(group_of) for split in splits]
        if protocol.folds == "stratified":
            return make_splits(stratified_folds(labels, groups, protocol.n_folds, protocol.seed))
        if protocol.folds == "speaker":
            pairs = zip(dialogue_of.tolist(), speakers, strict=True)
            return make_splits(np.array([self._speaker_folds[pair] for pair in pairs]))
        return make_splits(self.dialogue_folds[dialogue_of])

    def _ask_splitter(self, labels: NDArray[Any], dialogue_of: NDArray[np.intp]) -> list[Split]:
        indices, splitter = np.arange(len(labels)), self.protocol.splitter
        try:
            # scikit-learn warns of rare classes, and of groups that a splitter has no use for.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                pairs = list(splitter.split(indices[:, None], labels, dialogue_of))
        except ValueError as error:
            raise UsageError(
                f"{type(splitter).__name__} cannot split {len(labels):,} rows, "
                f"grouped by dialogue: {error}"
            ) from error
        splits = [Split(np.isin(indices, train), np.isin(indices, test)) for train, test in pairs]
        if not splits or any((split.training & split.held_out).any() for split in splits):
            raise UsageError(f"{type(splitter).__name__} must keep training and test rows apart.")
        return splits

    @cached_property
    def dialogue_folds(self) -> Folds:
        if self.n_tested:
            sizes = [len(self.dialogues) - self.n_tested, self.n_tested]
            return np.repeat([TRAINING_ONLY, 0], sizes)
        return self._balance(
            [len(self._speaking(dialogue)) for dialogue in self.dialogues], "dialogue"
        )

    @cached_property
    def _speaker_folds(self) -> dict[tuple[int, str], int]:
        """A speaker's label is local to the dialogue; only a person holds across dialogues."""
        person_of = {
            (index, speaker.label): speaker.person or (index, speaker.label)
            for index, dialogue in enumerate(self.dialogues)
            for speaker in dialogue.speakers
        }
        sizes = dict.fromkeys(person_of.values(), 0)
        for index, dialogue in enumerate(self.dialogues):
            for speaker in self._speaking(dialogue):
                sizes[person_of[index, speaker]] += 1
        folds = self._balance(list(sizes.values()), "speaker").tolist()
        fold_of = dict(zip(sizes, folds, strict=True))
        return {speaker: fold_of[person] for speaker, person in person_of.items()}

    def _speaking(self, dialogue: Dialogue) -> Sequence[str]:
        """The speaker of each thing to be labelled: a word, or else a segment."""
        if self.protocol.predicted_boundaries:
            return dialogue.words.speaker
        return [segment.speaker for segment in dialogue.segments]

    def _balance(self, sizes: list[int], what: str) -> Folds:
        if len(sizes) < 2:
            raise InputError(
                f"{place_of(self.dialogues)}: has one {what}, so none can be held out. Add "
                "another, or use stratified folds."
            )
        return balanced_folds(np.array(sizes), self.protocol.n_folds, self.protocol.seed)
