"""The rule by which a drawn interval finds its words: it holds those whose middle lies in it."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from dimseg.dialogue import Spans, Words
from dimseg.segmentation import Segmenter

_CLEAR_SHARE = 0.75


def part_times(segmenter: Segmenter, stretches: Sequence[Sequence[int]]) -> list[Spans]:
    """The other way: for each stretch of words, the start and end of each unbroken part."""
    if not stretches:
        return []
    words = segmenter.words
    positions = np.fromiter(chain.from_iterable(stretches), np.intp)
    owners = np.repeat(np.arange(len(stretches)), list(map(len, stretches)))
    firsts = np.flatnonzero(segmenter.begins_part(positions, owners))
    starts = np.fmin.reduceat(words.start[positions], firsts).tolist()
    ends = np.fmax.reduceat(words.end[positions], firsts).tolist()
    parts = tuple(zip(starts, ends, strict=True))
    cuts = np.searchsorted(owners[firsts], np.arange(len(stretches) + 1)).tolist()
    return [parts[first:stop] for first, stop in pairwise(cuts)]


class WordFinder:
    def __init__(self, words: Words) -> None:
        self.words = words
        self._by_middle = {}
        for speaker, positions in words.by_speaker.items():
            middles = (words.start[positions] + words.end[positions]) / 2
            order = np.argsort(middles, kind="stable")
            self._by_middle[speaker] = (middles[order].tolist(), positions[order].tolist())

    def _near(self, speaker: str, start: float, end: float, margin: int) -> list[int]:
        if speaker not in self._by_middle:
            return []
        middles, positions = self._by_middle[speaker]
        first, stop = bisect_left(middles, start), bisect_left(middles, end)
        return sorted(positions[max(first - margin, 0) : stop + margin])

    def inside(self, speaker: str, start: float, end: float) -> tuple[int, ...]:
        return tuple(self._near(speaker, start, end, 0))

    def around(self, speaker: str, start: float, end: float) -> tuple[int, ...]:
        """The word that holds the interval's own middle, as a word holds a phone."""
        middle, words = (start + end) / 2, self.words
        near = self._near(speaker, middle, middle, 1)
        return tuple(word for word in near if words.start[word] <= middle <= words.end[word])[:1]

    def _shared(self, speaker: str, start: float, end: float) -> list[tuple[int, float]]:
        words = self.words
        near = self._near(speaker, start, end, 1)
        return [
            (word, max(min(end, words.end[word]) - max(start, words.start[word]), 0.0))
            for word in near
        ]

    def speaker_at(self, start: float, end: float) -> str | None:
        """Who speaks for most of the interval."""
        spoken = {s: sum(time for _, time in self._shared(s, start, end)) for s in self._by_middle}
        return max(spoken, key=spoken.__getitem__) if any(spoken.values()) else None

    def is_uncertain(self, speaker: str, start: float, end: float) -> bool:
        """Whether an edge cuts well into a word, or falls among words whose times are estimated."""
        words = self.words
        for word, shared in self._shared(speaker, start, end):
            share = shared / max(words.end[word] - words.start[word], 1e-9)
            clear = 0.999 if words.estimated[word] else _CLEAR_SHARE
            if 1 - clear < share < clear:
                return True
        return False
