"""Collecting words and segments as a file gives them, and building a Dialogue from them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue, Segment, Words
from dimseg.errors import counted, listed, warn
from dimseg.formats.base.tokens import is_event, is_pause_mark, is_punctuation, split_words

UNNAMED_SPEAKER = "A"
_USUAL_WORD_SECONDS = 0.3


class DialogueBuilder:
    """Words are known by the order in which they were added, until :meth:`dialogue` sorts them."""

    def __init__(self, id: str, source: Path) -> None:
        self.id, self.source = id, source
        self.text: list[str] = []
        self.speaker: list[str] = []
        self.start: list[float] = []
        self.end: list[float] = []
        self.vocal: list[bool] = []
        self.estimated: list[bool] = []
        self.segments: list[Segment] = []
        self.utterances: list[Sequence[int]] = []
        self.unlabelled: list[int] = []
        self._latest: dict[str, int] = {}
        self._ids: set[str] = set()

    def add_word(
        self,
        text: str,
        speaker: str,
        start: float = math.nan,
        end: float = math.nan,
        *,
        vocal: bool | None = None,
        estimated: bool = False,
    ) -> list[int]:
        """The new word's number, or none for a pause or for punctuation.

        Punctuation joins the word before.
        """
        if not text or is_pause_mark(text):
            return []
        if not vocal and is_punctuation(text):
            if speaker in self._latest:
                self.text[self._latest[speaker]] += text
            return []
        self._latest[speaker] = len(self.text)
        self.text.append(text)
        self.speaker.append(speaker)
        self.start.append(start)
        self.end.append(end)
        self.vocal.append(is_event(text) if vocal is None else vocal)
        self.estimated.append(estimated)
        return [len(self.text) - 1]

    def add_text(
        self, text: str, speaker: str, start: float = math.nan, end: float = math.nan
    ) -> list[int]:
        """The words of an utterance, its time spread over them by their length."""
        first, words = len(self.text), split_words(text)
        # Most utterances have only plain words, and those can be added all at once.
        if words and all(word[0].isalnum() for word in words):
            self.text += words
            self.speaker += [speaker] * len(words)
            for column, value in (
                (self.start, math.nan),
                (self.end, math.nan),
                (self.vocal, False),
                (self.estimated, False),
            ):
                column += [value] * len(words)
            self._latest[speaker] = len(self.text) - 1
        else:
            for word in words:
                self.add_word(word, speaker)
        added = list(range(first, len(self.text)))
        self.spread(added, start, end)
        return added

    def spread(self, words: Sequence[int], start: float, end: float) -> None:
        if math.isnan(start):
            return
        if math.isnan(end):
            end = start + _USUAL_WORD_SECONDS * len(words)
        edges = [0, *accumulate(len(self.text[at]) + 1 for at in words)]
        times = [round(start + (end - start) * edge / max(edges[-1], 1), 3) for edge in edges]
        times = [start, *(min(max(time, start), end) for time in times[1:-1]), end]
        for at, first, last in zip(words, times, times[1:], strict=False):
            self.start[at], self.end[at] = first, last
            self.estimated[at] |= len(words) > 1

    def add_segment(
        self, speaker: str, dimension: str, function: str, words: Iterable[int], **fields: Any
    ) -> str:
        """Returns the segment's id: the one given if it is free, or else a new one."""
        name = fields.pop("id", None) or f"s{len(self.segments) + 1}"
        while name in self._ids:
            name += "b"
        self._ids.add(name)
        self.segments.append(Segment(name, speaker, dimension, function, tuple(words), **fields))
        return name

    def add_act(self, speaker: str, dimension: str, function: str, words: Sequence[int]) -> None:
        """An utterance with one label."""
        if words:
            self.utterances.append(words)
            self.add_segment(speaker, dimension, function, words)

    def dialogue(self, **fields: Any) -> Dialogue:
        """Words in order of time where they have times, each speaker's own order kept."""
        if "speakers" not in fields:
            self._spell_speakers_alike()
        start, end = np.array(self.start, dtype=float), np.array(self.end, dtype=float)
        estimated, order = np.array(self.estimated, dtype=bool), np.arange(len(start))
        if not np.isnan(start).all():
            speakers, clock = np.array(self.speaker, dtype=object), np.empty(len(start))
            for speaker in dict.fromkeys(self.speaker):
                own = np.flatnonzero(speakers == speaker)
                estimated[own] |= _complete_times(start, end, own)
                clock[own] = np.maximum.accumulate(start[own])
            order = np.argsort(clock, kind="stable")
        picked, place = order.tolist(), np.argsort(order).tolist()
        words = Words(
            tuple([self.text[at] for at in picked]),
            tuple([self.speaker[at] for at in picked]),
            start[order],
            end[order],
            np.array(self.vocal, dtype=bool)[order],
            estimated[order],
        )

        def moved(numbers: Iterable[int]) -> tuple[int, ...]:
            return tuple(sorted(map(place.__getitem__, numbers)))

        return Dialogue(
            self.id,
            words,
            tuple(self.finished_segments(words, moved)),
            utterances=tuple(sorted(moved(each) for each in self.utterances if each)),
            unlabelled=moved({*self.unlabelled}),
            source=self.source,
            **fields,
        )

    def _spell_speakers_alike(self) -> None:
        """``ANN`` and ``Ann`` are one speaker, spelled the commoner way."""
        counts = Counter(self.speaker)
        usual = {name.casefold(): name for name, _ in reversed(counts.most_common())}
        if len(usual) < len(counts):
            self.speaker = [usual[name.casefold()] for name in self.speaker]
            self.segments = [
                replace(s, speaker=usual.get(s.speaker.casefold(), s.speaker))
                for s in self.segments
            ]

    def finished_segments(
        self, words: Words, moved: Callable[[Iterable[int]], Iterable[int]] = sorted
    ) -> list[Segment]:
        """The segments in dialogue order, their words ``moved`` to positions among ``words``."""
        segments = [s.on(tuple(moved({*s.words}))) for s in self._without_broken_links()]
        clock = np.maximum.accumulate(np.nan_to_num(words.start))
        return sorted(
            segments, key=lambda s: (s.words[0] if s.words else _position(clock, s), s.drawn)
        )

    def _without_broken_links(self) -> list[Segment]:
        broken = [s for s in self.segments if s.responds_to and s.responds_to not in self._ids]
        if not broken:
            return self.segments
        warn(
            f"{self.source}: {counted(len(broken), 'reply link')} to no act left out: "
            f"{listed(f'{s.id} to {s.responds_to}' for s in broken)}."
        )
        ids = {segment.id for segment in broken}
        return [replace(s, responds_to=None) if s.id in ids else s for s in self.segments]


def _position(clock: NDArray[np.float64], segment: Segment) -> float:
    return float(np.searchsorted(clock, segment.drawn[0][0])) - 0.5 if segment.drawn else 0.0


def _complete_times(
    start: NDArray[np.float64], end: NDArray[np.float64], own: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Estimate one speaker's missing and backward times in place, and say which those were."""
    changed = ~(end[own] >= start[own])
    end[own] = np.where(changed, start[own], end[own])
    untimed = np.isnan(start[own])
    if not untimed.any():
        return changed
    for missing, run in groupby(range(len(own)), untimed.__getitem__):
        if missing:
            first, *_ = ranks = list(run)
            room = _USUAL_WORD_SECONDS * len(ranks)
            after = start[own[ranks[-1] + 1]] if ranks[-1] + 1 < len(own) else math.inf
            if first:
                opening = end[own[first - 1]]
            elif after < math.inf:
                opening = max(after - room, min(after, 0.0))
            else:  # this speaker has no times at all, so the words before theirs date them
                opening = np.fmax.reduce(end[: own[0]], initial=0.0)
            edges = np.linspace(opening, max(min(opening + room, after), opening), len(ranks) + 1)
            start[own[ranks]], end[own[ranks]] = edges[:-1].round(3), edges[1:].round(3)
    return changed
