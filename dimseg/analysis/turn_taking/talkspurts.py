"""Talkspurts, and who holds the floor when each begins.

A *talkspurt* is a run of one speaker's spoken words without a pause. The *holder* of the floor is
the talkspurt, backchannels aside, that ends latest so far. Each later talkspurt is a *transition*,
whose *offset* is its start less the holder's end::

    A   0.0 ======== 2.0   2.5 ==== 3.5                     4.4 === 5.0
    B        1.0 = 1.3                   3.7 ========= 4.6
             within, -1.0  pause, 0.5    gap, 0.2           overlap, -0.2
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dimseg.dialogue import Dialogue, Word, Words
from dimseg.formats.transcripts.rttm import SPEECH_TIER
from dimseg.segmentation import turns
from dimseg.segmentation.slices import in_time_slices, lacks_words

KINDS = GAP, OVERLAP, PAUSE, WITHIN, BACKCHANNEL = (
    "gap",
    "overlap",
    "pause",
    "within",
    "backchannel",
)
TRANSFERS = (GAP, OVERLAP)
"""The kinds at which the floor passes."""

_DIGITS = 6  # sums of decimal times are not exact


class Talkspurt(NamedTuple):
    """``words`` are positions, and the last two say whether each time is only an estimate."""

    speaker: str
    start: float
    end: float
    words: tuple[int, ...]
    start_estimated: bool
    end_estimated: bool


class Transition(NamedTuple):
    talkspurt: Talkspurt
    holder: Talkspurt
    kind: str
    offset: float

    @property
    def is_estimated(self) -> bool:
        return self.talkspurt.start_estimated or self.holder.end_estimated


def with_speech_as_words(dialogue: Dialogue) -> Dialogue:
    """Where only the times of speech or acts are known, those stretches stand in for words."""
    if lacks_words(dialogue):
        sliced = in_time_slices(dialogue)
        certain = np.zeros(len(sliced.words), dtype=bool)
        return replace(sliced, words=replace(sliced.words, estimated=certain))
    if len(dialogue.words):
        return dialogue
    speech = sorted(
        (start, end, tier.speaker)
        for tier in dialogue.tiers
        if tier.name == SPEECH_TIER and tier.speaker
        for start, end, _ in tier.intervals
    )
    words = Words.of(Word("", speaker, start, end) for start, end, speaker in speech)
    return replace(dialogue, words=words)


def find_talkspurts(words: Words, pause: float) -> list[Talkspurt]:
    """In order of start, the longer first. A silence of ``pause`` seconds or more ends one."""
    is_speech = ~words.vocal
    if 2 * words.estimated.sum() > len(words):
        # A laugh that was only given a share of its utterance's time is no evidence of a pause.
        is_speech = is_speech | words.estimated
    speech = np.flatnonzero(is_speech & ~np.isnan(words.start)).tolist()
    vocal, starts, ends = words.vocal.tolist(), words.start.tolist(), words.end.tolist()
    start_estimated, end_estimated = words.start_estimated.tolist(), words.end_estimated.tolist()
    talkspurts = []
    for run in turns(words.at(speech), pause - 10**-_DIGITS):
        if spoken := tuple([speech[index] for index in run if not vocal[speech[index]]]):
            first = min(spoken, key=starts.__getitem__)
            last = max(reversed(spoken), key=ends.__getitem__)
            times = starts[first], ends[last]
            flags = start_estimated[first], end_estimated[last]
            talkspurts.append(Talkspurt(words.speaker[first], *times, spoken, *flags))
    return sorted(talkspurts, key=lambda talkspurt: (talkspurt.start, -talkspurt.end))


def find_transitions(
    talkspurts: Sequence[Talkspurt], feedback: Collection[int]
) -> Iterator[Transition]:
    """One for each talkspurt but the first. ``feedback`` has the words that can be backchannels."""
    holder = talkspurts[0]
    for talkspurt in talkspurts[1:]:
        offset = measure_offset(holder.end, talkspurt.start)
        if talkspurt.speaker == holder.speaker:
            kind = PAUSE
        elif all(position in feedback for position in talkspurt.words):
            kind = BACKCHANNEL
        elif measure_offset(holder.end, talkspurt.end) <= 0:
            kind = WITHIN
        else:
            kind = GAP if offset >= 0 else OVERLAP
        yield Transition(talkspurt, holder, kind, offset)
        if kind not in (WITHIN, BACKCHANNEL):
            holder = talkspurt


def measure_offset(earlier: float, later: float) -> float:
    return round(later - earlier, _DIGITS) + 0.0  # adding zero turns -0.0 into 0.0
