"""A microphone's own speech, in chunks that Whisper can hear at once.

Silence is cut out, since Whisper invents words in it, and bleed is muted.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dimseg.audio.channel import ANALYSIS_RATE
from dimseg.audio.levels import LEVELS_PER_SECOND, find_sound, join_frames, load_levels
from dimseg.speech.estimates import Mask, Times
from dimseg.speech.microphones import Microphone, Sound, read_speech

_SAMPLES_PER_FRAME = ANALYSIS_RATE // LEVELS_PER_SECOND
_PAUSE = 0.5
# In frames of 10 ms.
_LONGEST, _EARLIEST_CUT, _PADDING = 2900, 2200, 20
_SHORTEST_SOUND, _AROUND_OWN_SOUND, _FADE = 5, 21, 5


class Chunk(NamedTuple):
    """Some frames of a recording, by number; which of them are bleed; and their power."""

    microphone: Microphone
    frames: NDArray[np.intp]
    muted: Mask
    power: NDArray[np.float32]

    @property
    def duration(self) -> float:
        return len(self.frames) / LEVELS_PER_SECOND

    def _slice(self, first: int, stop: int | None = None) -> "Chunk":
        part = slice(first, stop)
        return Chunk(self.microphone, self.frames[part], self.muted[part], self.power[part])

    def after(self, seconds: float) -> "Chunk":
        return self._slice(round(seconds * LEVELS_PER_SECOND))

    def cut_between(self, first: int, stop: int) -> tuple["Chunk", "Chunk"]:
        """In two, at the quietest of these frames."""
        cut = first + int(self.power[first:stop].argmin())
        return self._slice(0, cut), self._slice(cut)

    def halve(self) -> tuple["Chunk", "Chunk"]:
        return self.cut_between(len(self.frames) // 3, 2 * len(self.frames) // 3)

    def read(self) -> Sound:
        runs = np.split(self.frames, np.flatnonzero(np.diff(self.frames) > 1) + 1)
        with self.microphone.open() as channel:
            bounds = (np.array([run[0], run[-1] + 1]) * _SAMPLES_PER_FRAME for run in runs)
            samples = np.concatenate([read_speech(channel, *span) for span in bounds])
        gain = np.repeat(~self.muted, _SAMPLES_PER_FRAME).astype(np.float32)
        return samples * ndimage.uniform_filter1d(gain, _FADE * _SAMPLES_PER_FRAME)

    def dialogue_times(self, times: Times) -> Times:
        """From times in the chunk. A word across a cut stays on the side that has its middle."""
        runs = np.cumsum(np.diff(self.frames, prepend=self.frames[0]) > 1)
        frames = times * LEVELS_PER_SECOND
        middles = frames.mean(axis=1).astype(int).clip(0, len(self.frames) - 1)
        first, stop = (np.searchsorted(runs, runs[middles], side) for side in ("left", "right"))
        inside = frames.clip(first[:, None], stop[:, None]) + (self.frames[first] - first)[:, None]
        return (inside / LEVELS_PER_SECOND + self.microphone.offset).round(3)


def find_own_sound(microphone: Microphone, bleed: Mask) -> Mask:
    with microphone.open() as channel:
        sound = find_sound(load_levels(channel).power) & ~bleed
    return ndimage.binary_opening(sound, np.ones(_SHORTEST_SOUND))


def cut_chunks(microphone: Microphone, bleed: Mask) -> Iterator[Chunk]:
    own_sound, kept = find_own_sound(microphone, bleed), np.zeros(len(bleed), dtype=bool)
    for first, stop in np.round(
        np.array(join_frames(own_sound, _PAUSE)) * LEVELS_PER_SECOND
    ).astype(int):
        kept[max(first - _PADDING, 0) : stop + _PADDING] = True
    muted = bleed & ~ndimage.maximum_filter1d(own_sound, _AROUND_OWN_SOUND)
    with microphone.open() as channel:
        power = ndimage.uniform_filter1d(load_levels(channel).power * ~muted, 2 * _PADDING)
    frames = np.flatnonzero(kept)
    rest = Chunk(microphone, frames, muted[frames], power[frames])
    while len(rest.frames) > _LONGEST:
        chunk, rest = rest.cut_between(_EARLIEST_CUT, _LONGEST)
        yield chunk
    if len(rest.frames):
        yield rest
