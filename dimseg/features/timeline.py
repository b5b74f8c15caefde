"""Where units lie, in time and in word order."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from dimseg.features.prosody.track import Spans, merge_spans
from dimseg.segmentation import Segmenter, Unit

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Timeline:
    """Columns over some units of one dialogue. Times are seconds, and NaN where there are none.

    Attributes
    ----------
    word_owner, positions
        Every word of every unit, unit by unit, and the unit that it belongs to.
    part_owner, part_spans
        The same for the units' unbroken parts.
    start, end
        For putting units in order. They may be estimates.
    measured_start, measured_end
        The same, but NaN where they are estimates.
    estimated
        Whether any edge of a unit's parts is an estimate. Nothing is measured on such an edge.
    """

    def __init__(self, segmenter: Segmenter, units: Sequence[Unit]) -> None:
        self.segmenter, self.units, self.words = segmenter, units, segmenter.words
        self.sizes = np.array([len(unit.words) for unit in units], dtype=np.intp)
        self.word_owner = np.repeat(np.arange(len(units)), self.sizes)
        self.positions = np.fromiter(chain.from_iterable(u.words for u in units), dtype=np.intp)
        self.speakers = np.array([unit.speaker for unit in units], dtype=object)
        self.part_owner, self.part_spans, estimated = self._parts()
        first_parts = np.searchsorted(self.part_owner, np.arange(len(units)))
        last_parts = np.searchsorted(self.part_owner, np.arange(len(units)), side="right") - 1
        self.start = np.fmin.reduceat(self.part_spans[:, 0], first_parts)
        self.end = np.fmax.reduceat(self.part_spans[:, 1], first_parts)
        self.measured_start = np.where(estimated[first_parts, 0], np.nan, self.start)
        self.measured_end = np.where(estimated[last_parts, 1], np.nan, self.end)
        self.estimated = np.bincount(self.part_owner, estimated.any(axis=1), len(units)) > 0

    def __len__(self) -> int:
        return len(self.units)

    def _parts(self) -> tuple[Indices, Spans, NDArray[np.bool_]]:
        """Each part's unit, its start and end, and whether each of these is an estimate."""
        words, positions = self.words, self.positions
        starts = np.flatnonzero(self.segmenter.begins_part(positions, self.word_owner))
        ends = np.append(starts[1:], len(positions))[: len(starts)] - 1
        spans = np.column_stack(
            [
                np.fmin.reduceat(words.start[positions], starts),
                np.fmax.reduceat(words.end[positions], starts),
            ]
        )
        estimated = np.column_stack(
            [words.start_estimated[positions[starts]], words.end_estimated[positions[ends]]]
        )
        owner = self.word_owner[starts]
        drawn = [(index, *part) for index, unit in enumerate(self.units) for part in unit.drawn]
        if drawn:
            by_hand = np.array(drawn)
            from_words = ~np.isin(owner, by_hand[:, 0])
            owner = np.concatenate([owner[from_words], by_hand[:, 0].astype(np.intp)])
            spans = np.concatenate([spans[from_words], by_hand[:, 1:]])
            estimated = np.concatenate([estimated[from_words], np.zeros((len(drawn), 2), bool)])
        order = np.argsort(owner, kind="stable")
        return owner[order], spans[order], estimated[order]

    @cached_property
    def duration(self) -> Floats:
        """The summed durations of each unit's parts; NaN if it has an estimated edge."""
        lengths = self.part_spans[:, 1] - self.part_spans[:, 0]
        durations = np.bincount(self.part_owner, lengths, len(self)).astype(float).round(6)
        return np.where(self.estimated, np.nan, durations)

    @cached_property
    def n_spoken(self) -> Floats:
        has_text = np.array(self.words.text, dtype=object)[self.positions] != ""
        spoken = has_text & ~self.words.vocal[self.positions]
        return np.bincount(self.word_owner, spoken, len(self)).astype(float)

    @cached_property
    def first(self) -> Floats:
        """Each unit's first position. One with no words goes between those around its start."""
        clock = np.fmax.accumulate(np.nan_to_num(self.words.start, nan=-np.inf))
        first = np.searchsorted(clock, self.start).astype(float) - 0.5
        first[self.sizes > 0] = self.positions[(np.cumsum(self.sizes) - self.sizes)[self.sizes > 0]]
        return first

    @cached_property
    def last(self) -> Floats:
        last = self.first.copy()
        last[self.sizes > 0] = self.positions[np.cumsum(self.sizes)[self.sizes > 0] - 1]
        return last

    def parts_of(self, speaker: str) -> NDArray[np.bool_]:
        """Which parts are of this speaker's units whose edges were all given or aligned."""
        return self.timed_parts_of(speaker) & ~self.estimated[self.part_owner]

    def timed_parts_of(self, speaker: str) -> NDArray[np.bool_]:
        """Which parts are this speaker's and have times, be they estimates."""
        return (self.speakers == speaker)[self.part_owner] & ~np.isnan(self.part_spans[:, 0])

    def others_speak(self, speaker: str, spans: Spans) -> NDArray[np.bool_]:
        """Whether a spoken word of another speaker overlaps each span."""
        others = ~self.words.vocal
        others[self.words.by_speaker.get(speaker, [])] = False
        speech = [np.column_stack([self.words.start[others], self.words.end[others]])]
        if not len(self.words):
            speech.append(self.part_spans[(self.speakers != speaker)[self.part_owner]])
        starts, ends = merge_spans(np.concatenate(speech)).T
        following = np.searchsorted(ends, spans[:, 0], side="right")
        return np.append(starts, np.inf)[following] < spans[:, 1]
