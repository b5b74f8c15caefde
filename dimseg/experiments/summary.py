"""What a result says about how it came about."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dimseg.corpora import example
from dimseg.dialogue import Dialogue
from dimseg.experiments.protocol import Protocol
from dimseg.experiments.study import Problem, Study
from dimseg.features.groups import GROUPS


@dataclass(frozen=True)
class RunSummary:
    dialogues: tuple[Dialogue, ...]
    n_tested: int
    protocol: Protocol
    validation: str
    groups: tuple[str, ...]
    uniform: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, problems: Iterable[Problem], notes: Iterable[str] = ()) -> Self:
        problems, protocol, notes = list(problems), study.protocol, list(notes)
        present = set().union(*(problem.dataset.features.groups for problem in problems))
        groups = tuple(name for name in GROUPS if name in present and name in protocol.groups)
        if "prosody" in protocol.groups and problems and not any(study.extractor.tracks):
            notes.append(
                "There is no audio, so of prosody only duration is used."
                if "prosody" in groups
                else "There are no times and no audio, so prosody and timing are not used."
            )
        if study.open_labels:
            notes.append(
                "Corpora are pooled: a general label accepts "
                "the more specific ones that its corpus lacks."
            )
        if example.is_among(study.dialogues):
            notes.append(example.CAVEAT)
        n_folds = max((len(np.unique(p.folds)) for p in problems), default=0) or len(
            np.unique(study.dialogue_folds)
        )
        return cls(
            tuple(study.dialogues),
            study.n_tested,
            protocol,
            protocol.validation(n_folds),
            groups,
            study.uniform_kind,
            tuple(notes),
        )

    @property
    def n_words(self) -> int:
        return sum(
            bool(text) and not vocal
            for d in self.dialogues
            for text, vocal in zip(d.words.text, d.words.vocal.tolist(), strict=True)
        )

    @property
    def n_segments(self) -> int:
        return sum(len(dialogue.segments) for dialogue in self.dialogues)


def unsupplied(study: Study, rows: Iterable[str]) -> list[str]:
    """The paper's rows for which this corpus has no segment."""
    have = {*study.parent_of, *study.parent_of.values()}
    have |= {"dialogueStructuring"} if "discourseStructuring" in have else set()
    return [name for name in rows if name not in have]
