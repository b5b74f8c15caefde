"""The rule by which a drawn interval finds its words: it holds those whose middle lies in it."""

import numpy as np

from dimseg.dialogue import Words

_CLEAR_SHARE = 0.75


class WordFinder:
    def __init__(self, words: Words) -> None:
        self.words = words
        self._by_middle = {}
        for speaker, own in words.by_speaker.items():
            middles = (words.start[own] + words.end[own]) / 2
            order = np.argsort(middles, kind="stable")
            self._by_middle[speaker] = (middles[order], own[order])

    def _near(self, speaker: str, start: float, end: float, margin: int) -> list[int]:
        if speaker not in self._by_middle:
            return []
        middles, positions = self._by_middle[speaker]
        first, stop = np.searchsorted(middles, [start, end]).tolist()
        return sorted(positions[max(first - margin, 0) : stop + margin].tolist())

    def inside(self, speaker: str, start: float, end: float) -> tuple[int, ...]:
        return tuple(self._near(speaker, start, end, 0))

    def around(self, speaker: str, start: float, end: float) -> tuple[int, ...]:
        """The word that holds the interval's own middle, as a word holds a phone."""
        middle, words = (start + end) / 2, self.words
        near = self._near(speaker, middle, middle, 1)
        return tuple(at for at in near if words.start[at] <= middle <= words.end[at])[:1]

    def _shared(self, speaker: str, start: float, end: float) -> list[tuple[int, float]]:
        words = self.words
        near = self._near(speaker, start, end, 1)
        return [
            (at, max(min(end, words.end[at]) - max(start, words.start[at]), 0.0)) for at in near
        ]

    def speaker_at(self, start: float, end: float) -> str | None:
        """Who speaks for most of the interval."""
        spoken = {s: sum(time for _, time in self._shared(s, start, end)) for s in self._by_middle}
        return max(spoken, key=spoken.__getitem__) if any(spoken.values()) else None

    def is_uncertain(self, speaker: str, start: float, end: float) -> bool:
        """Whether an edge cuts well into a word, or falls among words whose times are estimated."""
        words = self.words
        for at, shared in self._shared(speaker, start, end):
            share = shared / max(words.end[at] - words.start[at], 1e-9)
            clear = 0.999 if words.estimated[at] else _CLEAR_SHARE
            if 1 - clear < share < clear:
                return True
        return False
